//! Requests to evict a pod, and the evictions that serve them.

use crate::apiserver::kinds::strategy::*;

pub(crate) const GROUP: Group = Group {
    name: "lifecycle.k8s.io",
    strategies: &[
        Strategy::of("Eviction").with(BEHAVIORS),
        Strategy::of("EvictionRequest").with(BEHAVIORS),
    ],
    ..Group::EMPTY
};

const BEHAVIORS: &[Behavior] = &[
    RequiresResourceVersion,
    GenerationStartsAtOne,
    GenerationFollowsSpec,
    StatusUpdatePreserves(METADATA),
    StatusResetField(METADATA),
];
