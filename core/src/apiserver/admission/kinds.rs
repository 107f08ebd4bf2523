//! The kinds that plugins act on, or look up.

use super::GroupKind;
use super::matching::REGISTRATION_GROUP;

const fn core(kind: &'static str) -> GroupKind<'static> {
    GroupKind { group: "", kind }
}

pub(crate) const NAMESPACE: GroupKind<'_> = core("Namespace");
pub(crate) const SERVICE_ACCOUNT: GroupKind<'_> = core("ServiceAccount");
pub(crate) const CLAIM: GroupKind<'_> = core("PersistentVolumeClaim");
pub(crate) const LIMIT_RANGE: GroupKind<'_> = core("LimitRange");
pub(crate) const NODE: GroupKind<'_> = core("Node");
pub(crate) const POD: GroupKind<'_> = core("Pod");
pub(crate) const RESOURCE_QUOTA: GroupKind<'_> = core("ResourceQuota");
pub(crate) const SERVICE: GroupKind<'_> = core("Service");
pub(crate) const VOLUME: GroupKind<'_> = core("PersistentVolume");

pub(crate) const PRIORITY_CLASS: GroupKind<'_> =
    GroupKind { group: "scheduling.k8s.io", kind: "PriorityClass" };
pub(crate) const INGRESS: GroupKind<'_> = GroupKind { group: "networking.k8s.io", kind: "Ingress" };
pub(crate) const INGRESS_CLASS: GroupKind<'_> =
    GroupKind { group: "networking.k8s.io", kind: "IngressClass" };
pub(crate) const RESOURCE_CLAIM: GroupKind<'_> =
    GroupKind { group: "resource.k8s.io", kind: "ResourceClaim" };
pub(crate) const RUNTIME_CLASS: GroupKind<'_> =
    GroupKind { group: "node.k8s.io", kind: "RuntimeClass" };
pub(crate) const STORAGE_CLASS: GroupKind<'_> =
    GroupKind { group: "storage.k8s.io", kind: "StorageClass" };
pub(crate) const VOLUME_ATTRIBUTES_CLASS: GroupKind<'_> =
    GroupKind { group: "storage.k8s.io", kind: "VolumeAttributesClass" };
pub(crate) const VALIDATING_POLICY: GroupKind<'_> =
    GroupKind { group: REGISTRATION_GROUP, kind: "ValidatingAdmissionPolicy" };
pub(crate) const MUTATING_POLICY: GroupKind<'_> =
    GroupKind { group: REGISTRATION_GROUP, kind: "MutatingAdmissionPolicy" };
