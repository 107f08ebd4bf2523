//! Removes what an applier claimed before and has now dropped.
//!
//! Picture the object with every unowned path cut off. A dropped path is removed if it is missing
//! from that picture. So a field goes with an item that nobody owns, even if the field has an owner.

use super::set::Branch;
use super::typed::Items;
use super::{Element, FieldSet, Typed};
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
    typed: Typed<'a>,
    object: Map<'a>,
    dropped: FieldSet<'a>,
    owned: FieldSet<'a>,
) -> Map<'a> {
    Pruner { arena, dropped, owned, cut_off: false }.members(typed, object)
}

impl<'a> Pruner<'a> {
    fn members(self, typed: Typed<'a>, map: Map<'a>) -> Map<'a> {
        let prune = |key, value| {
            let Some(dropped) = self.dropped.get(Element::field(key)) else {
                return Ok(Some(value));
            };
            let (typed, role) = typed.member(key);
            Ok::<_, ()>(self.value(typed, value, dropped, role.is_declared()))
        };
        self.arena.edit_map(map, prune).unwrap_or(map)
    }

    fn items(self, items: Items<'a>, list: List<'a>) -> List<'a> {
        let prune = |_, item| {
            let dropped =
                items.identify(self.arena, item).ok().and_then(|key| self.dropped.get(key));
            Ok::<_, ()>(
                dropped.map_or(Some(item), |dropped| self.value(items.typed, item, dropped, false)),
            )
        };
        self.arena.edit_list(list, prune).unwrap_or(list)
    }

    /// A `declared` field counts as dropped, or as owned, when something inside it does.
    fn value(
        self,
        typed: Typed<'a>,
        value: Node<'a>,
        dropped: &Branch<'a>,
        declared: bool,
    ) -> Option<Node<'a>> {
        if declared && !has_paths(typed, value) {
            return Some(value);
        }
        let owners = self.owned.get(dropped.element);
        let owned = owners.map_or(FieldSet::EMPTY, |owners| owners.children);
        let cut_off = self.cut_off || !owners.is_some_and(|owners| owners.member || declared);
        let is_missing = cut_off || (declared && !keeps_paths(typed, value, owned));
        if is_missing && (dropped.member || declared) {
            return None;
        }
        if dropped.children.is_empty() {
            return Some(value);
        }
        let inner = Self { dropped: dropped.children, owned, cut_off, ..self };
        // What loses its last part becomes null.
        Some(match (value, typed.granular_items()) {
            (Node::List(list), Some(items)) if !list.is_empty() => Some(inner.items(items, list))
                .filter(|list| !list.is_empty())
                .map_or(Node::Null, Node::List),
            (Node::Map(map), _) if typed.is_granular_map() && !map.is_empty() => {
                Some(inner.members(typed, map))
                    .filter(|map| !map.is_empty())
                    .map_or(Node::Null, Node::Map)
            }
            _ => value,
        })
    }
}

/// Whether a declared field with this value has any path. An empty keyed list or set has none.
fn has_paths<'a>(typed: Typed<'a>, value: Node<'a>) -> bool {
    let Some(map) = typed.granular_map(Some(value)) else {
        return !(typed.granular_items().is_some()
            && value.as_list().is_some_and(|list| list.is_empty()));
    };
    map.into_iter().any(|member| {
        let (typed, role) = typed.member(member.key);
        !role.is_declared() || has_paths(typed, member.value)
    })
}

/// Whether it still has one after its unowned parts are cut off. Cut down to nothing it is null,
/// which is a path, so only leftover empty lists make the answer no.
fn keeps_paths<'a>(typed: Typed<'a>, value: Node<'a>, owned: FieldSet<'a>) -> bool {
    let mut has_leftovers = false;
    for member in typed.granular_map(Some(value)).unwrap_or(Map::EMPTY) {
        let (typed, role) = typed.member(member.key);
        match (role.is_declared(), owned.get(Element::field(member.key))) {
            (false, Some(owners)) if owners.member => return true,
            (false, _) => {}
            (true, _) if !has_paths(typed, member.value) => has_leftovers = true,
            (true, Some(owners)) if keeps_paths(typed, member.value, owners.children) => {
                return true;
            }
            (true, owners) => has_leftovers |= owners.is_some(),
        }
    }
    !has_leftovers
}
