//! Custom resources, which all have one strategy.

use crate::apiserver::kinds::strategy::*;

pub(super) const STRATEGY: Strategy = Strategy::of("").with(&[
    RequiresResourceVersion,
    GenerationStartsAtOne,
    GenerationFollowsSpec,
    StatusUpdatePreserves(METADATA),
    ListItemsMayLackKeys,
]);
