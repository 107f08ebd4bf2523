//! `kubepatch check PATH...`

mod deploy;
mod github;
mod markdown;
mod outcome;
mod plan;
mod text;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, ensure};
use clap::builder::PossibleValuesParser;
use kubepatch::internal::call::operations::NEEDS_SERVER_SIDE;
use kubepatch::internal::{Arena, json};
use kubepatch::{Via, WarningCode};

use self::deploy::{CANNOT_BE_CREATED, DUPLICATE_OBJECT, Deploy, Previous};
use self::outcome::{Outcome, Severity, Verdict};
use super::{Context, WriteOptions, note_missing_history};
use crate::output::{Output, Presentation};
use crate::schema;

#[derive(clap::Args)]
#[command(group(clap::ArgGroup::new("previous").args(["live", "base"])))]
pub struct Arguments {
    /// The manifests: files, directories or `-`
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The objects as the cluster has them, from `kubectl get --show-managed-fields -o yaml`; may be repeated
    #[arg(long, value_name = "FILE")]
    live: Vec<PathBuf>,
    /// The previous revision of the manifests, which is applied to an empty cluster first; may be repeated
    #[arg(long, value_name = "PATH")]
    base: Vec<PathBuf>,
    /// Report as removed what is only in --live, if this manager or kubectl applied it
    #[arg(long, requires = "previous")]
    prune: bool,
    /// Also exit with 1 for this; may be repeated
    #[arg(long, value_name = "WHAT", value_delimiter = ',')]
    fail_on: Vec<FailOn>,
    /// Leave out the warnings with this code; may be repeated
    #[arg(long, value_name = "CODE", value_delimiter = ',', value_parser = warning_codes(), hide_possible_values = true)]
    ignore: Vec<String>,
    #[command(flatten)]
    options: WriteOptions,
    /// Print the values of Secrets
    #[arg(long)]
    show_secrets: bool,
    /// `apply` takes it. A check always predicts kubectl's own patch.
    #[arg(long, hide = true, conflicts_with = "server_side")]
    faithful: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum FailOn {
    /// Any warning
    Warning,
    /// An object that is created, changed or removed
    Change,
    /// An object or a rule that could not be checked
    Unchecked,
}

/// A misspelt code would mute nothing.
fn warning_codes() -> PossibleValuesParser {
    let of_previews = WarningCode::ALL.iter().map(|code| code.as_str());
    PossibleValuesParser::new(of_previews.chain([
        DUPLICATE_OBJECT,
        CANNOT_BE_CREATED,
        NEEDS_SERVER_SIDE,
    ]))
}

impl FailOn {
    fn is_met_by(self, outcome: &Outcome<'_>) -> bool {
        let mut findings = outcome.findings.iter();
        match self {
            Self::Warning => findings.any(|finding| finding.severity == Severity::Warning),
            Self::Change => outcome.is_changed,
            Self::Unchecked => {
                outcome.verdict == Verdict::Unchecked
                    || findings.any(|finding| finding.code == outcome::UNCHECKED)
            }
        }
    }
}

impl Arguments {
    fn via(&self) -> Via {
        if self.options.server_side { Via::KubectlServerSide } else { Via::ClientSide }
    }

    fn previous(&self) -> Previous {
        match (&self.live[..], &self.base[..]) {
            ([], []) => Previous::Unknown,
            ([], _) => Previous::Base,
            _ => Previous::Live,
        }
    }
}

pub fn run<'a>(
    arguments: &'a Arguments,
    context: &Context<'a>,
    presentation: Presentation,
) -> Result<ExitCode> {
    let Arguments { paths, live, base, options, .. } = arguments;
    options.check_force()?;
    let manifests = context.files.objects_of_all(paths)?;
    // A renderer that fails at the start of a pipe must not pass for a deploy with no fault.
    ensure!(!manifests.items.is_empty(), "{} holds no objects", manifests.source);
    let earlier = context.files.objects_of_all(&[&live[..], base].concat())?;
    if arguments.previous() == Previous::Live {
        note_missing_history(&earlier, arguments.via());
    }
    let earlier_schema = schema::extended(context.schema(&[])?, &[&earlier])?;
    let schema = schema::extended(earlier_schema.clone(), &[&manifests])?;

    let deploy =
        Deploy { arguments, presentation, schema: &schema, earlier_schema: &earlier_schema };
    let outcomes = deploy.check(&plan::steps(deploy, context.arena, manifests, earlier)?)?;

    let mut output = Output::streamed(context.output, context.text_or_entries());
    let summary = outcome::summary(&outcomes, arguments.via());
    match presentation {
        Presentation::Text => text::print(&mut output, &outcomes, arguments.previous(), &summary)?,
        Presentation::Markdown => output.text(&markdown::comment(&outcomes, &summary))?,
        Presentation::Github => github::print(&mut output, &outcomes, &summary)?,
        Presentation::Json | Presentation::Yaml => {
            for outcome in &outcomes {
                output.document(json::parse(&Arena::new(), &outcome.entry)?)?;
            }
        }
    }
    output.finish()?;
    let fails = |outcome: &Outcome<'_>| {
        outcome.verdict.fails() || arguments.fail_on.iter().any(|what| what.is_met_by(outcome))
    };
    Ok(ExitCode::from(u8::from(outcomes.iter().any(fails))))
}
