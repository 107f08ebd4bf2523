//! A child process that times calls through one interface. Each request and each answer is one line
//! of JSON.
//!
//! | Request | The worker | Answer |
//! |---|---|---|
//! | `op`, `form`, `calls` | Turns each call's JSON texts into that form, and makes the calls once | A [`Loaded`] |
//! | `repeat` | Makes those calls so many times | `seconds` of CPU time |

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::{Value, json};

use crate::Result;
use crate::tasks::Task;

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/..");

/// The programs that can be workers. `make bench` builds them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Program {
    /// Kubernetes' libraries.
    Go,
    /// The same with `GOGC=400`, which trades memory for time.
    RelaxedGo,
    /// The crate.
    Rust,
    /// The package, in the interpreter that `PYTHON` names.
    Python,
    /// The same, with version 36 of the official client, whose models are plain classes.
    PythonWithClient36,
    /// The npm package.
    Node,
    /// The Java library, on the JVM that `JAVA` names.
    Java,
}

impl Program {
    fn command(self) -> Result<Command> {
        let named = |variable, default: &str| {
            Command::new(std::env::var_os(variable).unwrap_or_else(|| default.into()))
        };
        let mut command = match self {
            Self::Go | Self::RelaxedGo => Command::new(format!("{ROOT}/target/bench/go")),
            Self::Rust => Command::new(std::env::current_exe()?.with_file_name("worker")),
            Self::Python | Self::PythonWithClient36 => {
                named("PYTHON", &format!("{ROOT}/.tools/venv/bin/python"))
            }
            Self::Node => Command::new("node"),
            Self::Java => named("JAVA", "java"),
        };
        command.current_dir(ROOT);
        match self {
            Self::Go => command.env("GOGC", "100"),
            Self::RelaxedGo => command.env("GOGC", "400"),
            Self::Rust => &mut command,
            Self::Python => command.arg("benches/worker.py"),
            Self::PythonWithClient36 => {
                command.arg("benches/worker.py").env("PYTHONPATH", ".tools/kubernetes-36")
            }
            Self::Node => command.arg("bindings-wasm/bench-worker.mjs"),
            Self::Java => {
                command.args(["@target/bench/classpath", "bindings-jvm/BenchWorker.java"])
            }
        };
        Ok(command)
    }

    /// How long a task must run before a compiler has optimised it.
    fn warm_up_seconds(self) -> f64 {
        match self {
            Self::Java => 2.0,
            Self::Node => 0.7,
            _ => 0.0,
        }
    }
}

/// The process, which ends when this is dropped.
pub struct Worker {
    program: Program,
    child: Child,
    answers: BufReader<ChildStdout>,
}

/// What a worker says of the calls that it has made once.
pub struct Loaded {
    /// The result of each, as JSON text.
    pub outputs: Vec<String>,
    /// The documents of each as the worker holds them, if its form leaves anything out.
    pub held: Option<Vec<Vec<String>>>,
    /// The most memory that the process has held so far. Only Python tells.
    pub peak_bytes: Option<f64>,
}

impl Worker {
    /// Starts the program.
    ///
    /// # Errors
    /// When it is not built.
    pub fn start(program: Program) -> Result<Self> {
        let spawned = program.command()?.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
        let mut child =
            spawned.map_err(|error| format!("{program:?}: {error}; run `make bench`"))?;
        let answers = BufReader::new(child.stdout.take().ok_or("the worker has no output")?);
        Ok(Self { program, child, answers })
    }

    /// Makes `task` the one that is timed, with its documents in that form, and warms it up.
    ///
    /// # Errors
    /// When the worker fails.
    pub fn load(&mut self, task: &Task, form: &str) -> Result<Loaded> {
        let loaded = self.load_calls(task.op.name(), form, &task.calls)?;
        let mut warm_up = self.program.warm_up_seconds();
        while warm_up > 0.0 {
            warm_up -= self.time(20)?;
        }
        Ok(loaded)
    }

    pub(crate) fn load_calls(
        &mut self,
        op: &str,
        form: &str,
        calls: &[Vec<String>],
    ) -> Result<Loaded> {
        let mut answer = self.ask(&load_request(op, form, calls))?;
        Ok(Loaded {
            outputs: serde_json::from_value(answer["outputs"].take())?,
            held: serde_json::from_value(answer["held"].take())?,
            peak_bytes: answer["peak_bytes"].as_f64(),
        })
    }

    /// The CPU seconds that it takes to make every call so many times.
    ///
    /// # Errors
    /// When the worker fails.
    pub fn time(&mut self, repeat: u32) -> Result<f64> {
        Ok(serde_json::from_value(self.ask(&json!({"repeat": repeat}))?["seconds"].take())?)
    }

    fn ask(&mut self, request: &Value) -> Result<Value> {
        let input = self.child.stdin.as_mut().ok_or("the worker has no input")?;
        input.write_all(format!("{request}\n").as_bytes())?;
        let mut line = String::new();
        if self.answers.read_line(&mut line)? == 0 {
            return Err(format!("the worker {:?} has ended", self.program).into());
        }
        Ok(serde_json::from_str(&line)?)
    }
}

/// The first of the two requests.
#[must_use]
pub fn load_request(op: &str, form: &str, calls: &[Vec<String>]) -> Value {
    json!({"op": op, "form": form, "calls": calls})
}
