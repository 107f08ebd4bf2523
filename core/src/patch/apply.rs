//! Applying a patch of any type, and combining strategic ones.

use super::strategic::Strategic;
use super::subject::{Subject, object_argument};
use super::{PatchType, json as json_patch, merge as merge_patch};
use crate::document::{Arena, Map, Node};
use crate::error::{Error, ErrorKind, Hint, Result};

/// [`Patch`](crate::Patch) explains each.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct PatchOptions<'a> {
    pub(crate) subject: Subject<'a>,
    pub(crate) patch_type: PatchType,
}

impl<'a> PatchOptions<'a> {
    pub(crate) fn of_type(patch_type: PatchType) -> Self {
        Self { patch_type, ..Self::default() }
    }

    pub(crate) fn apply(
        &self,
        arena: &'a Arena,
        object: Node<'a>,
        patch: Node<'a>,
    ) -> Result<Node<'a>> {
        let object = match (object, patch) {
            (Node::Map(object), Node::Map(patch)) => object.read_for(arena, patch)?.into(),
            (Node::Map(object), _) => object.fully_read(arena)?.into(),
            _ => object,
        };
        match self.patch_type {
            PatchType::Strategic => {
                let (object, patch) =
                    (object_argument("the object", object)?, strategic_patch(patch)?);
                Ok(self.subject.strategic(arena, &[object, patch])?.apply(object, patch)?.into())
            }
            PatchType::Merge => merge_patch::apply(arena, object, patch),
            PatchType::Json => json_patch::apply(arena, object, patch),
            other => Err(other.unsupported("a patch", r#""strategic", "merge" or "json""#)),
        }
    }

    pub(crate) fn combine(&self, arena: &'a Arena, patches: &[Node<'a>]) -> Result<Node<'a>> {
        if self.patch_type != PatchType::Strategic {
            return Err(self.patch_type.unsupported("combining patches", r#""strategic""#));
        }
        if patches.is_empty() {
            return Ok(Map::EMPTY.into());
        }
        let patches = arena.try_collect(patches.iter().copied().map(strategic_patch))?;
        let strategic = Strategic { arena, scope: self.subject.scope(&patches)? };
        Ok(strategic.combine(&patches)?.into())
    }
}

fn strategic_patch(patch: Node<'_>) -> Result<Map<'_>> {
    object_argument("a strategic patch", patch).map_err(|error| {
        let error = Error::new(ErrorKind::InvalidPatch, error.problem());
        if patch.as_list().is_some() { error.with_hint(Hint::UseJsonPatch) } else { error }
    })
}
