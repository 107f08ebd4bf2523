//! Which type the documents of a call have.

use crate::document::{Arena, Map, Node};
use crate::error::{Error, ErrorKind, Result};
use crate::patch::strategic::{Scope, Strategic};
use crate::schema::Schema;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Subject<'o> {
    pub(super) schema: Option<&'o Schema>,
    /// A definition's name, for documents that do not name their kind.
    pub(super) kind: Option<&'o str>,
}

impl<'o> Subject<'o> {
    pub(super) fn schema(self) -> &'o Schema {
        self.schema.unwrap_or_else(|| Schema::shared_builtin())
    }

    /// The type that was given, or else the one that the first document with a `kind` names.
    pub(super) fn scope(self, documents: &[Map<'_>]) -> Result<Scope<'o>> {
        let schema = self.schema();
        let names_kind = |document: &&Map<'_>| {
            document.get_str("kind").and(document.get_str("apiVersion")).is_some()
        };
        let ty = match self.kind {
            Some(name) => schema.definition(name)?,
            None => {
                schema
                    .kind_of(
                        *documents
                            .iter()
                            .find(names_kind)
                            .or(documents.first())
                            .unwrap_or(&Map::EMPTY),
                    )?
                    .ty
            }
        };
        Ok(Scope::of(schema, ty))
    }

    pub(super) fn strategic(
        self,
        arena: &'o Arena,
        documents: &[Map<'_>],
    ) -> Result<Strategic<'o>> {
        Ok(Strategic { arena, scope: self.scope(documents)? })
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
