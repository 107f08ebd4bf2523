//! Pruning when the entries have several API versions (`Updater.prune`).
//!
//! An entry's paths mean something only at its own version, so the single walk of `prune` cannot
//! serve. The applier's old paths are removed at their version. The result is then converted to
//! each other version in turn, and regains what is owned there. What is still missing at the end,
//! and was the applier's, goes.

use super::to_field_set::stored_fields;
use super::{Converter, FieldSet, PathElement, TypeRef};
use crate::document::{Arena, Map, Node};
use crate::error::{Error, Result};

/// Some paths of one API version.
#[derive(Clone, Copy)]
pub(super) struct VersionedSet<'a> {
    pub(super) api_version: &'a str,
    pub(super) type_ref: TypeRef<'a>,
    pub(super) fields: FieldSet<'a>,
}

/// `merged` has `api_version`, and so has the result. `owned` has one set for each version.
pub(super) fn prune_across_versions<'a>(
    arena: &'a Arena,
    converter: &dyn Converter<'a>,
    (merged, api_version): (Map<'a>, &str),
    previous: VersionedSet<'a>,
    owned: &[VersionedSet<'a>],
) -> Result<Map<'a>> {
    let applied = with_declared_parents(arena, previous.type_ref, previous.fields);
    let whole = converter.convert(merged, api_version, previous.api_version)?;
    let (mut unpruned, mut version) = (whole, previous.api_version);
    let mut pruned = without(arena, previous.type_ref, whole, applied);

    let is_previous = |set: &&VersionedSet<'a>| set.api_version == previous.api_version;
    let others = owned.iter().filter(|set| !is_previous(set));
    for set in owned.iter().filter(is_previous).chain(others) {
        unpruned = converter.convert(unpruned, version, set.api_version)?;
        pruned = converter.convert(pruned, version, set.api_version)?;
        version = set.api_version;
        let unowned = lost(arena, set.type_ref, unpruned, pruned)?
            .difference(arena, with_declared_parents(arena, set.type_ref, set.fields));
        pruned = without(arena, set.type_ref, unpruned, unowned);
    }

    let pruned = converter.convert(pruned, version, previous.api_version)?;
    let gone = lost(arena, previous.type_ref, whole, pruned)?.intersection(arena, applied);
    let result = without(arena, previous.type_ref, whole, gone);
    converter.convert(result, previous.api_version, api_version)
}

/// The paths that `whole` has and `part` lacks.
fn lost<'a>(
    arena: &'a Arena,
    type_ref: TypeRef<'a>,
    whole: Map<'a>,
    part: Map<'a>,
) -> Result<FieldSet<'a>> {
    let paths = |object| {
        stored_fields(arena, type_ref, object)
            .map(|set| with_declared_parents(arena, type_ref, set))
    };
    Ok(paths(whole)?.difference(arena, paths(part)?))
}

/// `set` with each declared field that leads to one of its paths (`EnsureNamedFieldsAreMembers`).
fn with_declared_parents<'a>(
    arena: &'a Arena,
    type_ref: TypeRef<'a>,
    set: FieldSet<'a>,
) -> FieldSet<'a> {
    set.edit(arena, |branch| match type_ref.below(branch.element) {
        Some(below) if !branch.children.is_empty() => (
            branch.member || type_ref.member(branch.element.text).1.is_declared(),
            with_declared_parents(arena, below, branch.children),
        ),
        _ => (branch.member, branch.children),
    })
}

/// `map` without the paths of `set` (`TypedValue.RemoveItems`).
fn without<'a>(
    arena: &'a Arena,
    type_ref: TypeRef<'a>,
    map: Map<'a>,
    set: FieldSet<'a>,
) -> Map<'a> {
    let edit = |key, value| {
        Ok::<_, ()>(remainder(arena, type_ref.member(key).0, value, set, PathElement::field(key)))
    };
    arena.edit_map(map, edit).unwrap_or(map)
}

/// What `set` leaves of the value at `element`. A list or map with nothing left becomes null.
fn remainder<'a>(
    arena: &'a Arena,
    type_ref: TypeRef<'a>,
    value: Node<'a>,
    set: FieldSet<'a>,
    element: PathElement<'_>,
) -> Option<Node<'a>> {
    let Some(branch) = set.get(element) else { return Some(value) };
    if branch.member {
        return None;
    }
    Some(match (value, type_ref.associative_list()) {
        (Node::List(list), Some(items)) => {
            let edit = |_, item| {
                let element = items.identify(arena, item)?;
                Ok::<_, Error>(remainder(arena, items.type_ref, item, branch.children, element))
            };
            let list = arena.edit_list(list, edit).unwrap_or(list);
            if list.is_empty() { Node::Null } else { list.into() }
        }
        (Node::Map(map), _) if type_ref.is_granular_map() => {
            let map = without(arena, type_ref, map, branch.children);
            if map.is_empty() { Node::Null } else { map.into() }
        }
        _ => value,
    })
}
