//! Hash tables for keys that strangers choose.

mod numbering;
mod positions;

use std::hash::{BuildHasher, RandomState};
use std::sync::OnceLock;

use foldhash::SharedSeed;
use foldhash::fast::FoldHasher;

pub(crate) use numbering::Numbering;
pub(crate) use positions::{Positions, Trail, has_repeats};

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

#[cfg(test)]
mod tests {
    use super::*;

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
