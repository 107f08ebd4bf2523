//! Prints the requests that make a worker run one task, so that a profiler can watch the worker.
//! The tasks on real releases are those of the tuning half.
//!
//! `requests releases/diff text 100`

use kubepatch_benches::Result;
use kubepatch_benches::releases::{self, Half};
use kubepatch_benches::tasks::{self, Op};
use kubepatch_benches::worker::{Program, Worker, load_request};
use serde_json::json;

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [name, form, count, op @ ..] = &arguments[..] else {
        return Err("usage: requests TASK FORM COUNT [OPERATION]".into());
    };
    let all = if name.starts_with("releases/") {
        let all = releases::changed_objects(&mut Worker::start(Program::Go)?, Half::Tuning)?;
        all.iter().map(releases::deployments).chain(all.iter().cloned()).collect()
    } else {
        tasks::standard()?
    };
    let task = all.into_iter().find(|task| task.name == *name).ok_or("no task has this name")?;
    let op = op.first().map_or(Some(task.op), |op| Op::named(op)).ok_or("no such operation")?;
    println!("{}", load_request(op.name(), form, &task.calls));
    println!("{}", json!({"repeat": count.parse::<u32>()?}));
    Ok(())
}
