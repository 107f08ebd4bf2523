//! The ways in which programs call kubepatch, and the speed that each is meant to reach.

use kubepatch_benches::tasks::Op;
use kubepatch_benches::worker::Program;

/// A row of the table of real releases.
#[derive(Clone, Copy)]
pub(crate) struct Interface {
    pub(crate) name: &'static str,
    pub(crate) program: Program,
    /// What the worker turns each JSON text into.
    pub(crate) form: &'static str,
    /// The least times faster than Go, for each of the first columns.
    pub(crate) goals: &'static [f64],
}

impl Interface {
    const fn new(name: &'static str, program: Program, form: &'static str) -> Self {
        Self { name, program, form, goals: &[] }
    }

    const fn aiming_at(self, goals: &'static [f64]) -> Self {
        Self { goals, ..self }
    }

    /// Whether the variable `INTERFACES` is empty, or has a word that is part of the name.
    pub(crate) fn is_chosen(&self) -> bool {
        let words = std::env::var("INTERFACES").unwrap_or_default();
        words.is_empty() || words.split_whitespace().any(|word| self.name.contains(word))
    }

    /// Most of a patch or an apply of a client's model is that client building the result.
    pub(crate) fn is_timed_on(&self, op: Op) -> bool {
        self.form != "models" || matches!(op, Op::Diff | Op::Diff3)
    }

    /// False for the programs that are only there to be timed beside the others.
    pub(crate) fn gives_our_answers(&self) -> bool {
        !matches!(self.form, "simdjson" | "zjsonpatch")
    }
}

pub(crate) const GO: Interface = Interface::new("Go", Program::Go, "text");
pub(crate) const NODE_OBJECTS: Interface =
    Interface::new("Node, objects", Program::Node, "objects")
        .aiming_at(&[10.0, 5.0, 5.0, 4.0, 12.0]);
pub(crate) const NODE_TEXT: Interface =
    Interface::new("Node, text", Program::Node, "text").aiming_at(&[20.0, 10.0, 9.0, 10.0, 20.0]);
pub(crate) const PYTHON_DICTS: Interface =
    Interface::new("Python, dicts", Program::Python, "dicts")
        .aiming_at(&[20.0, 14.0, 12.0, 8.0, 28.0]);
pub(crate) const PYTHON_TEXT: Interface = Interface::new("Python, text", Program::Python, "text")
    .aiming_at(&[40.0, 24.0, 18.0, 22.0, 50.0]);
pub(crate) const RUST_TEXT: Interface = Interface::new("Rust, text", Program::Rust, "text");
pub(crate) const RUST_TYPED: Interface = Interface::new("Rust, typed", Program::Rust, "typed");
pub(crate) const JAVA_MODELS: Interface =
    Interface::new("Java, fabric8's models", Program::Java, "models");
pub(crate) const ZJSONPATCH: Interface =
    Interface::new("Java, zjsonpatch from models", Program::Java, "zjsonpatch");

/// Those that take every kind.
pub(crate) const OF_ALL_KINDS: [Interface; 12] = [
    NODE_OBJECTS,
    NODE_TEXT,
    Interface::new("Python, models of client 36", Program::PythonWithClient36, "models")
        .aiming_at(&[5.0; 3]),
    Interface::new("Python, models of client 37", Program::Python, "models").aiming_at(&[5.0; 3]),
    PYTHON_DICTS,
    PYTHON_TEXT,
    Interface::new("Rust, Value", Program::Rust, "value"),
    RUST_TEXT,
    JAVA_MODELS,
    Interface::new("Java, text", Program::Java, "text"),
    Interface::new("Go at GOGC=400", Program::RelaxedGo, "text"),
    Interface::new("simdjson, parsing alone", Program::Python, "simdjson"),
];
