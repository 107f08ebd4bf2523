//! Pruning and defaulting by a CustomResourceDefinition's schema.

use super::scalar::with_whole_numbers;
use super::structs::{RoundTrip, Stage};
use crate::document::{Arena, Map, Member, Node, json};
use crate::error::Result;
use crate::schema::{Element, Lookup, Name, ObjectType, Shape, TypeId};

/// A value of the wrong type stays as it is: refusing it is validation's work.
pub(super) fn coerce<'a>(walk: &mut RoundTrip<'a>, id: TypeId, node: Node<'a>) -> Result<Node<'a>> {
    let ty = walk.schema.ty(id);
    match (&ty.shape, node) {
        // Metadata is a Go struct, here as in a built-in kind.
        (Shape::Object(_), _) if ty.lookup != Lookup::Custom => walk.value(id, node),
        (Shape::Object(object), Node::Map(map)) => coerce_object(walk, object, map).map(Node::Map),
        (Shape::List(shape), Node::List(list)) => {
            let Element { nullable, default } = &shape.element;
            let items = walk.arena.edit_list(list, |index, item| {
                let coerced = coerce_member(walk, shape.item, *nullable, default.as_ref(), item);
                Ok(coerced.map_err(|error| error.within(index))?.or(Some(item)))
            });
            items.map(Node::List)
        }
        _ => Ok(with_whole_numbers(walk.arena, node)),
    }
}

/// A null that the schema does not allow counts as absent.
fn coerce_member<'a>(
    walk: &mut RoundTrip<'a>,
    id: TypeId,
    nullable: bool,
    default: Option<&'a Name>,
    node: Node<'a>,
) -> Result<Option<Node<'a>>> {
    match (node, default) {
        (Node::Null, _) if nullable => Ok(Some(node)),
        (Node::Null, None) => Ok(None),
        (Node::Null, Some(text)) => coerce(walk, id, json::parse(walk.arena, text)?).map(Some),
        _ => coerce(walk, id, node).map(Some),
    }
}

/// Pruning by no schema at all, which leaves no member in any object.
fn emptied<'a>(arena: &'a Arena, node: Node<'a>) -> Node<'a> {
    match node {
        Node::Map(_) => Map::EMPTY.into(),
        Node::List(items) => arena.list(items.into_iter().map(|item| emptied(arena, item))).into(),
        scalar => with_whole_numbers(arena, scalar),
    }
}

fn coerce_object<'a>(
    walk: &mut RoundTrip<'a>,
    object: &'a ObjectType,
    map: Map<'a>,
) -> Result<Map<'a>> {
    let arena = walk.arena;
    let kept = arena.edit_map(map, |key, node| {
        let member = match (object.field(key), object.values.filter(|_| !object.prunes)) {
            (Some(field), _) => {
                coerce_member(walk, field.ty, field.nullable, field.default.as_ref(), node)
            }
            (None, Some(_)) if object.empties_values => Ok(Some(emptied(arena, node))),
            (None, Some(values)) => {
                // A member that no schema describes may be anything, null too.
                let free = matches!(walk.schema.ty(values).shape, Shape::Any { .. });
                let Element { nullable, default } = &object.element;
                coerce_member(walk, values, *nullable || free, default.as_ref(), node)
            }
            (None, None) => Ok(None),
        };
        member.map_err(|error| error.within(key))
    })?;

    if matches!(walk.stage, Stage::Bare) {
        return Ok(kept);
    }
    let mut present = kept.lookup();
    let mut defaults = arena.vec(0);
    for field in object.fields.iter().filter(|field| field.default.is_some()) {
        if present.get(&field.name).is_none() {
            let value = coerce_member(walk, field.ty, false, field.default.as_ref(), Node::Null)?;
            defaults.extend(value.map(|value| Member { key: &field.name, value }));
        }
    }
    Ok(if defaults.is_empty() { kept } else { arena.map(kept.into_iter().chain(defaults)) })
}
