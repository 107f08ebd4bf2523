//! The `kubepatch` command, on this module's engine.

use std::ffi::OsString;
use std::io::{self, Write};
use std::panic;

use kubepatch_cli::{Invocation, Program};
use pyo3::prelude::*;

/// As Rust's own. Python's would be 1, which says that a deploy would fail.
const PANIC_EXIT_CODE: u8 = 101;

#[pyfunction(name = "_command")]
pub(crate) fn command(py: Python<'_>, words: Vec<OsString>, script: &[u8]) -> u8 {
    let invocation = Invocation { words, program: Program::Script(script.to_vec()) };
    py.detach(|| {
        let code = panic::catch_unwind(|| kubepatch_cli::run(&invocation));
        // Only a Rust program does this as it ends.
        let _ = io::stdout().flush();
        code.unwrap_or(PANIC_EXIT_CODE)
    })
}
