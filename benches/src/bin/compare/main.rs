//! Times kubepatch beside Go on the same bytes, and checks that their outputs agree.
//!
//! Arguments select rows by a part of their name. Results go to `target/bench/`.

mod bindings;
mod chart;
mod interfaces;
mod releases;
mod rounds;

use std::collections::BTreeMap;
use std::fs;

use kubepatch_benches::tasks::{self, MANAGER, Op, Task};
use kubepatch_benches::worker::{Loaded, Program, Worker};
use kubepatch_benches::{Result, clock, selected};
use serde_json::Value;

const OUT: &str = "target/bench";
/// A call that takes Go longer than this is timed once.
const SLOW_SECONDS: f64 = 3.0;

/// Seconds for one run of a task.
#[derive(Clone)]
struct Row {
    name: String,
    go: f64,
    ours: f64,
}

impl Row {
    /// Our time is the one that gives the median ratio of the rounds.
    fn new(name: &str, go: &rounds::Timing, ours: &rounds::Timing) -> Self {
        Self { name: name.to_owned(), go: go.seconds(), ours: go.seconds() / go.over(ours) }
    }

    fn ratio(&self) -> f64 {
        self.go / self.ours
    }
}

fn main() -> Result<()> {
    let mut go = Worker::start(Program::Go)?;
    let mut rows = if selected("releases") { releases::tables(&mut go)? } else { Vec::new() };
    if !rows.is_empty() {
        fs::write(format!("{OUT}/chart.svg"), chart::draw(&releases::charted(&rows))?)?;
    }
    rows.extend(table(&mut go, &tasks::standard()?)?);
    rows.extend(table(&mut go, &tasks::other_layouts()?)?);
    if selected("bindings") || selected("native") {
        rows.extend(bindings::table(&mut go)?);
    }
    let ratios: BTreeMap<_, _> =
        rows.iter().map(|row| (&row.name, (row.ratio() * 10.0).floor() / 10.0)).collect();
    fs::write(format!("{OUT}/ratios.json"), serde_json::to_string_pretty(&ratios)? + "\n")?;
    Ok(())
}

fn table(go: &mut Worker, tasks: &[Task]) -> Result<Vec<Row>> {
    let mut rows = Vec::new();
    for task in tasks.iter().filter(|task| selected(&task.name)) {
        if rows.is_empty() {
            println!("\n| Task | Input, KB | Go, µs | kubepatch, µs | Times faster |");
            println!("|---|--:|--:|--:|--:|");
        }
        let row = measure(go, task)?;
        let kilobytes = f64::from(u32::try_from(task.input_bytes())?) / 1e3;
        let cells = [kilobytes, row.go * 1e6, row.ours * 1e6, row.ratio()].map(figure);
        println!("| `{}` | {} |", row.name, cells.join(" | "));
        rows.push(row);
    }
    Ok(rows)
}

fn measure(go: &mut Worker, task: &Task) -> Result<Row> {
    check_outputs(task, &go.load(task, "text")?.outputs)?;
    let first = go.time(1)?;
    let mut go = |repeat| if first > SLOW_SECONDS { Ok(first) } else { go.time(repeat) };
    let mut ours = |repeat| Ok(clock::time(repeat, || task.run_and_discard()));
    let timings = rounds::in_turns(&mut [&mut go, &mut ours])?;
    Ok(Row::new(&task.name, &timings[0], &timings[1]))
}

/// Holds a worker's outputs against those of Rust's text calls on the same documents.
fn check_loaded(task: &Task, loaded: Loaded) -> Result<()> {
    let calls = loaded.held.unwrap_or_else(|| task.calls.clone());
    check_outputs(&Task { calls, name: task.name.clone(), op: task.op }, &loaded.outputs)
}

fn check_outputs(task: &Task, theirs: &[String]) -> Result<()> {
    if theirs.len() != task.calls.len() {
        return Err(format!("{} has {} outputs", task.name, theirs.len()).into());
    }
    for (ours, theirs) in task.outputs()?.iter().zip(theirs) {
        let mut ours: Value = serde_json::from_str(ours)?;
        let mut theirs: Value = serde_json::from_str(theirs)?;
        if task.op == Op::ServerSideApply {
            allow_for_the_server(&mut ours, &mut theirs)?;
        }
        if ours != theirs {
            let diff = kubepatch::Diff::new().patch_type(kubepatch::PatchType::Json);
            eprintln!("from the other output to ours: {}", diff.two_way(&theirs, &ours)?);
            return Err(format!("the outputs of {} differ", task.name).into());
        }
    }
    Ok(())
}

/// Go's `FieldManager` reads its own clock, and leaves defaults and generations to later steps of
/// the server, which our timed call includes.
fn allow_for_the_server(ours: &mut Value, theirs: &mut Value) -> Result<()> {
    let metadata = theirs["metadata"].clone();
    *theirs = kubepatch::Write::by(MANAGER).validate(false).update(Some(&*theirs), &*theirs)?;
    theirs["metadata"] = metadata;
    for metadata in [&mut ours["metadata"], &mut theirs["metadata"]] {
        metadata["generation"].take();
        if let Some(annotations) = metadata["annotations"].as_object_mut() {
            annotations.remove("deprecated.daemonset.template.generation");
        }
        for entry in metadata["managedFields"].as_array_mut().into_iter().flatten() {
            entry["time"].take();
        }
    }
    Ok(())
}

/// One decimal below 100, and thousands separators above.
fn figure(value: f64) -> String {
    if value < 100.0 {
        return format!("{value:.1}");
    }
    let mut digits = format!("{value:.0}");
    for at in (1..digits.len()).rev().skip(2).step_by(3) {
        digits.insert(at, ',');
    }
    digits
}
