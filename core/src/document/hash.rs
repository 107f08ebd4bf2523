//! Hash tables for keys that strangers choose.

use std::hash::{BuildHasher, Hash, RandomState};
use std::sync::OnceLock;

use foldhash::SharedSeed;
use foldhash::fast::FoldHasher;

use super::{Arena, ArenaVec};

pub(crate) type HashMap<K, V> = std::collections::HashMap<K, V, Seeded>;
pub(crate) type HashSet<K> = std::collections::HashSet<K, Seeded>;

static SEED: OnceLock<(u64, SharedSeed)> = OnceLock::new();

/// Supplies the randomness that WebAssembly lacks. It has effect only before the first operation.
pub fn seed_hashes(random: u64) {
    SEED.get_or_init(|| expand(random));
}

fn expand(random: u64) -> (u64, SharedSeed) {
    (random.rotate_left(32), SharedSeed::from_u64(random))
}

/// A fast hasher with a secret seed, so that colliding keys cannot be prepared.
#[derive(Clone, Copy)]
pub(crate) struct Seeded(&'static (u64, SharedSeed));

impl Default for Seeded {
    fn default() -> Self {
        Self(SEED.get_or_init(|| expand(RandomState::new().hash_one(0))))
    }
}

impl BuildHasher for Seeded {
    type Hasher = FoldHasher<'static>;

    #[inline]
    fn build_hasher(&self) -> Self::Hasher {
        FoldHasher::with_seed(self.0.0, &self.0.1)
    }
}

/// Up to this many keys, scanning beats hashing.
pub(crate) const SCAN_LIMIT: usize = 12;

/// Whether two of `values` have one key.
pub(crate) fn has_repeats<T, K: Hash + Eq + ?Sized>(values: &[T], key: impl Fn(&T) -> &K) -> bool {
    if values.len() <= SCAN_LIMIT {
        let repeats = |at: usize| values[..at].iter().any(|seen| key(seen) == key(&values[at]));
        return (1..values.len()).any(repeats);
    }
    // Open addressing, at most a quarter full. A slot holds a position counted from one.
    let mut slots = vec![0_u32; (4 * values.len()).next_power_of_two()];
    let (hasher, mask) = (Seeded::default(), slots.len() - 1);
    for (value, position) in values.iter().zip(1..) {
        let mut slot = hasher.hash_one(key(value)) as usize & mask;
        while let Some(seen) = slots[slot].checked_sub(1) {
            if key(&values[seen as usize]) == key(value) {
                return true;
            }
            slot = (slot + 1) & mask;
        }
        slots[slot] = position;
    }
    false
}

/// Numbers distinct keys from zero, in the order that they first come.
pub(crate) struct Numbering<'a, K> {
    keys: ArenaVec<'a, K>,
    /// Numbers by the hash of their key. Empty while there are few enough keys to scan.
    table: hashbrown::HashTable<u32>,
    hasher: Seeded,
}

impl<'a, K: Hash + Eq> Numbering<'a, K> {
    pub(crate) fn new(arena: &'a Arena, capacity: usize) -> Self {
        let table = hashbrown::HashTable::new();
        Self { keys: arena.vec(capacity), table, hasher: Seeded::default() }
    }

    /// How many distinct keys there are, which is the number that the next new one gets.
    pub(crate) fn len(&self) -> usize {
        self.keys.len()
    }

    pub(crate) fn find(&self, key: &K) -> Option<usize> {
        if self.table.is_empty() {
            return self.keys.iter().position(|known| known == key);
        }
        let is_key = |&number: &u32| self.keys[number as usize] == *key;
        self.table.find(self.hasher.hash_one(key), is_key).map(|&number| number as usize)
    }

    /// The number of `key`, new or old.
    #[inline]
    pub(crate) fn insert(&mut self, key: K) -> usize {
        let next = self.keys.len();
        let number =
            if next < SCAN_LIMIT { self.find(&key).unwrap_or(next) } else { self.hash_in(&key) };
        if number == next {
            self.keys.push(key);
        }
        number
    }

    fn hash_in(&mut self, key: &K) -> usize {
        let Self { keys, table, hasher } = self;
        let rehash = |&number: &u32| hasher.hash_one(&keys[number as usize]);
        if table.is_empty() {
            table.reserve(keys.capacity(), rehash);
            for number in 0..keys.len() as u32 {
                table.insert_unique(rehash(&number), number, rehash);
            }
        }
        let entry =
            table.entry(hasher.hash_one(key), |&number| keys[number as usize] == *key, rehash);
        *entry.or_insert(keys.len() as u32).get() as usize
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
    fn keys_prepared_to_collide_under_one_seed_spread_under_the_secret_one() {
        let known = Seeded(Box::leak(Box::new(expand(0))));
        let bucket = |hasher: Seeded, key: &String| hasher.hash_one(key) % 256;
        let colliding = (0..).map(|n| format!("key{n}")).filter(|key| bucket(known, key) == 0);
        let buckets: HashSet<_> =
            colliding.take(256).map(|key| bucket(Seeded::default(), &key)).collect();
        assert!(buckets.len() > 64, "{}", buckets.len());
    }
}
