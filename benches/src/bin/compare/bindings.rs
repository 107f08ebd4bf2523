//! The deployment diff through Python and Node, each timed by a script of its own.

use std::process::{Command, Stdio};

use kubepatch_benches::{Result, tasks};
use serde_json::Value;

use crate::go::Go;
use crate::{Row, check_outputs, figure, measure};

pub(crate) fn table(go: &mut Go) -> Result<Vec<Row>> {
    let standard = tasks::standard()?;
    let task = standard.iter().find(|task| task.name == "diff/deployment");
    let task = task.ok_or("there is no deployment diff")?;
    let python = std::env::var("PYTHON").unwrap_or_else(|_| "python3".to_owned());
    let scripts = [
        ("python", python.as_str(), "bindings-py/bench.py"),
        ("node", "node", "bindings-wasm/bench.mjs"),
    ];

    println!("\n| Deployment diff | µs | Times faster than Go | Times faster than the rival |");
    println!("|---|--:|--:|--:|");
    let (mut rows, mut notes) = (Vec::new(), Vec::new());
    for (language, interpreter, script) in scripts {
        let go = measure(go, task)?.go;
        let report = run(interpreter, script)?;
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
    println!("\n- {}", notes.join("\n- "));
    Ok(rows)
}

fn run(interpreter: &str, script: &str) -> Result<Value> {
    let output = Command::new(interpreter)
        .arg(script)
        .args(["original", "modified"].map(|name| tasks::workload_file("deployment", name)))
        .stderr(Stdio::inherit())
        .output()?;
    if !output.status.success() {
        return Err(format!("{script} failed").into());
    }
    Ok(serde_json::from_slice(&output.stdout)?)
}

fn number(value: &Value) -> Result<f64> {
    Ok(value.as_f64().ok_or("a script left out a figure")?)
}
