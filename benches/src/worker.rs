//! A child process that times calls in another language. It reads a task and writes a timing, each
//! as one line of JSON.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::{Value, json};

use crate::Result;
use crate::tasks::Task;

/// Where `make bench` puts Go's program.
const GO: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../target/bench/go");

/// The process, which ends when this is dropped.
pub struct Worker {
    child: Child,
    timings: BufReader<ChildStdout>,
}

/// A worker's answer.
pub struct Timing {
    /// One for each call.
    pub outputs: Vec<String>,
    /// The CPU time of all repeats.
    pub seconds: f64,
    /// The most memory that the process has held so far. Go does not tell.
    pub peak_bytes: Option<f64>,
}

impl Worker {
    /// Kubernetes' libraries, with this `GOGC`. Go's default is 100.
    ///
    /// # Errors
    /// When the program is not built.
    pub fn go(collector_percent: u32) -> Result<Self> {
        Self::start(Command::new(GO).env("GOGC", collector_percent.to_string()))
    }

    /// The Python package, in the interpreter that `PYTHON` names.
    ///
    /// # Errors
    /// When there is no such interpreter.
    pub fn python() -> Result<Self> {
        let python = std::env::var("PYTHON").unwrap_or_else(|_| "python3".to_owned());
        Self::start(Command::new(python).arg(concat!(env!("CARGO_MANIFEST_DIR"), "/text_calls.py")))
    }

    fn start(command: &mut Command) -> Result<Self> {
        let spawned = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
        let program = command.get_program().display();
        let mut child = spawned.map_err(|error| format!("{program}: {error}; run `make bench`"))?;
        let timings = BufReader::new(child.stdout.take().ok_or("the worker has no output")?);
        Ok(Self { child, timings })
    }

    /// Makes every call of `task` so many times.
    ///
    /// # Errors
    /// When the worker fails.
    pub fn run(&mut self, task: &Task, repeat: u32) -> Result<Timing> {
        self.run_op(task.op.name(), &task.calls, repeat)
    }

    /// As [`run`](Self::run), for an operation that only this worker has.
    ///
    /// # Errors
    /// When the worker fails.
    pub fn run_op(&mut self, op: &str, calls: &[Vec<String>], repeat: u32) -> Result<Timing> {
        let request = json!({"op": op, "calls": calls, "repeat": repeat});
        let input = self.child.stdin.as_mut().ok_or("the worker has no input")?;
        input.write_all(format!("{request}\n").as_bytes())?;
        let mut line = String::new();
        if self.timings.read_line(&mut line)? == 0 {
            return Err(format!("the worker ended during {op}").into());
        }
        let mut timing: Value = serde_json::from_str(&line)?;
        Ok(Timing {
            outputs: serde_json::from_value(timing["outputs"].take())?,
            seconds: serde_json::from_value(timing["seconds"].take())?,
            peak_bytes: timing["peak_bytes"].as_f64(),
        })
    }
}
