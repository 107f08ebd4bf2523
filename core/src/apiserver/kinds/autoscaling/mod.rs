//! HorizontalPodAutoscalers.

mod annotations;
mod conversion;
mod rules;

use crate::apiserver::kinds::strategy::*;

const V1: &str = "autoscaling.v1.HorizontalPodAutoscaler";
const V2: &str = "autoscaling.v2.HorizontalPodAutoscaler";

pub(crate) const GROUP: Group = Group {
    name: "autoscaling",
    strategies: &[Strategy::of("HorizontalPodAutoscaler")
        .with(&[Only(On(Gate::HPAGeneration), conversion::GENERATION)])
        .prepare(conversion::prepare)
        .converted(conversion::CONVERSIONS)
        .validate(rules::validate)
        .validate_status(rules::validate_status)],
    defaults: include_str!("defaults.txt"),
    defaulters_when: &[
        (&[Since(36)], V1, conversion::decoded_v1::<36>),
        (&[Since(33), Before(36)], V1, conversion::decoded_v1::<33>),
        (&[Before(33)], V1, conversion::decoded_v1::<31>),
        (&[Since(33)], V2, conversion::without_round_trip_annotations::<33>),
        (&[Before(33)], V2, conversion::without_round_trip_annotations::<31>),
    ],
    ..Group::EMPTY
};
