//! The part of a custom resource's validation that follows from its types.

use std::convert::Infallible;

use super::store::holds_null;
use super::{Endpoint, Proposal, Verb};
use crate::document::{Arena, Map, Member, Node};
use crate::error::{Error, ErrorKind, Result};
use crate::fieldmanager::{Leniency, check};
use crate::schema::{Element, Lookup, ObjectType, Scalar, Schema, Shape, TypeId};
use crate::validation::{Context, openapi};

impl<'a> Endpoint<'a> {
    /// `object` with what a server still sees of the request when it validates a custom resource.
    pub(super) fn as_validated(&self, proposal: &Proposal<'a>, object: Map<'a>) -> Map<'a> {
        if !self.kind.custom {
            return object;
        }
        let arena = self.request.arena;
        let given = self.within_subresource(proposal.undecoded).without(arena, "metadata");
        let restored =
            restore(arena, object.into(), given.into(), self.request.verb == Verb::Apply);
        restored.as_map().unwrap_or(object)
    }

    /// Refuses wrong types and duplicate items, even in a write that is not validated.
    pub(super) fn check_custom_types(
        &self,
        context: &Context<'_>,
        proposal: &Proposal<'a>,
        stored: Map<'a>,
    ) -> Result<()> {
        let arena = self.request.arena;
        let validate = |object: Map<'a>| {
            let object = object.without(arena, "metadata");
            Walk { schema: self.request.schema }.value(self.kind.ty, object.into())?;
            match check(arena, self.writer().type_ref, object, Leniency::UnknownFields) {
                // A set of objects is valid, though nobody can own it.
                Err(error) if error.kind() != ErrorKind::Rejected => Err(error),
                _ => Ok(()),
            }
        };
        // What an apply gives is validated before its nulls are pruned.
        let object =
            if self.request.verb == Verb::Apply { proposal.undecoded } else { proposal.object };
        // The default that replaces a null key can make two items the same.
        let defaulted = || match holds_null(object.without(arena, "metadata").into()) {
            true => validate(self.within_subresource(proposal.object)),
            false => Ok(()),
        };
        validate(self.within_subresource(object)).and_then(|()| defaulted()).or_else(|error| {
            match self.live.map(validate) {
                // What was already wrong may stay wrong.
                Some(Err(old)) if old.path() == error.path() => Ok(()),
                _ => {
                    // The server's own rules have the last word, and give the causes.
                    let causes = context
                        .validate(self.as_validated(proposal, stored), openapi::custom_resource)
                        .errors;
                    if causes.is_empty() {
                        Ok(())
                    } else {
                        Err(self.subject().answer_invalid(error, causes))
                    }
                }
            }
        })
    }

    /// Whether `object`, which is not pruned yet, holds something that storage will prune.
    pub(super) fn holds_pruned_fields(&self, object: Map<'a>) -> bool {
        let object = object.without(self.request.arena, "metadata");
        is_pruned(self.request.schema, self.kind.ty, object.into())
    }
}

/// An apply is validated before its nulls are pruned. Other writes keep a number such as `2.0`,
/// which storage makes an integer.
fn restore<'a>(arena: &'a Arena, stored: Node<'a>, given: Node<'a>, is_apply: bool) -> Node<'a> {
    let part = |stored, given: Option<Node<'a>>| {
        Ok::<_, Infallible>(Some(
            given.map_or(stored, |given| restore(arena, stored, given, is_apply)),
        ))
    };
    match (stored, given) {
        _ if stored.same(given) => stored,
        (Node::Int(_), Node::Float(_)) if !is_apply => given,
        (Node::List(stored), Node::List(given)) => {
            let Ok(items) =
                arena.edit_list(stored, |at, item| part(item, given.items().get(at).copied()));
            items.into()
        }
        (Node::Map(stored), Node::Map(given)) => {
            let (mut in_stored, mut in_given) = (stored.lookup(), given.lookup());
            let Ok(kept) = arena.edit_map(stored, |key, value| part(value, in_given.get(key)));
            let is_pruned_null =
                |it: &Member<'_>| is_apply && it.value.is_null() && in_stored.get(it.key).is_none();
            let nulls: Vec<_> = given.into_iter().filter(is_pruned_null).collect();
            if nulls.is_empty() { kept } else { arena.map(kept.into_iter().chain(nulls)) }.into()
        }
        _ => stored,
    }
}

fn is_pruned(schema: &Schema, id: TypeId, value: Node<'_>) -> bool {
    let ty = schema.ty(id);
    match (&ty.shape, value) {
        (Shape::Object(object), Node::Map(map)) if ty.lookup == Lookup::Custom => {
            map.into_iter().any(|Member { key, value }| match object.field(key) {
                Some(field) if value.is_null() => !field.nullable && field.default.is_none(),
                Some(field) => is_pruned(schema, field.ty, value),
                None => {
                    object.values.is_none_or(|id| object.prunes || is_pruned(schema, id, value))
                }
            })
        }
        (Shape::List(list), Node::List(items)) => {
            items.into_iter().any(|item| is_pruned(schema, list.item, item))
        }
        _ => false,
    }
}

/// Finds what server-side apply's own check lets through.
struct Walk<'a> {
    schema: &'a Schema,
}

impl Walk<'_> {
    fn value(&self, id: TypeId, value: Node<'_>) -> Result<()> {
        let ty = self.schema.ty(id);
        let is_whole = matches!(value, Node::Float(number) if number.fract() == 0.0);
        match (&ty.shape, value) {
            (Shape::Object(object), Node::Map(map)) if ty.lookup == Lookup::Custom => {
                let check = |member: Member<'_>| {
                    self.member(object, member).map_err(|error| error.within(member.key))
                };
                map.into_iter().try_for_each(check)
            }
            (Shape::List(list), Node::List(items)) => {
                items.into_iter().enumerate().try_for_each(|(index, item)| {
                    let checked = self.part(list.item, allows_null(&list.element), item);
                    checked.map_err(|error| error.within(index))
                })
            }
            (Shape::Scalar(Scalar::Int32 | Scalar::Int64), Node::Float(_)) if !is_whole => {
                Err(invalid("expected an integer, got a fraction".to_owned()))
            }
            (Shape::Scalar(Scalar::Formatted), _) if value.as_str().is_none() => {
                Err(invalid(format!("expected string, got {}", value.type_name()))
                    .with_cure("quote it"))
            }
            (Shape::Scalar(Scalar::IntOrString), _) if !is_whole => match value {
                Node::Int(_) | Node::Str(_) => Ok(()),
                _ => Err(invalid(format!(
                    "expected an integer or a string, got {}",
                    value.type_name()
                ))),
            },
            _ => Ok(()),
        }
    }

    fn member(&self, object: &ObjectType, Member { key, value }: Member<'_>) -> Result<()> {
        match (object.field(key), object.values.filter(|_| !object.prunes)) {
            (Some(field), _) => {
                self.part(field.ty, field.nullable || field.default.is_some(), value)
            }
            (None, Some(values)) => self.part(values, allows_null(&object.element), value),
            (None, None) => Ok(()),
        }
    }

    fn part(&self, id: TypeId, allows_null: bool, value: Node<'_>) -> Result<()> {
        match value {
            Node::Null if allows_null || matches!(self.schema.ty(id).shape, Shape::Any { .. }) => {
                Ok(())
            }
            Node::Null => Err(invalid(
                "null is not allowed here; leave the field out, also rather than emptying it"
                    .to_owned(),
            )),
            _ => self.value(id, value),
        }
    }
}

fn allows_null(element: &Element) -> bool {
    element.nullable || element.default.is_some()
}

#[cold]
fn invalid(message: String) -> Error {
    Error::new(ErrorKind::InvalidValue, message)
}
