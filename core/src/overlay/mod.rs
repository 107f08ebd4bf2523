//! A strategic patch as the person who edits a manifest means it, not as a server applies it.
//!
//! One walk follows the patch through the object and the schema. A value with nothing to merge into
//! is merged into an empty one, so every part of the patch is checked by the same code.

mod edits;
mod items;
mod lists;
mod objects;
mod order;
mod walk;

use self::walk::Walk;
use crate::document::{Arena, Map, Node};
use crate::error::{ErrorKind, Result};
use crate::patch::strategic::directive::{invalid_patch, is_deletion};
use crate::patch::{Subject, object_argument};
use crate::schema::TypeId;

/// [`Overlay`](crate::Overlay) explains the subject.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct OverlayOptions<'a> {
    pub(crate) subject: Subject<'a>,
    /// A string with this prefix stands for a value that is not known yet, and fits any field.
    pub(crate) placeholder: Option<&'a str>,
}

impl<'a> OverlayOptions<'a> {
    /// `None` when the patch deletes the object.
    pub(crate) fn apply(
        &self,
        arena: &'a Arena,
        object: Node<'a>,
        patch: Node<'a>,
    ) -> Result<Option<Node<'a>>> {
        let object = object_argument("the object", object)?;
        let patch =
            object_argument("an overlay", patch).map_err(|it| invalid_patch(it.problem()))?;
        if is_deletion(patch.into()) {
            return Ok(None);
        }
        let ty = self.type_of([object, patch])?;
        let mut walk = Walk::new(arena, self.subject.schema(), ty, self.placeholder);
        Ok(Some(walk.object(object, patch)?.into()))
    }

    /// `None` for a kind with no schema.
    fn type_of(&self, documents: [Map<'_>; 2]) -> Result<Option<TypeId>> {
        let names_kind = self.subject.kind.is_none() && Subject::naming(&documents).is_some();
        match self.subject.ty(&documents) {
            Err(error) if names_kind && error.kind() == ErrorKind::UnknownKind => Ok(None),
            found => found.map(Some),
        }
    }
}
