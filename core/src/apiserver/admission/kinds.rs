//! The kinds that plugins act on, or look up.

use super::GroupKind;

const fn core(kind: &'static str) -> GroupKind<'static> {
    GroupKind { group: "", kind }
}

pub(crate) const NAMESPACE: GroupKind<'_> = core("Namespace");
pub(crate) const SERVICE_ACCOUNT: GroupKind<'_> = core("ServiceAccount");
pub(crate) const PRIORITY_CLASS: GroupKind<'_> =
    GroupKind { group: "scheduling.k8s.io", kind: "PriorityClass" };
