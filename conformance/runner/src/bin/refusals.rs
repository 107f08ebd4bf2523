//! Measures what it costs to refuse input past each limit. It reads `/proc`, so it needs Linux.

use std::process::Command;
use std::time::Instant;

use kubepatch::ErrorKind;
use kubepatch_conformance::past_limits::EXCESSES;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut all = EXCESSES.iter();
    let Some(name) = std::env::args().nth(1) else {
        println!("| Input | Milliseconds | Peak MB, with the input |\n|---|--:|--:|");
        // A process each, because its peak memory never falls.
        for excess in all {
            if !Command::new(std::env::current_exe()?).arg(excess.name).status()?.success() {
                return Err(excess.name.into());
            }
        }
        return Ok(());
    };
    let excess = all.find(|excess| excess.name == name).ok_or("no input has this name")?;
    let text = (excess.text)();
    let started = Instant::now();
    let error = (excess.refusal)(&text).ok_or("the input is accepted")?;
    let milliseconds = started.elapsed().as_secs_f64() * 1e3;
    if error.kind() != ErrorKind::Limit {
        return Err(error.into());
    }
    let megabytes = peak_kibibytes().ok_or("/proc/self/status has no VmHWM")? * 1024 / 1_000_000;
    println!("| {name} | {milliseconds:.1} | {megabytes} |");
    Ok(())
}

fn peak_kibibytes() -> Option<u64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    status.split_once("VmHWM:")?.1.split_whitespace().next()?.parse().ok()
}
