//! The part of a custom resource's validation that follows from its types.

use super::{Endpoint, Proposal, Verb};
use crate::document::{Map, Member, Node};
use crate::error::{Error, ErrorKind, FieldError, Reason, Result};
use crate::fieldmanager::{Leniency, check};
use crate::schema::{Element, Lookup, ObjectType, Scalar, Schema, Shape, TypeId};

impl<'a> Endpoint<'a> {
    /// Refuses wrong types and duplicate items.
    pub(super) fn check_custom_types(&self, proposal: &Proposal<'a>) -> Result<()> {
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
        validate(self.within_subresource(object)).or_else(|error| match self.live.map(validate) {
            // What was already wrong may stay wrong.
            Some(Err(old)) if old.path() == error.path() => Ok(()),
            _ => {
                let cause =
                    FieldError::at(error.path().clone(), Reason::TypeInvalid, error.problem());
                Err(self.subject().answer_invalid(error, vec![cause]))
            }
        })
    }

    /// Whether `object`, which is not pruned yet, holds something that storage will prune.
    pub(super) fn holds_pruned_fields(&self, object: Map<'a>) -> bool {
        let object = object.without(self.request.arena, "metadata");
        is_pruned(self.request.schema, self.kind.ty, object.into())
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
