//! The difference of two merged lists (`diffLists`).

use std::cmp::Reverse;
use std::mem::discriminant;

use super::apply_list::ItemIds;
use super::diff::{Differ, USUAL_CHANGES};
use super::directive::{DELETE, Edit, PATCH, is_deletion};
use super::key::{MergeKey, sample_item};
use super::order::deduplicate;
use crate::document::hash::{KeyIndex, has_repeats};
use crate::document::{Arena, ArenaVec, List, Map, Node, Stacks};
use crate::error::Result;
use crate::patch::scope::PatchMeta;
use crate::sort::Sort;

impl<'a> Differ<'a> {
    /// Fills `edit`. It returns `None`, only while repairing, if an item must be replaced.
    #[inline(never)]
    pub(super) fn list(
        &mut self,
        mut edit: Edit<'a>,
        original: List<'a>,
        modified: List<'a>,
        meta: PatchMeta<'a>,
    ) -> Result<Option<Edit<'a>>> {
        if original.is_empty() {
            if self.emit.changes && !modified.is_empty() {
                // `diffLists` sends the new list without looking at it, so its keys may repeat or
                // be missing.
                self.doubtful = true;
                self.note_markers_in(modified.into());
                edit.value = Some(modified.into());
            }
            return Ok(Some(edit));
        }
        match sample_item(original, modified)? {
            Some(Node::Map(_)) => self.maps(edit, original, modified, meta),
            _ => self.scalars(edit, original, modified, meta).map(Some),
        }
    }

    fn maps(
        &mut self,
        mut edit: Edit<'a>,
        original: List<'a>,
        modified: List<'a>,
        meta: PatchMeta<'a>,
    ) -> Result<Option<Edit<'a>>> {
        let arena = self.arena;
        let old_keys = meta.keys_of(arena, &original)?;
        let new_keys = changed_keys(arena, &old_keys, original, modified, meta)?;
        let pairs = new_keys.as_ref().map(|new_keys| Pairs::new(arena, &old_keys, new_keys));
        // The other half of a three-way patch may edit a list that this half leaves alone.
        if !self.emit.deletions {
            self.doubtful |=
                has_repeats(&old_keys, |key| key) || original.into_iter().any(is_deletion);
        }
        let inert = meta.inner.is_inert();
        let mut changed = arena.vec(0);
        for (index, item) in modified.into_iter().enumerate() {
            let partner =
                pairs.as_ref().map_or(Some(index), |pairs| Some(pairs.partners[index]? as usize));
            let Some(before) = partner.map(|partner| original[partner]) else {
                if self.emit.changes {
                    self.doubtful |= item.get(PATCH).is_some();
                    self.note_markers_in(item);
                    changed.push((index, item));
                }
                continue;
            };
            let [before, after] = [before, item].map(|node| node.as_map().unwrap_or(Map::EMPTY));
            if inert && (before.same(after) || before.has_text_of(after)) {
                continue;
            }
            let mut patch = arena.vec(USUAL_CHANGES);
            let mergeable = self.map(before, after, meta.inner, meta.retain_keys, &mut patch);
            if !mergeable.map_err(|error| error.within(meta.segment_of(item)))? {
                return Ok(None);
            }
            if !patch.is_empty() {
                let changes = patch
                    .iter()
                    .copied()
                    .filter(|m| !meta.merge_keys.iter().any(|key| key == m.key));
                changed.push((index, arena.map(meta.key_members(item).chain(changes)).into()));
            }
        }
        if changed.is_empty() && pairs.is_none() {
            return Ok(Some(edit));
        }

        if pairs.as_ref().is_none_or(|pairs| pairs.ambiguous) {
            self.gather_duplicates(&mut changed, new_keys.as_ref().unwrap_or(&old_keys));
        }
        changed.order_by_key(|&(_, item)| is_deletion(item));
        let gone = pairs.as_ref().map_or(0, |pairs| pairs.unpaired.len());
        let mut items = arena.vec(changed.len() + gone);
        items.extend(changed.iter().map(|&(_, item)| item));
        if let Some(pairs) = &pairs {
            self.doubtful |= pairs.ambiguous;
            for &gone in pairs.unpaired.iter().filter(|_| self.emit.deletions) {
                items.push(arena.map(meta.key_members(original[gone]).chain([DELETE])).into());
            }
        }
        if self.emit.order && !modified.is_empty() && (self.emit.changes || !items.is_empty()) {
            edit.order =
                Some(arena.list(modified.into_iter().map(|item| meta.reference_to(arena, item))));
        }
        edit.value = (!items.is_empty()).then(|| arena.finish_list(items).into());
        Ok(Some(edit))
    }

    /// Orders the changes to items that share a key as `diffLists` does: together, where the first
    /// such item stands, and in reverse.
    fn gather_duplicates(&mut self, changed: &mut [(usize, Node<'a>)], keys: &[MergeKey<'a>]) {
        self.doubtful |= !keys.iter().copied().all(is_ordinary);
        if has_repeats(keys, |key| key) {
            self.doubtful = true;
            let mut numbers = KeyIndex::with_capacity(keys.len());
            let ids = self.arena.collect(keys.iter().map(|&key| numbers.insert(key)));
            changed.order_by_key(|&(index, _)| (ids[index], Reverse(index)));
        }
    }

    fn scalars(
        &mut self,
        mut edit: Edit<'a>,
        original: List<'a>,
        modified: List<'a>,
        meta: PatchMeta<'a>,
    ) -> Result<Edit<'a>> {
        let arena = self.arena;
        let meta = PatchMeta { merge_keys: &[], ..meta };
        let (old_keys, new_keys) =
            (meta.keys_of(arena, &original)?, meta.keys_of(arena, &modified)?);
        let pairs = Pairs::new(arena, &old_keys, &new_keys);
        let mut ids = ItemIds::new(arena, meta, modified.len());
        if self.emit.changes {
            let entries = ids.keyed(modified)?;
            let unpaired =
                entries.iter().zip(&pairs.partners).filter(|(_, partner)| partner.is_none());
            let mut added = arena.collect(unpaired.map(|(&entry, _)| entry));
            added.order_by_key(|entry| entry.id());
            edit.value = (!added.is_empty())
                .then(|| arena.list(added.iter().map(|entry| *entry.node)).into());
        }
        if self.emit.deletions && !pairs.unpaired.is_empty() {
            let mut removed =
                ids.keyed(arena.list(pairs.unpaired.iter().map(|&at| original[at])))?;
            deduplicate(arena, &mut removed, ids.count());
            edit.removals = Some(arena.list(removed.iter().map(|entry| *entry.node)).into());
        }
        // `diffListsOfScalars` sorts the original in place before `diffLists` compares the order.
        // So the change from `[b, a]` to `[a, b]` looks like none.
        let is_sorted_original = pairs.unpaired.is_empty()
            && original.len() == modified.len()
            && new_keys.iter().is_sorted_by_key(|key| key.printed(arena));
        let reorders = self.emit.changes && !is_sorted_original;
        if self.emit.order && !modified.is_empty() && (reorders || edit.removals.is_some()) {
            edit.order = Some(modified);
        }
        self.doubtful |= !edit.is_empty() || *old_keys != *new_keys;
        Ok(edit)
    }
}

/// The keys of `modified`, unless they are `old_keys` in the same order, as they mostly are.
fn changed_keys<'a>(
    arena: &'a Arena,
    old_keys: &[MergeKey<'a>],
    original: List<'a>,
    modified: List<'a>,
    meta: PatchMeta<'a>,
) -> Result<Option<ArenaVec<'a, MergeKey<'a>>>> {
    let keeps_key = |((&before, &after), &key): ((&Node<'a>, &Node<'a>), &MergeKey<'a>)| {
        matches!((before, after), (Node::Map(before), Node::Map(after)) if before.same(after))
            || meta.key_of(arena, after).is_ok_and(|new| new == key)
    };
    let line_up = original.len() == modified.len()
        && original.iter().zip(modified.items()).zip(old_keys).all(keeps_key);
    (!line_up).then(|| meta.keys_of(arena, &modified)).transpose()
}

/// Whether a key is sure to find its item again after it was written as JSON.
fn is_ordinary(key: MergeKey<'_>) -> bool {
    matches!(key, MergeKey::Str(_) | MergeKey::Int(_) | MergeKey::Tuple(_))
}

/// The items of two lists, paired as `diffListsOfMaps` pairs them: by the printed text of their
/// keys, and where a key repeats, the last with the last.
struct Pairs<'a> {
    /// For each modified item, its position in the original.
    partners: ArenaVec<'a, Option<u32>>,
    /// The other original positions, in the text order of their keys.
    unpaired: ArenaVec<'a, usize>,
    /// A key repeats, or applying the patch may pair the items otherwise.
    ambiguous: bool,
}

impl<'a> Pairs<'a> {
    fn new(arena: &'a Arena, original: &[MergeKey<'a>], modified: &[MergeKey<'a>]) -> Self {
        let mut all = original.iter().chain(modified);
        let first = all.next();
        let uniform = all.all(|key| Some(discriminant(key)) == first.map(discriminant));
        let comparable =
            |&key: &MergeKey<'a>| if uniform { key } else { MergeKey::Str(key.printed(arena)) };

        let mut ids = KeyIndex::with_capacity(original.len());
        let mut positions = Stacks::new(arena, original.len(), original.len());
        for (at, key) in original.iter().enumerate() {
            positions.push(ids.insert(comparable(key)), at);
        }
        let count = ids.len();
        let mut ambiguous =
            !uniform || !first.is_none_or(|&key| is_ordinary(key)) || count < original.len();

        let mut partners = arena.repeat(None, modified.len());
        let (mut left_over, mut known) = (original.len(), count);
        for (at, key) in modified.iter().enumerate().rev() {
            let id = ids.insert(comparable(key));
            let partner = positions.pop(id).map(|position| position as u32);
            partners[at] = partner;
            left_over -= usize::from(partner.is_some());
            ambiguous |= partner.is_none() && id < known;
            known = known.max(id + 1);
        }

        let mut by_text = arena.vec(left_over);
        for id in 0..count {
            by_text.extend(positions.drain(id).map(|at| (original[at].printed(arena), at)));
        }
        by_text.order_by_key(|&(text, _)| text);
        Self {
            partners,
            unpaired: arena.collect(by_text.iter().map(|&(_, position)| position)),
            ambiguous,
        }
    }
}
