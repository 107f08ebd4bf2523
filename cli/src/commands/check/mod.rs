//! `kubepatch check PATH...`: files, threads and the exit code, around the library's check.

mod arguments;
mod catalogue;
mod config;
mod kustomize;
mod manifests;
mod patterns;
mod recognise;
mod render;
mod revision;

use std::mem::ManuallyDrop;
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use anyhow::{Context as _, Result, bail, ensure};
use indicatif::ProgressBar;
use kubepatch::internal::Arena;
use kubepatch::internal::check::{CheckOptions, Deploy, Plan, snapshot_of};
use kubepatch::{CheckReport, Format, Via};
use rayon::prelude::*;

pub use self::arguments::Arguments;
pub use self::config::Config;
use self::manifests::{Manifests, Side};
use self::patterns::Patterns;
use self::revision::Revision;
use super::preview::style_of;
use super::{Context, note_missing_history};
use crate::input::{Files, Objects};
use crate::output::{self, Output, Presentation, printable};

/// A check that is done sooner shows no progress bar.
const PATIENCE: Duration = Duration::from_millis(500);

pub fn run<'a>(
    arguments: &'a Arguments,
    config: &Config,
    context: &Context<'a>,
    presentation: Presentation,
) -> Result<u8> {
    let options = &arguments.options;
    refuse_senseless(arguments)?;
    let (manifests, base) = read_revisions(arguments, config)?;
    if let ([only], [], Presentation::Text) =
        (&manifests.unreadable[..], &manifests.objects[..], presentation)
    {
        bail!("{}: {}", only.source.file, only.problem);
    }
    let dumps = Files::for_dumps(context.arena);
    let live = read_dump(arguments, &dumps)?;
    let snapshot = snapshot_of(&dumps.objects_of_all(&arguments.snapshot)?.items);
    let deploy = Deploy {
        unreadable: &manifests.unreadable,
        ..Deploy::new(
            &manifests.objects,
            base.as_ref().map(|base| &*base.objects),
            live.as_ref().map(|live| &*live.items),
        )
    };

    let mut notes = notes_on_reading(&manifests, base.as_ref());
    let objects = || deploy.manifests.iter().chain(base.iter().flat_map(|base| &base.objects));
    let schema =
        catalogue::extend(context.schema(&[])?, &arguments.schemas, objects(), &mut notes)?;
    let waivers = config.waivers(objects());
    let options = CheckOptions {
        schema: Some(&schema),
        snapshot: Some(&snapshot),
        complete: arguments.complete,
        server_side: options.server_side,
        helm: arguments.helm.as_deref(),
        field_manager: options.field_manager.as_deref(),
        force: options.force_conflicts,
        subresource: options.subresource.as_deref().unwrap_or_default(),
        namespace: options.namespace.as_deref(),
        prune: arguments.prune,
        fail_on: &arguments.fail_on,
        ignore: &arguments.ignore,
        waivers: &waivers,
        is_for_reading: !presentation.is_data(),
        show_secrets: arguments.show_secrets,
    };
    // The process ends with this command, and frees these sooner than their destructors would.
    let plan = ManuallyDrop::new(Plan::new(context.arena, deploy, options)?);
    let mut report = ManuallyDrop::new(judge_on_all_cores(&plan));
    report.notes.append(&mut notes);
    report.notes.iter().for_each(output::note);
    print(&report, Output::streamed(context.output, context.text_or_entries()), presentation)?;

    for file in &manifests.unreadable {
        output::error(&anyhow::anyhow!("{}: {}", file.source.file, file.problem));
    }
    let code = if manifests.unreadable.is_empty() { u8::from(!report.ok) } else { crate::FAILURE };
    Ok(code)
}

/// clap cannot say these, as the configuration may give either half.
fn refuse_senseless(arguments: &Arguments) -> Result<()> {
    let has_base = !arguments.base.is_empty() || arguments.base_ref.is_some();
    let has_dump = !arguments.live.is_empty();
    ensure!(
        !(has_base && has_dump) || arguments.helm.is_some(),
        "a base cannot be used with --live, except by --helm"
    );
    ensure!(!arguments.prune || has_base || has_dump, "--prune needs --live or --base");
    arguments.options.check_force()
}

/// The manifests, and the base if there is one.
fn read_revisions(
    arguments: &Arguments,
    config: &Config,
) -> Result<(Manifests, Option<Manifests>)> {
    let mut exclusions = Vec::from_iter(config.exclusions.clone());
    exclusions.push(Patterns::new(Path::new("."), &arguments.exclude).context("--exclude")?);
    let side = Side {
        paths: &arguments.paths,
        revision: None,
        render: arguments.render.as_deref(),
        exclusions: &exclusions,
        counterparts: &[],
    };
    let Some(name) = &arguments.base_ref else {
        let base = Side { paths: &arguments.base, counterparts: side.paths, ..side };
        return Ok((side.read()?, (!base.paths.is_empty()).then(|| base.read()).transpose()?));
    };
    let context = || format!("--base-ref {}", printable(name));
    let revision = Revision::check_out(name).with_context(context)?;
    // A path that only the earlier revision has is all removed.
    let mut present = Vec::new();
    for path in side.paths {
        if path.exists() || !revision.locate(path).with_context(context)?.exists() {
            present.push(path.clone());
        }
    }
    let manifests = Side { paths: &present, ..side }.read_among(side.paths)?;
    Ok((manifests, Some(Side { revision: Some(&revision), ..side }.read().with_context(context)?)))
}

fn read_dump<'a>(arguments: &Arguments, files: &Files<'a>) -> Result<Option<Objects<'a>>> {
    if arguments.live.is_empty() {
        return Ok(None);
    }
    let live = files.objects_of_all(&arguments.live)?;
    if arguments.options.server_side {
        note_missing_history(&live, Via::KubectlServerSide);
    } else if arguments.helm.is_none() {
        note_missing_history(&live, Via::ClientSide);
    }
    Ok(Some(live))
}

fn notes_on_reading(manifests: &Manifests, base: Option<&Manifests>) -> Vec<String> {
    let mut notes = manifests.notes.clone();
    if notes.is_empty() && manifests.objects.is_empty() && manifests.unreadable.is_empty() {
        notes.push("no manifest is found; hidden, vendored and excluded files are skipped".into());
    }
    // A pull request may mend its base.
    for file in base.iter().flat_map(|base| &base.unreadable) {
        notes.push(format!("{} is left out of the base: {}", file.source.file, file.problem));
    }
    notes
}

fn judge_on_all_cores(plan: &Plan<'_>) -> CheckReport {
    // It stays hidden unless standard error is a terminal.
    let progress = ProgressBar::new(plan.step_count() as u64);
    let start = Instant::now();
    let done = AtomicU64::new(0);
    let judgements = (0..plan.step_count()).into_par_iter().map(|turn| {
        let judgement = plan.judge(turn);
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
                let line = if style.is_plain() { text } else { format!("{style}{text}{style:#}") };
                output.text(&line)?;
                output.text("\n")?;
            }
        }
        Presentation::Markdown => output.text(&report.render(Format::Markdown))?,
        Presentation::Github => output.text(&report.render(Format::Github))?,
        Presentation::Sarif => output.text(&report.render(Format::Sarif))?,
        Presentation::Junit => output.text(&report.render(Format::Junit))?,
        Presentation::Json | Presentation::Yaml => {
            for outcome in &report.outcomes {
                output.document(outcome.entry(&Arena::new()))?;
            }
        }
    }
    output.finish()
}
