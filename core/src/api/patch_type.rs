//! Which type of patch a server accepts for an object.

use crate::document::{Arena, Document, Form};
use crate::error::Result;
use crate::patch::PatchType;
use crate::schema::Schema;

/// The type that a server accepts for this object: strategic for built-in kinds, else merge.
///
/// ```
/// use kubepatch::{PatchType, patch_type};
///
/// assert_eq!(patch_type(r#"{"apiVersion": "v1", "kind": "Pod"}"#)?, PatchType::Strategic);
/// assert_eq!(patch_type(r#"{"apiVersion": "example.com/v1", "kind": "Widget"}"#)?, PatchType::Merge);
/// # Ok::<(), kubepatch::Error>(())
/// ```
pub fn patch_type<F: Form>(object: &(impl Document<F> + ?Sized)) -> Result<PatchType> {
    Schema::shared_builtin().patch_type(object)
}

impl Schema {
    /// As [`patch_type()`], for the kinds of this schema.
    pub fn patch_type<F: Form>(&self, object: &(impl Document<F> + ?Sized)) -> Result<PatchType> {
        PatchType::accepted_for(self, object.read_into(&Arena::new())?)
    }
}
