//! The release whose rules apply, and the feature gates on which those rules depend.

use kubepatch_schemas::enums::NEWER_FIELDS;

use super::Field;
use crate::schema::{Schema, TypeId};

pub(crate) use crate::release::Gate;

impl Field<'_> {
    pub(crate) fn is_enabled(self, gate: Gate) -> bool {
        self.context().schema.release().is_enabled(gate)
    }

    /// Whether the rules are those of this minor version or a later one.
    pub(crate) fn is_since(self, minor: u8) -> bool {
        self.context().schema.release().minor() >= minor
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
    let (owner, minor) = (&*schema.ty(owner).name, schema.release().minor());
    NEWER_FIELDS.iter().any(|&(ty, field, since)| since > minor && field == key && ty == owner)
}
