//! Which type the documents of a call have.

use crate::document::{Arena, Map, Node};
use crate::error::{Error, ErrorKind, Hint, Result};
use crate::patch::Scope;
use crate::patch::strategic::Strategic;
use crate::schema::{Schema, TypeId};

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Subject<'o> {
    pub(crate) schema: Option<&'o Schema>,
    /// A definition's name, for documents that do not name their kind.
    pub(crate) kind: Option<&'o str>,
}

impl<'o> Subject<'o> {
    pub(crate) fn schema(self) -> &'o Schema {
        self.schema.unwrap_or_else(|| Schema::shared_builtin())
    }

    /// The first document that names its kind.
    pub(crate) fn naming<'a>(documents: &[Map<'a>]) -> Option<Map<'a>> {
        documents
            .iter()
            .copied()
            .find(|it| it.get_str("kind").and(it.get_str("apiVersion")).is_some())
    }

    /// The type that was given, or else the one that the first document with a `kind` names.
    pub(crate) fn ty(self, documents: &[Map<'_>]) -> Result<TypeId> {
        match (self.kind, Self::naming(documents)) {
            (Some(name), _) => self.schema().definition(name),
            (None, Some(document)) => Ok(self.schema().kind_of(document)?.ty),
            (None, None) => {
                let message = "the object needs its apiVersion and kind";
                Err(Error::new(ErrorKind::UnknownKind, message).with_hint(Hint::NameKind))
            }
        }
    }

    pub(crate) fn scope(self, documents: &[Map<'_>]) -> Result<Scope<'o>> {
        Ok(Scope::of(self.schema(), self.ty(documents)?))
    }

    /// For a call that could also use a merge patch, which needs no type.
    pub(crate) fn strategic(
        self,
        arena: &'o Arena,
        documents: &[Map<'_>],
    ) -> Result<Strategic<'o>> {
        let scope = self.scope(documents).map_err(|error| {
            // Without a hint so far, the kind is known and only its name is ambiguous.
            if error.hints().is_empty() { error } else { error.with_hint(Hint::UseMergePatch) }
        })?;
        Ok(Strategic { arena, scope })
    }
}

/// A document that must be an object. As in Kubernetes, `null` is an empty one.
pub(crate) fn object_argument<'a>(role: &str, document: Node<'a>) -> Result<Map<'a>> {
    match document {
        Node::Map(map) => Ok(map),
        Node::Null => Ok(Map::EMPTY),
        _ => {
            let message = format!("{role} must be a JSON object, not {}", document.type_name());
            Err(Error::new(ErrorKind::InvalidValue, message))
        }
    }
}
