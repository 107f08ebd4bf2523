//! Groups list positions by key, without an allocation for each key.

use std::num::NonZeroU32;

use super::{Arena, ArenaVec};

/// For each key's number, a stack of positions, kept as a linked list. A position may be on one
/// stack at a time.
pub(crate) struct Stacks<'a> {
    tops: ArenaVec<'a, Link>,
    below: ArenaVec<'a, Link>,
}

/// A position, counted from one.
type Link = Option<NonZeroU32>;

impl<'a> Stacks<'a> {
    /// For the numbers below `count` and the positions below `length`.
    pub(crate) fn new(arena: &'a Arena, count: usize, length: usize) -> Self {
        Self { tops: arena.repeat(None, count), below: arena.repeat(None, length) }
    }

    #[inline]
    pub(crate) fn push(&mut self, number: usize, position: usize) {
        self.below[position] = self.tops[number];
        self.tops[number] = NonZeroU32::new(position as u32 + 1);
    }

    /// A number past `count` has an empty stack.
    #[inline]
    pub(crate) fn top(&self, number: usize) -> Option<usize> {
        Some((*self.tops.get(number)?)?.get() as usize - 1)
    }

    #[inline]
    pub(crate) fn pop(&mut self, number: usize) -> Option<usize> {
        let position = self.top(number)?;
        self.tops[number] = self.below[position];
        Some(position)
    }

    /// Empties a stack, from its top.
    pub(crate) fn drain(&mut self, number: usize) -> impl Iterator<Item = usize> {
        std::iter::from_fn(move || self.pop(number))
    }
}
