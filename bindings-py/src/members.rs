//! The members of an object as they are read, alone or beside those of a similar object.

use kubepatch::internal::{Arena, ArenaVec, Map, Member, position_near, same_name};

/// How far from its expected place a key is looked for.
const KEY_SEARCH_WINDOW: usize = 16;

/// The reader's loops are compiled for each of the two, so a first document pays nothing for twins.
pub(crate) trait Members<'a> {
    /// The similar object's member with the key that comes next in this one.
    fn twin(&mut self, key: &str) -> Option<&'a Member<'a>>;

    /// `is_twin` says that it is the very member that [`twin`](Self::twin) gave.
    fn push(&mut self, member: Member<'a>, is_twin: bool);

    fn finish(self, arena: &'a Arena, keys_may_repeat: bool) -> Map<'a>;
}

impl<'a> Members<'a> for ArenaVec<'a, Member<'a>> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn twin(&mut self, _: &str) -> Option<&'a Member<'a>> {
        None
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn push(&mut self, member: Member<'a>, _: bool) {
        self.push(member);
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn finish(self, arena: &'a Arena, keys_may_repeat: bool) -> Map<'a> {
        if keys_may_repeat { arena.map_last_wins(&self) } else { arena.finish_map(self) }
    }
}

pub(crate) struct MembersLike<'a> {
    arena: &'a Arena,
    capacity: usize,
    similar: Map<'a>,
    /// Where in `similar` the next key is expected.
    next: usize,
    /// `None` while all so far are the first of `similar`.
    read: Option<ArenaVec<'a, Member<'a>>>,
}

impl<'a> MembersLike<'a> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn new(arena: &'a Arena, capacity: usize, similar: Map<'a>) -> Self {
        Self { arena, capacity, similar, next: 0, read: None }
    }

    /// The members so far, which are so many of `similar` unless one has differed.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn read(&mut self, shared: usize) -> &mut ArenaVec<'a, Member<'a>> {
        self.read
            .get_or_insert_with(|| with_room(self.arena, &self.similar[..shared], self.capacity))
    }
}

impl<'a> Members<'a> for MembersLike<'a> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn twin(&mut self, key: &str) -> Option<&'a Member<'a>> {
        let known = self.similar.members();
        if let Some(member) = known.get(self.next)
            && same_name(member.key, key)
        {
            self.next += 1;
            return Some(member);
        }
        self.read(self.next);
        let position = position_near(known, self.next, KEY_SEARCH_WINDOW, key)?;
        self.next = position + 1;
        Some(&known[position])
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn push(&mut self, member: Member<'a>, is_twin: bool) {
        if !is_twin || self.read.is_some() {
            self.read(self.next.saturating_sub(1)).push(member);
        }
    }

    /// The similar object itself, if this one has the same members in the same order.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn finish(self, arena: &'a Arena, keys_may_repeat: bool) -> Map<'a> {
        match self.read {
            None if self.next == self.similar.len() => self.similar,
            None => arena.finish_map(with_room(arena, &self.similar[..self.next], 0)),
            Some(read) => read.finish(arena, keys_may_repeat),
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
