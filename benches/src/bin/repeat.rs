//! Runs one task many times and prints its CPU time, to be watched by a profiler such as callgrind.
//!
//! `repeat diff/small 1000`

use kubepatch_benches::tasks::{self, Task};
use kubepatch_benches::worker::Worker;
use kubepatch_benches::{Result, clock, releases};

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [name, count] = &arguments[..] else { return Err("usage: repeat TASK COUNT".into()) };
    let count: u32 = count.parse()?;
    let all = match name.split_once('/') {
        Some(("releases", _)) => releases::changed_objects(&mut Worker::go(100)?)?,
        Some(("preview", _)) => vec![tasks::large_pod()?],
        _ => tasks::standard()?.into_iter().chain(releases::whole_projects()?).collect(),
    };
    let task = all.into_iter().find(|task| task.name == *name).ok_or("no task has this name")?;
    task.run_and_discard()?;
    println!("{:.3} µs", measured(&task, count) * 1e6 / f64::from(count));
    Ok(())
}

/// A function of its own, so that `--toggle-collect='*measured*'` leaves the preparation out.
#[inline(never)]
fn measured(task: &Task, count: u32) -> f64 {
    clock::time(count, || task.run_and_discard())
}
