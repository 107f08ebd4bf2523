//! HorizontalPodAutoscalers.

mod v1;

use crate::apiserver::kinds::strategy::*;
use crate::document::Map;

pub(crate) const GROUP: Group = Group {
    name: "autoscaling",
    strategies: &[Strategy::of("HorizontalPodAutoscaler").prepare(autoscaler)],
    defaults: include_str!("defaults.txt"),
    defaulters: &[("autoscaling.v1.HorizontalPodAutoscaler", v1::converted)],
    gated_fields: &[("HPAConfigurableTolerance", "autoscaling.HPAScalingRules.tolerance")],
    ..Group::EMPTY
};

/// Version 1 keeps part of its status in annotations, which only a status write may change.
fn autoscaler<'a>(request: &Preparation<'a>, new: Map<'a>) -> Map<'a> {
    if request.kind.version() != "v1" || request.to_status {
        return new;
    }
    v1::with_status_of(request.arena, request.live.unwrap_or(Map::EMPTY), new)
}
