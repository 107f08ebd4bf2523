//! A write to a Job's status. Most rules apply only when the write changes what they look at.

use super::job::is_indexed;
use super::policies::{index_count, ranges};
use crate::document::hash::HashSet;
use crate::error::Reason;
use crate::time::Time;
use crate::validation::{Field, Gate};

/// Whether a condition was true, and whether it is.
#[derive(Clone, Copy)]
struct Condition {
    was: bool,
    is: bool,
}

impl Condition {
    fn of(status: Field<'_>, kind: &str) -> Self {
        Self { was: has(status.previous(), kind, "True"), is: has(status, kind, "True") }
    }

    fn changed(self) -> bool {
        self.was != self.is
    }
}

pub(super) fn has(status: Field<'_>, kind: &str, value: &str) -> bool {
    status
        .get("conditions")
        .items()
        .any(|it| it.get("type").text() == kind && it.get("status").text() == value)
}

pub(super) fn validate(job: Field<'_>) {
    let spec = job.get("spec");
    let status = job.get("status");
    counts(status);
    // The other rules came with the gate that lets any controller write the status.
    if !job.is_enabled(Gate::JobManagedBy) {
        return;
    }
    let complete = Condition::of(status, "Complete");
    let failed = Condition::of(status, "Failed");
    let finished = Condition { was: complete.was || failed.was, is: complete.is || failed.is };
    counters(spec, status, finished);
    conditions(spec, status, complete, failed);
    times(spec, status, complete, finished);
    indexes(spec, status);
}

fn counts(status: Field<'_>) {
    status.nonnegative(&["active", "succeeded", "failed", "ready", "terminating"]);
    let uncounted = status.get("uncountedTerminatedPods");
    let mut seen = HashSet::default();
    for uid in ["succeeded", "failed"].into_iter().flat_map(|key| uncounted.get(key).items()) {
        uid.must(!uid.text().is_empty(), "must not be empty").unless_empty().unique(&mut seen);
    }
}

fn counters(spec: Field<'_>, status: Field<'_>, finished: Condition) {
    let uncounted = status.get("uncountedTerminatedPods");
    let active = status.get("active");
    let ready = status.get("ready");
    for pods in [active, status.get("terminating"), uncounted] {
        if finished.is && (finished.changed() || pods.is_changed()) {
            pods.must(pods.int() <= 0 && pods.map().is_empty(), "must be none in a finished job");
        }
    }
    if ready.is_set() && (ready.is_changed() || active.is_changed()) {
        ready.must(ready.int() <= active.int(), "cannot set more ready pods than active");
    }
    // Scaling an elastic Job down forgets the indexes that are gone.
    let is_elastic =
        is_indexed(spec) && spec.get("completions").value == spec.get("parallelism").value;
    for key in if is_elastic { &["failed"][..] } else { &["failed", "succeeded"] } {
        let count = status.get(key).or_zero();
        count.must(count.int() >= count.previous().int(), "cannot be decreased");
    }
}

fn conditions(spec: Field<'_>, status: Field<'_>, complete: Condition, failed: Condition) {
    let target = Condition::of(status, "FailureTarget");
    let met = Condition::of(status, "SuccessCriteriaMet");
    let both = |a: Condition, b: Condition| a.is && b.is && (a.changed() || b.changed());
    let checks_success = complete.changed() || met.changed() || spec.get("successPolicy").is_set();
    let checks_failure = failed.changed() || status.get("failedIndexes").is_changed();
    let list = status.get("conditions");
    let forbid = |is_fault: bool, rule: &str| list.must(!is_fault, rule);
    forbid(
        both(complete, failed) || both(complete, target),
        "Complete excludes Failed and FailureTarget",
    );
    forbid(
        met.is && (failed.is || target.is),
        "SuccessCriteriaMet excludes Failed and FailureTarget",
    );
    forbid(checks_failure && failed.is && !target.is, "Failed needs FailureTarget");
    forbid(checks_success && complete.is && !met.is, "Complete needs SuccessCriteriaMet");
    forbid(complete.was && met.is && !met.was, "SuccessCriteriaMet cannot follow Complete");
    let is_undone = [complete, failed, target, met].iter().any(|it| it.was && !it.is);
    forbid(is_undone, "a terminal condition cannot be disabled");
}

fn times(spec: Field<'_>, status: Field<'_>, complete: Condition, finished: Condition) {
    let start = status.get("startTime");
    let end = status.get("completionTime");
    if complete.changed() || end.is_changed() {
        if complete.is {
            end.required()
        } else {
            end.must(!end.is_set(), "needs the condition Complete")
        };
    }
    end.must(!end.is_set() || end.old.is_null() || !end.is_changed(), "field is immutable");
    let seconds = |time: Field<'_>| Time::parse(time.text()).map(|time| time.seconds);
    if end.is_set() && (start.is_changed() || end.is_changed()) {
        end.must(seconds(end) >= seconds(start), "must be equal to or after `startTime`");
    }
    let is_suspended = spec.get("suspend").is_true();
    let never_starts = is_suspended && spec.get("completions").value.as_int() == Some(0);
    if finished.is && (finished.changed() || start.is_changed()) && !never_starts {
        start.required();
    }
    let resumes = has(status.previous(), "Suspended", "True") && has(status, "Suspended", "False");
    if !start.old.is_null() && start.is_changed() && !is_suspended && !resumes {
        let reason = if start.is_since(36) { Reason::Invalid } else { Reason::Required };
        start.error(reason, "cannot be changed or removed unless the job is suspended");
    }
}

fn indexes(spec: Field<'_>, status: Field<'_>) {
    let completed = status.get("completedIndexes");
    let failed = status.get("failedIndexes");
    let is_per_index = spec.get("backoffLimitPerIndex").is_set();
    if completed.is_changed() {
        completed.must(!completed.is_set() || is_indexed(spec), "requires indexed completion mode");
    }
    if failed.is_changed() {
        failed.must(!failed.is_set() || is_per_index, "requires backoffLimitPerIndex");
    }
    let Some(completions) = spec.get("completions").value.as_int() else { return };
    let mut changed = [completed, failed].into_iter().filter(|list| list.is_changed()).peekable();
    if changed.peek().is_none() {
        return;
    }
    for list in changed {
        index_count(list, completions);
    }
    let mut done = ranges(completed.text(), completions).flatten().peekable();
    let mut lost = ranges(failed.text(), completions).flatten().peekable();
    while let (Some(a), Some(b)) = (done.peek(), lost.peek()) {
        if a.start() <= b.end() && b.start() <= a.end() {
            return failed.invalid("must not overlap completedIndexes");
        }
        if a.start() <= b.start() {
            done.next()
        } else {
            lost.next()
        };
    }
}
