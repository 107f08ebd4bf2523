//! The deployment diff through each binding, timed by a program of its own.

use std::process::{Command, Stdio};

use kubepatch_benches::tasks::{self, Task};
use kubepatch_benches::worker::Worker;
use kubepatch_benches::{Result, selected};
use serde_json::Value;

use crate::{Row, check_outputs, figure, measure};

pub(crate) fn table(go: &mut Worker) -> Result<Vec<Row>> {
    let standard = tasks::standard()?;
    let task = standard.iter().find(|task| task.name == "diff/deployment");
    let task = task.ok_or("there is no deployment diff")?;
    let python = std::env::var("PYTHON").unwrap_or_else(|_| "python3".to_owned());
    let mut scripts = Vec::new();
    if selected("bindings") {
        scripts.push(("python", vec![python.as_str(), "bindings-py/bench.py"]));
        scripts.push(("node", vec!["node", "bindings-wasm/bench.mjs"]));
    }

    println!("\n| Deployment diff | µs | Times faster than Go | Times faster than the rival |");
    println!("|---|--:|--:|--:|");
    let (mut rows, mut notes) = (Vec::new(), Vec::new());
    for (language, command) in scripts {
        let go = measure(go, task)?.go;
        let report = run(&command)?;
        check_outputs(task, &[report["patch"].to_string()])?;
        let micros = |form| number(&report["micros"][form]);
        let rival = report["rival"].as_str().ok_or("the rival has no name")?;
        for form in ["text", "objects", "rival"] {
            let time = micros(form)?;
            let cells = [time, go * 1e6 / time, micros("rival")? / time].map(figure);
            let label = if form == "rival" { rival } else { form };
            println!("| {language}, {label} | {} |", cells.join(" | "));
            if form != "rival" {
                let name = format!("{language}/{form}");
                rows.push(Row { name, go, ours: time / 1e6 });
            }
        }
        let startup = figure(number(&report["startup_ms"])?);
        notes.push(format!("{language}: loading and the first call take {startup} ms"));
        if let Some(bytes) = report["wasm_gzip_bytes"].as_f64() {
            notes.push(format!("{language}: the WASM is {} KB gzipped", figure(bytes / 1e3)));
        }
    }
    if selected("native") {
        rows.push(c_row(go, task, &mut notes)?);
    }
    println!("\n- {}", notes.join("\n- "));
    Ok(rows)
}

/// C has no rival, and is held against Rust.
fn c_row(go: &mut Worker, task: &Task, notes: &mut Vec<String>) -> Result<Row> {
    let rust = measure(go, task)?;
    let report = run(&["target/bench/c"])?;
    check_outputs(task, &[report["patch"].to_string()])?;
    let micros = number(&report["micros"]["text"])?;
    let row = Row { name: "c/text".to_owned(), go: rust.go, ours: micros / 1e6 };
    println!("| c, text | {} | {} | |", figure(micros), figure(row.ratio()));
    notes.push(format!("c: {:.2} times the time of Rust", row.ours / rust.ours));
    Ok(row)
}

fn run(command: &[&str]) -> Result<Value> {
    let output = Command::new(command[0])
        .args(&command[1..])
        .args(["original", "modified"].map(|name| tasks::workload_file("deployment", name)))
        .stderr(Stdio::inherit())
        .output()?;
    if !output.status.success() {
        return Err(format!("{} failed", command.join(" ")).into());
    }
    Ok(serde_json::from_slice(&output.stdout)?)
}

fn number(value: &Value) -> Result<f64> {
    Ok(value.as_f64().ok_or("a script left out a figure")?)
}
