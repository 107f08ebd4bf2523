//! The feature gates that decide which fields a server stores.

/// Off by default in Kubernetes 1.34, which then drops their fields without a word. An object that
/// already uses one field of a gate may use them all.
///
/// `EnvFiles` is off too, but 1.34 refuses an object with `fileKeyRef`, so that field is kept for
/// the servers that accept it.
const DISABLED: &[&str] = &[
    "ClusterTrustBundleProjection",
    "ContainerRestartRules",
    "ContainerStopSignals",
    "CoordinatedLeaderElection",
    "DRAConsumableCapacity",
    "DRADeviceBindingConditions",
    "DRADeviceTaints",
    "DRAExtendedResource",
    "DRAPartitionableDevices",
    "DeploymentReplicaSetTerminatingReplicas",
    "HPAConfigurableTolerance",
    "HostnameOverride",
    "ImageVolume",
    "MaxUnavailableStatefulSet",
    "MutableCSINodeAllocatableCount",
    "PodCertificateRequest",
    "ResourceHealthStatus",
];

/// A set of feature gates.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Gates(u64);

impl Gates {
    pub(super) const NONE: Self = Self(0);

    /// The set of one gate, or the empty set if that gate is on.
    pub(super) fn if_disabled(name: &str) -> Self {
        Self(DISABLED.iter().position(|&gate| gate == name).map_or(0, |bit| 1 << bit))
    }

    pub(super) fn with(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub(super) fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    pub(super) fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}
