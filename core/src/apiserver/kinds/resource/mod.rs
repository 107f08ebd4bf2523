//! Dynamic resource allocation.

mod allocation;
mod claim;
mod names;
mod slice;

use crate::apiserver::kinds::strategy::*;

pub(crate) const GROUP: Group = Group {
    name: "resource.k8s.io",
    strategies: &[
        Strategy::of("DeviceClass")
            .with(&[GenerationStartsAtOne, GenerationFollowsSpec, UpdateRevalidatesMetadata])
            .validate(claim::class),
        Strategy::of("DeviceTaintRule").with(&[GenerationStartsAtOne, GenerationFollowsSpec]),
        Strategy::of("ResourceClaim")
            .with(&[StatusUpdatePreserves(METADATA), UpdateRevalidatesMetadata])
            .prepare(allocation::drop_released_devices)
            .validate(claim::claim)
            .validate_status(allocation::validate),
        Strategy::of("ResourceClaimTemplate")
            .with(&[UpdateRevalidatesMetadata])
            .validate(claim::template),
        Strategy::of("ResourceSlice")
            .with(&[GenerationStartsAtOne, GenerationFollowsSpec, GenerationFollowsDroppedFields])
            .validate(slice::validate),
    ],
    defaults: DEFAULTS,
    gated_fields: &[
        ("DRAExtendedResource", "resource.DeviceClassSpec.extendedResourceName"),
        ("DRADeviceTaints", "resource.Device.taints"),
        ("DRAPartitionableDevices", "resource.ResourceSliceSpec.sharedCounters"),
        ("DRAPartitionableDevices", "resource.ResourceSliceSpec.perDeviceNodeSelection"),
        ("DRAPartitionableDevices", "resource.Device.consumesCounters"),
        ("DRAPartitionableDevices", "resource.Device.nodeName"),
        ("DRAPartitionableDevices", "resource.Device.nodeSelector"),
        ("DRAPartitionableDevices", "resource.Device.allNodes"),
        ("DRADeviceBindingConditions", "resource.AllocationResult.allocationTimestamp"),
        ("DRADeviceBindingConditions", "resource.DeviceRequestAllocationResult.bindingConditions"),
        (
            "DRADeviceBindingConditions",
            "resource.DeviceRequestAllocationResult.bindingFailureConditions",
        ),
        ("DRADeviceBindingConditions", "resource.Device.bindsToNode"),
        ("DRADeviceBindingConditions", "resource.Device.bindingConditions"),
        ("DRADeviceBindingConditions", "resource.Device.bindingFailureConditions"),
        ("DRAConsumableCapacity", "resource.Device.allowMultipleAllocations"),
        ("DRAConsumableCapacity", "resource.DeviceCapacity.requestPolicy"),
        ("DRAConsumableCapacity", "resource.ExactDeviceRequest.capacity"),
        ("DRAConsumableCapacity", "resource.DeviceSubRequest.capacity"),
        ("DRAConsumableCapacity", "resource.DeviceRequestAllocationResult.shareID"),
        ("DRAConsumableCapacity", "resource.DeviceRequestAllocationResult.consumedCapacity"),
        ("DRAConsumableCapacity", "resource.AllocatedDeviceStatus.shareID"),
    ],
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
devices = null

[resource.DeviceToleration]
operator = "Equal"
"#;
