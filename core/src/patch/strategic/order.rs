//! The order of a merged list.

use std::num::NonZeroU32;

use super::directive::is_deletion;
use crate::document::{Arena, ArenaVec, Node, Stacks};
use crate::sort::Sort;

/// A list item with the id that [`ItemIds`](super::apply_list::ItemIds) gave its merge key.
#[derive(Clone, Copy)]
pub(super) struct KeyedItem<'a> {
    id: u32,
    /// The item is a `$patch: delete` directive.
    pub(super) is_deletion: bool,
    pub(super) node: &'a Node<'a>,
}

impl<'a> KeyedItem<'a> {
    #[inline]
    pub(super) fn new(id: usize, node: &'a Node<'a>) -> Self {
        Self { id: id as u32, is_deletion: is_deletion(*node), node }
    }

    #[inline]
    pub(super) fn id(&self) -> usize {
        self.id as usize
    }
}

/// The position at which each id first stands in some list. It is stored plus one, so that `None`
/// takes no room.
pub(super) struct Ranks<'a>(ArenaVec<'a, Option<NonZeroU32>>);

impl<'a> Ranks<'a> {
    pub(super) fn new(
        arena: &'a Arena,
        id_count: usize,
        ids: impl IntoIterator<Item = usize>,
    ) -> Self {
        let mut ranks = arena.repeat(None, id_count);
        for (id, position) in ids.into_iter().zip(1..) {
            ranks[id] = ranks[id].or(NonZeroU32::new(position));
        }
        Self(ranks)
    }

    pub(super) fn of(&self, id: usize) -> Option<u32> {
        self.0.get(id).copied().flatten().map(|position| position.get() - 1)
    }
}

/// Puts the items that a patch names in its order, keeps the others in live order, and interleaves
/// the two (`normalizeElementOrder`). An unnamed item goes first only if it stood before the named
/// one in the live list. So patching `[A, B]` with `[C]` gives `[C, A, B]`, and with `[B, C]` gives
/// `[A, B, C]`.
pub(super) fn arrange<'a>(
    arena: &'a Arena,
    entries: &[KeyedItem<'a>],
    named: &Ranks<'_>,
    live: &Ranks<'_>,
) -> ArenaVec<'a, KeyedItem<'a>> {
    let is_named = |entry: &KeyedItem<'_>| named.of(entry.id()).is_some();
    let mut named_entries = arena.collect(entries.iter().copied().filter(is_named));
    let mut others = arena.vec(entries.len() - named_entries.len());
    others.extend(entries.iter().copied().filter(|entry| !is_named(entry)));
    sort_by_rank(&mut named_entries, named);
    sort_by_rank(&mut others, live);
    let mut others = others.iter().copied().peekable();
    let mut arranged = arena.vec(entries.len());
    for &entry in &named_entries {
        let stood_before = |other: &KeyedItem<'_>| {
            live.of(other.id()).zip(live.of(entry.id())).is_some_and(|(other, entry)| other < entry)
        };
        arranged.extend(std::iter::from_fn(|| others.next_if(stood_before)));
        arranged.push(entry);
    }
    arranged.extend(others);
    arranged
}

/// `normalizeSliceOrder`: items with one key end up side by side in their present order, and delete
/// directives come last.
fn sort_by_rank(entries: &mut [KeyedItem<'_>], ranks: &Ranks<'_>) {
    let count = entries.iter().filter(|entry| !entry.is_deletion).count();
    if count < entries.len() {
        entries.order_by_key(|entry| entry.is_deletion);
    }
    let entries = &mut entries[..count];
    let rank = |entry: &KeyedItem<'_>| ranks.of(entry.id());
    if !entries.iter().all(|entry| rank(entry).is_some()) {
        sort_with_unranked(entries, ranks);
    } else if !entries.is_sorted_by_key(rank) {
        // Looking a rank up for each comparison would miss the cache in a long list.
        entries.order_by_cached_key(rank);
    }
}

/// With an empty `$setElementOrder`, new items have no position in either list, and the comparison
/// in `normalizeSliceOrder` says "less" for any pair with one of them. Up to 20 items Go sorts by
/// insertion, which we repeat. Past that its result is an accident of its algorithm, and we put the
/// new items last and reversed, as it does with a few.
fn sort_with_unranked(entries: &mut [KeyedItem<'_>], ranks: &Ranks<'_>) {
    if entries.len() > 20 {
        entries.reverse();
        entries.order_by_key(|entry| ranks.of(entry.id()).is_none());
        let ranked = entries.partition_point(|entry| ranks.of(entry.id()).is_some());
        entries[..ranked].reverse();
        entries[..ranked].order_by_key(|entry| ranks.of(entry.id()));
        return;
    }
    for end in 1..entries.len() {
        let rank = ranks.of(entries[end].id());
        let stops =
            |earlier: &KeyedItem<'_>| ranks.of(earlier.id()).zip(rank).is_some_and(|(a, b)| a <= b);
        let place = entries[..end].iter().rposition(stops).map_or(0, |stop| stop + 1);
        entries[place..=end].rotate_right(1);
    }
}

/// Removes repeated scalars as `deduplicateScalars` does: the list's last item moves into each gap,
/// so `[a, a, b, c]` becomes `[a, c, b]`.
pub(super) fn deduplicate(
    arena: &Arena,
    entries: &mut ArenaVec<'_, KeyedItem<'_>>,
    id_count: usize,
) {
    // Every position at which an item stands or has stood. Filling a gap adds one.
    let mut places = arena.vec(2 * entries.len());
    let mut by_id = Stacks::new(arena, id_count, 2 * entries.len());
    for (place, entry) in entries.iter().enumerate() {
        by_id.push(entry.id(), place);
        places.push(place as u32);
    }
    let mut gaps = arena.vec(entries.len());
    let mut first = 0;
    while let Some(id) = entries.get(first).map(KeyedItem::id) {
        gaps.truncate(0);
        gaps.extend(by_id.drain(id).map(|at| places[at]).filter(|&gap| gap as usize > first));
        gaps.order();
        for &gap in &gaps {
            let is_repeat = |entry: &KeyedItem<'_>| entry.id() == id;
            while entries.get(gap as usize).is_some_and(is_repeat) {
                entries.swap_remove(gap as usize);
                if let Some(filler) = entries.get(gap as usize) {
                    by_id.push(filler.id(), places.len());
                    places.push(gap);
                }
            }
        }
        first += 1;
    }
}
