//! The release whose rules apply, and the feature gates on which those rules depend.

use super::Field;

pub(crate) use crate::release::Gate;

impl Field<'_> {
    pub(crate) fn is_enabled(self, gate: Gate) -> bool {
        self.context().schema.release().is_enabled(gate)
    }

    /// Whether the rules are those of this minor version or a later one.
    pub(crate) fn is_since(self, minor: u8) -> bool {
        self.context().schema.release().minor() >= minor
    }
}
