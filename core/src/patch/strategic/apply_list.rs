//! Applying a patch to a merged list (`mergeSlice` and `mergePatchIntoOriginal`).

use super::apply::Merger;
use super::directive::{Marker, PATCH, SET_ORDER, cleaned, invalid_patch, is_deletion, marker};
use super::key::{MergeKey, sample_item};
use super::order::{KeyedItem, Ranks, arrange, deduplicate};
use crate::document::hash::KeyIndex;
use crate::document::limits::MAX_REMERGED_BYTES;
use crate::document::{Arena, ArenaVec, List, Map, Node};
use crate::error::{Error, ErrorKind, Result};
use crate::patch::scope::PatchMeta;
use crate::schema::Strategy;
use crate::sort::Sort;

/// Gives each distinct merge key a small id, shared by all the lists of one merge, so that the rest
/// of the work can index arrays where it would hash keys.
pub(super) struct ItemIds<'a> {
    arena: &'a Arena,
    meta: PatchMeta<'a>,
    keys: KeyIndex<MergeKey<'a>>,
}

impl<'a> ItemIds<'a> {
    pub(super) fn new(arena: &'a Arena, meta: PatchMeta<'a>, capacity: usize) -> Self {
        Self { arena, meta, keys: KeyIndex::with_capacity(capacity) }
    }

    pub(super) fn count(&self) -> usize {
        self.keys.len()
    }

    #[inline]
    pub(super) fn id(&mut self, index: usize, item: Node<'a>) -> Result<usize> {
        let key = self.meta.key_of(self.arena, item).map_err(|error| error.within(index))?;
        Ok(self.keys.insert(key))
    }

    pub(super) fn keyed(&mut self, list: List<'a>) -> Result<ArenaVec<'a, KeyedItem<'a>>> {
        let mut entries = self.arena.vec(list.len());
        for (index, item) in list.items().iter().enumerate() {
            entries.push(KeyedItem::new(self.id(index, *item)?, item));
        }
        Ok(entries)
    }

    pub(super) fn ranks(&self, entries: &[KeyedItem<'a>]) -> Ranks<'a> {
        Ranks::new(self.arena, self.count(), entries.iter().map(|entry| entry.id()))
    }

    /// Splits a patch's list into items to merge, items to delete, and a `$patch: replace`.
    pub(super) fn patch_items(&mut self, patch: List<'a>) -> Result<PatchItems<'a>> {
        let (mut items, mut deletions) = (self.arena.vec(patch.len()), self.arena.vec(0));
        let mut replaces = false;
        for (index, item) in patch.items().iter().enumerate() {
            match marker(*item).map_err(|error| error.within(index))? {
                // `mergeSlice` asks for the list's merge key before it reads any directive.
                Some(Marker::Replace) if !self.meta.merge_keys.is_empty() => replaces = true,
                Some(Marker::Delete) => {
                    deletions.push(KeyedItem::new(self.id(index, *item)?, item))
                }
                _ => items.push(KeyedItem::new(self.id(index, *item)?, item)),
            }
        }
        Ok(PatchItems { items, deletions, replaces })
    }
}

pub(super) struct PatchItems<'a> {
    pub(super) items: ArenaVec<'a, KeyedItem<'a>>,
    pub(super) deletions: ArenaVec<'a, KeyedItem<'a>>,
    pub(super) replaces: bool,
}

struct Merged<'a> {
    entries: ArenaVec<'a, KeyedItem<'a>>,
    /// The live list as `mergePatchIntoOriginal` sees it when it orders the result. Go has edited
    /// that slice in place by then and kept its old length. Deleting A from `[A, B]` leaves `[B,
    /// B]`, and adding C then makes it `[B, C]`, so C is ordered as if it had been live.
    live_after: ArenaVec<'a, KeyedItem<'a>>,
}

impl<'a> Merger<'a> {
    pub(super) fn list(
        &mut self,
        live: List<'a>,
        patch: List<'a>,
        meta: PatchMeta<'a>,
    ) -> Result<List<'a>> {
        sample_item(live, patch)?;
        let mut ids = ItemIds::new(self.arena, meta, live.len().max(patch.len()));
        let patch = ids.patch_items(patch)?;
        // A list that is replaced may hold items without a key.
        let live = if patch.replaces { self.arena.vec(0) } else { ids.keyed(live)? };
        let merged = self.merge(&live, &patch, &ids)?;
        Ok(self.arena.list(merged.entries.iter().map(|entry| *entry.node)))
    }

    /// Merges a list that has a `$setElementOrder`. `None` is a list that is not there.
    pub(super) fn ordered_list(
        &mut self,
        live: Option<List<'a>>,
        patch: Option<List<'a>>,
        order: List<'a>,
        meta: PatchMeta<'a>,
    ) -> Result<Option<List<'a>>> {
        if live.is_none() && patch.is_none() {
            return Ok(None);
        }
        let arena = self.arena;
        let (live_items, patch_items) = (live.unwrap_or(List::EMPTY), patch.unwrap_or(List::EMPTY));
        let Some(sample) = sample_item(live_items, patch_items)? else {
            return Err(invalid_patch(format!(
                "`{SET_ORDER}` needs a list that has items; leave it out"
            )));
        };
        // A list of objects with no merge key cannot be ordered, even if its items are all
        // directives.
        if meta.merge_keys.is_empty() && !order.is_empty() {
            meta.key_of(arena, sample)?;
        }
        let mut ids = ItemIds::new(arena, meta, live_items.len().max(order.len()));
        let live_entries = ids.keyed(live_items)?;
        let order = ids.keyed(order).map_err(|error| error.within(SET_ORDER))?;
        check_follows_order(patch_items, &order, &mut ids)?;
        let merged = match (live, patch) {
            (_, None) => Merged { entries: live_entries.clone(), live_after: live_entries },
            (Some(_), Some(patch)) if meta.strategy == Strategy::Merge => {
                self.merge(&live_entries, &ids.patch_items(patch)?, &ids)?
            }
            (Some(_), Some(patch)) => {
                Merged { entries: ids.keyed(patch)?, live_after: live_entries }
            }
            (None, Some(patch)) => {
                let items =
                    arena.list(patch.into_iter().filter_map(|item| cleaned(arena, item, false)));
                Merged { entries: ids.keyed(items)?, live_after: live_entries }
            }
        };
        let arranged =
            arrange(arena, &merged.entries, &ids.ranks(&order), &ids.ranks(&merged.live_after));
        Ok(Some(arena.list(arranged.iter().map(|entry| *entry.node))))
    }

    /// Carries out `$deleteFromPrimitiveList`. On a list of objects, `mergeSlice` takes it for an
    /// ordinary merge.
    pub(super) fn without_scalars(
        &mut self,
        live: List<'a>,
        removals: List<'a>,
        meta: PatchMeta<'a>,
    ) -> Result<List<'a>> {
        if let Some(Node::Map(_)) = sample_item(live, removals)? {
            return self.list(live, removals, meta);
        }
        let mut removed = KeyIndex::with_capacity(removals.len());
        for item in removals {
            removed.insert(MergeKey::of(item)?);
        }
        self.arena.edit_list(live, |_, item| {
            Ok(removed.find(&MergeKey::of(item)?).is_none().then_some(item))
        })
    }

    fn merge(
        &mut self,
        live: &[KeyedItem<'a>],
        patch: &PatchItems<'a>,
        ids: &ItemIds<'a>,
    ) -> Result<Merged<'a>> {
        let arena = self.arena;
        let (mut entries, mut live_after) = delete(live, &patch.deletions, ids);
        if patch.replaces {
            let entries = arrange(arena, &patch.items, &ids.ranks(&[]), &ids.ranks(&patch.items));
            return Ok(Merged { entries, live_after });
        }
        if ids.meta.merge_keys.is_empty() && patch.items.is_empty() {
            deduplicate(arena, &mut entries, ids.count());
            return Ok(Merged { live_after: entries.clone(), entries });
        }
        let live_ranks = ids.ranks(&entries);
        if ids.meta.merge_keys.is_empty() {
            entries.extend_from_slice(&patch.items);
            deduplicate(arena, &mut entries, ids.count());
        } else {
            let survivors = entries.len();
            self.merge_items(&mut entries, &patch.items, ids)?;
            live_after
                .iter_mut()
                .zip(&entries)
                .skip(survivors)
                .for_each(|(freed, added)| *freed = *added);
        }
        Ok(Merged {
            entries: arrange(arena, &entries, &ids.ranks(&patch.items), &live_ranks),
            live_after,
        })
    }

    /// Merges each patch item into the first entry with its key, or else adds it.
    fn merge_items(
        &mut self,
        entries: &mut ArenaVec<'a, KeyedItem<'a>>,
        items: &[KeyedItem<'a>],
        ids: &ItemIds<'a>,
    ) -> Result<()> {
        let (arena, meta) = (self.arena, ids.meta);
        let in_live = ids.ranks(entries);
        entries.reserve(items.iter().filter(|item| in_live.of(item.id()).is_none()).count());
        let mut targets = arena.repeat(None, ids.count());
        for item in items {
            let repeated = targets[item.id()].is_some();
            let position =
                in_live.of(item.id()).map_or(entries.len(), |position| position as usize);
            let position = *targets[item.id()].get_or_insert(position as u32);
            let Some(target) = entries.get_mut(position as usize) else {
                entries.push(*item);
                continue;
            };
            let used_before = arena.used_bytes();
            let [live, patch] =
                [*target.node, *item.node].map(|node| node.as_map().unwrap_or(Map::EMPTY));
            let in_item = |error: Error| error.within(meta.segment_of(*item.node));
            let merged = self.map(live, patch, meta.inner).map_err(in_item)?;
            *target = KeyedItem::new(target.id(), arena.alloc(merged.into()));
            // With `name: null` in both, the items match and the merge deletes the key, which is an
            // error.
            meta.key_of(arena, *target.node).map_err(in_item)?;
            if repeated {
                self.count_remerge(arena.used_bytes().saturating_sub(used_before))
                    .map_err(in_item)?;
            }
        }
        Ok(())
    }

    pub(super) fn count_remerge(&mut self, bytes: usize) -> Result<()> {
        self.remerged_bytes += bytes;
        if self.remerged_bytes <= MAX_REMERGED_BYTES {
            return Ok(());
        }
        Err(Error::new(
            ErrorKind::Limit,
            "the patch names one list item too many times; name it once",
        ))
    }
}

/// Returns the items that are left, and the whole slice as `deleteMatchingEntries` leaves it in
/// memory: each removal shifts the rest forward, and a copy of the last item stays behind.
fn delete<'a>(
    live: &[KeyedItem<'a>],
    deletions: &[KeyedItem<'a>],
    ids: &ItemIds<'a>,
) -> (ArenaVec<'a, KeyedItem<'a>>, ArenaVec<'a, KeyedItem<'a>>) {
    let arena = ids.arena;
    let turn = ids.ranks(deletions);
    let survivors =
        arena.collect(live.iter().copied().filter(|entry| turn.of(entry.id()).is_none()));
    let mut removals = arena
        .collect(live.iter().zip(0..).filter_map(|(entry, at)| Some((turn.of(entry.id())?, at))));
    removals.order();
    let mut live_after = arena.collect(live.iter().copied());
    live_after[..survivors.len()].copy_from_slice(&survivors);
    let mut last = live.len().saturating_sub(1);
    for (removal, freed) in removals.iter().zip(live_after.iter_mut().rev()) {
        while turn.of(live[last].id()).is_some_and(|turn| (turn, last) < *removal) {
            last -= 1;
        }
        *freed = live[last];
    }
    (survivors, live_after)
}

/// The items of a patch's list must come in the order that `$setElementOrder` gives
/// (`validatePatchWithSetOrderList`).
fn check_follows_order<'a>(
    patch: List<'a>,
    order: &[KeyedItem<'a>],
    ids: &mut ItemIds<'a>,
) -> Result<()> {
    if order.is_empty() {
        return Ok(());
    }
    let mut remaining = order.iter();
    for (index, item) in patch.into_iter().enumerate().filter(|&(_, item)| !is_deletion(item)) {
        let follows = if item.get(PATCH).is_some() {
            remaining.len() > 0
        } else {
            let id = ids.id(index, item)?;
            remaining.any(|listed| listed.id() == id)
        };
        if !follows {
            let message =
                format!("`{SET_ORDER}` must name every item of the patch, in the same order");
            return Err(invalid_patch(message).within(index));
        }
    }
    Ok(())
}
