//! Storage classes and what CSI drivers keep.

mod classes;
mod csi;

use crate::apiserver::kinds::strategy::*;

pub(crate) const GROUP: Group = Group {
    name: "storage.k8s.io",
    strategies: &[
        Strategy::of("CSIDriver")
            .on_delete(&OnDelete::RETURN_OBJECT)
            .with(&[RequiresResourceVersion, GenerationFollowsSpec])
            .validate(csi::driver)
            .warn(csi::warn_of_driver),
        Strategy::of("CSINode")
            .on_delete(&OnDelete::RETURN_OBJECT)
            .with(&[
                StatusUpdatePreserves(METADATA),
                StatusResetField(METADATA),
                RequiresResourceVersion,
                UpdateRevalidatesMetadata,
            ])
            .validate(csi::node),
        Strategy::of("CSIStorageCapacity")
            .with(&[RequiresResourceVersion, UpdateRevalidatesMetadata])
            .validate(csi::capacity)
            .warn(csi::warn_of_capacity),
        Strategy::of("StorageClass")
            .on_delete(&OnDelete::RETURN_OBJECT)
            .with(&[UpdateRevalidatesMetadata])
            .validate(classes::storage_class)
            .warn(classes::warn_of_storage_class),
        Strategy::of("VolumeAttachment")
            .on_delete(&OnDelete::RETURN_OBJECT)
            .with(&[
                RequiresResourceVersion,
                StatusUpdatePreserves(METADATA),
                StatusResetField(METADATA),
                UpdateRevalidatesMetadata,
            ])
            .validate(csi::attachment)
            .validate_status(csi::attachment_status),
        Strategy::of("VolumeAttributesClass")
            .on_delete(&OnDelete::RETURN_OBJECT)
            .with(&[UpdateRevalidatesMetadata])
            .validate(classes::attributes_class),
    ],
    defaults: DEFAULTS,
    ..Group::EMPTY
};

const DEFAULTS: &str = r#"
[storage.StorageClass]
reclaimPolicy = "Delete"
volumeBindingMode = "Immediate"

[storage.CSIDriverSpec]
preventPodSchedulingIfMissing = false if since 36 and gate VolumeLimitScaling
attachRequired = true
podInfoOnMount = false
volumeLifecycleModes = ["Persistent"]
storageCapacity = false
fsGroupPolicy = "ReadWriteOnceWithFSType"
requiresRepublish = false
seLinuxMount = false
"#;
