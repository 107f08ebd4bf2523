//! Finding many keys in one map in linear time overall.

use super::hash::{HashMap, SCAN_LIMIT};
use super::{Member, Node};

/// As `==`. Names are short, so comparing their two overlapping ends beats a call to `memcmp`.
#[inline]
pub fn same_name(a: &str, b: &str) -> bool {
    fn same_ends<const N: usize>(a: &[u8], b: &[u8]) -> bool {
        a.first_chunk::<N>() == b.first_chunk() && a.last_chunk::<N>() == b.last_chunk()
    }
    let (a, b) = (a.as_bytes(), b.as_bytes());
    a.len() == b.len()
        && match a.len() {
            4..=8 => same_ends::<4>(a, b),
            9..=16 => same_ends::<8>(a, b),
            17..=32 => same_ends::<16>(a, b),
            _ => a == b,
        }
}

/// Two versions of an object mostly list their keys in one order, so this tries the member after
/// the last one found, and builds a hash index only when that keeps failing in a large map.
pub(crate) struct MemberLookup<'a> {
    members: &'a [Member<'a>],
    next: usize,
    scans: usize,
    /// Boxed, as lookups stand in the frames of every recursion and seldom need it.
    index: Option<Box<HashMap<&'a str, usize>>>,
}

impl<'a> MemberLookup<'a> {
    pub(super) fn new(members: &'a [Member<'a>]) -> Self {
        Self { members, next: 0, scans: 0, index: None }
    }

    #[inline]
    pub(crate) fn get(&mut self, key: &str) -> Option<Node<'a>> {
        self.position(key).map(|position| self.members[position].value)
    }

    #[inline]
    pub(crate) fn position(&mut self, key: &str) -> Option<usize> {
        let position = match self.members.get(self.next) {
            Some(member) if std::ptr::eq(member.key, key) || same_name(member.key, key) => {
                self.next
            }
            _ => self.search(key)?,
        };
        self.next = position + 1;
        Some(position)
    }

    fn search(&mut self, key: &str) -> Option<usize> {
        let members = self.members;
        self.scans += 1;
        if members.len() <= 2 * SCAN_LIMIT || self.scans <= SCAN_LIMIT {
            return members.iter().position(|member| same_name(member.key, key));
        }
        // Reversed, so that the first of two equal keys wins, as in a scan.
        let positions = members.iter().enumerate().rev().map(|(at, member)| (member.key, at));
        self.index.get_or_insert_with(|| Box::new(positions.collect())).get(key).copied()
    }
}

#[cfg(test)]
mod tests {
    use super::{Member, MemberLookup, same_name};

    /// A faithful patch can hold a data key beside the directive of the same name.
    #[test]
    fn a_long_map_with_a_repeated_key_is_still_searched() {
        let names: Vec<_> = (0..100).chain([50]).map(|n| n.to_string()).collect();
        let members: Vec<Member<'_>> = names.iter().map(|name| (&**name, true).into()).collect();
        let mut lookup = MemberLookup::new(&members);
        for at in (0..100).rev() {
            assert_eq!(lookup.position(&names[at]), Some(at));
        }
    }

    #[test]
    fn names_of_any_length_differ_by_any_letter() {
        for length in 0..40 {
            let name = "a".repeat(length);
            assert!(same_name(&name, &name.clone()) && !same_name(&name, &format!("{name}a")));
            for at in 0..length {
                assert!(!same_name(&name, &format!("{}b{}", &name[..at], &name[at + 1..])));
            }
        }
    }
}
