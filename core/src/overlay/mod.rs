//! A strategic patch as the person who edits a manifest means it, not as a server applies it.
//!
//! One walk follows the patch through the object and the schema. A value with nothing to merge into
//! is merged into an empty one, so every part of the patch is checked by the same code.

mod edits;
mod identity;
mod items;
mod lists;
mod names;
mod objects;
mod order;
mod pending;
mod unkeyed;
mod walk;

pub(crate) use self::pending::Placeholders;
pub use self::unkeyed::UnkeyedLists;
use self::walk::Walk;
use crate::document::{Arena, Map, Member, Node};
use crate::error::{ErrorKind, Result};
use crate::patch::strategic::directive::{invalid_patch, is_deletion};
use crate::patch::{Subject, object_argument};
use crate::schema::TypeId;

/// [`Overlay`](crate::Overlay) explains the first two.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct OverlayOptions<'a> {
    pub(crate) subject: Subject<'a>,
    pub(crate) unkeyed_lists: UnkeyedLists,
    pub(crate) placeholders: Option<Placeholders<'a>>,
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
        let deletes = is_deletion(patch.into());
        if deletes && self.subject.kind.is_none() && Subject::naming(&[object, patch]).is_none() {
            return Ok(None);
        }
        let ty = self.type_of([object, patch])?;
        if ty.is_none() {
            identity::check_metadata_spelling(object, patch)?;
        }
        let mut walk = Walk::new(arena, self, ty);
        if deletes {
            return walk.object(Map::EMPTY, address_of(arena, patch)).map(|_| None);
        }
        let edited = walk.object(object, patch)?;
        // In a fragment, such as a RoleRef, `kind` is a field like any other.
        if self.subject.kind.is_some() && object.get("metadata").is_none() {
            return Ok(Some(edited.into()));
        }
        let edited = identity::kept(arena, self.placeholders, object, patch, edited);
        if ["apiVersion", "kind"].iter().any(|key| edited.get(key) != object.get(key)) {
            self.type_of([edited, object])?;
        }
        Ok(Some(edited.into()))
    }

    /// `None` for a custom resource with no schema.
    fn type_of(&self, documents: [Map<'_>; 2]) -> Result<Option<TypeId>> {
        let naming = Subject::naming(&documents).filter(|_| self.subject.kind.is_none());
        match (self.subject.ty(&documents), naming) {
            (Err(error), Some(document)) if error.kind() == ErrorKind::UnknownKind => {
                identity::check_kind(self.subject.schema(), document).map(|()| None)
            }
            (found, _) => found.map(Some),
        }
    }
}

/// What is checked of a patch that deletes its object: the metadata, and the names of the rest.
fn address_of<'a>(arena: &'a Arena, patch: Map<'a>) -> Map<'a> {
    let fields = patch.into_iter().filter(|member| !member.key.starts_with('$'));
    arena.map(fields.map(|member| match member.key {
        "metadata" => member,
        key => Member { key, value: Node::Null },
    }))
}
