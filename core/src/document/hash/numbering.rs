//! Numbers for keys.

use std::hash::Hash;

use super::positions::BATCH;
use super::{Positions, SCAN_LIMIT, Trail};
use crate::document::{Arena, ArenaVec};

/// Numbers distinct keys from zero, in the order that they first come.
pub(crate) struct Numbering<'a, K> {
    keys: ArenaVec<'a, K>,
    /// Empty while there are few enough keys to scan.
    numbers: Positions,
    trail: Trail,
    /// The table is large, and the trail has lately failed.
    wants_batch: bool,
}

impl<'a, K: Hash + Eq + Copy> Numbering<'a, K> {
    pub(crate) fn new(arena: &'a Arena, capacity: usize) -> Self {
        let (keys, numbers) = (arena.vec(capacity), Positions::default());
        Self { keys, numbers, trail: Trail::new(), wants_batch: false }
    }

    /// How many distinct keys there are, which is the number that the next new one gets.
    pub(crate) fn len(&self) -> usize {
        self.keys.len()
    }

    pub(crate) fn key(&self, number: usize) -> K {
        self.keys[number]
    }

    pub(crate) fn find(&self, key: &K) -> Option<usize> {
        if self.keys.len() <= SCAN_LIMIT {
            return self.keys.iter().position(|known| known == key);
        }
        let is_at = |number| self.keys.get(number) == Some(key);
        self.trail.search(is_at, || self.numbers.find(self.numbers.hash(key), is_at))
    }

    /// The number of `key`, new or old.
    #[inline]
    pub(crate) fn insert(&mut self, key: K) -> usize {
        let found = match self.keys.len() < SCAN_LIMIT {
            true => self.keys.iter().position(|known| *known == key),
            false => self.find_or_enter(&key, None),
        };
        found.unwrap_or_else(|| self.push(key))
    }

    /// Inserts `key`, and says whether this is its first time.
    pub(crate) fn is_new(&mut self, key: K) -> bool {
        let next = self.len();
        self.insert(key) == next
    }

    /// As `insert` for each key, and faster if there are many. `each` gets their positions and numbers.
    #[inline]
    pub(crate) fn insert_all(
        &mut self,
        keys: impl IntoIterator<Item = K>,
        mut each: impl FnMut(usize, usize),
    ) {
        let (mut keys, mut position) = (keys.into_iter().fuse(), 0);
        let mut each = |number| {
            each(position, number);
            position += 1;
        };
        while let Some(key) = keys.next() {
            // In WebAssembly, the code for batches is not worth its download.
            match cfg!(not(target_family = "wasm")) && std::mem::take(&mut self.wants_batch) {
                true => self.insert_batch(key, &mut keys, &mut each),
                false => each(self.insert(key)),
            }
        }
    }

    #[inline(never)]
    fn insert_batch(
        &mut self,
        first: K,
        rest: &mut dyn Iterator<Item = K>,
        each: &mut dyn FnMut(usize),
    ) {
        let (mut keys, mut hashes) = ([first; BATCH], [0; BATCH]);
        let count = 1 + keys[1..].iter_mut().zip(rest).map(|(place, key)| *place = key).count();
        hashes.iter_mut().zip(&keys).for_each(|(hash, key)| *hash = self.numbers.hash(key));
        self.numbers.read_ahead(&hashes);
        for (key, hash) in keys.iter().zip(hashes).take(count) {
            each(self.find_or_enter(key, Some(hash)).unwrap_or_else(|| self.push(*key)));
        }
    }

    #[inline]
    fn push(&mut self, key: K) -> usize {
        self.keys.push(key);
        self.keys.len() - 1
    }

    /// A key that is not found is entered in the table, and must be pushed.
    fn find_or_enter(&mut self, key: &K, hash: Option<u64>) -> Option<usize> {
        let Self { keys, numbers, trail, wants_batch } = self;
        if numbers.capacity() <= keys.len() {
            keys.reserve(1);
            *numbers = Positions::of(keys.len(), keys.capacity(), |number| keys[number]).0;
        }
        let is_at = |number| keys.get(number) == Some(key);
        trail.search(is_at, || {
            *wants_batch = numbers.is_large();
            numbers.find_or_insert(hash.unwrap_or_else(|| numbers.hash(key)), keys.len(), is_at)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_survive_the_change_from_scanning_to_hashing() {
        let arena = Arena::new();
        let mut numbering = Numbering::new(&arena, 0);
        for key in 0..100 {
            assert_eq!(numbering.find(&key), None);
            assert_eq!(numbering.insert(key), key);
            assert_eq!(numbering.insert(key / 2), key / 2);
            assert_eq!(numbering.find(&key), Some(key));
        }
    }

    #[test]
    fn many_keys_at_once_get_the_numbers_of_their_first_coming() {
        let mut rng = fastrand::Rng::with_seed(1);
        let scattered = std::iter::repeat_with(|| rng.u32(..60_000)).take(70_001);
        let keys: Vec<_> = scattered.chain(0..9000).chain((0..9000).rev()).chain([7; 99]).collect();
        let (arena, mut expected, mut count) = (Arena::new(), std::collections::HashMap::new(), 0);
        Numbering::new(&arena, 0).insert_all(keys.iter().copied(), |position, number| {
            let next = expected.len();
            assert_eq!((position, number), (count, *expected.entry(keys[count]).or_insert(next)));
            count += 1;
        });
        assert_eq!(count, keys.len());
    }
}
