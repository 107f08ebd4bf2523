//! Deployments, StatefulSets, DaemonSets and ReplicaSets.

pub(super) mod rules;
mod stateful_set;

use crate::apiserver::kinds::core::pod::warnings as pod;
use crate::apiserver::kinds::strategy::*;
use crate::document::{Arena, Decoded, Map};
use crate::validation::{Field, formats};

pub(crate) const GROUP: Group = Group {
    name: "apps",
    strategies: &[
        Strategy::of("ControllerRevision")
            .with(&[UpdateRevalidatesMetadata])
            .validate(rules::controller_revision),
        Strategy::of("DaemonSet")
            .with(&[GenerationStartsAtOne, GenerationFollowsSpec, TemplateGeneration])
            .validate(rules::daemon_set)
            .warn(warn_of_daemon_set)
            .validate_status(rules::counts),
        Strategy::of("Deployment")
            .with(&[
                GenerationStartsAtOne,
                GenerationFollowsSpec,
                GenerationFollows(ANNOTATIONS),
                StatusUpdatePreserves(LABELS),
                StatusResetField(LABELS),
            ])
            .validate(rules::deployment)
            .warn(pod::workload)
            .validate_status(rules::counts),
        Strategy::of("ReplicaSet")
            .with(&[GenerationStartsAtOne, GenerationFollowsSpec])
            .validate(rules::replica_set)
            .warn(pod::workload)
            .validate_status(rules::counts),
        Strategy::of("StatefulSet")
            .with(&[GenerationStartsAtOne, GenerationFollowsSpec])
            .named(formats::dns_label)
            .validate(stateful_set::validate)
            .warn(stateful_set::warn)
            .validate_status(rules::counts),
    ],
    defaults: include_str!("defaults.txt"),
    defaulters: &[("apps.StatefulSetSpec", claim_templates)],
    ..Group::EMPTY
};

fn claim_templates<'a>(arena: &'a Arena, spec: Map<'a>) -> Map<'a> {
    spec.edit_each(arena, "volumeClaimTemplates", |claim| {
        let claim = claim.set(arena, "apiVersion", Some("v1".into()));
        claim.set(arena, "kind", Some("PersistentVolumeClaim".into()))
    })
}

fn warn_of_daemon_set(set: Field<'_>) {
    let template = set.at(&["spec", "template"]);
    if !set.is_update() || template.is_changed() {
        pod::template(template);
    }
}
