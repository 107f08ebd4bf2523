//! PodDisruptionBudgets.

use crate::apiserver::kinds::strategy::*;

pub(crate) const GROUP: Group = Group {
    name: "policy",
    strategies: &[Strategy::of("PodDisruptionBudget").with(&[
        RequiresResourceVersion,
        GenerationStartsAtOne,
        GenerationFollowsSpec,
    ])],
    ..Group::EMPTY
};
