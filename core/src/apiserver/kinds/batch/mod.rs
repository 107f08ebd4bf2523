//! Jobs and CronJobs.

mod cron_job;
mod job;
mod policies;
mod schedule;
mod status;

use super::core::replication_controller::labels_from_template;
use crate::apiserver::kinds::strategy::*;
use crate::document::{Arena, Decoded, Map, Node};

pub(crate) const GROUP: Group = Group {
    name: "batch",
    strategies: &[
        Strategy::of("CronJob")
            .with(&[GenerationStartsAtOne, GenerationFollowsSpec, AnyFinalizerNameInStatus])
            .validate(cron_job::validate)
            .warn(cron_job::warn),
        Strategy::of("Job")
            .on_delete(&OnDelete::ORPHAN)
            .with(&[
                GenerationStartsAtOne,
                GenerationFollowsSpec,
                Only(Before(37), &[UpdateRevalidatesMetadata]),
            ])
            .prepare(job)
            .validate(job::validate)
            .warn(job::warn)
            .validate_status(status::validate),
    ],
    defaults: include_str!("defaults.txt"),
    defaulters: &[("batch.Job", labels_from_template)],
    defaulters_when: &[(&[Before(34)], "batch.Job", failure_patterns)],
    gated_features: &[(Gate::JobManagedBy, "batch.Job", |arena, job| {
        job.without_at(arena, &["spec", "managedBy"])
    })],
};

/// The selector, and the labels that hold the uid, are added only if a cluster has chosen one.
fn job<'a>(request: &Preparation<'a>, new: Map<'a>) -> Map<'a> {
    let arena = request.arena;
    if request.live.is_some() {
        return new;
    }
    let manual = new.get_at(&["spec", "manualSelector"]) == Some(Node::Bool(true));
    let Some(name) = new.get_at(&["metadata", "name"]).filter(|_| !manual) else { return new };
    let keys = ["spec", "template", "metadata", "labels"];
    let given = new.part(&keys);
    let names = arena.map([(job::NAME_LABEL, name), (job::OLD_NAME_LABEL, name)]);
    let labels = given.filled_from(arena, names);
    // Labels that defaulted to the template's are the same map in Go, and grow with it.
    let shared = new.part(&["metadata", "labels"]).same(given);
    let uid = new.get_at(&["metadata", "uid"]);
    let with_uid = |labels: Map<'a>, key| uid.map_or(labels, |uid| labels.or_set(arena, key, uid));
    let labels = [job::OLD_UID_LABEL, job::UID_LABEL].into_iter().fold(labels, with_uid);
    let mut new = new.with_at(arena, &keys, labels);
    if uid.is_some() {
        let keys = ["spec", "selector", "matchLabels"];
        new = new.with_at(arena, &keys, with_uid(new.part(&keys), job::UID_LABEL));
    }
    if shared { new.with_at(arena, &["metadata", "labels"], labels) } else { new }
}

/// Before 1.34, the job template of a CronJob does not get this default.
fn failure_patterns<'a>(arena: &'a Arena, job: Map<'a>) -> Map<'a> {
    job.edit(arena, &["spec", "podFailurePolicy"], |policy| {
        policy.edit_each(arena, "rules", |rule| {
            rule.edit_each(arena, "onPodConditions", |pattern| match pattern.text("status") {
                "" => pattern.with(arena, "status", "True"),
                _ => pattern,
            })
        })
    })
}
