//! Vectors and strings that grow in an [`Arena`](super::Arena).
#![allow(missing_docs)]

use std::iter::Copied;
use std::ops::{Deref, DerefMut};
use std::{fmt, slice};

use bumpalo::collections;

/// bumpalo's vector, for `Copy` values only, because an arena runs no destructors.
pub struct ArenaVec<'a, T>(pub(super) collections::Vec<'a, T>);

impl<'a, T: Copy> ArenaVec<'a, T> {
    #[inline]
    pub(crate) fn reserve(&mut self, more: usize) {
        self.0.reserve(more);
    }

    #[inline]
    pub fn push(&mut self, value: T) {
        self.0.push(value);
    }

    #[inline]
    pub fn extend_from_slice(&mut self, values: &[T]) {
        self.0.extend_from_slice_copy(values);
    }

    #[inline]
    pub fn pop(&mut self) -> Option<T> {
        self.0.pop()
    }

    #[inline]
    pub(crate) fn truncate(&mut self, length: usize) {
        self.0.truncate(length);
    }

    pub(crate) fn remove(&mut self, index: usize) -> T {
        self.0.remove(index)
    }

    pub(crate) fn swap_remove(&mut self, index: usize) {
        self.0.swap_remove(index);
    }

    pub(crate) fn retain(&mut self, keeps: impl FnMut(&T) -> bool) {
        self.0.retain(keeps);
    }

    /// The values, for as long as the arena lives.
    #[inline]
    pub fn leak(self) -> &'a mut [T] {
        self.0.into_bump_slice_mut()
    }
}

impl<T> Deref for ArenaVec<'_, T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        &self.0
    }
}

impl<T> DerefMut for ArenaVec<'_, T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.0
    }
}

impl<T: Copy> Clone for ArenaVec<'_, T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T: Copy> Extend<T> for ArenaVec<'_, T> {
    #[inline]
    fn extend<I: IntoIterator<Item = T>>(&mut self, values: I) {
        self.0.extend(values);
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

pub(crate) struct ArenaString<'a>(pub(super) collections::String<'a>);

impl<'a> ArenaString<'a> {
    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    #[inline]
    pub(crate) fn push(&mut self, character: char) {
        self.0.push(character);
    }

    #[inline]
    pub(crate) fn push_str(&mut self, text: &str) {
        self.0.push_str(text);
    }

    /// The text, for as long as the arena lives.
    #[inline]
    pub(crate) fn leak(self) -> &'a str {
        self.0.into_bump_str()
    }
}

impl fmt::Write for ArenaString<'_> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.0.write_str(text)
    }
}
