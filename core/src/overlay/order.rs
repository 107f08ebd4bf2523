//! `$setElementOrder`.

use super::items::{Items, text};
use super::names::{by_name, name_of};
use crate::document::hash::{HashMap, HashSet};
use crate::document::{Arena, List, Node};
use crate::patch::list_keys::ListKeys;

/// Puts the items that `order` names in that order. As on a server, each of the others stays ahead
/// of the named items that it preceded `before` the patch.
pub(super) fn ordered<'a>(
    arena: &'a Arena,
    list: List<'a>,
    before: List<'a>,
    order: List<'a>,
    keys: Option<ListKeys<'a>>,
) -> List<'a> {
    let are_named = by_name(list).is_some() && by_name(order).is_some();
    let identity = |item: Node<'a>| match keys {
        Some(keys) => text(arena, arena.map(keys.of(arena, item))),
        None => name_of(item).filter(|_| are_named).unwrap_or_else(|| text(arena, item)),
    };
    let old: HashSet<_> = before.into_iter().map(identity).collect();
    let named = named_positions(arena, list, order, keys, &identity);
    let is_named: HashSet<_> = named.iter().collect();
    let mut others = (0..list.len()).filter(|at| !is_named.contains(at)).peekable();
    let mut positions = Vec::with_capacity(list.len());
    for &at in &named {
        if old.contains(identity(list[at])) {
            positions.extend(std::iter::from_fn(|| others.next_if(|&other| other < at)));
        }
        positions.push(at);
    }
    arena.list(positions.into_iter().chain(others).map(|at| list[at]))
}

/// Entries that match several items, as a bare port may, take them in turn.
fn named_positions<'a>(
    arena: &'a Arena,
    list: List<'a>,
    order: List<'a>,
    keys: Option<ListKeys<'a>>,
    identity: &dyn Fn(Node<'a>) -> &'a str,
) -> Vec<usize> {
    let mut keyed = keys.map(|keys| Items::new(arena, keys, list));
    let mut unkeyed: HashMap<_, Vec<_>> = HashMap::default();
    for (at, item) in list.into_iter().enumerate().filter(|_| keys.is_none()) {
        unkeyed.entry(identity(item)).or_default().push(at);
    }
    let (mut named, mut taken) = (Vec::new(), vec![false; list.len()]);
    let mut turns: HashMap<_, usize> = HashMap::default();
    for entry in order {
        let positions = match &mut keyed {
            Some(items) => items.given_by(entry).map_or(&[][..], |given| items.matching(given)),
            None => unkeyed.get(identity(entry)).map_or(&[][..], Vec::as_slice),
        };
        let turn = turns.entry(text(arena, entry)).or_default();
        *turn += positions[*turn..].iter().take_while(|&&at| taken[at]).count();
        if let Some(&at) = positions.get(*turn) {
            taken[at] = true;
            named.push(at);
        }
    }
    named
}
