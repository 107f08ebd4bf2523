//! The result of a check.

use std::fmt;

use serde_json::Value;

use super::{
    Before, CheckOptions, Code, FailOn, Format, Outcome, Severity, Verdict, counted, format,
};
use crate::document::{Arena, json, value};
use crate::preview::Via;
use crate::preview::print::Line;
use crate::release::Release;
use crate::sort::Sort;

/// What a deploy would do. It prints as the command's text.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct CheckReport {
    /// No verdict [`fails`](Verdict::fails), and nothing else is met that the check is to fail on.
    pub ok: bool,
    /// One for each manifest, in order, and then one for each object that is removed.
    pub outcomes: Vec<Outcome>,
    /// One line, such as `3 objects: 1 refused, 2 unchanged (client-side) on Kubernetes 1.37`.
    pub summary: String,
    /// What is to be said of the input as a whole.
    pub notes: Vec<String>,
    pub(super) before: Before,
}

impl CheckReport {
    pub(super) fn new(
        mut outcomes: Vec<Outcome>,
        mut notes: Vec<String>,
        before: Before,
        release: &Release,
        options: &CheckOptions<'_>,
    ) -> Self {
        notes.extend(options.waivers.iter().filter_map(|waiver| waiver.apply(&mut outcomes)));
        let is_ignored = |code| options.ignore.iter().any(|&it| Code::Warning(it) == code);
        for Outcome { findings, .. } in &mut outcomes {
            findings.retain(|finding| !is_ignored(finding.code));
            findings.order_by_key(|finding| (finding.severity, finding.line));
        }
        for outcome in &mut outcomes {
            outcome.fails_the_check =
                outcome.fails() || options.fail_on.iter().any(|it| it.is_met_by(outcome));
        }
        // This is kubectl's own name for what it does.
        let via = if options.server_side { Via::ServerSide } else { Via::ClientSide };
        let tool = if options.helm.is_some() { "Helm, " } else { "" };
        let summary =
            format!("{} ({tool}{via}) on Kubernetes 1.{}", counts(&outcomes), release.minor());
        Self { ok: !outcomes.iter().any(|it| it.fails_the_check), outcomes, summary, notes, before }
    }

    /// `ok`, `summary`, `notes`, and `outcomes`, which is the command's JSON.
    pub fn to_dict(&self) -> Value {
        value::write(format::report(&Arena::new(), self).into())
    }

    /// [`to_dict`](Self::to_dict) as JSON text, in the order of each object's keys.
    pub(crate) fn to_json_text(&self) -> String {
        json::write(format::report(&Arena::new(), self).into())
    }

    /// What the command prints in this format.
    pub fn render(&self, format: Format) -> String {
        format.render(self)
    }

    /// The text, with the kind of each line, for a front end that has colours.
    #[doc(hidden)]
    pub fn lines(&self) -> impl Iterator<Item = Line> {
        format::lines(self)
    }

    /// How many objects are unchecked, wholly or in part.
    pub(super) fn unchecked_count(&self) -> usize {
        let is_unchecked = |outcome: &&Outcome| {
            outcome.verdict == Verdict::Unchecked || FailOn::Unchecked.is_met_by(outcome)
        };
        self.outcomes.iter().filter(is_unchecked).count()
    }
}

impl fmt::Display for CheckReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.render(Format::Text).trim_end())
    }
}

/// `3 objects: 1 refused, 2 unchanged; 1 warning`
fn counts(outcomes: &[Outcome]) -> String {
    let objects = || outcomes.iter().filter(|outcome| !outcome.is_unreadable());
    let verdicts = Verdict::ALL.into_iter().filter_map(|verdict| {
        let count = objects().filter(|outcome| outcome.verdict == verdict).count();
        (count > 0).then(|| format!("{count} {}", verdict.words()))
    });
    let mut text = counted(objects().count(), "object");
    if objects().next().is_some() {
        text = format!("{text}: {}", Vec::from_iter(verdicts).join(", "));
    }
    let findings = || outcomes.iter().flat_map(|outcome| &outcome.findings);
    for (count, noun) in [
        (outcomes.len() - objects().count(), "unreadable file"),
        (findings().filter(|it| it.severity == Severity::Warning).count(), "warning"),
        (findings().filter(|it| it.waiver.is_some()).count(), "waived finding"),
    ] {
        if count > 0 {
            text = format!("{text}; {}", counted(count, noun));
        }
    }
    text
}
