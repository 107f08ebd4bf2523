//! Asks the library about each step of a deploy, on all cores.

use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use anyhow::Result;
use indicatif::ProgressBar;
use kubepatch::Schema;
use kubepatch::internal::call::operations::{
    AS_CREATE, CHECK, FIRST_APPLY, VALIDATE_OBJECT, WITH_LINES,
};
use kubepatch::internal::call::options::{NOW, OptionSpec, SHOW_SECRETS, VIA};
use kubepatch::internal::{Arena, List, Map, Node};
use rayon::prelude::*;

use super::Arguments;
use super::outcome::{Outcome, Verdict};
use super::plan::Step;
use crate::engine::{Engine, items, or_null, text};
use crate::input::Object;
use crate::output::Presentation;

pub const DUPLICATE_OBJECT: &str = "duplicate-object";
pub const CANNOT_BE_CREATED: &str = "cannot-be-created";

/// A check that is done sooner shows no progress bar.
const PATIENCE: Duration = Duration::from_millis(500);
/// With no cluster, the time of a write means nothing, and a fixed one keeps the output the same.
const ANY_TIME: &str = "2000-01-01T00:00:00Z";

/// What is known of the cluster before the deploy.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Previous {
    Unknown,
    Base,
    Live,
}

#[derive(Clone, Copy)]
pub struct Deploy<'a> {
    pub arguments: &'a Arguments,
    pub presentation: Presentation,
    pub schema: &'a Schema,
    /// Without the definitions that this deploy adds or changes.
    pub earlier_schema: &'a Schema,
}

impl<'d> Deploy<'d> {
    /// The outcomes are in the order of the steps.
    pub fn check<'a>(self, steps: &[Step<'a>]) -> Result<Vec<Outcome<'a>>> {
        // It stays hidden unless standard error is a terminal.
        let (progress, start) = (ProgressBar::new(steps.len() as u64), Instant::now());
        let done = AtomicU64::new(0);
        let outcomes = steps.par_iter().map(|step| {
            let outcome = self.outcome(step);
            let before = done.fetch_add(1, Ordering::Relaxed);
            if start.elapsed() > PATIENCE {
                progress.set_position(before + 1);
            }
            outcome
        });
        let outcomes: Vec<_> = outcomes.collect();
        progress.finish_and_clear();
        outcomes.into_iter().collect()
    }

    fn outcome<'a>(self, step: &Step<'a>) -> Result<Outcome<'a>> {
        let arena = &Arena::for_text(8 << 10);
        let (object, mut report, twin) = match *step {
            Step::Remove(object) => (object, removal(arena), None),
            Step::Apply { manifest, earlier, twin } => {
                let report = match (self.arguments.previous(), earlier) {
                    (Previous::Base, Some(base)) => self.after_base(arena, base.map, manifest.map),
                    _ => self.report(arena, earlier.map(|live| live.map.into()), manifest.map),
                };
                (manifest, report?, twin)
            }
        };
        if let Some(Object { map, origin }) = twin {
            let (file, line) = (origin.file, origin.line(map.into(), &[]));
            let message = format!(
                "{file}:{line} has the same identity, and the one that is applied last wins; rename or remove one"
            );
            let place = arena.map([
                ("path", Node::Str(".metadata.name")),
                ("segments", arena.list(["metadata", "name"]).into()),
            ]);
            report = with_warnings(arena, report, DUPLICATE_OBJECT, [(place.into(), message)]);
        }
        Outcome::new(arena, object, report, &self.arguments.ignore, self.presentation.is_data())
    }

    fn options(self) -> Vec<(&'static OptionSpec, Node<'d>)> {
        let (arguments, previous) = (self.arguments, self.arguments.previous());
        let mut options = arguments.options.for_engine();
        options.extend([
            (VIA, arguments.via().as_str().into()),
            (NOW, or_null((previous != Previous::Live).then_some(ANY_TIME))),
            (SHOW_SECRETS, arguments.show_secrets.into()),
            (AS_CREATE, (previous == Previous::Unknown).into()),
        ]);
        options
    }

    fn report<'a>(
        self,
        arena: &'a Arena,
        live: Option<Node<'a>>,
        manifest: Map<'a>,
    ) -> Result<Map<'a>>
    where
        'd: 'a,
    {
        let shows_diff = match self.presentation {
            Presentation::Text => live.is_some(),
            Presentation::Markdown => self.arguments.previous() != Previous::Unknown,
            _ => false,
        };
        let mut options = self.options();
        options.push((WITH_LINES, shows_diff.into()));
        let engine = Engine { arena, schema: self.schema };
        let report = engine.run(&CHECK, &[or_null(live), manifest.into()], &options)?;
        Ok(report.as_map().unwrap_or(Map::EMPTY).with(arena, "exists", live.is_some()))
    }

    fn after_base<'a>(self, arena: &'a Arena, base: Map<'a>, manifest: Map<'a>) -> Result<Map<'a>>
    where
        'd: 'a,
    {
        let before = Engine { arena, schema: self.earlier_schema };
        // What a server cannot even read is not in the cluster.
        let stored = before.run(&FIRST_APPLY, &[base.into()], &self.options()).ok();
        let report = self.report(arena, stored, manifest)?;
        let refusals = |engine: Engine<'a>, object: Map<'a>| {
            items(engine.run(&VALIDATE_OBJECT, &[object.into()], &[]).ok())
        };
        match Verdict::of(report)? {
            // An invalid base never reached the cluster, so it has no field that must stay.
            Verdict::NeedsReplace if !refusals(before, base).is_empty() => {
                self.report(arena, None, manifest)
            }
            // A server lets a fault stay in an object that it already has.
            Verdict::Changed | Verdict::Unchanged => {
                let faults = refusals(Engine { arena, schema: self.schema }, manifest);
                let warnings = faults.iter().map(|&fault| {
                    let problem = text(fault, "message");
                    (fault, format!("{problem}; this passes only if the cluster already has the object, so correct it"))
                });
                Ok(with_warnings(arena, report, CANNOT_BE_CREATED, warnings))
            }
            _ => Ok(report),
        }
    }
}

fn removal(arena: &Arena) -> Map<'_> {
    let flags =
        [("exists", true), ("changed", true), ("needsWrite", true), ("needsReplace", false)];
    let lists = ["changes", "conflicts", "errors", "warnings"].map(|key| (key, List::EMPTY.into()));
    let members = [("verdict", Node::Str(Verdict::Removed.as_str()))].into_iter();
    arena.map(members.chain(flags.map(|(key, flag)| (key, flag.into()))).chain(lists))
}

/// Each warning is a message, after anything that has its `path` and `segments`.
fn with_warnings<'a>(
    arena: &'a Arena,
    report: Map<'a>,
    code: &'static str,
    warnings: impl IntoIterator<Item = (Node<'a>, String)>,
) -> Map<'a> {
    let added = warnings.into_iter().map(|(place, message)| {
        let place = ["path", "segments"].map(|key| (key, or_null(place.get(key))));
        let rest = [("code", code.into()), ("message", arena.str(&message).into())];
        Node::Map(arena.map(place.into_iter().chain(rest)))
    });
    let all = items(report.get("warnings")).iter().copied().chain(added);
    report.with(arena, "warnings", arena.list(all))
}
