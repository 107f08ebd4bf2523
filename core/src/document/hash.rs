//! Hash tables for keys that strangers choose.

use std::hash::{BuildHasher, Hash, RandomState};
use std::sync::OnceLock;

use foldhash::SharedSeed;
use foldhash::fast::FoldHasher;
use indexmap::IndexSet;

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
    let mut seen = HashSet::with_capacity_and_hasher(values.len(), Seeded::default());
    !values.iter().all(|value| seen.insert(key(value)))
}

/// Numbers distinct keys from zero, in the order that they first come.
pub(crate) enum KeyIndex<K> {
    /// Most lists are so short that making a table would take longer than all their scans.
    Few(Vec<K>),
    Many(IndexSet<K, Seeded>),
}

impl<K: Hash + Eq + Copy> KeyIndex<K> {
    #[inline]
    pub(crate) fn with_capacity(capacity: usize) -> Self {
        match capacity {
            0..=SCAN_LIMIT => Self::Few(Vec::with_capacity(capacity + capacity / 2 + 1)),
            _ => Self::Many(IndexSet::with_capacity_and_hasher(capacity, Seeded::default())),
        }
    }

    /// How many distinct keys there are, which is the number that the next new one gets.
    pub(crate) fn len(&self) -> usize {
        match self {
            Self::Few(keys) => keys.len(),
            Self::Many(keys) => keys.len(),
        }
    }

    pub(crate) fn key(&self, number: usize) -> K {
        match self {
            Self::Few(keys) => keys[number],
            Self::Many(keys) => keys[number],
        }
    }

    pub(crate) fn find(&self, key: &K) -> Option<usize> {
        match self {
            Self::Few(keys) => keys.iter().position(|known| known == key),
            Self::Many(keys) => keys.get_index_of(key),
        }
    }

    /// The number of `key`, new or old.
    #[inline]
    pub(crate) fn insert(&mut self, key: K) -> usize {
        let keys = match self {
            Self::Few(keys) => keys,
            Self::Many(keys) => return keys.insert_full(key).0,
        };
        if let Some(number) = keys.iter().position(|known| *known == key) {
            return number;
        }
        let number = keys.len();
        keys.push(key);
        if number == 2 * SCAN_LIMIT {
            *self = Self::Many(keys.iter().copied().collect());
        }
        number
    }

    /// Inserts `key`, and says whether this is its first time.
    pub(crate) fn is_new(&mut self, key: K) -> bool {
        let next = self.len();
        self.insert(key) == next
    }

    /// Inserts each key, and gives `each` its position and its number.
    pub(crate) fn insert_all(
        &mut self,
        keys: impl IntoIterator<Item = K>,
        mut each: impl FnMut(usize, usize),
    ) {
        keys.into_iter().enumerate().for_each(|(position, key)| each(position, self.insert(key)));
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
    fn keys_keep_the_number_that_they_first_got() {
        let mut index = KeyIndex::with_capacity(0);
        for key in 0..100 {
            assert_eq!(index.find(&key), None);
            assert_eq!(index.insert(key), key);
            assert_eq!(index.insert(key / 2), key / 2);
            assert_eq!(index.find(&key), Some(key));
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
