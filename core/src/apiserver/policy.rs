//! How each kind departs from the common rules, as `conformance/kind_policies.py` observes it.
//!
//! By default a PUT needs no `resourceVersion` but an existing object, and there is no generation.
//! Where a kind has the status subresource, writes to it ignore `spec` and all others ignore `status`.

use self::Rule::*;
use crate::document::Arena;
use crate::fieldmanager::FieldSet;
use crate::schema::Kind;

/// A chain of keys from the root of an object.
pub(super) type Keys = &'static [&'static str];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Rule {
    /// An update without a `resourceVersion` is refused.
    NeedsVersion,
    CreatedByPut,
    /// The generation starts at 1.
    Starts,
    /// The generation grows with any change outside `metadata` and the status subresource.
    Counts,
    /// It also grows with this field.
    AlsoCounts(Keys),
    /// It also grows with a change that the kind's own logic then drops.
    CountsDropped,
    /// It also grows with an empty list or map where the live object has none.
    CountsEmpty,
    /// An annotation counts the changes of the pod template.
    CountsTemplates,
    /// A write to the status subresource leaves this field as it was.
    StatusKeeps(Keys),
    /// A write to the status subresource does not own this field.
    StatusDisowns(Keys),
    /// Other writes do not own this field.
    MainDisowns(Keys),
    /// The status that a new object came with is not reset, but left to the kind's own logic.
    CreatedWithStatus,
    /// Other writes change the status too.
    MainWritesStatus,
    /// Writes own the half of the object that they otherwise ignore.
    OwnsBothHalves,
    /// Some list may hold an item without its key, which leaves the object with no ownership.
    MayLackKeys,
}

const METADATA: Keys = &["metadata"];
const LABELS: Keys = &["metadata", "labels"];
const ANNOTATIONS: Keys = &["metadata", "annotations"];
const OWNERS: Keys = &["metadata", "ownerReferences"];
const DELETION: Keys = &["metadata", "deletionTimestamp"];

const CUSTOM: &[Rule] = &[NeedsVersion, Starts, Counts, StatusKeeps(METADATA), MayLackKeys];

/// By kind, for every version of it.
#[rustfmt::skip]
const BUILT_IN: &[(&str, &[Rule])] = &[
    ("APIService",                       &[NeedsVersion, StatusKeeps(METADATA), StatusDisowns(METADATA)]),
    ("CSIDriver",                        &[NeedsVersion, Counts]),
    ("CSINode",                          &[NeedsVersion]),
    ("CSIStorageCapacity",               &[NeedsVersion]),
    ("CertificateSigningRequest",        &[MainDisowns(&["spec"]), StatusDisowns(&["status", "conditions"])]),
    ("ClusterRole",                      &[CreatedByPut]),
    ("ClusterRoleBinding",               &[CreatedByPut]),
    ("ClusterTrustBundle",               &[NeedsVersion]),
    ("CronJob",                          &[Starts, Counts]),
    ("CustomResourceDefinition",         &[NeedsVersion, Starts, Counts, StatusDisowns(METADATA)]),
    ("DaemonSet",                        &[Starts, Counts, CountsTemplates]),
    ("Deployment",                       &[Starts, Counts, AlsoCounts(ANNOTATIONS), StatusKeeps(LABELS), StatusDisowns(LABELS)]),
    ("DeviceClass",                      &[Starts, Counts]),
    ("DeviceTaintRule",                  &[Starts, Counts]),
    ("EndpointSlice",                    &[Starts, Counts, AlsoCounts(LABELS), CountsDropped]),
    ("Endpoints",                        &[CreatedByPut]),
    ("Event",                            &[CreatedByPut]),
    ("FlowSchema",                       &[Starts, Counts, StatusKeeps(METADATA), StatusDisowns(METADATA), MayLackKeys]),
    ("Ingress",                          &[Starts, Counts]),
    ("IngressClass",                     &[Starts, Counts]),
    ("Job",                              &[Starts, Counts]),
    ("Lease",                            &[NeedsVersion, CreatedByPut]),
    ("LeaseCandidate",                   &[NeedsVersion, CreatedByPut]),
    ("LimitRange",                       &[CreatedByPut]),
    ("MutatingAdmissionPolicy",          &[NeedsVersion, Starts, Counts]),
    ("MutatingAdmissionPolicyBinding",   &[NeedsVersion, Starts, Counts]),
    ("MutatingWebhookConfiguration",     &[NeedsVersion, Starts, Counts, CountsEmpty]),
    ("NetworkPolicy",                    &[Starts, Counts, CountsEmpty]),
    ("Node",                             &[CreatedWithStatus]),
    ("Pod",                              &[Starts, Counts, CreatedWithStatus, StatusKeeps(OWNERS), StatusDisowns(OWNERS), StatusKeeps(DELETION), StatusDisowns(DELETION)]),
    ("PodCertificateRequest",            &[NeedsVersion, StatusKeeps(METADATA), OwnsBothHalves]),
    ("PodDisruptionBudget",              &[NeedsVersion, Starts, Counts]),
    ("PodTemplate",                      &[Starts, Counts]),
    ("PriorityClass",                    &[Starts]),
    ("PriorityLevelConfiguration",       &[Starts, Counts, StatusKeeps(METADATA), StatusDisowns(METADATA), MayLackKeys]),
    ("ReplicaSet",                       &[Starts, Counts]),
    ("ReplicationController",            &[Starts, Counts]),
    ("ResourceClaim",                    &[StatusKeeps(METADATA)]),
    ("ResourceSlice",                    &[Starts, Counts, CountsDropped]),
    ("Role",                             &[CreatedByPut]),
    ("RoleBinding",                      &[CreatedByPut]),
    ("RuntimeClass",                     &[NeedsVersion, CreatedByPut]),
    ("Service",                          &[CreatedByPut]),
    ("ServiceAccount",                   &[MayLackKeys]),
    ("ServiceCIDR",                      &[StatusKeeps(METADATA), CreatedWithStatus, MainWritesStatus, OwnsBothHalves]),
    ("StatefulSet",                      &[Starts, Counts]),
    ("StorageVersion",                   &[NeedsVersion, StatusKeeps(METADATA), StatusDisowns(METADATA)]),
    ("StorageVersionMigration",          &[NeedsVersion, StatusKeeps(METADATA), StatusDisowns(METADATA)]),
    ("ValidatingAdmissionPolicy",        &[NeedsVersion, Starts, Counts, StatusKeeps(METADATA), StatusDisowns(METADATA)]),
    ("ValidatingAdmissionPolicyBinding", &[NeedsVersion, Starts, Counts]),
    ("ValidatingWebhookConfiguration",   &[NeedsVersion, Starts, Counts, CountsEmpty]),
    ("VolumeAttachment",                 &[NeedsVersion, StatusKeeps(METADATA), StatusDisowns(METADATA)]),
];

#[derive(Clone, Copy)]
pub(super) struct Policy(&'static [Rule]);

impl Policy {
    pub(super) fn of(kind: &Kind) -> Self {
        if kind.custom {
            return Self(CUSTOM);
        }
        Self(BUILT_IN.iter().find(|row| row.0 == kind.name).map_or(&[], |row| row.1))
    }

    pub(super) fn has(self, rule: Rule) -> bool {
        self.0.contains(&rule)
    }

    pub(super) fn rules(self) -> impl Iterator<Item = Rule> {
        self.0.iter().copied()
    }

    /// The subtrees that a write neither owns nor conflicts on.
    pub(super) fn unowned<'a>(
        self,
        arena: &'a Arena,
        kind: &Kind,
        to_status: bool,
    ) -> FieldSet<'a> {
        if !kind.status || self.has(OwnsBothHalves) {
            return FieldSet::EMPTY;
        }
        let other_half = FieldSet::of_fields(arena, &[if to_status { "spec" } else { "status" }]);
        self.rules().fold(other_half, |unowned, rule| match (rule, to_status) {
            (StatusDisowns(keys), true) | (MainDisowns(keys), false) => {
                unowned.union(arena, FieldSet::of_fields(arena, keys))
            }
            _ => unowned,
        })
    }
}
