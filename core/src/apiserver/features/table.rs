//! The fields that a server drops without a word while their feature gate is off.
//!
//! The fields of a Pod's status are `Since(33)`: before that, a write to the status drops nothing.

use super::{DroppedBy, Feature, GatedField};
use crate::release::Gate;
use crate::release::When::{Before, Since};

const fn feature(gate: Gate, fields: &'static [GatedField]) -> Feature {
    Feature { gate, fields }
}

const fn field(owner: &'static str, key: &'static str) -> GatedField {
    GatedField { owner, key, when: &[], dropped_by: DroppedBy::RemovingKey }
}

const fn elsewhere(owner: &'static str, key: &'static str) -> GatedField {
    GatedField { dropped_by: DroppedBy::ItsGroup, ..field(owner, key) }
}

const fn kept(owner: &'static str, key: &'static str) -> GatedField {
    GatedField { dropped_by: DroppedBy::Nothing, ..field(owner, key) }
}

/// One row for each gate, in the order of their names.
#[rustfmt::skip]
pub(super) const FEATURES: &[Feature] = &[
    feature(Gate::AtomicWriteVolumeUserFields, &[
        field("core.ClusterTrustBundleProjection", "user"),
        field("core.DownwardAPIVolumeFile", "user"),
        field("core.KeyToPath", "user"),
        field("core.PodCertificateProjection", "user"),
        field("core.ServiceAccountTokenProjection", "user"),
        field("core.ConfigMapVolumeSource", "defaultUser"),
        field("core.DownwardAPIVolumeSource", "defaultUser"),
        field("core.ProjectedVolumeSource", "defaultUser"),
        field("core.SecretVolumeSource", "defaultUser"),
    ]),
    feature(Gate::CSIServiceAccountTokenSecrets, &[
        field("storage.CSIDriverSpec", "serviceAccountTokenInSecrets"),
    ]),
    feature(Gate::CSIVolumeHealth, &[
        field("core.PodStatus", "volumeHealth").when(&[Since(37)]),
        field("storage.CSINodeStatus", "storageHealth").when(&[Since(37)]),
    ]),
    feature(Gate::ClusterTrustBundleProjection, &[
        field("core.VolumeProjection", "clusterTrustBundle"),
    ]),
    feature(Gate::CompositePodGroup, &[
        field("scheduling.PodGroupSpec", "parentCompositePodGroupName"),
        field("scheduling.WorkloadSpec", "compositePodGroupTemplates"),
    ]),
    feature(Gate::ContainerRestartRules, &[
        elsewhere("core.Container", "restartPolicy"),
        elsewhere("core.Container", "restartPolicyRules"),
    ]),
    feature(Gate::ContainerStopSignals, &[elsewhere("core.Lifecycle", "stopSignal")]),
    feature(Gate::CoordinatedLeaderElection, &[
        field("coordination.LeaseSpec", "strategy"),
        field("coordination.LeaseSpec", "preferredHolder"),
    ]),
    feature(Gate::DRAAdminAccess, &[
        field("resource.ExactDeviceRequest", "adminAccess"),
        field("resource.DeviceRequest", "adminAccess"),
        field("resource.DeviceRequestAllocationResult", "adminAccess"),
    ]),
    feature(Gate::DRAConsumableCapacity, &[
        field("resource.Device", "allowMultipleAllocations"),
        field("resource.DeviceCapacity", "requestPolicy"),
        field("resource.ExactDeviceRequest", "capacity"),
        field("resource.DeviceSubRequest", "capacity"),
        field("resource.AllocatedDeviceStatus", "shareID"),
        field("resource.DeviceRequestAllocationResult", "shareID"),
        field("resource.DeviceRequestAllocationResult", "consumedCapacity"),
        kept("resource.DeviceConstraint", "distinctAttribute").when(&[Before(35)]),
        field("resource.DeviceConstraint", "distinctAttribute").when(&[Since(35)]),
    ]),
    feature(Gate::DRADerivedAttributes, &[
        field("resource.ExactDeviceRequest", "derivedAttributes"),
        field("resource.DeviceSubRequest", "derivedAttributes"),
    ]),
    feature(Gate::DRADeviceBindingConditions, &[
        field("resource.Device", "bindsToNode"),
        field("resource.Device", "bindingConditions"),
        field("resource.Device", "bindingFailureConditions"),
        field("resource.DeviceRequestAllocationResult", "bindingConditions"),
        field("resource.DeviceRequestAllocationResult", "bindingFailureConditions"),
        field("resource.AllocationResult", "allocationTimestamp").when(&[Before(35)]),
    ]),
    feature(Gate::DRADeviceCompatibilityGroups, &[
        field("resource.DeviceCounterConsumption", "compatibilityGroups"),
    ]),
    feature(Gate::DRADeviceTaints, &[
        field("resource.Device", "taints"),
        field("resource.ExactDeviceRequest", "tolerations").when(&[Since(35)]),
        field("resource.DeviceSubRequest", "tolerations").when(&[Since(35)]),
    ]),
    feature(Gate::DRAExtendedResource, &[
        field("core.PodStatus", "extendedResourceClaimStatus"),
        field("resource.DeviceClassSpec", "extendedResourceName"),
    ]),
    feature(Gate::DRAListTypeAttributes, &[
        field("resource.DeviceAttribute", "bools"),
        field("resource.DeviceAttribute", "ints"),
        field("resource.DeviceAttribute", "strings"),
        field("resource.DeviceAttribute", "versions"),
    ]),
    feature(Gate::DRANodeAllocatableResources, &[
        field("core.PodStatus", "nodeAllocatableResourceClaimStatuses"),
        field("resource.Device", "nodeAllocatableResourceMappings"),
        field("resource.Device", "nodeAllocatableResources"),
    ]),
    feature(Gate::DRAOptionalNodeOperations, &[
        field("resource.ResourceSliceSpec", "skipNodeOperations"),
        field("resource.DeviceRequestAllocationResult", "skipNodeOperations"),
    ]),
    feature(Gate::DRAPartitionableDevices, &[
        field("resource.ResourceSliceSpec", "sharedCounters"),
        field("resource.ResourceSliceSpec", "perDeviceNodeSelection"),
        field("resource.Device", "consumesCounters"),
        field("resource.Device", "nodeName"),
        field("resource.Device", "nodeSelector"),
        field("resource.Device", "allNodes"),
    ]),
    feature(Gate::DRAPartitionableDevicesType, &[
        field("resource.ResourceSliceSpec", "partitionTypeAttribute"),
        field("resource.ResourcePoolStatusRequestSpec", "defaultPartitionTypeAttribute"),
    ]),
    feature(Gate::DRAPrioritizedList, &[field("resource.DeviceRequest", "firstAvailable")]),
    feature(Gate::DRAResourceClaimDeviceStatus, &[
        field("resource.ResourceClaimStatus", "devices"),
    ]),
    feature(Gate::DRAWorkloadResourceClaims, &[
        field("scheduling.PodGroupSpec", "resourceClaims"),
        field("scheduling.PodGroupTemplate", "resourceClaims"),
    ]),
    feature(Gate::DeploymentReplicaSetTerminatingReplicas, &[
        field("apps.DeploymentStatus", "terminatingReplicas"),
        field("apps.ReplicaSetStatus", "terminatingReplicas"),
    ]),
    feature(Gate::DynamicResourceAllocation, &[
        field("core.PodSpec", "resourceClaims"),
        elsewhere("core.ResourceRequirements", "claims"),
        field("core.PodStatus", "resourceClaimStatuses").when(&[Since(33)]),
    ]),
    feature(Gate::EmptyDirVolumeMode, &[field("core.EmptyDirVolumeSource", "mode")]),
    feature(Gate::EnvFiles, &[field("core.EnvVarSource", "fileKeyRef")]),
    feature(Gate::EvictionRequestAPI, &[field("core.PodSpec", "evictionResponders")]),
    feature(Gate::GRPCContainerProbeTLS, &[field("core.GRPCAction", "mode")]),
    feature(Gate::GenericWorkload, &[
        field("core.PodSpec", "schedulingGroup"),
        field("core.PodSpec", "workloadRef"),
    ]),
    feature(Gate::H2CContainerProbe, &[field("core.HTTPGetAction", "protocol")]),
    feature(Gate::HPAConfigurableTolerance, &[field("autoscaling.HPAScalingRules", "tolerance")]),
    feature(Gate::HostnameOverride, &[field("core.PodSpec", "hostnameOverride")]),
    feature(Gate::ImageVolume, &[elsewhere("core.Volume", "image")]),
    feature(Gate::ImageVolumeWithDigest, &[field("core.VolumeMountStatus", "volumeStatus")]),
    feature(Gate::InPlacePodLevelResourcesVerticalScaling, &[
        field("core.PodStatus", "resources"),
        field("core.PodStatus", "allocatedResources"),
    ]),
    feature(Gate::InPlacePodVerticalScaling, &[
        field("core.Container", "resizePolicy"),
        field("core.EphemeralContainer", "resizePolicy"),
        field("core.ContainerStatus", "resources").when(&[Since(33)]),
        field("core.ContainerStatus", "allocatedResources").when(&[Since(33)]),
    ]),
    feature(Gate::InPlacePodVerticalScalingSchedulerPreemption, &[
        field("core.NodeSpec", "podPreemptionPolicy"),
    ]),
    feature(Gate::JobManagedBy, &[elsewhere("batch.JobSpec", "managedBy")]),
    feature(Gate::KubeletInUserNamespace, &[
        elsewhere("core.NodeSystemInfo", "runningInUserNamespace").when(&[Since(37)]),
    ]),
    feature(Gate::MatchLabelKeysInPodAffinity, &[
        field("core.PodAffinityTerm", "matchLabelKeys"),
        field("core.PodAffinityTerm", "mismatchLabelKeys"),
    ]),
    feature(Gate::MatchLabelKeysInPodTopologySpread, &[
        field("core.TopologySpreadConstraint", "matchLabelKeys"),
    ]),
    feature(Gate::MaxUnavailableStatefulSet, &[
        field("apps.RollingUpdateStatefulSetStrategy", "maxUnavailable"),
    ]),
    feature(Gate::MutableCSINodeAllocatableCount, &[
        field("storage.CSIDriverSpec", "nodeAllocatableUpdatePeriodSeconds"),
        field("storage.VolumeError", "errorCode"),
    ]),
    feature(Gate::NodeDeclaredFeatures, &[elsewhere("core.NodeStatus", "declaredFeatures")]),
    feature(Gate::NodeInclusionPolicyInPodTopologySpread, &[
        field("core.TopologySpreadConstraint", "nodeAffinityPolicy"),
        field("core.TopologySpreadConstraint", "nodeTaintsPolicy"),
    ]),
    feature(Gate::PodCertificateRequest, &[field("core.VolumeProjection", "podCertificate")]),
    feature(Gate::PodGroupPreemptionPolicy, &[
        field("scheduling.PodGroupSpec", "preemptionPolicy"),
        field("scheduling.PodGroupTemplate", "preemptionPolicy"),
    ]),
    feature(Gate::PodLevelResources, &[field("core.PodSpec", "resources")]),
    feature(Gate::PodObservedGenerationTracking, &[
        field("core.PodStatus", "observedGeneration"),
        field("core.PodCondition", "observedGeneration"),
    ]),
    feature(Gate::PreferSameTrafficDistribution, &[field("discovery.EndpointHints", "forNodes")]),
    feature(Gate::ProcMountType, &[elsewhere("core.SecurityContext", "procMount")]),
    feature(Gate::RecursiveReadOnlyMounts, &[field("core.VolumeMount", "recursiveReadOnly")]),
    feature(Gate::ResourceHealthStatus, &[
        field("core.ContainerStatus", "allocatedResourcesStatus").when(&[Since(33)]),
    ]),
    feature(Gate::ResourceHealthStatusMessage, &[field("core.ResourceHealth", "message")]),
    feature(Gate::SELinuxChangePolicy, &[field("core.PodSecurityContext", "seLinuxChangePolicy")]),
    feature(Gate::SELinuxMountReadWriteOncePod, &[field("storage.CSIDriverSpec", "seLinuxMount")]),
    feature(Gate::ServiceTrafficDistribution, &[field("core.ServiceSpec", "trafficDistribution")]),
    feature(Gate::SupplementalGroupsPolicy, &[
        field("core.PodSecurityContext", "supplementalGroupsPolicy"),
        elsewhere("core.NodeStatus", "features"),
        field("core.ContainerStatus", "user").when(&[Since(33)]),
    ]),
    feature(Gate::TopologyAwareWorkloadScheduling, &[
        field("scheduling.PodGroupSpec", "schedulingConstraints"),
        field("scheduling.PodGroupTemplate", "schedulingConstraints"),
    ]),
    feature(Gate::UserNamespacesSupport, &[field("core.PodSpec", "hostUsers")]),
    feature(Gate::VolumeAttributesClass, &[
        elsewhere("core.PersistentVolumeSpec", "volumeAttributesClassName"),
        elsewhere("core.PersistentVolumeClaimSpec", "volumeAttributesClassName"),
    ]),
    feature(Gate::VolumeBindMountOptions, &[field("core.VolumeMount", "bindMountOptions")]),
    feature(Gate::VolumeLimitScaling, &[
        field("storage.CSIDriverSpec", "preventPodSchedulingIfMissing").when(&[Since(36)]),
    ]),
    feature(Gate::WorkloadAwarePreemption, &[
        field("scheduling.PodGroupSpec", "disruptionMode"),
        field("scheduling.PodGroupSpec", "priority"),
        field("scheduling.PodGroupSpec", "priorityClassName"),
        field("scheduling.PodGroupTemplate", "disruptionMode"),
        field("scheduling.PodGroupTemplate", "priority"),
        field("scheduling.PodGroupTemplate", "priorityClassName"),
    ]),
    feature(Gate::WorkloadWithJob, &[field("batch.JobSpec", "scheduling")]),
];
