//! HorizontalPodAutoscalers.

mod annotations;
mod conversion;
mod rules;

use crate::apiserver::kinds::strategy::*;

pub(crate) const GROUP: Group = Group {
    name: "autoscaling",
    strategies: &[Strategy::of("HorizontalPodAutoscaler")
        .prepare(conversion::prepare)
        .converted(&conversion::CONVERSION)
        .validate(rules::validate)
        .validate_status(rules::validate_status)],
    defaults: include_str!("defaults.txt"),
    defaulters: &[
        ("autoscaling.v1.HorizontalPodAutoscaler", conversion::decoded_v1),
        ("autoscaling.v2.HorizontalPodAutoscaler", conversion::without_round_trip_annotations),
    ],
    gated_fields: &[("HPAConfigurableTolerance", "autoscaling.HPAScalingRules.tolerance")],
    ..Group::EMPTY
};
