//! Dynamic resource allocation.

mod allocation;
mod capacity;
mod claim;
mod names;
mod slice;
mod taints;

use crate::apiserver::kinds::strategy::*;
use crate::document::{Decoded, Map};

pub(crate) const GROUP: Group = Group {
    name: "resource.k8s.io",
    strategies: &[
        Strategy::of("DeviceClass")
            .on_delete(&OnDelete::RETURN_OBJECT)
            .with(&[
                GenerationStartsAtOne,
                GenerationFollowsSpec,
                UpdateRevalidatesMetadata,
                Only(Since(35), &[AnyGenerateName]),
            ])
            .validate(claim::class),
        Strategy::of("DeviceTaintRule")
            .prepare(taint_rule)
            .validate(taints::rule)
            .validate_status(taints::rule_status)
            .with(&[
                RequiresResourceVersionOnceStable,
                GenerationStartsAtOne,
                GenerationFollowsSpec,
                StatusUpdatePreserves(METADATA),
                StatusResetField(METADATA),
            ]),
        Strategy::of("ResourceClaim")
            .on_delete(&OnDelete::RETURN_OBJECT)
            .with(&[
                StatusUpdatePreserves(METADATA),
                Only(Since(35), &[StatusResetField(METADATA)]),
                UpdateRevalidatesMetadata,
            ])
            .prepare(allocation::drop_released_devices)
            .validate(claim::claim)
            .validate_status(allocation::validate),
        Strategy::of("ResourceClaimTemplate")
            .on_delete(&OnDelete::RETURN_OBJECT)
            .with(&[UpdateRevalidatesMetadata])
            .validate(claim::template),
        Strategy::of("ResourcePoolStatusRequest").with(&[
            RequiresResourceVersion,
            StatusUpdatePreserves(METADATA),
            StatusResetField(METADATA),
        ]),
        Strategy::of("ResourceSlice")
            .on_delete(&OnDelete::RETURN_OBJECT)
            .with(&[GenerationStartsAtOne, GenerationFollowsSpec, GenerationFollowsDroppedFields])
            .prepare(slice_taints)
            .validate(slice::validate)
            .warn(slice::warn),
    ],
    defaults: DEFAULTS,
    ..Group::EMPTY
};

const DEFAULTS: &str = r#"
[resource.ExactDeviceRequest, resource.DeviceSubRequest]
allocationMode = "ExactCount"
count = 1 if allocationMode is ExactCount

[resource.v1beta1.DeviceRequest]
allocationMode = "ExactCount" if deviceClassName
count = 1 if deviceClassName and allocationMode is ExactCount

# Unlike later releases, 1.34 writes this list when it is nil.
[resource.ResourceSliceSpec]
devices = null if before 35

[resource.DeviceToleration]
operator = "Equal"
"#;

/// A taint without a time gets one.
fn slice_taints<'a>(request: &Preparation<'a>, slice: Map<'a>) -> Map<'a> {
    let arena = request.arena;
    let timed = |taint: Map<'a>| taint.or_set(arena, "timeAdded", request.now);
    slice.edit(arena, &["spec"], |spec| {
        spec.edit_each(arena, "devices", |device| device.edit_each(arena, "taints", timed))
    })
}

/// A taint without a time gets one, and from 1.36 on so does one whose effect changes.
fn taint_rule<'a>(request: &Preparation<'a>, rule: Map<'a>) -> Map<'a> {
    const ADDED: Keys = &["spec", "taint", "timeAdded"];
    let is_kept = |keys| request.live.is_some_and(|live| live.get_at(keys) == rule.get_at(keys));
    let is_renewed = request.release.meets(&[Since(36)])
        && is_kept(ADDED)
        && !is_kept(&["spec", "taint", "effect"]);
    if is_renewed || rule.get_at(ADDED).is_none() {
        rule.with_at(request.arena, ADDED, request.now)
    } else {
        rule
    }
}
