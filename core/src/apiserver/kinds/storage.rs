//! Storage classes and what CSI drivers keep.

use crate::apiserver::kinds::strategy::*;

pub(crate) const GROUP: Group = Group {
    name: "storage.k8s.io",
    strategies: &[
        Strategy::of("CSIDriver").with(&[RequiresResourceVersion, GenerationFollowsSpec]),
        Strategy::of("CSINode").with(&[RequiresResourceVersion]),
        Strategy::of("CSIStorageCapacity").with(&[RequiresResourceVersion]),
        Strategy::of("StorageClass"),
        Strategy::of("VolumeAttachment").with(&[
            RequiresResourceVersion,
            StatusUpdatePreserves(METADATA),
            StatusResetField(METADATA),
        ]),
        Strategy::of("VolumeAttributesClass"),
    ],
    defaults: DEFAULTS,
    gated_fields: &[
        (
            "MutableCSINodeAllocatableCount",
            "storage.CSIDriverSpec.nodeAllocatableUpdatePeriodSeconds",
        ),
        ("MutableCSINodeAllocatableCount", "storage.VolumeError.errorCode"),
    ],
    ..Group::EMPTY
};

const DEFAULTS: &str = r#"
[storage.StorageClass]
reclaimPolicy = "Delete"
volumeBindingMode = "Immediate"

[storage.CSIDriverSpec]
attachRequired = true
podInfoOnMount = false
volumeLifecycleModes = ["Persistent"]
storageCapacity = false
fsGroupPolicy = "ReadWriteOnceWithFSType"
requiresRepublish = false
seLinuxMount = false
"#;
