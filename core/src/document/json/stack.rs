//! The members or items so far of every open object or list.

use crate::document::{Arena, ArenaVec};

/// A longer container moves to the arena in batches, which stay in the processor's cache.
const BATCH: usize = 1024;

pub(super) struct Stack<'a, T> {
    values: Vec<T>,
    /// The earlier values of each long container, with its depth.
    moved: Vec<(usize, ArenaVec<'a, T>)>,
}

/// The innermost open container.
#[derive(Clone, Copy)]
pub(super) struct Frame {
    pub(super) depth: usize,
    /// Where its values begin on the stack.
    pub(super) first: usize,
}

impl<'a, T: Copy> Stack<'a, T> {
    #[inline(always)]
    pub(super) fn with_capacity(capacity: usize) -> Self {
        Self { values: Vec::with_capacity(capacity), moved: Vec::new() }
    }

    pub(super) fn len(&self) -> usize {
        self.values.len()
    }

    #[inline(always)]
    pub(super) fn push(&mut self, value: T) {
        self.values.push(value);
    }

    /// Adds a `run` that may be empty or long. Given how many values the container has, `expected`
    /// guesses how many it will get in all.
    #[inline(always)]
    pub(super) fn extend(
        &mut self,
        arena: &'a Arena,
        frame: Frame,
        run: &[T],
        expected: impl Fn(usize) -> usize,
    ) {
        if self.values.len() - frame.first + run.len() < BATCH {
            self.values.extend_from_slice(run);
        } else {
            self.move_out(arena, frame, run, &expected);
        }
    }

    #[cold]
    #[inline(never)]
    fn move_out(
        &mut self,
        arena: &'a Arena,
        frame: Frame,
        run: &[T],
        expected: &dyn Fn(usize) -> usize,
    ) {
        let mut moved = self.take_moved(frame).unwrap_or_else(|| arena.vec(0));
        let count = moved.len() + self.values.len() - frame.first + run.len();
        if count > moved.capacity() {
            moved.reserve(expected(count).max(count) - moved.len());
        }
        moved.extend_from_slice(&self.values[frame.first..]);
        moved.extend_from_slice(run);
        self.values.truncate(frame.first);
        self.moved.push((frame.depth, moved));
    }

    #[inline(always)]
    fn take_moved(&mut self, frame: Frame) -> Option<ArenaVec<'a, T>> {
        self.moved.pop_if(|moved| moved.0 == frame.depth).map(|moved| moved.1)
    }

    /// Takes all the values of the container.
    #[inline(always)]
    pub(super) fn finish(&mut self, arena: &'a Arena, frame: Frame) -> &'a [T] {
        let values = match self.moved.is_empty() {
            true => arena.0.slice(&self.values[frame.first..]),
            false => self.join(arena, frame),
        };
        self.values.truncate(frame.first);
        values
    }

    #[inline(never)]
    fn join(&mut self, arena: &'a Arena, frame: Frame) -> &'a [T] {
        let Some(mut moved) = self.take_moved(frame) else {
            return arena.0.slice(&self.values[frame.first..]);
        };
        moved.extend_from_slice(&self.values[frame.first..]);
        moved.leak()
    }
}
