//! Finding many keys in one map in linear time overall.

use super::hash::{HashMap, SCAN_LIMIT};
use super::{Member, Node};

/// Two versions of an object mostly list their keys in one order, so this tries the member after
/// the last one found, and builds a hash index only when that keeps failing in a large map.
pub(crate) struct MemberLookup<'a> {
    members: &'a [Member<'a>],
    next: usize,
    scans: usize,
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
            Some(member) if std::ptr::eq(member.key, key) || member.key == key => self.next,
            _ => self.search(key)?,
        };
        self.next = position + 1;
        Some(position)
    }

    fn search(&mut self, key: &str) -> Option<usize> {
        let members = self.members;
        self.scans += 1;
        if members.len() <= 2 * SCAN_LIMIT || self.scans <= SCAN_LIMIT {
            return members.iter().position(|member| member.key == key);
        }
        let build =
            || Box::new(members.iter().zip(0..).map(|(member, at)| (member.key, at)).collect());
        self.index.get_or_insert_with(build).get(key).copied()
    }
}
