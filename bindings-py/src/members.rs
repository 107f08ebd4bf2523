//! The members of an object as they are read, beside those of a similar object.

use kubepatch::internal::{Arena, ArenaVec, Map, Member, position_near, same_name};

/// How far from its expected place a key is looked for.
const KEY_SEARCH_WINDOW: usize = 16;

pub(crate) struct Members<'a> {
    arena: &'a Arena,
    capacity: usize,
    similar: Option<Map<'a>>,
    known: &'a [Member<'a>],
    /// Where in `known` the next key is expected.
    next: usize,
    /// So many are the first of `known`. They are copied to `read` only when one that differs follows.
    shared: usize,
    read: ArenaVec<'a, Member<'a>>,
}

impl<'a> Members<'a> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn new(arena: &'a Arena, capacity: usize, similar: Option<Map<'a>>) -> Self {
        let known = similar.unwrap_or(Map::EMPTY).members();
        let read = arena.vec(if similar.is_some() { 0 } else { capacity });
        Self { arena, capacity, similar, known, next: 0, shared: 0, read }
    }

    pub(crate) fn len(&self) -> usize {
        self.read.len().max(self.shared)
    }

    /// The similar object's member with the key that comes next in this one.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn twin(&mut self, key: &str) -> Option<&'a Member<'a>> {
        let position = match self.known.get(self.next) {
            Some(member) if same_name(member.key, key) => self.next,
            _ if self.known.is_empty() => return None,
            _ => position_near(self.known, self.next, KEY_SEARCH_WINDOW, key)?,
        };
        self.next = position + 1;
        Some(&self.known[position])
    }

    /// `is_twin` says that it is the very member that [`twin`](Self::twin) gave.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn push(&mut self, member: Member<'a>, is_twin: bool) {
        if self.read.is_empty() && self.similar.is_some() {
            if is_twin && self.next == self.shared + 1 {
                self.shared += 1;
                return;
            }
            self.read = with_room(self.arena, &self.known[..self.shared], self.capacity);
        }
        self.read.push(member);
    }

    /// The similar object itself, if this one has the same members in the same order.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn finish(self, keys_may_repeat: bool) -> Map<'a> {
        match self.similar.filter(|_| self.read.is_empty()) {
            Some(similar) if self.shared == self.known.len() => similar,
            Some(_) => self.arena.finish_map(with_room(self.arena, &self.known[..self.shared], 0)),
            None if keys_may_repeat => self.arena.map_last_wins(&self.read),
            None => self.arena.finish_map(self.read),
        }
    }
}

#[inline(never)]
fn with_room<'a>(
    arena: &'a Arena,
    members: &[Member<'a>],
    capacity: usize,
) -> ArenaVec<'a, Member<'a>> {
    let mut copy = arena.vec(capacity.max(members.len()));
    copy.extend_from_slice(members);
    copy
}
