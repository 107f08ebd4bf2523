//! Deployments, StatefulSets, DaemonSets and ReplicaSets.

use crate::apiserver::kinds::strategy::*;
use crate::document::{Arena, Decoded, Map};

pub(crate) const GROUP: Group = Group {
    name: "apps",
    strategies: &[
        Strategy::of("ControllerRevision"),
        Strategy::of("DaemonSet").with(&[
            GenerationStartsAtOne,
            GenerationFollowsSpec,
            TemplateGeneration,
        ]),
        Strategy::of("Deployment").with(&[
            GenerationStartsAtOne,
            GenerationFollowsSpec,
            GenerationFollows(ANNOTATIONS),
            StatusUpdatePreserves(LABELS),
            StatusResetField(LABELS),
        ]),
        Strategy::of("ReplicaSet").with(&[GenerationStartsAtOne, GenerationFollowsSpec]),
        Strategy::of("StatefulSet").with(&[GenerationStartsAtOne, GenerationFollowsSpec]),
    ],
    defaults: include_str!("defaults.txt"),
    defaulters: &[("apps.StatefulSetSpec", claim_templates)],
    gated_fields: &[
        ("DeploymentReplicaSetTerminatingReplicas", "apps.DeploymentStatus.terminatingReplicas"),
        ("DeploymentReplicaSetTerminatingReplicas", "apps.ReplicaSetStatus.terminatingReplicas"),
        ("MaxUnavailableStatefulSet", "apps.RollingUpdateStatefulSetStrategy.maxUnavailable"),
    ],
    ..Group::EMPTY
};

fn claim_templates<'a>(arena: &'a Arena, spec: Map<'a>) -> Map<'a> {
    spec.edit_each(arena, "volumeClaimTemplates", |claim| {
        let claim = claim.set(arena, "apiVersion", Some("v1".into()));
        claim.set(arena, "kind", Some("PersistentVolumeClaim".into()))
    })
}
