//! Merges a checked manifest into the live object (`TypedValue.Merge`). Where the result equals the
//! live value it is the live node itself, so that later steps can skip it.

use super::TypeRef;
use super::type_ref::AssociativeList;
use crate::document::hash::KeyIndex;
use crate::document::{Arena, ArenaVec, Equality, List, Map, Member, Node};

fn merge<'a>(
    arena: &'a Arena,
    type_ref: TypeRef<'a>,
    live: Node<'a>,
    applied: Node<'a>,
) -> Node<'a> {
    match (live, applied, type_ref.associative_list()) {
        (Node::Map(live), Node::Map(applied), _) if type_ref.is_granular_map() => {
            merge_members(arena, type_ref, live, applied).into()
        }
        (Node::List(live), Node::List(applied), Some(items)) => {
            merge_items(arena, items, live, applied).into()
        }
        // Only pruning deletes, so an applied null leaves the members or items that are there.
        (Node::Map(map), Node::Null, _) if type_ref.is_granular_map() && !map.is_empty() => live,
        (Node::List(list), Node::Null, Some(_)) if !list.is_empty() => live,
        _ if Equality::Numeric.holds(live, applied) => live,
        _ => applied,
    }
}

pub(super) fn merge_members<'a>(
    arena: &'a Arena,
    type_ref: TypeRef<'a>,
    live: Map<'a>,
    applied: Map<'a>,
) -> Map<'a> {
    if live.same(applied) {
        return live;
    }
    let mut in_live = live.lookup();
    let mut copy: Option<ArenaVec<'a, Member<'a>>> = None;
    for member in applied {
        let Some(position) = in_live.position(member.key) else {
            copy.get_or_insert_with(|| arena.collect(live)).push(member);
            continue;
        };
        let old = live[position].value;
        let new = match old.is_container() {
            true => merge(arena, type_ref.member(member.key).0, old, member.value),
            false if Equality::Numeric.holds(old, member.value) => continue,
            false => member.value,
        };
        if !new.same(old) {
            copy.get_or_insert_with(|| arena.collect(live))[position].value = new;
        }
    }
    copy.map_or(live, |members| arena.finish_edit(live, members))
}

/// What the live list holds under the key of an applied item.
#[derive(Clone, Copy)]
enum Partner<'a> {
    None,
    One(Node<'a>),
    /// Duplicates, which the applied item replaces.
    Many,
}

fn merge_items<'a>(
    arena: &'a Arena,
    items: AssociativeList<'a>,
    live: List<'a>,
    applied: List<'a>,
) -> List<'a> {
    if live.len() == applied.len() && live.iter().zip(applied).all(|(a, b)| same_key(items, *a, b))
    {
        let pair = |index: usize, old| {
            Ok::<_, ()>(Some(merge(arena, items.type_ref, old, applied[index])))
        };
        return arena.edit_list(live, pair).unwrap_or(live);
    }

    let mut ranks = KeyIndex::with_capacity(applied.len());
    for item in applied {
        ranks.insert(items.identify(arena, item).ok());
    }
    let mut partners = arena.collect(applied.iter().map(|_| Partner::None));
    let live_ranks = arena.collect(live.into_iter().map(|item| {
        let rank = ranks.find(&Some(items.identify(arena, item).ok()?))?;
        let is_first = matches!(partners[rank], Partner::None);
        partners[rank] = if is_first { Partner::One(item) } else { Partner::Many };
        Some(rank)
    }));
    let merged = |rank: usize| match partners[rank] {
        Partner::One(old) => merge(arena, items.type_ref, old, applied[rank]),
        Partner::None | Partner::Many => applied[rank],
    };

    // The order is that of `visitListItems`. Applied items keep their own order. The anchor is the
    // next applied item that the live list has too. Live items that the manifest lacks are copied
    // until the anchor turns up, and new items go just before it. So applying `[C, B]` to `[A, B]`
    // gives `[A, C, B]`.
    let anchor_from =
        |rank| (rank..applied.len()).find(|&rank| !matches!(partners[rank], Partner::None));
    let mut out = arena.vec(live.len() + applied.len());
    let (mut next, mut anchor) = (0, anchor_from(0));
    for (item, &rank) in live.into_iter().zip(&live_ranks) {
        let end = match (rank, anchor) {
            (None, _) => {
                out.push(item);
                continue;
            }
            (Some(rank), Some(anchor)) if rank == anchor => anchor + 1,
            (Some(_), Some(_)) => continue,
            // After the last anchor, each leftover live duplicate is replaced by the next new item.
            (Some(_), None) => applied.len().min(next + 1),
        };
        out.extend((next..end).map(merged));
        next = end;
        anchor = anchor.and_then(|_| anchor_from(next));
    }
    out.extend((next..applied.len()).map(merged));
    let unchanged = out.len() == live.len() && out.iter().zip(live).all(|(new, old)| new.same(old));
    if unchanged { live } else { arena.finish_list(out) }
}

/// A quick test that builds no path element. It may miss keys that are equal only through a
/// default.
#[inline]
fn same_key<'a>(items: AssociativeList<'a>, a: Node<'a>, b: Node<'a>) -> bool {
    match items.keys {
        [] => a == b,
        keys => keys.iter().all(|key| a.get(key) == b.get(key)),
    }
}
