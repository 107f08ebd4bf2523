//! Finding many keys in one map in linear time overall.

use std::cmp::Ordering;

use wide::u8x16;

use super::hash::{HashMap, SCAN_LIMIT};
use super::key_filter::KeyFilter;
use super::{Member, Node};

/// As `==`, which calls `memcmp`. That is slow for a short text, and for any in WebAssembly.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn same_name(a: &str, b: &str) -> bool {
    a.len() == b.len() && same_bytes(a.as_bytes(), b.as_bytes())
}

/// As [`same_name`], for texts that are often the same in memory.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn same_text(a: &str, b: &str) -> bool {
    a.len() == b.len() && (a.as_ptr() == b.as_ptr() || same_bytes(a.as_bytes(), b.as_bytes()))
}

/// As `cmp`, for names that are often empty. An empty text points at no memory, and with AVX-512
/// `memcmp` then takes some 100 ns.
pub(crate) fn compare_names(a: &str, b: &str) -> Ordering {
    if a.is_empty() || b.is_empty() { a.len().cmp(&b.len()) } else { a.cmp(b) }
}

/// For slices of one length. Reads that overlap cover the end.
#[cfg_attr(not(debug_assertions), inline(always))]
fn same_bytes(a: &[u8], b: &[u8]) -> bool {
    macro_rules! same {
        ($chunk:ident, $integer:ty) => {
            matches!((a.$chunk(), b.$chunk()), (Some(&a), Some(&b))
                if <$integer>::from_ne_bytes(a) == <$integer>::from_ne_bytes(b))
        };
    }
    match a.len() {
        4..=8 => same!(first_chunk, u32) && same!(last_chunk, u32),
        9..=16 => same!(first_chunk, u64) && same!(last_chunk, u64),
        _ => same_bytes_of_other_length(a, b),
    }
}

/// For under four bytes, or over sixteen.
#[inline(never)]
fn same_bytes_of_other_length(a: &[u8], b: &[u8]) -> bool {
    let same = |a: &[u8; 16], b: &[u8; 16]| u8x16::from_array(*a) == u8x16::from_array(*b);
    let b = &b[..a.len()];
    match (a, a.last_chunk().zip(b.last_chunk())) {
        ([], _) => true,
        (_, None) => [0, a.len() / 2, a.len() - 1].iter().all(|&at| a[at] == b[at]),
        (_, Some((a_last, b_last))) => {
            let mut chunks = a.as_chunks().0.iter().zip(b.as_chunks().0);
            same(a_last, b_last) && chunks.all(|(a, b)| same(a, b))
        }
    }
}

/// A plain loop, because a build for size would call a closure for each member.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn position_of(members: &[Member<'_>], key: &str) -> Option<usize> {
    let mut at = 0;
    while let Some(member) = members.get(at) {
        if same_name(member.key, key) {
            return Some(at);
        }
        at += 1;
    }
    None
}

/// Where `key` stands among `members`, looking only within `reach` of `expected` so that large maps
/// stay linear.
pub fn position_near(
    members: &[Member<'_>],
    expected: usize,
    reach: usize,
    key: &str,
) -> Option<usize> {
    let (before, after) = members.split_at(expected.min(members.len()));
    let start = before.len().saturating_sub(reach);
    match position_of(&after[..after.len().min(reach)], key) {
        Some(at) => Some(before.len() + at),
        None => Some(start + position_of(&before[start..], key)?),
    }
}

/// Two versions of an object mostly list their keys in one order, so this tries the member after
/// the last one found, and builds a hash index only when that keeps failing in a large map.
pub(crate) struct MemberLookup<'a> {
    members: &'a [Member<'a>],
    keys: KeyFilter,
    next: usize,
    scans: usize,
    /// Boxed, as lookups stand in the frames of every recursion and seldom need it.
    index: Option<Box<HashMap<&'a str, usize>>>,
}

impl<'a> MemberLookup<'a> {
    pub(super) fn new(members: &'a [Member<'a>], keys: KeyFilter) -> Self {
        Self { members, keys, next: 0, scans: 0, index: None }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn get(&mut self, key: &str) -> Option<Node<'a>> {
        self.position(key).map(|position| self.members[position].value)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn position(&mut self, key: &str) -> Option<usize> {
        let position = match self.members.get(self.next) {
            Some(member) if same_text(member.key, key) => self.next,
            _ => self.search(key)?,
        };
        self.next = position + 1;
        Some(position)
    }

    #[inline(never)]
    fn search(&mut self, key: &str) -> Option<usize> {
        if self.members.len() > 2 * SCAN_LIMIT {
            return self.search_many(key);
        }
        if self.keys.may_hold(key) { position_of(self.members, key) } else { None }
    }

    #[inline(never)]
    fn search_many(&mut self, key: &str) -> Option<usize> {
        let members = self.members;
        self.scans += 1;
        if self.scans <= SCAN_LIMIT {
            return position_of(members, key);
        }
        // Reversed, so that the first of two equal keys wins, as in a scan.
        let positions = members.iter().enumerate().rev().map(|(at, member)| (member.key, at));
        self.index.get_or_insert_with(|| Box::new(positions.collect())).get(key).copied()
    }
}

#[cfg(test)]
mod tests {
    use super::{KeyFilter, Member, MemberLookup, same_name};

    /// A faithful patch can hold a data key beside the directive of the same name.
    #[test]
    fn a_long_map_with_a_repeated_key_is_still_searched() {
        let names: Vec<_> = (0..100).chain([50]).map(|n| n.to_string()).collect();
        let members: Vec<Member<'_>> = names.iter().map(|name| (&**name, true).into()).collect();
        let mut lookup = MemberLookup::new(&members, KeyFilter::ANY);
        for at in (0..100).rev() {
            assert_eq!(lookup.position(&names[at]), Some(at));
        }
    }

    #[test]
    fn names_of_any_length_differ_by_any_letter() {
        for length in 0..70 {
            let name = "a".repeat(length);
            assert!(same_name(&name, &name.clone()) && !same_name(&name, &format!("{name}a")));
            for at in 0..length {
                assert!(!same_name(&name, &format!("{}b{}", &name[..at], &name[at + 1..])));
            }
        }
    }
}
