//! Custom resources, which all have one strategy.

use crate::apiserver::kinds::strategy::*;
use crate::validation::openapi;

pub(super) const STRATEGY: Strategy = Strategy::of("")
    .with(&[
        RequiresResourceVersion,
        GenerationStartsAtOne,
        GenerationFollowsSpec,
        StatusUpdatePreserves(METADATA),
        Only(Since(36), &[StatusResetField(METADATA)]),
        ListItemsMayLackKeys,
    ])
    .validate(openapi::custom_resource)
    .validate_status(openapi::custom_resource);
