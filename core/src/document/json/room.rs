//! Where the parser collects the members of an object or the items of a list.

use crate::document::{Arena, ArenaVec};

/// Most have no more.
const USUAL_LENGTH: usize = 6;
/// The arena keeps longer contents where they have grown, as at least half of that room is used.
const MAX_COPIED_LENGTH: usize = 4 * USUAL_LENGTH;
/// Past this much text and trees, memory counts for more than time.
const THRIFTY_BYTES: usize = 64 << 10;

/// A small call leaves each vector in the arena with its room to spare, which is a twentieth quicker
/// and takes twice the memory. A large one copies the contents out, and uses the vector again.
pub(super) struct Room<'a, T> {
    arena: &'a Arena,
    is_thrifty: bool,
    spare: Vec<ArenaVec<'a, T>>,
}

impl<'a, T: Copy> Room<'a, T> {
    #[inline]
    pub(super) fn for_text(arena: &'a Arena, text: &str) -> Self {
        let is_thrifty = text.len() + arena.used_bytes() > THRIFTY_BYTES;
        Self { arena, is_thrifty, spare: Vec::new() }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn start(&mut self) -> ArenaVec<'a, T> {
        match self.spare.pop() {
            Some(spare) => spare,
            None => self.arena.vec(USUAL_LENGTH),
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn finish(&mut self, contents: ArenaVec<'a, T>) -> &'a [T] {
        if self.is_thrifty && contents.len() <= MAX_COPIED_LENGTH {
            return self.copy_out(contents);
        }
        contents.leak()
    }

    #[inline(never)]
    fn copy_out(&mut self, mut contents: ArenaVec<'a, T>) -> &'a [T] {
        let copy = self.arena.slice(&contents);
        contents.truncate(0);
        self.spare.push(contents);
        copy
    }
}

#[cfg(test)]
mod tests {
    use crate::document::node::Block;
    use crate::document::{Arena, Member, Node, json};

    const ITEM: &str = r#"{"a":[1]}"#;
    const COUNT: usize = 20_000;
    /// A map of one member, and a list of one item.
    const ITEM_BYTES: usize =
        2 * size_of::<Block<'_, Node<'_>>>() + size_of::<Member<'_>>() + size_of::<Node<'_>>();

    #[test]
    fn a_large_text_leaves_no_room_unused_in_its_small_parts() {
        let text = format!("[{}]", vec![ITEM; COUNT].join(","));
        let arena = Arena::for_text(4 * text.len());
        assert_eq!(json::write(json::parse(&arena, &text).unwrap()), text);
        // The list doubles as it grows, and leaves each step behind.
        assert!(arena.used_bytes() < COUNT * (ITEM_BYTES + 4 * size_of::<Node<'_>>()));
    }
}
