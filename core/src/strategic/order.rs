//! The order of a merged list.

use std::num::NonZeroU32;

use super::directive::is_deletion;
use crate::document::{Arena, ArenaVec, Node};
use crate::sort::Sort;

/// A list item with the number of its key.
#[derive(Clone, Copy)]
pub(super) struct Entry<'a> {
    pub(super) id: usize,
    pub(super) node: &'a Node<'a>,
}

/// Where each key first stands in some list, counted from one.
pub(super) struct Ranks<'a>(ArenaVec<'a, Option<NonZeroU32>>);

impl<'a> Ranks<'a> {
    pub(super) fn new(
        arena: &'a Arena,
        id_count: usize,
        ids: impl IntoIterator<Item = usize>,
    ) -> Self {
        let mut ranks = arena.collect(std::iter::repeat_n(None, id_count));
        for (id, position) in ids.into_iter().zip(1..) {
            ranks[id] = ranks[id].or(NonZeroU32::new(position));
        }
        Self(ranks)
    }

    pub(super) fn of(&self, id: usize) -> Option<u32> {
        self.0.get(id).copied().flatten().map(|position| position.get() - 1)
    }
}

/// Puts the items that a patch names in its order, keeps the others in live order, and weaves the
/// two together. An unnamed item goes first only if it stood before the named one in the live list.
pub(super) fn arrange<'a>(
    arena: &'a Arena,
    entries: &[Entry<'a>],
    named: &Ranks<'_>,
    live: &Ranks<'_>,
) -> ArenaVec<'a, Entry<'a>> {
    let is_named = |entry: &Entry<'_>| named.of(entry.id).is_some();
    let named_entries = sorted(entries.iter().copied().filter(is_named), named);
    let others = sorted(entries.iter().copied().filter(|entry| !is_named(entry)), live);
    let mut others = others.iter().copied().peekable();
    let mut arranged = arena.vec(entries.len());
    for &entry in &named_entries {
        let stood_before = |other: &Entry<'_>| {
            live.of(other.id).zip(live.of(entry.id)).is_some_and(|(other, entry)| other < entry)
        };
        arranged.extend(std::iter::from_fn(|| others.next_if(stood_before)));
        arranged.push(entry);
    }
    arranged.extend(others);
    arranged
}

/// By rank, with equal keys gathered in their present order and delete directives last.
fn sorted<'a>(entries: impl Iterator<Item = Entry<'a>>, ranks: &Ranks<'_>) -> Vec<Entry<'a>> {
    let (deletions, mut sorted): (Vec<_>, Vec<_>) =
        entries.partition(|entry| is_deletion(*entry.node));
    let rank = |entry: &Entry<'_>| ranks.of(entry.id);
    if !sorted.iter().all(|entry| rank(entry).is_some()) {
        sort_with_unranked(&mut sorted, ranks);
    } else if !sorted.is_sorted_by_key(rank) {
        sorted.order_by_key(rank);
    }
    sorted.extend(deletions);
    sorted
}

/// An empty `$setElementOrder` leaves new items with no rank at all. Kubernetes then moves each item
/// forward past everything unranked. Its result is an accident of its sort beyond 20 items, where
/// we put the new items last and reversed, as it does with a few.
fn sort_with_unranked(entries: &mut [Entry<'_>], ranks: &Ranks<'_>) {
    if entries.len() > 20 {
        entries.reverse();
        entries.order_by_key(|entry| ranks.of(entry.id).is_none());
        let ranked = entries.partition_point(|entry| ranks.of(entry.id).is_some());
        entries[..ranked].reverse();
        entries[..ranked].order_by_key(|entry| ranks.of(entry.id));
        return;
    }
    for end in 1..entries.len() {
        let rank = ranks.of(entries[end].id);
        let stops =
            |earlier: &Entry<'_>| ranks.of(earlier.id).zip(rank).is_some_and(|(a, b)| a <= b);
        let place = entries[..end].iter().rposition(stops).map_or(0, |stop| stop + 1);
        entries[place..=end].rotate_right(1);
    }
}

/// Removes repeated keys as Kubernetes does: the last item of the list fills each gap.
pub(super) fn deduplicate(entries: &mut ArenaVec<'_, Entry<'_>>, id_count: usize) {
    let mut places = vec![Vec::new(); id_count];
    entries.iter().enumerate().for_each(|(place, entry)| places[entry.id].push(place));
    let mut first = 0;
    while let Some(&Entry { id, .. }) = entries.get(first) {
        let mut gaps = std::mem::take(&mut places[id]);
        gaps.order();
        for gap in gaps.into_iter().filter(|&gap| gap > first) {
            while entries.get(gap).is_some_and(|entry| entry.id == id) {
                entries.swap_remove(gap);
                entries.get(gap).into_iter().for_each(|filler| places[filler.id].push(gap));
            }
        }
        first += 1;
    }
}
