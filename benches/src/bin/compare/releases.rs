//! Real releases through Python's text calls, beside Go and beside parsing alone.

use kubepatch_benches::tasks::{self, Op, Task};
use kubepatch_benches::worker::Worker;
use kubepatch_benches::{Result, releases};

use crate::{Row, check_outputs, figure, median_round};

pub(crate) fn tables(go: &mut Worker) -> Result<Vec<Row>> {
    let tasks = releases::changed_objects(go)?;
    let (previews, others): (Vec<_>, Vec<_>) =
        tasks.into_iter().partition(|task| task.op == Op::Preview);
    let rows = beside_go(go, &others)?;

    println!("\n| Task | Validating apply, µs | preview, µs | Times the apply | Peak MB |");
    println!("|---|--:|--:|--:|--:|");
    previews.iter().chain(&[tasks::large_pod()?]).try_for_each(beside_apply)?;
    Ok(rows)
}

fn beside_go(go: &mut Worker, tasks: &[Task]) -> Result<Vec<Row>> {
    let Some(first) = tasks.first() else { return Ok(Vec::new()) };
    println!("\nMeans of {} objects:\n", first.calls.len());
    println!(
        "| Task | Input, KB | Go, µs | Go at `GOGC=400`, µs | kubepatch, µs | Parsing alone, µs \
         | Times faster | At `GOGC=400` |"
    );
    println!("|---|--:|--:|--:|--:|--:|--:|--:|");
    let (mut python, mut parser, mut relaxed) =
        (Worker::python()?, Worker::python()?, Worker::go(400)?);
    let mut rows = Vec::new();
    for task in tasks {
        check_outputs(task, &go.run(task, 1)?.outputs)?;
        check_outputs(task, &python.run(task, 1)?.outputs)?;
        let count = f64::from(u32::try_from(task.calls.len())?);
        let [go, ours, relaxed, floor] = median_round([
            &mut |repeat| Ok(go.run(task, repeat)?.seconds),
            &mut |repeat| Ok(python.run(task, repeat)?.seconds),
            &mut |repeat| Ok(relaxed.run(task, repeat)?.seconds),
            &mut |repeat| Ok(parser.run_op("parse", &task.calls, repeat)?.seconds),
        ])?
        .map(|seconds| seconds / count);
        let kilobytes = f64::from(u32::try_from(task.input_bytes())?) / 1e3 / count;
        let micros = [go, relaxed, ours, floor].map(|seconds| figure(seconds * 1e6)).join(" | ");
        let ratios = [go / ours, relaxed / ours].map(figure).join(" | ");
        println!("| `{}` | {} | {micros} | {ratios} |", task.name, figure(kilobytes));
        rows.push(Row { name: task.name.clone(), go, ours });
    }
    Ok(rows)
}

/// Go has no preview, so it is held against our own apply.
fn beside_apply(task: &Task) -> Result<()> {
    let (mut previews, mut applies) = (Worker::python()?, Worker::python()?);
    let peak = previews.run(task, 1)?.peak_bytes.ok_or("Python did not tell its memory")?;
    let count = f64::from(u32::try_from(task.calls.len())?);
    let [preview, apply] =
        median_round([&mut |repeat| Ok(previews.run(task, repeat)?.seconds), &mut |repeat| {
            Ok(applies.run_op("validating_apply", &task.calls, repeat)?.seconds)
        }])?
        .map(|seconds| seconds * 1e6 / count);
    let cells = [apply, preview, preview / apply, peak / 1e6].map(figure);
    println!("| `{}` | {} |", task.name, cells.join(" | "));
    Ok(())
}
