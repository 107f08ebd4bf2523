//! The release whose rules apply, and the feature gates on which those rules depend.

use kubepatch_schemas::enums::NEWER_FIELDS;

use super::Field;
use crate::schema::{Schema, TypeId};

/// The minor version of Kubernetes.
pub(super) const RELEASE: u8 = 34;

/// A feature gate that changes what a server refuses.
#[derive(Clone, Copy)]
pub(crate) enum Gate {
    ContainerRestartRules,
    EnvFiles,
    HPAScaleToZero,
    MutableCSINodeAllocatableCount,
    PodLevelResources,
    PreferSameTrafficDistribution,
    RecoverVolumeExpansionFailure,
    RelaxedServiceNameValidation,
    SELinuxMount,
}

impl Field<'_> {
    pub(crate) fn is_enabled(self, gate: Gate) -> bool {
        matches!(
            gate,
            Gate::PodLevelResources
                | Gate::PreferSameTrafficDistribution
                | Gate::RecoverVolumeExpansionFailure
        )
    }

    /// Whether the server drops this field, which is `key` of `owner`, though the stored form keeps it.
    pub(super) fn is_ignored(self, owner: TypeId, key: &str) -> bool {
        let is_gated =
            key == "fileKeyRef" && self.old.is_null() && !self.is_enabled(Gate::EnvFiles);
        is_gated || is_newer(self.context().schema, owner, key)
    }

    /// Whether this struct sets a field that only a later release has. That field may be the one
    /// that a rule finds missing.
    pub(crate) fn has_newer_member(self) -> bool {
        let schema = self.context().schema;
        self.ty().is_some_and(|ty| self.map().iter().any(|it| is_newer(schema, ty, it.key)))
    }
}

/// Whether only a later release has this field.
fn is_newer(schema: &Schema, owner: TypeId, key: &str) -> bool {
    let owner = &*schema.ty(owner).name;
    NEWER_FIELDS.iter().any(|&(ty, field, since)| since > RELEASE && field == key && ty == owner)
}
