//! The `kubepatch` command as an executable.

use std::process::ExitCode;

use kubepatch_cli::{Invocation, Program};

fn main() -> ExitCode {
    let words = std::env::args_os().collect();
    kubepatch_cli::run(&Invocation { words, program: Program::Executable }).into()
}
