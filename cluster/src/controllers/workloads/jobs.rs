//! A Job makes Pods until enough have succeeded, or too many have failed.

use std::collections::BTreeSet;

use kubepatch::internal::server::{Decoded, Propagation, Replica};
use kubepatch::internal::{Arena, Map, Node};

use super::owner::{self, Owner};
use super::pod::{Phase, Pod};
use super::{PODS, count, with_counts};
use crate::controllers::conditions::{Condition, find, is_met, with_conditions};
use crate::controllers::{Client, Controller, Program};
use crate::status::Result;
use crate::store::{Change, Id, Store};

pub(super) const JOBS: &str = "jobs.batch";
const PROGRAM: Program = Program::ControllerManager("job-controller");
const TRACKING: &str = "batch.kubernetes.io/job-tracking";
const INDEX: &str = "batch.kubernetes.io/job-completion-index";

pub(super) static CONTROLLER: Controller = Controller {
    program: PROGRAM,
    wake: |store, change| owner::wake(store, change, JOBS, PODS),
    reconcile,
};

/// Takes the Job's finalizer off a Pod that has ended, or is deleted.
pub(super) static TRACKER: Controller = Controller {
    program: PROGRAM,
    wake: wake_tracker,
    reconcile: |client, id| client.remove_finalizer(id, TRACKING),
};

fn wake_tracker(_: &Store, Change { id, new, .. }: &Change) -> Vec<Id> {
    let pod = new.as_ref().filter(|_| &*id.collection == PODS);
    let tracked = pod.filter(|pod| pod.finalizers.iter().any(|name| name == TRACKING));
    tracked.iter().filter(|pod| !Pod::of(pod).is_active()).map(|pod| pod.id.clone()).collect()
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Stage {
    Running,
    Suspended,
    Complete,
    Failed,
}

struct Job<'a> {
    job: Owner<'a>,
    pods: Vec<Pod>,
}

fn reconcile(client: &mut Client<'_>, id: &Id) -> Result<()> {
    let Some(stored) = client.store().get(id).filter(|it| !it.is_deleting) else { return Ok(()) };
    let arena = &Arena::new();
    let job = Owner::new(arena, &stored);
    if !matches!(job.spec.text("managedBy"), "" | "kubernetes.io/job-controller") {
        return Ok(());
    }
    if is_met(job.object, "Complete") || is_met(job.object, "Failed") {
        if job.spec.get("ttlSecondsAfterFinished") == Some(Node::Int(0)) {
            client.delete(&stored, Some(Propagation::Foreground))?;
        }
        return Ok(());
    }
    let state = Job { job, pods: job.claim_pods(client)? };
    let before = client.store().revision();
    let outcome = state.advance(client);
    // A Pod that it has made or deleted wakes it again.
    if client.store().revision() == before || outcome.is_err() {
        state.report(client, &outcome)?;
    }
    outcome
}

impl<'a> Job<'a> {
    fn stage(&self) -> Stage {
        let is_complete = match self.completions() {
            Some(completions) => self.succeeded() >= completions,
            None => self.succeeded() > 0 && count(&self.pods, Pod::is_active) == 0,
        };
        if self.failed() > self.job.spec.number("backoffLimit") {
            Stage::Failed
        } else if is_complete {
            Stage::Complete
        } else if self.job.spec.get("suspend") == Some(Node::Bool(true)) {
            Stage::Suspended
        } else {
            Stage::Running
        }
    }

    fn advance(&self, client: &mut Client<'_>) -> Result<()> {
        let active: Vec<_> = self.pods.iter().filter(|pod| pod.is_active()).collect();
        let parallelism = self.job.spec.number("parallelism");
        let wanted = match (self.stage(), self.completions()) {
            (Stage::Running, Some(completions)) => parallelism.min(completions - self.succeeded()),
            // With no number of completions, the first success ends the work.
            (Stage::Running, None) if self.succeeded() > 0 => active.len() as i64,
            (Stage::Running, None) => parallelism,
            _ => 0,
        } as usize;
        for surplus in active.iter().skip(wanted) {
            client.delete(&surplus.stored, None)?;
        }
        let taken = self.indexes(|pod| pod.is_active() || pod.facts.phase == Phase::Succeeded);
        let free = (0..).filter(|index| !taken.contains(index));
        for (added, index) in free.take(wanted.saturating_sub(active.len())).enumerate() {
            let pod = self.job.pod(Replica { index, revision: "", node: "" });
            self.job.create_pod(client, pod, self.pods.len() + added)?;
        }
        Ok(())
    }

    fn report(&self, client: &mut Client<'_>, outcome: &Result<()>) -> Result<()> {
        let Owner { arena, stored, .. } = self.job;
        let stage = self.stage();
        let now = arena.str(&client.now());
        let counts = [
            ("active", count(&self.pods, Pod::is_active)),
            ("succeeded", self.succeeded()),
            ("failed", self.failed()),
        ];
        let completed = ranges(&self.indexes(|pod| pod.facts.phase == Phase::Succeeded));
        client.edit_status(arena, &stored.id, |object| {
            let mut status = with_counts(arena, object.part(&["status"]), &counts)
                .with(arena, "ready", count(&self.pods, Pod::is_healthy))
                .with(arena, "terminating", 0_i64)
                .with(arena, "uncountedTerminatedPods", Map::EMPTY);
            if !completed.is_empty() {
                status = status.with(arena, "completedIndexes", arena.str(&completed));
            }
            if stage != Stage::Suspended {
                status = status.or_set(arena, "startTime", now);
            }
            if stage == Stage::Complete {
                status = status.or_set(arena, "completionTime", now);
            }
            let object = with_conditions(
                arena,
                object.with(arena, "status", status),
                &self.conditions(),
                now,
            );
            self.job.with_failure(object, outcome, now)
        })
    }

    fn conditions(&self) -> Vec<Condition<'static>> {
        let mut conditions = Vec::new();
        let stage = self.stage();
        if stage != Stage::Suspended && find(self.job.object, "Suspended").is_some() {
            conditions.push(Condition::unmet("Suspended", "JobResumed", "Job resumed"));
        }
        // A server takes each end only with the condition that announces it.
        match stage {
            Stage::Running => {}
            Stage::Suspended => {
                conditions.push(Condition::met("Suspended", "JobSuspended", "Job suspended"))
            }
            Stage::Complete => conditions.extend(["SuccessCriteriaMet", "Complete"].map(|name| {
                Condition::met(
                    name,
                    "CompletionsReached",
                    "Reached expected number of succeeded pods",
                )
            })),
            Stage::Failed => conditions.extend(["FailureTarget", "Failed"].map(|name| {
                Condition::met(
                    name,
                    "BackoffLimitExceeded",
                    "Job has reached the specified backoff limit",
                )
            })),
        }
        conditions.into_iter().map(|condition| condition.stamped("lastProbeTime")).collect()
    }

    fn completions(&self) -> Option<i64> {
        self.job.spec.get("completions").and_then(Node::as_int)
    }

    fn succeeded(&self) -> i64 {
        self.ended(Phase::Succeeded, "succeeded")
    }

    fn failed(&self) -> i64 {
        self.ended(Phase::Failed, "failed")
    }

    /// The count never falls, though a Pod that has ended may be deleted.
    fn ended(&self, phase: Phase, key: &str) -> i64 {
        let counted = self.job.object.part(&["status"]).number(key);
        count(&self.pods, |pod| pod.facts.phase == phase).max(counted)
    }

    /// Empty unless the Job is indexed.
    fn indexes(&self, is_counted: impl Fn(&Pod) -> bool) -> BTreeSet<i64> {
        let counted = self.pods.iter().filter(|&pod| is_counted(pod));
        counted.filter_map(|pod| pod.label(INDEX).parse().ok()).collect()
    }
}

/// As in `0-2,4,5`.
fn ranges(indexes: &BTreeSet<i64>) -> String {
    let indexes = Vec::from_iter(indexes.iter().copied());
    let run = |run: &[i64]| match *run {
        [first, _, .., last] => format!("{first}-{last}"),
        _ => Vec::from_iter(run.iter().map(i64::to_string)).join(","),
    };
    Vec::from_iter(indexes.chunk_by(|a, b| a.saturating_add(1) == *b).map(run)).join(",")
}
