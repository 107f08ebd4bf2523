//! A bump allocator, which needs `unsafe`.
//!
//! The libraries double their memory, and hide the moment at which they get more. This one adds an
//! eighth at a time, reuses large vectors and asks for huge pages. docs/architecture.md has the
//! measured reason.
#![allow(unsafe_code)]

mod piece;
mod string;
#[cfg(test)]
mod tests;
mod vec;

use std::cell::{Cell, RefCell};
use std::ptr::NonNull;

use piece::Piece;
pub(crate) use string::ArenaString;
pub(crate) use vec::ArenaVec;

const LEAST_PIECE: usize = 1 << 10;
const HUGE_PAGE: usize = 2 << 20;
/// Every block starts and ends at a multiple of this.
const ALIGNMENT: usize = 8;
/// A vector of at least this many bytes is worth keeping for another when it is dropped.
const LARGE: usize = 16 << 10;
/// Bounds the search for a spare block.
const MAX_SPARES: usize = 32;

/// Hands out blocks that stay valid until it is dropped.
pub struct Memory {
    /// The current piece, whose `room` bytes from `next` on are unused.
    start: Cell<NonNull<u8>>,
    next: Cell<NonNull<u8>>,
    room: Cell<usize>,
    /// The first piece stands apart, so that a small call makes one allocation.
    first: Cell<Option<Piece>>,
    others: RefCell<Vec<Piece>>,
    /// Large blocks that are free again, with their sizes.
    spares: RefCell<Vec<(NonNull<u8>, usize)>>,
    /// The size of all pieces.
    held: Cell<usize>,
    planned: Cell<usize>,
}

// SAFETY: it owns the pieces that its pointers lead to, and blocks borrow it.
unsafe impl Send for Memory {}

impl Memory {
    pub(super) fn new() -> Self {
        let (room, first, others, spares, held, planned) = Default::default();
        let next = Cell::new(NonNull::<u64>::dangling().cast());
        Self { start: next.clone(), next, room, first, others, spares, held, planned }
    }

    /// Makes room for about all that the call will need.
    pub(super) fn plan(&self, bytes: usize) {
        if bytes > self.room.get() {
            self.planned.set(bytes);
            self.continue_in_new_piece(bytes.next_multiple_of(ALIGNMENT));
        }
    }

    pub(super) fn used_bytes(&self) -> usize {
        self.held.get() - self.room.get()
    }

    #[inline(always)]
    pub(super) fn value<T>(&self, value: T) -> &T {
        const { assert!(align_of::<T>() <= ALIGNMENT) };
        let place = self.take(size_of::<T>()).cast();
        // SAFETY: the block is new, large enough, aligned, and lives as long as `self`.
        unsafe {
            place.write(value);
            place.as_ref()
        }
    }

    #[inline(always)]
    pub(super) fn slice<T: Copy>(&self, values: &[T]) -> &[T] {
        const { assert!(align_of::<T>() <= ALIGNMENT) };
        let place = self.take(size_of_val(values)).cast();
        // SAFETY: as in `value`.
        unsafe {
            place.copy_from_nonoverlapping(NonNull::from(values).cast::<T>(), values.len());
            NonNull::slice_from_raw_parts(place, values.len()).as_ref()
        }
    }

    #[inline(always)]
    fn take(&self, bytes: usize) -> NonNull<u8> {
        let (start, room) = (self.next.get(), self.room.get());
        if bytes > room {
            return self.take_more(bytes);
        }
        // SAFETY: the room is a multiple of the alignment, so the padding fits too.
        self.next.set(unsafe { start.add(padded(bytes)) });
        self.room.set(room - padded(bytes));
        start
    }

    /// As `take`. Memory that is used again needs no clearing by the system, and may still be cached.
    #[inline(always)]
    fn take_or_reuse(&self, bytes: usize) -> NonNull<u8> {
        if bytes < LARGE { self.take(bytes) } else { self.reuse(bytes) }
    }

    #[inline(never)]
    fn reuse(&self, bytes: usize) -> NonNull<u8> {
        let mut spares = self.spares.borrow_mut();
        let fitting = (0..spares.len()).filter(|&at| spares[at].1 >= bytes);
        let Some(best) = fitting.min_by_key(|&at| spares[at].1) else { return self.take(bytes) };
        let (block, size) = spares.swap_remove(best);
        if size - padded(bytes) >= LARGE {
            // SAFETY: this is the rest of the spare block.
            spares.push((unsafe { block.add(padded(bytes)) }, size - padded(bytes)));
        }
        block
    }

    #[cold]
    #[inline(never)]
    fn take_more(&self, bytes: usize) -> NonNull<u8> {
        let held = self.held.get();
        // With no plan, or one that was far too small, pieces double at first. glibc would return
        // many small ones to the system, and the next call would fault them in again.
        let least = if held / 16 < self.planned.get() { 0 } else { held.min(HUGE_PAGE) };
        let step = (held / 8).max(least).max(LEAST_PIECE);
        let step = if step < HUGE_PAGE { padded(step) } else { step - step % HUGE_PAGE };
        if bytes > step / 2 {
            // The current piece keeps its room.
            return self.add_piece(bytes.checked_next_multiple_of(ALIGNMENT).unwrap_or(bytes));
        }
        self.continue_in_new_piece(step);
        self.take(bytes)
    }

    fn continue_in_new_piece(&self, bytes: usize) {
        self.start.set(self.add_piece(bytes));
        self.next.set(self.start.get());
        self.room.set(bytes);
    }

    fn add_piece(&self, bytes: usize) -> NonNull<u8> {
        let is_first = self.held.get() == 0;
        let piece = Piece::new(bytes, is_first);
        let start = piece.start;
        self.held.set(self.held.get() + bytes);
        if is_first {
            self.first.set(Some(piece));
        } else {
            self.others.borrow_mut().push(piece);
        }
        start
    }

    /// Takes back the end of a block, if it is the latest or large. The bytes stay as they are.
    ///
    /// # Safety
    /// `block` was taken with `bytes`, and the caller will use only the first `kept`.
    #[inline]
    unsafe fn shrink(&self, block: NonNull<u8>, bytes: usize, kept: usize) {
        let (next, spare) = (self.next.get(), padded(bytes) - padded(kept));
        // Another piece may end just where the current one starts.
        if block.addr().get() + padded(bytes) == next.addr().get() && self.start.get() <= block {
            // SAFETY: the block lies in the current piece, just before `next`.
            self.next.set(unsafe { next.sub(spare) });
            self.room.set(self.room.get() + spare);
        } else if spare >= LARGE {
            // SAFETY: `kept` is within the block.
            self.keep_spare(unsafe { block.add(padded(kept)) }, spare);
        }
    }

    /// # Safety
    /// As for `shrink`, with nothing kept.
    #[inline(never)]
    unsafe fn release(&self, block: NonNull<u8>, bytes: usize) {
        // SAFETY: the caller's promise.
        unsafe { self.shrink(block, bytes, 0) };
    }

    #[cold]
    #[inline(never)]
    fn keep_spare(&self, block: NonNull<u8>, bytes: usize) {
        let mut spares = self.spares.borrow_mut();
        if spares.len() == MAX_SPARES {
            spares.remove(0);
        }
        spares.push((block, bytes));
    }

    /// A copy of a block with room for at least `wanted` values, and how many it has room for. The
    /// latest block grows in place.
    ///
    /// # Safety
    /// `block` was taken for `count` values of this `size`, and the caller will not use it again.
    #[inline(never)]
    unsafe fn grow(
        &self,
        block: NonNull<u8>,
        size: usize,
        count: usize,
        wanted: usize,
    ) -> (NonNull<u8>, usize) {
        let capacity = wanted.max(count.saturating_mul(2)).max(4);
        // SAFETY: the caller's promise. Nothing writes to the block before it is copied, and the new
        // one is larger.
        unsafe {
            self.shrink(block, size * count, 0);
            let grown = self.take_or_reuse(size.saturating_mul(capacity));
            if grown != block {
                grown.copy_from(block, size * count);
            }
            (grown, capacity)
        }
    }
}

#[inline(always)]
fn padded(bytes: usize) -> usize {
    (bytes + ALIGNMENT - 1) & !(ALIGNMENT - 1)
}
