//! Buffers that outlast their contents, so that an everyday call asks the allocator for none.

use super::{Member, Node};

/// Larger buffers are freed.
const MAX_KEPT_BYTES: usize = 64 << 10;

/// What the parser collects before it knows how much room to take in the arena.
#[derive(Default)]
pub(super) struct Scratch<'a> {
    pub(super) members: Vec<Member<'a>>,
    pub(super) items: Vec<Node<'a>>,
    pub(super) text: String,
}

impl Scratch<'_> {
    pub(super) fn emptied(self) -> Scratch<'static> {
        let Self { members, items, text } = self;
        let bytes = members.capacity() * size_of::<Member<'_>>()
            + items.capacity() * size_of::<Node<'_>>()
            + text.capacity();
        if bytes > MAX_KEPT_BYTES {
            return Scratch::default();
        }
        Scratch { members: emptied(members), items: emptied(items), text }
    }
}

/// `collect` keeps the allocation when both types have one layout, as two lifetimes do.
fn emptied<T, U>(values: Vec<T>) -> Vec<U> {
    values.into_iter().map_while(|_| None).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_small_buffers_are_kept() {
        for (count, kept) in [(100, 100), (MAX_KEPT_BYTES, 0)] {
            let scratch =
                Scratch { items: vec![Node::Null; count], ..Scratch::default() }.emptied();
            assert_eq!((scratch.items.len(), scratch.items.capacity()), (0, kept));
        }
    }
}
