//! The apply configuration of a mutating admission policy: a merge in which nobody owns anything.

use super::merge::merge_members;
use super::{Leniency, TypeRef, check};
use crate::document::{Arena, Map, Node};
use crate::error::{Error, ErrorKind, Result};
use crate::schema::Shape;

pub(crate) fn merge_mutation<'a>(
    arena: &'a Arena,
    type_ref: TypeRef<'a>,
    object: Map<'a>,
    patch: Map<'a>,
) -> Result<Map<'a>> {
    check(arena, type_ref, patch, Leniency::None)?;
    forbid_atomic(type_ref, patch.into())?;
    Ok(merge_members(arena, type_ref, object, patch))
}

/// Setting one would wipe out what its owner has put there. A server looks only below declared fields.
fn forbid_atomic(type_ref: TypeRef<'_>, value: Node<'_>) -> Result<()> {
    match (value, type_ref.shape) {
        (Node::Map(map), _) if type_ref.is_granular_map() => {
            map.iter().try_for_each(|member| match type_ref.member(member.key) {
                (inner, kind) if kind.is_declared() => {
                    forbid_atomic(inner, member.value).map_err(|error| error.within(member.key))
                }
                _ => Ok(()),
            })
        }
        (Node::List(items), Shape::List(list)) if type_ref.associative_list().is_some() => {
            items.into_iter().enumerate().try_for_each(|(index, item)| {
                forbid_atomic(type_ref.item(list), item).map_err(|error| error.within(index))
            })
        }
        (Node::Map(_) | Node::List(_), _) => {
            let message =
                "an apply configuration may not set an atomic list or map; use a JSON patch";
            Err(Error::new(ErrorKind::InvalidPatch, message))
        }
        _ => Ok(()),
    }
}
