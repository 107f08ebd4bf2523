//! Finding a key in a sequence that the caller keeps.

use std::cell::Cell;
use std::hash::{BuildHasher, Hash};

use super::{SCAN_LIMIT, Seeded};

/// How many slots of a large table are read together.
pub(super) const BATCH: usize = 32;
const SLOTS_PER_KEY: usize = 3;

/// A slot is four bytes, a position and some bits of its key's hash, so the table stays in the
/// processor's cache for long, and a search seldom looks at another key.
#[derive(Default)]
pub(crate) struct Positions {
    /// Open addressing. Positions count from one, and zero is free.
    slots: Vec<u32>,
    position_mask: u32,
    hasher: Seeded,
}

impl Positions {
    /// For the positions below `capacity`.
    fn new(capacity: usize) -> Self {
        let position_mask = ((capacity + 1).next_power_of_two() - 1) as u32;
        Self { slots: vec![0; SLOTS_PER_KEY * capacity], position_mask, hasher: Seeded::default() }
    }

    /// Of the keys at the first `count` positions, and whether one repeats. It keeps its first.
    pub(crate) fn of<K: Hash + Eq>(
        count: usize,
        capacity: usize,
        key: impl Fn(usize) -> K,
    ) -> (Self, bool) {
        let (mut positions, mut hashes, mut repeats) = (Self::new(capacity), [0; BATCH], false);
        for first in (0..count).step_by(BATCH) {
            let batch = first..count.min(first + BATCH);
            hashes
                .iter_mut()
                .zip(batch.clone())
                .for_each(|(hash, at)| *hash = positions.hash(&key(at)));
            positions.read_ahead(&hashes);
            for (&hash, at) in hashes.iter().zip(batch) {
                repeats |=
                    positions.find_or_insert(hash, at, |other| key(other) == key(at)).is_some();
            }
        }
        (positions, repeats)
    }

    pub(super) fn capacity(&self) -> usize {
        self.slots.len() / SLOTS_PER_KEY
    }

    /// Whether it is too large for the processor's nearer caches.
    pub(super) fn is_large(&self) -> bool {
        size_of_val(&*self.slots) > 256 << 10
    }

    #[inline(always)]
    pub(crate) fn hash(&self, key: &impl Hash) -> u64 {
        self.hasher.hash_one(key)
    }

    /// Each search in a large table would wait for memory. This way the waits overlap.
    pub(super) fn read_ahead(&self, hashes: &[u64]) {
        if self.is_large() {
            let entries = hashes.iter().map(|&hash| self.slots[self.first_slot(hash)]);
            std::hint::black_box(entries.fold(0, |all, entry| all | entry));
        }
    }

    #[inline]
    pub(crate) fn find(&self, hash: u64, is_at: impl Fn(usize) -> bool) -> Option<usize> {
        self.search(hash, is_at).ok()
    }

    /// As `find`. A key that is not found gets the position `new`.
    #[inline]
    pub(super) fn find_or_insert(
        &mut self,
        hash: u64,
        new: usize,
        is_at: impl Fn(usize) -> bool,
    ) -> Option<usize> {
        let entry = (hash as u32 & !self.position_mask) | (new as u32 + 1);
        self.search(hash, is_at).map_err(|free| self.slots[free] = entry).ok()
    }

    /// The key's position, or else the free slot for it.
    #[inline]
    fn search(&self, hash: u64, is_at: impl Fn(usize) -> bool) -> Result<usize, usize> {
        let mut slot = self.first_slot(hash);
        loop {
            let entry = self.slots[slot];
            if entry == 0 {
                return Err(slot);
            }
            let position = (entry & self.position_mask) as usize - 1;
            if (entry ^ hash as u32) <= self.position_mask && is_at(position) {
                return Ok(position);
            }
            slot = if slot + 1 == self.slots.len() { 0 } else { slot + 1 };
        }
    }

    #[inline]
    fn first_slot(&self, hash: u64) -> usize {
        (((hash >> 32) * self.slots.len() as u64) >> 32) as usize
    }
}

/// Whether two of `values` have one key.
pub(crate) fn has_repeats<T, K: Hash + Eq + ?Sized>(values: &[T], key: impl Fn(&T) -> &K) -> bool {
    if values.len() <= SCAN_LIMIT {
        let repeats = |at: usize| values[..at].iter().any(|seen| key(seen) == key(&values[at]));
        return (1..values.len()).any(repeats);
    }
    Positions::of(values.len(), values.len(), |at| key(&values[at])).1
}

/// Guesses where the next key stands. Two versions of a list or map mostly have their keys in one
/// order, and following it reads memory in sequence, which a hash table does not.
pub(crate) struct Trail {
    last: Cell<usize>,
    step: Cell<usize>,
}

impl Trail {
    pub(crate) fn new() -> Self {
        Self { last: Cell::new(usize::MAX), step: Cell::new(1) }
    }

    /// The guess if `is_at` agrees, which must allow for any number, and otherwise what `search` finds.
    #[inline]
    pub(crate) fn search(
        &self,
        is_at: impl Fn(usize) -> bool,
        search: impl FnOnce() -> Option<usize>,
    ) -> Option<usize> {
        let guess = self.last.get().wrapping_add(self.step.get());
        let found = if is_at(guess) { guess } else { search()? };
        self.step.set(found.wrapping_sub(self.last.replace(found)));
        Some(found)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_repeat_is_found_in_a_list_of_any_length() {
        for length in 1..100 {
            let keys: Vec<_> = (0..length).chain([length / 2]).collect();
            assert!(has_repeats(&keys, |key| key) && !has_repeats(&keys[..length], |key| key));
        }
    }
}
