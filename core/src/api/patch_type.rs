//! Which type of patch a server accepts for an object.

use super::subject::object_argument;
use crate::document::{Arena, Document, Form, Node};
use crate::error::{Error, ErrorKind, Result};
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
        self.patch_type_nodes(object.read_into(&Arena::new())?)
    }

    #[doc(hidden)]
    pub fn patch_type_nodes(&self, object: Node<'_>) -> Result<PatchType> {
        let object = object_argument("the object", object)?;
        let (Some(api_version), Some(kind)) =
            (object.get_str("apiVersion"), object.get_str("kind"))
        else {
            return Err(Error::new(
                ErrorKind::UnknownKind,
                "the object needs an `apiVersion` and a `kind`",
            ));
        };
        let built_in = self.find_kind(api_version, kind).is_some_and(|kind| !kind.custom);
        Ok(if built_in { PatchType::Strategic } else { PatchType::Merge })
    }
}
