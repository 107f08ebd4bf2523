//! Times kubepatch beside Go on the same bytes, and checks that their outputs agree.
//!
//! Arguments select rows by a part of their name. Results go to `target/bench/`.

mod bindings;
mod chart;
mod releases;

use std::collections::BTreeMap;
use std::fs;

use kubepatch_benches::releases::whole_projects;
use kubepatch_benches::tasks::{self, MANAGER, Op, Task};
use kubepatch_benches::worker::Worker;
use kubepatch_benches::{Result, clock, selected};
use serde_json::Value;

const OUT: &str = "target/bench";
const BATCH_SECONDS: f64 = 0.1;
const ROUNDS: usize = 7;
/// A call that takes Go longer than this is timed once.
const SLOW_SECONDS: f64 = 3.0;

/// Seconds for one run of a task.
struct Row {
    name: String,
    go: f64,
    ours: f64,
}

impl Row {
    fn ratio(&self) -> f64 {
        self.go / self.ours
    }
}

fn main() -> Result<()> {
    let mut go = Worker::go(100)?;
    let mut rows = if selected("releases") { releases::tables(&mut go)? } else { Vec::new() };
    rows.extend(table(&mut go, &tasks::standard()?)?);
    fs::write(format!("{OUT}/chart.svg"), chart::draw(&rows)?)?;
    rows.extend(table(&mut go, &tasks::other_layouts()?)?);
    rows.extend(table(&mut go, &whole_projects()?)?);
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
    let first = go.run(task, 1)?;
    check_outputs(task, &first.outputs)?;
    let slow = first.seconds > SLOW_SECONDS;
    let [go, ours] = median_round([
        &mut |repeat| Ok(if slow { first.seconds } else { go.run(task, repeat)?.seconds }),
        &mut |repeat| Ok(clock::time(repeat, || task.run_and_discard())),
    ])?;
    Ok(Row { name: task.name.clone(), go, ours })
}

/// Runs a task so many times, and gives the CPU seconds.
type Side<'s> = &'s mut dyn FnMut(u32) -> Result<f64>;

/// The seconds that each side takes for one run, in the round with the median ratio of the first two.
/// The sides take turns, so that a machine's changing speed touches all alike.
fn median_round<const N: usize>(mut sides: [Side<'_>; N]) -> Result<[f64; N]> {
    let mut repeats = [0; N];
    for (repeat, side) in repeats.iter_mut().zip(&mut sides) {
        (*repeat, _) = clock::calibrate(BATCH_SECONDS, side)?;
    }
    let mut rounds = [[0.0; N]; ROUNDS];
    for round in &mut rounds {
        for ((seconds, side), repeat) in round.iter_mut().zip(&mut sides).zip(repeats) {
            *seconds = side(repeat)? / f64::from(repeat);
        }
    }
    rounds.sort_by(|a, b| (a[0] / a[1]).total_cmp(&(b[0] / b[1])));
    Ok(rounds[ROUNDS / 2])
}

fn check_outputs(task: &Task, theirs: &[String]) -> Result<()> {
    let mut ours = Vec::new();
    task.run(|output| ours.push(output))?;
    for (ours, theirs) in ours.iter().zip(theirs) {
        let mut ours: Value = serde_json::from_slice(ours)?;
        let mut theirs: Value = serde_json::from_str(theirs)?;
        if task.op == Op::ServerSideApply {
            allow_for_the_server(&mut ours, &mut theirs)?;
        }
        if ours != theirs {
            let diff = kubepatch::Diff::new().patch_type(kubepatch::PatchType::Json);
            eprintln!("from Go's output to ours: {}", diff.two_way(&theirs, &ours)?);
            return Err(format!("the outputs of {} differ", task.name).into());
        }
    }
    Ok(())
}

/// Go's `FieldManager` reads its own clock, and leaves defaults and `generation` to later steps of
/// the server, which our timed call includes.
fn allow_for_the_server(ours: &mut Value, theirs: &mut Value) -> Result<()> {
    let metadata = theirs["metadata"].clone();
    *theirs = kubepatch::Write::by(MANAGER).update(Some(&*theirs), &*theirs)?;
    theirs["metadata"] = metadata;
    for metadata in [&mut ours["metadata"], &mut theirs["metadata"]] {
        metadata["generation"].take();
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
