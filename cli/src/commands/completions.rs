//! `kubepatch completions`

use anyhow::Result;
use clap_complete::Shell;

use crate::output::{Layout, Output};

#[derive(clap::Args)]
pub struct Arguments {
    /// The shell that is to load the script
    #[arg(value_name = "SHELL")]
    shell: Shell,
}

pub fn run(Arguments { shell }: &Arguments, mut command: clap::Command) -> Result<()> {
    // The generator panics if it cannot write, as to a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(*shell, &mut command, crate::NAME, &mut script);
    let mut output = Output::streamed(None, Layout::Single);
    output.text(&String::from_utf8(script)?)?;
    output.finish()
}
