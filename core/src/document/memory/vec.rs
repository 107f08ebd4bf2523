//! A vector in a [`Memory`]. All element types share the code that grows it, which keeps the
//! WebAssembly module smaller than `allocator-api2` does.
#![allow(missing_docs)]

use std::iter::Copied;
use std::marker::PhantomData;
use std::mem::ManuallyDrop;
use std::ops::{Deref, DerefMut};
use std::ptr::NonNull;
use std::slice;

use super::{ALIGNMENT, Memory};

/// It owns a block with room for `capacity` values, of which the first `length` are written.
pub struct ArenaVec<'a, T> {
    memory: &'a Memory,
    start: NonNull<T>,
    length: usize,
    capacity: usize,
    values: PhantomData<T>,
}

impl<'a, T: Copy> ArenaVec<'a, T> {
    #[inline]
    pub(in crate::document) fn new(memory: &'a Memory, capacity: usize) -> Self {
        const { assert!(align_of::<T>() <= ALIGNMENT) };
        let start = memory.take_or_reuse(size_of::<T>().saturating_mul(capacity)).cast();
        Self { memory, start, length: 0, capacity, values: PhantomData }
    }

    pub(crate) fn capacity(&self) -> usize {
        self.capacity
    }

    #[inline]
    pub(crate) fn reserve(&mut self, more: usize) {
        if more > self.capacity - self.length {
            let wanted = self.length.saturating_add(more);
            // SAFETY: the block came from this memory with this capacity, and is replaced.
            let (start, capacity) = unsafe {
                self.memory.grow(self.start.cast(), size_of::<T>(), self.capacity, wanted)
            };
            (self.start, self.capacity) = (start.cast(), capacity);
        }
    }

    #[inline]
    pub fn push(&mut self, value: T) {
        self.reserve(1);
        // SAFETY: there is room for one more.
        unsafe { self.start.add(self.length).write(value) };
        self.length += 1;
    }

    #[inline]
    pub(crate) fn extend_from_slice(&mut self, values: &[T]) {
        self.reserve(values.len());
        let source = NonNull::from(values).cast();
        // SAFETY: there is room for them, and they cannot borrow from this vector.
        unsafe { self.start.add(self.length).copy_from_nonoverlapping(source, values.len()) };
        self.length += values.len();
    }

    pub(crate) fn truncate(&mut self, length: usize) {
        self.length = self.length.min(length);
    }

    pub(crate) fn remove(&mut self, index: usize) -> T {
        let removed = self[index];
        self.copy_within(index + 1.., index);
        self.length -= 1;
        removed
    }

    pub(crate) fn swap_remove(&mut self, index: usize) {
        self[index] = self[self.length - 1];
        self.length -= 1;
    }

    pub(crate) fn retain(&mut self, mut keeps: impl FnMut(&T) -> bool) {
        let mut kept = 0;
        for index in 0..self.length {
            self[kept] = self[index];
            kept += usize::from(keeps(&self[kept]));
        }
        self.length = kept;
    }

    /// The values, for as long as the memory lives. Spare room is given back where it can be.
    #[inline]
    pub fn leak(self) -> &'a mut [T] {
        let (size, this) = (size_of::<T>(), ManuallyDrop::new(self));
        // SAFETY: the values are written, and nothing else refers to the block.
        unsafe {
            this.memory.shrink(this.start.cast(), size * this.capacity, size * this.length);
            slice::from_raw_parts_mut(this.start.as_ptr(), this.length)
        }
    }
}

impl<T> Drop for ArenaVec<'_, T> {
    #[inline]
    fn drop(&mut self) {
        if self.capacity > 0 {
            // SAFETY: the block came from this memory with this capacity.
            unsafe { self.memory.release(self.start.cast(), size_of::<T>() * self.capacity) };
        }
    }
}

impl<T> Deref for ArenaVec<'_, T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        // SAFETY: the first `length` values are written.
        unsafe { slice::from_raw_parts(self.start.as_ptr(), self.length) }
    }
}

impl<T> DerefMut for ArenaVec<'_, T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut [T] {
        // SAFETY: as in `deref`, and the block is this vector's alone.
        unsafe { slice::from_raw_parts_mut(self.start.as_ptr(), self.length) }
    }
}

impl<T: Copy> Clone for ArenaVec<'_, T> {
    fn clone(&self) -> Self {
        let mut copy = Self::new(self.memory, self.length);
        copy.extend_from_slice(self);
        copy
    }
}

impl<T: Copy> Extend<T> for ArenaVec<'_, T> {
    #[inline]
    fn extend<I: IntoIterator<Item = T>>(&mut self, values: I) {
        let values = values.into_iter();
        self.reserve(values.size_hint().0);
        values.for_each(|value| self.push(value));
    }
}

impl<'a, T: Copy + 'a> IntoIterator for ArenaVec<'a, T> {
    type Item = T;
    type IntoIter = Copied<slice::Iter<'a, T>>;

    fn into_iter(self) -> Self::IntoIter {
        self.leak().iter().copied()
    }
}

impl<'v, T> IntoIterator for &'v ArenaVec<'_, T> {
    type Item = &'v T;
    type IntoIter = slice::Iter<'v, T>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}
