//! `kubepatch check PATH...`: files, threads and the exit code, around the library's check.

use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use indicatif::ProgressBar;
use kubepatch::internal::Arena;
use kubepatch::internal::check::{Before, CheckOptions, Deploy, Plan, snapshot_of};
use kubepatch::{CheckReport, FailOn, Format, Via, WarningCode};
use rayon::prelude::*;

use super::preview::style_of;
use super::{Context, WriteOptions, note_missing_history};
use crate::output::{self, Output, Presentation};

/// A check that is done sooner shows no progress bar.
const PATIENCE: Duration = Duration::from_millis(500);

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
    /// The cluster's other objects, such as its namespaces, policies and quotas; may be repeated
    #[arg(long, value_name = "PATH")]
    snapshot: Vec<PathBuf>,
    /// The cluster has no objects but those that are given, so one that is missing refuses what needs it
    #[arg(long)]
    complete: bool,
    /// Report as removed what is only in --live, if this manager or kubectl applied it
    #[arg(long, requires = "previous")]
    prune: bool,
    /// Also exit with 1 for this; may be repeated
    #[arg(long, value_name = "WHAT", value_delimiter = ',', value_parser = fail_on())]
    fail_on: Vec<FailOn>,
    /// Leave out the warnings with this code; may be repeated
    #[arg(long, value_name = "CODE", value_delimiter = ',', value_parser = warning_code(), hide_possible_values = true)]
    ignore: Vec<WarningCode>,
    #[command(flatten)]
    options: WriteOptions,
    /// Print the values of Secrets
    #[arg(long)]
    show_secrets: bool,
}

fn fail_on() -> impl TypedValueParser<Value = FailOn> {
    let values = [
        PossibleValue::new("warning").help("Any warning"),
        PossibleValue::new("change").help("An object that is created, changed or removed"),
        PossibleValue::new("unchecked").help("An object or a rule that could not be checked"),
    ];
    PossibleValuesParser::new(values).try_map(|name| name.parse::<FailOn>())
}

fn warning_code() -> impl TypedValueParser<Value = WarningCode> {
    let names = WarningCode::ALL.iter().map(|code| code.as_str());
    PossibleValuesParser::new(names).try_map(|name| name.parse::<WarningCode>())
}

pub fn run<'a>(
    arguments: &'a Arguments,
    context: &Context<'a>,
    presentation: Presentation,
) -> Result<ExitCode> {
    let Arguments { paths, live, base, options, .. } = arguments;
    options.check_force()?;
    let manifests = context.files.objects_of_all(paths)?;
    ensure!(!manifests.items.is_empty(), "{} holds no objects", manifests.source);
    let (before, earlier) = match (&live[..], &base[..]) {
        ([], []) => (Before::Unknown, live),
        ([], _) => (Before::Base, base),
        _ => (Before::Live, live),
    };
    let earlier = context.files.objects_of_all(earlier)?;
    if before == Before::Live {
        let via = if options.server_side { Via::KubectlServerSide } else { Via::ClientSide };
        note_missing_history(&earlier, via);
    }
    let snapshot = snapshot_of(&context.files.objects_of_all(&arguments.snapshot)?.items);
    let schema = context.schema(&[])?;

    let options = CheckOptions {
        schema: Some(&schema),
        snapshot: Some(&snapshot),
        complete: arguments.complete,
        server_side: options.server_side,
        field_manager: options.field_manager.as_deref(),
        force: options.force_conflicts,
        subresource: options.subresource.as_deref().unwrap_or_default(),
        namespace: options.namespace.as_deref(),
        prune: arguments.prune,
        fail_on: &arguments.fail_on,
        ignore: &arguments.ignore,
        show_secrets: arguments.show_secrets,
    };
    let deploy = Deploy { manifests: &manifests.items, before, earlier: &earlier.items };
    let report = judge_on_all_cores(Plan::new(context.arena, deploy, options)?);
    report.notes.iter().for_each(output::note);
    print(&report, Output::streamed(context.output, context.text_or_entries()), presentation)?;
    Ok(ExitCode::from(u8::from(!report.ok)))
}

fn judge_on_all_cores(plan: Plan<'_>) -> CheckReport {
    // It stays hidden unless standard error is a terminal.
    let progress = ProgressBar::new(plan.step_count() as u64);
    let start = Instant::now();
    let done = AtomicU64::new(0);
    let judgements = (0..plan.step_count()).into_par_iter().map(|step| {
        let judgement = plan.judge(step);
        let before = done.fetch_add(1, Ordering::Relaxed);
        if start.elapsed() > PATIENCE {
            progress.set_position(before + 1);
        }
        judgement
    });
    let judgements = judgements.collect();
    progress.finish_and_clear();
    plan.report(judgements)
}

fn print(report: &CheckReport, mut output: Output, presentation: Presentation) -> Result<()> {
    match presentation {
        Presentation::Text => {
            for (kind, text) in report.lines() {
                let style = output.style(style_of(kind));
                output.text(&format!("{style}{text}{style:#}\n"))?;
            }
        }
        Presentation::Markdown => output.text(&report.render(Format::Markdown))?,
        Presentation::Github => output.text(&report.render(Format::Github))?,
        Presentation::Json | Presentation::Yaml => {
            for outcome in &report.outcomes {
                output.document(outcome.entry(&Arena::new()))?;
            }
        }
    }
    output.finish()
}
