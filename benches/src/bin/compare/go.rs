//! The Go side of the comparison, as a child process.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use kubepatch_benches::Result;
use kubepatch_benches::tasks::Task;
use serde_json::{Value, json};

pub(crate) struct Go {
    child: Child,
    timings: BufReader<ChildStdout>,
}

pub(crate) struct Timing {
    pub(crate) outputs: Vec<String>,
    pub(crate) seconds: f64,
}

impl Go {
    pub(crate) fn start(program: &str) -> Result<Self> {
        let spawned = Command::new(program).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
        let mut child = spawned.map_err(|error| format!("{program}: {error}; run `make bench`"))?;
        let timings = BufReader::new(child.stdout.take().ok_or("Go has no output")?);
        Ok(Go { child, timings })
    }

    pub(crate) fn run(&mut self, task: &Task, repeat: u32) -> Result<Timing> {
        let request = json!({"op": task.op.name(), "calls": task.calls, "repeat": repeat});
        let input = self.child.stdin.as_mut().ok_or("Go has no input")?;
        input.write_all(format!("{request}\n").as_bytes())?;
        let mut line = String::new();
        self.timings.read_line(&mut line)?;
        let mut timing: Value = serde_json::from_str(&line)?;
        Ok(Timing {
            outputs: serde_json::from_value(timing["outputs"].take())?,
            seconds: serde_json::from_value(timing["seconds"].take())?,
        })
    }
}
