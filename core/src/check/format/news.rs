//! What a reader needs to see of a report. The rest is a count.

use indexmap::IndexMap;

use super::definition;
use crate::check::{Before, CheckReport, Finding, Outcome, Severity, Verdict, counted};
use crate::document::Arena;
use crate::preview::print::{self, Line};

/// With those of Argo Rollouts and Flux, which stand for one.
const WORKLOADS: [&str; 10] = [
    "Pod",
    "Deployment",
    "ReplicaSet",
    "ReplicationController",
    "StatefulSet",
    "DaemonSet",
    "Job",
    "CronJob",
    "Rollout",
    "HelmRelease",
];

/// In the order in which a reviewer wants them.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Rank {
    Failure,
    ChangedWorkload,
    Removal,
    Change,
    Creation,
    /// The deploy leaves it alone.
    Unchanged,
}

/// One object that there is something to say about.
pub(super) struct News<'r> {
    pub(super) outcome: &'r Outcome,
    pub(super) rank: Rank,
    pub(super) findings: Vec<&'r Finding>,
}

/// In the order of the outcomes.
pub(super) fn of(report: &CheckReport) -> impl Iterator<Item = News<'_>> {
    report.outcomes.iter().filter_map(|outcome| {
        let rank = rank(outcome);
        let is_news = |finding: &&Finding| {
            !finding.is_about_kind
                && (rank != Rank::Unchanged || finding.severity < Severity::Notice)
                || finding.waiver.is_some() && finding.code.is_error()
        };
        let findings = Vec::from_iter(outcome.findings.iter().filter(is_news));
        let has_changes = report.before != Before::Unknown && rank != Rank::Unchanged;
        (has_changes || !findings.is_empty()).then_some(News { outcome, rank, findings })
    })
}

fn rank(outcome: &Outcome) -> Rank {
    match outcome.verdict {
        _ if outcome.fails() => Rank::Failure,
        Verdict::Removed => Rank::Removal,
        Verdict::Unchanged => Rank::Unchanged,
        _ if !outcome.exists => Rank::Creation,
        _ if !outcome.changed => Rank::Unchanged,
        _ if WORKLOADS.contains(&&*outcome.kind) => Rank::ChangedWorkload,
        _ => Rank::Change,
    }
}

/// One finding for each kind that has no schema, at the place of its first object.
pub(super) fn kinds_without_schema(report: &CheckReport) -> Vec<Finding> {
    let mut by_kind: IndexMap<_, Vec<&Finding>> = IndexMap::new();
    for Outcome { api_version, kind, findings, .. } in &report.outcomes {
        if let Some(finding) = findings.iter().find(|it| it.is_about_kind && it.waiver.is_none()) {
            by_kind.entry((api_version, kind)).or_default().push(finding);
        }
    }
    let last = by_kind.len().saturating_sub(1);
    let summed = by_kind.into_values().enumerate().map(|(position, all)| Finding {
        message: format!("{} ({})", all[0].message, counted(all.len(), "object")),
        // It is the same for all.
        cure: all[0].cure.clone().filter(|_| position == last),
        ..all[0].clone()
    });
    summed.collect()
}

impl News<'_> {
    /// The printed changes.
    pub(super) fn diff(&self) -> Vec<Line> {
        let arena = &Arena::new();
        let is_definition = self.outcome.kind == "CustomResourceDefinition";
        let lines_of = |change| {
            let summary = is_definition.then(|| definition::summary(change)).flatten();
            summary.unwrap_or_else(|| print::change_lines(change))
        };
        self.outcome.change_trees(arena).iter().flat_map(lines_of).collect()
    }
}
