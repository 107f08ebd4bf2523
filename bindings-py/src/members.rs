//! The members of an object as they are read, beside those of a similar object.

use kubepatch::internal::{Arena, ArenaVec, Map, Member, Node, same_name};

/// How far from its expected place a key is looked for.
const KEY_SEARCH_WINDOW: usize = 16;

pub(crate) struct Members<'a> {
    read: ArenaVec<'a, Member<'a>>,
    similar: Node<'a>,
    known: &'a [Member<'a>],
    /// Where in `known` the next key is expected.
    next: usize,
}

impl<'a> Members<'a> {
    #[inline(always)]
    pub(crate) fn new(arena: &'a Arena, capacity: usize, similar: Node<'a>) -> Self {
        let known = similar.as_map().unwrap_or(Map::EMPTY).members();
        Self { read: arena.vec(capacity), similar, known, next: 0 }
    }

    #[inline(always)]
    pub(crate) fn len(&self) -> usize {
        self.read.len()
    }

    /// The similar object's member with the key that comes next in this one.
    #[inline(always)]
    pub(crate) fn twin(&mut self, key: &str) -> Option<&'a Member<'a>> {
        let position = match self.known.get(self.next) {
            Some(member) if same_name(member.key, key) => self.next,
            _ if self.known.is_empty() => return None,
            _ => position_near(self.known, self.next, key)?,
        };
        self.next = position + 1;
        Some(&self.known[position])
    }

    #[inline(always)]
    pub(crate) fn push(&mut self, member: Member<'a>) {
        self.read.push(member);
    }

    /// The similar object itself, if this one has the same members in the same order.
    #[inline(always)]
    pub(crate) fn finish(self, arena: &'a Arena, keys_may_repeat: bool) -> Node<'a> {
        let is_shared = |(read, known): (&Member<'_>, &Member<'_>)| {
            std::ptr::eq(read.key, known.key) && read.value.same(known.value)
        };
        match self.similar {
            Node::Map(_)
                if self.read.len() == self.known.len()
                    && self.read.iter().zip(self.known).all(is_shared) =>
            {
                self.similar
            }
            _ if keys_may_repeat => arena.map_last_wins(&self.read).into(),
            _ => arena.finish_map(self.read).into(),
        }
    }
}

#[inline(never)]
fn position_near(members: &[Member<'_>], expected: usize, key: &str) -> Option<usize> {
    let start = expected.saturating_sub(KEY_SEARCH_WINDOW);
    let near = &members[start..members.len().min(expected + KEY_SEARCH_WINDOW)];
    Some(start + near.iter().position(|member| same_name(member.key, key))?)
}
