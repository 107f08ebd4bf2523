//! The part of a custom resource's validation that follows from its types.

use super::Endpoint;
use super::status::{Code, Refusal};
use crate::document::{Map, Member, Node};
use crate::error::{Error, ErrorKind, Result};
use crate::fieldmanager::{Leniency, check};
use crate::schema::{Element, Lookup, ObjectType, Scalar, Schema, Shape, TypeId};

impl<'a> Endpoint<'a> {
    /// Refuses wrong types and duplicate items in `object`, which is not pruned yet if it comes
    /// from an apply. Tells whether it holds something that storage will prune.
    pub(super) fn validate_custom(&self, object: Map<'a>) -> Result<bool> {
        let arena = self.request.arena;
        let validate = |object: Map<'a>| {
            let object = object.without(arena, "metadata");
            let mut walk = Walk { schema: self.request.schema, will_prune: false };
            walk.value(self.kind.ty, object.into())?;
            match check(arena, self.writer().typed, object, Leniency::UnknownFields) {
                // A set of objects is valid, though nobody can own it.
                Err(error) if error.kind() != ErrorKind::Rejected => Err(error),
                _ => Ok(walk.will_prune),
            }
        };
        validate(object).or_else(|error| match self.live.map(validate) {
            // What was already wrong may stay wrong.
            Some(Err(old)) if old.path() == error.path() => Ok(false),
            _ => Err(error.answered_after(Code::Invalid, format!("{} is invalid", self.subject()))),
        })
    }
}

/// Finds what server-side apply's own check lets through.
struct Walk<'a> {
    schema: &'a Schema,
    will_prune: bool,
}

impl Walk<'_> {
    fn value(&mut self, id: TypeId, value: Node<'_>) -> Result<()> {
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

    fn member(&mut self, object: &ObjectType, Member { key, value }: Member<'_>) -> Result<()> {
        match (object.field(key), object.values.filter(|_| !object.prunes)) {
            (Some(field), _) => {
                self.will_prune |= value.is_null() && !field.nullable && field.default.is_none();
                self.part(field.ty, field.nullable || field.default.is_some(), value)
            }
            (None, Some(values)) => self.part(values, allows_null(&object.element), value),
            (None, None) => {
                self.will_prune = true;
                Ok(())
            }
        }
    }

    fn part(&mut self, id: TypeId, allows_null: bool, value: Node<'_>) -> Result<()> {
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
