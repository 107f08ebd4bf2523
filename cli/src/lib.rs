//! The `kubepatch` command. It reads files, pairs their objects, and leaves the rest to the engine.
//!
//! It is a library so that the Python package can run it too. Any release may change this interface.

mod commands;
mod engine;
mod errors;
mod folders;
mod input;
mod invocation;
mod output;
mod pairing;
mod patches;
mod schema;
mod targets;
mod text;

use std::ffi::OsString;

use anyhow::{Result, anyhow};
use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};
use commands::{
    apply, check, completions, diff, envtest, overlay, owners, ownership, patch, preview, serve,
};
pub use invocation::{Invocation, Program};
use kubepatch::internal::Arena;
use output::Presentation;

const NAME: &str = "kubepatch";

const SUCCESS: u8 = 0;
/// As in `kubectl diff`, where 1 means that something would change.
const FAILURE: u8 = 2;

/// Compute, apply and preview Kubernetes patches with no cluster.
///
/// Files are YAML or JSON, and may hold several documents or a List. A directory is read
/// recursively, and `-` is standard input.
#[derive(Parser)]
#[command(name = NAME, bin_name = NAME, version)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    schema: schema::SchemaFiles,
    /// The output format [default: text for check, owners and preview; yaml for overlay; otherwise json]. Only check has markdown, github, sarif and junit
    #[arg(short, long, global = true, value_name = "FORMAT", display_order = 100)]
    output: Option<Presentation>,
}

#[derive(Subcommand)]
enum Command {
    /// Say whether a deploy would fail and what it would change; exit with 1 if it would fail, and 2 for errors
    Check(Box<check::Arguments>),
    /// Print the patch that turns OLD into NEW
    Diff(diff::Arguments),
    /// Print FILE with PATCH applied
    Patch(patch::Arguments),
    /// Print manifests with patches laid over them, keeping all that the patches do not name
    Overlay(overlay::Arguments),
    /// Print what a server would store after `kubectl apply`
    Apply(apply::Arguments),
    /// Show an object with each field's managers beside it
    Owners(owners::Arguments),
    /// Show what a write would change or damage; exit with 0 for no change, 1 for changes, 2 for errors or a write that would fail
    Preview(preview::Arguments),
    /// Print the JSON patch that hands one manager's updated fields to an applier
    Migrate(ownership::MigrateArguments),
    /// Print the fields that a manager has applied, as a manifest
    Extract(ownership::ExtractArguments),
    /// Run an in-memory Kubernetes API for tests, while a command runs or until a signal
    Serve(serve::Arguments),
    /// Fill DIR with a kube-apiserver and an etcd for controller-runtime's envtest, and print it
    Envtest(envtest::Arguments),
    /// Print the script that completes kubepatch's commands and flags in SHELL
    Completions(completions::Arguments),
}

impl Command {
    fn prints(&self, presentation: Presentation) -> bool {
        match self {
            Self::Check(_) => true,
            Self::Owners(_) | Self::Preview(_) if presentation == Presentation::Text => true,
            _ => presentation.is_data(),
        }
    }
}

/// The command line, and for `check` what its configuration adds to it.
fn arguments(words: &[OsString]) -> Result<(Arguments, check::Config)> {
    let mut command = Arguments::command();
    let matches = command.try_get_matches_from_mut(words).unwrap_or_else(|error| error.exit());
    let Some((check, given)) =
        command.find_subcommand("check").zip(matches.subcommand_matches("check"))
    else {
        return Ok((Arguments::from_arg_matches(&matches)?, check::Config::default()));
    };
    let config = check::Config::load(check, given)?;
    let mut words = words.to_vec();
    let end_of_flags = words.iter().position(|word| word == "--").unwrap_or(words.len());
    words.splice(end_of_flags..end_of_flags, config.flags.iter().cloned());
    let arguments = Arguments::try_parse_from(words).map_err(|error| {
        // The rest is advice about the command line.
        let text = error.to_string();
        let problem = text.trim_start_matches("error: ").split("\n\n").next().unwrap_or_default();
        anyhow!("{}: {}", config.name, output::printable(&problem.replace("\n ", "")))
    })?;
    Ok((arguments, config))
}

/// Runs the command and gives its exit code. For `--help` or a wrong command line, it ends the process.
pub fn run(invocation: &Invocation) -> u8 {
    try_run(invocation).unwrap_or_else(|error| {
        output::error(&error);
        FAILURE
    })
}

fn try_run(invocation: &Invocation) -> Result<u8> {
    if let Some(result) = envtest::stand_in(invocation) {
        return result.map(|()| SUCCESS);
    }
    let (Arguments { command, schema, output: presentation }, config) =
        arguments(&invocation.words)?;
    if presentation.is_some_and(|presentation| !command.prints(presentation)) {
        return Err(anyhow!("this command has no such output; use -o json or -o yaml"));
    }
    let output = presentation.and_then(Presentation::format);
    let arena = Arena::new();
    let context =
        commands::Context { files: input::Files::new(&arena), arena: &arena, schema, output };
    let done = |()| SUCCESS;
    match &command {
        Command::Check(arguments) => {
            check::run(arguments, &config, &context, presentation.unwrap_or(Presentation::Text))
        }
        Command::Migrate(arguments) => ownership::migrate(arguments, &context).map(done),
        Command::Extract(arguments) => ownership::extract(arguments, &context).map(done),
        Command::Diff(arguments) => diff::run(arguments, &context).map(done),
        Command::Patch(arguments) => patch::run(arguments, &context).map(done),
        Command::Overlay(arguments) => overlay::run(arguments, &context).map(done),
        Command::Apply(arguments) => apply::run(arguments, &context).map(done),
        Command::Owners(arguments) => owners::run(arguments, &context).map(done),
        Command::Preview(arguments) => preview::run(arguments, &context),
        Command::Serve(arguments) => serve::run(arguments, &context),
        Command::Envtest(arguments) => envtest::run(arguments, &context, invocation).map(done),
        Command::Completions(arguments) => {
            completions::run(arguments, Arguments::command()).map(done)
        }
    }
}
