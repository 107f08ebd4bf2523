//! A summary of a map's keys, which answers most searches for one that it lacks.

use super::Member;
use super::hash::has_repeats;

/// A Bloom filter with one bit for each key. It may also hold keys that the map does not.
#[derive(Clone, Copy)]
pub(super) struct KeyFilter(u32);

impl KeyFilter {
    /// For a map whose keys nobody has looked at.
    pub(super) const ANY: Self = Self(u32::MAX);

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn may_hold(self, key: &str) -> bool {
        self.0 & 1 << (fingerprint(key.as_bytes()) % u32::BITS) != 0
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn with(self, key: &str) -> Self {
        Self(self.0 | 1 << (fingerprint(key.as_bytes()) % u32::BITS))
    }
}

/// The keys of a map that is being read.
#[derive(Clone, Copy, Default)]
pub(super) struct SeenKeys {
    once: u64,
    twice: u64,
}

impl SeenKeys {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn of(members: &[Member<'_>]) -> Self {
        let mut seen = Self::default();
        for member in members {
            seen.add(member.key.as_bytes());
        }
        seen
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn add(&mut self, key: &[u8]) {
        let bit = 1 << (fingerprint(key) % u64::BITS);
        self.twice |= self.once & bit;
        self.once |= bit;
    }

    /// Whether two of `values`, which are those that were added, have one key. Keys with distinct
    /// fingerprints are distinct, which spares most maps a real check.
    #[inline(always)]
    pub(super) fn has_repeats<T>(self, values: &[T], key: impl Fn(&T) -> &[u8]) -> bool {
        self.twice != 0 && has_repeats(values, key)
    }

    #[inline]
    pub(super) fn filter(self) -> KeyFilter {
        KeyFilter((self.once | self.once >> u32::BITS) as u32)
    }
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn fingerprint(key: &[u8]) -> u32 {
    let last = key.last().copied().unwrap_or(0);
    (key.len() as u32).wrapping_mul(7).wrapping_add(last.into())
}

#[cfg(test)]
mod tests {
    use crate::document::{Arena, Map, Member, Node, json};

    fn finds_each_key(map: Map<'_>) -> bool {
        let finds = |it: &Member<'_>| map.get(it.key).and(map.lookup().get(it.key)).is_some();
        map.iter().all(finds)
    }

    #[test]
    fn no_way_to_make_a_map_hides_a_key() {
        let arena = &Arena::new();
        let keys = Vec::from_iter((0..70).map(|length| "k".repeat(length)));
        for pair in keys.windows(2) {
            let (old, new) = (&*pair[0], &*pair[1]);
            let text = |members: String| arena.str(&format!("{{{members}}}"));
            let one = json::parse(arena, text(format!(r#""{old}":1"#))).unwrap();
            let both = text(format!(r#""{old}":1,"{new}":2"#));
            let [alone, beside] = [Node::Null, one]
                .map(|similar| json::parse_like(arena, both, similar).unwrap().as_map().unwrap());
            let added = one.as_map().unwrap().with(arena, new, 2);
            let edited = arena.edit_map(added, |_, _| Ok::<_, ()>(Some(Node::Null))).unwrap();
            for map in [alone, beside, added, edited, arena.map_last_wins(&added)] {
                assert!(map.len() == 2 && finds_each_key(map), "{map:?}");
                assert!(finds_each_key(map.without(arena, old)), "{map:?}");
            }
        }
    }
}
