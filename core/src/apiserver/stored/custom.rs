//! Pruning and defaulting by a CustomResourceDefinition's schema.

use super::scalar::with_whole_numbers;
use super::structs::{RoundTrip, Stage};
use crate::document::hash::HashMap;
use crate::document::limits::ResultBudget;
use crate::document::{Arena, Map, Member, Node, json};
use crate::error::{Error, ErrorKind, Result};
use crate::schema::{Element, Lookup, Name, ObjectType, Schema, Shape, TypeId};

/// The defaults that one object has used. Each is parsed once, and counted each time.
#[derive(Default)]
pub(super) struct Defaults<'a> {
    /// By the address of its text: a default with those inside it, and their size.
    filled: HashMap<usize, (Node<'a>, usize)>,
    used_bytes: usize,
    budget: ResultBudget,
}

impl Defaults<'_> {
    fn charge(&mut self, bytes: usize) -> Result<()> {
        self.budget.charge(bytes).map(|()| self.used_bytes += bytes)
    }
}

/// What a default takes besides its text, which is its place in an object.
const DEFAULT_OVERHEAD: usize = size_of::<Member<'_>>();

fn default_value<'a>(walk: &mut RoundTrip<'a>, id: TypeId, text: &'a str) -> Result<Node<'a>> {
    let address = text.as_ptr().addr();
    let before = walk.defaults.used_bytes;
    let known = walk.defaults.filled.get(&address).copied();
    let bytes = known.map_or(text.len() + DEFAULT_OVERHEAD, |(_, bytes)| bytes);
    walk.defaults.charge(bytes)?;
    if let Some((value, _)) = known {
        return Ok(value);
    }
    let value = coerce(walk, id, json::parse(walk.arena, text)?)?;
    walk.defaults.filled.insert(address, (value, walk.defaults.used_bytes - before));
    Ok(value)
}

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
        (Node::Null, Some(text)) => default_value(walk, id, text).map(Some),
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

fn is_resource(schema: &Schema, object: &ObjectType) -> bool {
    object.field("metadata").is_some_and(|field| field.ty == schema.object_meta())
}

fn coerce_object<'a>(
    walk: &mut RoundTrip<'a>,
    object: &'a ObjectType,
    map: Map<'a>,
) -> Result<Map<'a>> {
    let arena = walk.arena;
    let kept = arena.edit_map(map, |key, node| {
        let member = match (object.field(key), object.values.filter(|_| !object.prunes)) {
            // A null that is not allowed has been pruned by then.
            (Some(field), _)
                if matches!(key, "apiVersion" | "kind")
                    && (field.nullable || !node.is_null())
                    && node.as_str().is_none()
                    && is_resource(walk.schema, object) =>
            {
                Err(Error::new(
                    ErrorKind::InvalidValue,
                    format!("expected a string, got {}", node.type_name()),
                ))
            }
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

    // Before 1.34 the struct writes this null, which a server takes out again.
    const CREATED: [&str; 2] = ["metadata", "creationTimestamp"];
    let has_null =
        kept.get_at(&CREATED).is_some_and(Node::is_null) && is_resource(walk.schema, object);
    let kept = if has_null { kept.without_at(arena, &CREATED) } else { kept };
    if matches!(walk.stage, Stage::Bare) {
        return Ok(kept);
    }
    let mut present = kept.lookup();
    let mut defaults = arena.vec(0);
    for field in object.fields.iter().filter(|field| field.default.is_some()) {
        if present.get(&field.name).is_none() {
            let value = coerce_member(walk, field.ty, false, field.default.as_ref(), Node::Null)?;
            walk.defaults.charge(field.name.len())?;
            defaults.extend(value.map(|value| Member { key: &field.name, value }));
        }
    }
    Ok(if defaults.is_empty() { kept } else { arena.map(kept.into_iter().chain(defaults)) })
}
