//! The fields of a struct, which every walk looks up by name at every step.

use std::ops::{Deref, DerefMut};

use super::Field;
use crate::document::same_name;

const SLOTS: usize = 128;
/// More fields than any built-in struct has.
const MOST_COMPARED: usize = 128;
/// How many names on each side of a misspelt one's place it is compared with, for each length.
const NEIGHBOURS: usize = 4;

/// Dereferences to a slice, in which the names must not change.
#[derive(Clone, Debug)]
pub(crate) struct Fields {
    /// By `(name.len(), name)`, which lets most comparisons end at the length.
    sorted: Box<[Field]>,
    /// For each [`slot`], the position of one field whose name has it. A search finds the others.
    hints: Box<[u8; SLOTS]>,
}

impl Fields {
    pub(super) fn new(sorted: Box<[Field]>) -> Self {
        let mut hints = Box::new([0; SLOTS]);
        for (field, position) in sorted.iter().zip(0..=u8::MAX).rev() {
            hints[slot(&field.name)] = position;
        }
        Self { sorted, hints }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn get(&self, name: &str) -> Option<&Field> {
        self.find(name).map(|(_, field)| field)
    }

    /// The field of that name, and its position.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn find(&self, name: &str) -> Option<(usize, &Field)> {
        if self.sorted.is_empty() {
            return None;
        }
        let hint = usize::from(self.hints[slot(name)]);
        match self.sorted.get(hint) {
            Some(field) if same_name(&field.name, name) => Some((hint, field)),
            _ => self.search(name),
        }
    }

    /// The names to compare a misspelt one with. Of very many, they are those that are about as
    /// long and start alike, so that a suggestion takes no longer in a wider struct.
    pub(crate) fn names_like(&self, name: &str) -> Vec<&str> {
        if self.sorted.len() <= MOST_COMPARED {
            return self.sorted.iter().map(|field| &*field.name).collect();
        }
        let lengths = name.len().saturating_sub(2)..=name.len() + 2;
        let around = lengths.flat_map(|length| {
            let at = self.sorted.partition_point(|it| (it.name.len(), &*it.name) < (length, name));
            self.sorted[at.saturating_sub(NEIGHBOURS)..].iter().take(2 * NEIGHBOURS)
        });
        around.map(|field| &*field.name).collect()
    }

    #[inline(never)]
    fn search(&self, name: &str) -> Option<(usize, &Field)> {
        let order = |field: &Field| (field.name.len(), &*field.name).cmp(&(name.len(), name));
        self.sorted.binary_search_by(order).ok().map(|at| (at, &self.sorted[at]))
    }
}

#[inline]
fn slot(name: &str) -> usize {
    let [first, .., last] = *name.as_bytes() else { return 0 };
    (name.len() * 9 + usize::from(first) * 5 + usize::from(last)) % SLOTS
}

impl Deref for Fields {
    type Target = [Field];

    #[inline]
    fn deref(&self) -> &[Field] {
        &self.sorted
    }
}

impl DerefMut for Fields {
    fn deref_mut(&mut self) -> &mut [Field] {
        &mut self.sorted
    }
}

impl<'f> IntoIterator for &'f Fields {
    type Item = &'f Field;
    type IntoIter = std::slice::Iter<'f, Field>;

    fn into_iter(self) -> Self::IntoIter {
        self.sorted.iter()
    }
}
