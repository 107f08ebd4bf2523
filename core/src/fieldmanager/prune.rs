//! Removes what a manager applied before and has now left out (`Updater.prune`).
//!
//! Upstream removes the manager's old paths and adds back those that anyone owns
//! (`addBackOwnedItems`). In effect, a dropped path is removed unless it and every item above it
//! has an owner. So when the only owner of a container drops it, the container goes with all its
//! fields, even one that another manager owns.

use super::set::Branch;
use super::type_ref::AssociativeList;
use super::{FieldSet, PathElement, TypeRef};
use crate::document::{Arena, List, Map, Node};

/// One level of the walk.
#[derive(Clone, Copy)]
struct Pruner<'a> {
    arena: &'a Arena,
    dropped: FieldSet<'a>,
    /// What any entry owns, the applier's new one included.
    owned: FieldSet<'a>,
    /// Some path above is unowned.
    cut_off: bool,
}

pub(super) fn prune<'a>(
    arena: &'a Arena,
    type_ref: TypeRef<'a>,
    object: Map<'a>,
    dropped: FieldSet<'a>,
    owned: FieldSet<'a>,
) -> Map<'a> {
    Pruner { arena, dropped, owned, cut_off: false }.members(type_ref, object)
}

impl<'a> Pruner<'a> {
    fn members(self, type_ref: TypeRef<'a>, map: Map<'a>) -> Map<'a> {
        let prune = |key, value| {
            let Some(dropped) = self.dropped.get(PathElement::field(key)) else {
                return Ok(Some(value));
            };
            let (type_ref, kind) = type_ref.member(key);
            Ok::<_, ()>(self.value(type_ref, value, dropped, kind.is_declared()))
        };
        self.arena.edit_map(map, prune).unwrap_or(map)
    }

    fn items(self, items: AssociativeList<'a>, list: List<'a>) -> List<'a> {
        let prune = |_, item| {
            let dropped =
                items.identify(self.arena, item).ok().and_then(|key| self.dropped.get(key));
            Ok::<_, ()>(
                dropped
                    .map_or(Some(item), |dropped| self.value(items.type_ref, item, dropped, false)),
            )
        };
        self.arena.edit_list(list, prune).unwrap_or(list)
    }

    /// The value after pruning, or `None` if it goes. A `declared` field counts as dropped, or as
    /// owned, when something inside it does (`EnsureNamedFieldsAreMembers`).
    fn value(
        self,
        type_ref: TypeRef<'a>,
        value: Node<'a>,
        dropped: &Branch<'a>,
        declared: bool,
    ) -> Option<Node<'a>> {
        if declared && !has_paths(type_ref, value) {
            return Some(value);
        }
        let owners = self.owned.get(dropped.element);
        let owned = owners.map_or(FieldSet::EMPTY, |owners| owners.children);
        let cut_off = self.cut_off || !owners.is_some_and(|owners| owners.member || declared);
        let is_missing = cut_off || (declared && !keeps_paths(type_ref, value, owned));
        if is_missing && (dropped.member || declared) {
            return None;
        }
        if dropped.children.is_empty() {
            return Some(value);
        }
        let inner = Self { dropped: dropped.children, owned, cut_off, ..self };
        // A list or map that loses all its contents becomes null (`removeItemsWithSchema`).
        Some(match (value, type_ref.associative_list()) {
            (Node::List(list), Some(items)) if !list.is_empty() => Some(inner.items(items, list))
                .filter(|list| !list.is_empty())
                .map_or(Node::Null, Node::List),
            (Node::Map(map), _) if type_ref.is_granular_map() && !map.is_empty() => {
                Some(inner.members(type_ref, map))
                    .filter(|map| !map.is_empty())
                    .map_or(Node::Null, Node::Map)
            }
            _ => value,
        })
    }
}

/// Whether `ToFieldSet` finds any path in a declared field with this value. It finds none in an
/// empty associative list, or in a struct that holds only such lists.
fn has_paths<'a>(type_ref: TypeRef<'a>, value: Node<'a>) -> bool {
    let Some(map) = type_ref.granular_map(Some(value)) else {
        return !(type_ref.associative_list().is_some()
            && value.as_list().is_some_and(|list| list.is_empty()));
    };
    map.into_iter().any(|member| {
        let (type_ref, kind) = type_ref.member(member.key);
        !kind.is_declared() || has_paths(type_ref, member.value)
    })
}

/// Whether [`has_paths`] still holds once the unowned parts are removed. A map with nothing left
/// becomes null, which has a path. So the answer is no only when all that is left are empty lists.
fn keeps_paths<'a>(type_ref: TypeRef<'a>, value: Node<'a>, owned: FieldSet<'a>) -> bool {
    let mut has_leftovers = false;
    for member in type_ref.granular_map(Some(value)).unwrap_or(Map::EMPTY) {
        let (type_ref, kind) = type_ref.member(member.key);
        match (kind.is_declared(), owned.get(PathElement::field(member.key))) {
            (false, Some(owners)) if owners.member => return true,
            (false, _) => {}
            (true, _) if !has_paths(type_ref, member.value) => has_leftovers = true,
            (true, Some(owners)) if keeps_paths(type_ref, member.value, owners.children) => {
                return true;
            }
            (true, owners) => has_leftovers |= owners.is_some(),
        }
    }
    !has_leftovers
}
