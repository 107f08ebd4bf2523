//! Rebuilds a manifest from the paths that it claimed.

use super::set::Branch;
use super::typed::{Items, Role};
use super::{Element, FieldSet, Typed};
use crate::document::hash::HashSet;
use crate::document::{Arena, List, Map, Member, Node};
use crate::error::{Error, ErrorKind, Result};
use crate::schema::{Scalar, Shape};

/// The parts of `object` that claim `owned` again, and change nothing, when they are applied.
pub(crate) fn extract<'a>(
    arena: &'a Arena,
    typed: Typed<'a>,
    object: Map<'a>,
    owned: FieldSet<'a>,
) -> Result<Map<'a>> {
    let mut members = arena.vec(owned.branches().len());
    for Member { key, value } in object {
        if let Some(branch) = owned.get(Element::field(key)) {
            let part = part_of(arena, typed.member(key).0, value, branch);
            let part = part.map_err(|error| error.within(key))?;
            members.extend(part.map(|value| Member { key, value }));
        }
    }
    let mut in_object = object.lookup();
    for branch in owned.branches().iter().filter(|branch| branch.children.is_empty()) {
        let key = branch.element.text;
        if in_object.position(key).is_none() {
            members.extend(unstored(typed, key).map(|value| Member { key, value }));
        }
    }
    Ok(arena.finish_map(members))
}

/// What to apply for a field that is owned, though its value was too empty to be stored.
fn unstored<'a>(typed: Typed<'a>, key: &str) -> Option<Node<'a>> {
    let (typed, Role::Declared(field)) = typed.member(key) else { return None };
    Some(match typed.shape {
        _ if field.pointer || !field.omit_empty => Node::Null,
        Shape::Scalar(Scalar::Boolean) => Node::Bool(false),
        Shape::Scalar(Scalar::Int32 | Scalar::Int64) => Node::Int(0),
        Shape::Scalar(Scalar::String) => Node::Str(""),
        Shape::List(_) if typed.granular_items().is_none() => List::EMPTY.into(),
        Shape::Object(_) => Map::EMPTY.into(),
        _ => Node::Null,
    })
}

fn part_of<'a>(
    arena: &'a Arena,
    typed: Typed<'a>,
    value: Node<'a>,
    owned: &Branch<'a>,
) -> Result<Option<Node<'a>>> {
    let (part, bare) = match (value, typed.granular_items()) {
        (Node::Map(map), _) if typed.is_granular_map() => {
            let part = extract(arena, typed, map, owned.children)?;
            (Some(Node::Map(part)).filter(|_| !part.is_empty()), Map::EMPTY.into())
        }
        // An empty list would claim nothing.
        (Node::List(list), Some(items)) => {
            let part = owned_items(arena, items, list, owned.children)?;
            (Some(Node::List(part)).filter(|_| !part.is_empty()), Node::Null)
        }
        _ => (Some(value), value),
    };
    Ok(part.or(owned.member.then_some(bare)))
}

fn owned_items<'a>(
    arena: &'a Arena,
    items: Items<'a>,
    list: List<'a>,
    owned: FieldSet<'a>,
) -> Result<List<'a>> {
    let mut seen = HashSet::default();
    arena.edit_list(list, |index, item| {
        let element = items.identify(arena, item).map_err(|error| error.within(index))?;
        let Some(branch) = owned.get(element) else { return Ok(None) };
        let within = |error: Error| error.within(element.segment());
        if !seen.insert(element) {
            let message =
                "no manifest can hold two items with this key; remove one from the object";
            return Err(within(Error::new(ErrorKind::Unrepresentable, message)));
        }
        let Some(whole) = item.as_map().filter(|_| items.typed.is_granular_map()) else {
            return Ok(Some(item));
        };
        let part = extract(arena, items.typed, whole, branch.children).map_err(within)?;
        // Unowned keys are needed too, unless their default names the same item.
        let with_key = |part: Map<'a>, key: &'a str| match whole.get(key) {
            Some(value) if items.default(arena, key) != Some(value) => part.with(arena, key, value),
            _ => part,
        };
        Ok(Some(items.keys.iter().map(|key| &**key).fold(part, with_key).into()))
    })
}
