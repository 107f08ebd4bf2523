//! The memory of one call.
#![allow(missing_docs)]

use bumpalo::Bump;

use super::node::{Block, List, Map, Member, Node};
use crate::error::Result;

pub(crate) type ArenaVec<'a, T> = bumpalo::collections::Vec<'a, T>;
pub(crate) type ArenaString<'a> = bumpalo::collections::String<'a>;

/// Beyond this, an arena grows only as it fills, so that refusing a large input costs little.
const MAX_PLANNED_TEXT_BYTES: usize = 32 << 20;
const PAGE: usize = 4096;

/// Holds every node of one call, and frees them all at once. It runs no destructors.
pub struct Arena(pub(super) Bump);

impl Default for Arena {
    fn default() -> Self {
        Self::new()
    }
}

impl Arena {
    pub fn new() -> Self {
        Self(Bump::new())
    }

    /// An arena for a call on so many bytes of JSON text.
    pub fn for_text(bytes: usize) -> Self {
        let arena = Self::new();
        arena.reserve_for_text(bytes);
        arena
    }

    /// Makes room for a call on so many bytes of JSON text, which seldom needs 8.5 times as many.
    pub fn reserve_for_text(&self, bytes: usize) {
        let most = bytes.min(MAX_PLANNED_TEXT_BYTES) * 17 / 2;
        // A second piece would be twice the first, and many calls need none.
        let first = if most < 64 * PAGE { most } else { most / 3 };
        // Pieces are rounded up to pages, bookkeeping included. Freeing gives the room back.
        drop(self.vec::<u8>((first / PAGE).max(1) * PAGE - 64));
    }

    pub fn alloc<T>(&self, value: T) -> &T {
        self.0.alloc(value)
    }

    pub fn str(&self, text: &str) -> &str {
        self.0.alloc_str(text)
    }

    /// A growable string. Its `into_bump_str` lives as long as the arena.
    #[inline]
    pub(crate) fn string(&self, capacity: usize) -> ArenaString<'_> {
        ArenaString::with_capacity_in(capacity, &self.0)
    }

    pub fn concat(&self, parts: &[&str]) -> &str {
        let length = parts.iter().map(|part| part.len()).sum();
        let mut text = bumpalo::collections::String::with_capacity_in(length, &self.0);
        parts.iter().for_each(|part| text.push_str(part));
        text.into_bump_str()
    }

    pub(crate) fn used_bytes(&self) -> usize {
        self.0.allocated_bytes() - self.0.chunk_capacity()
    }

    /// A growable vector. Its `into_bump_slice` lives as long as the arena.
    #[inline]
    pub fn vec<T>(&self, capacity: usize) -> ArenaVec<'_, T> {
        let vec = ArenaVec::with_capacity_in(capacity, &self.0);
        // Only a large input has long vectors. The free room of a piece lies below its latest use.
        #[cfg(target_os = "linux")]
        if capacity >= 1 << 15 {
            let start = <*const T>::addr(vec.as_ptr());
            let end = start + capacity * size_of::<T>();
            super::huge_pages::request(start.saturating_sub(self.0.chunk_capacity())..end);
        }
        vec
    }

    pub fn collect<T>(&self, values: impl IntoIterator<Item = T>) -> ArenaVec<'_, T> {
        let values = values.into_iter();
        let (least, most) = values.size_hint();
        let mut collected = self.vec(most.unwrap_or(least));
        values.for_each(|value| collected.push(value));
        collected
    }

    pub fn try_collect<T>(
        &self,
        values: impl IntoIterator<Item = Result<T>>,
    ) -> Result<ArenaVec<'_, T>> {
        let values = values.into_iter();
        let mut collected = self.vec(values.size_hint().0);
        for value in values {
            collected.push(value?);
        }
        Ok(collected)
    }

    pub fn list<'a>(&'a self, items: impl IntoIterator<Item = impl Into<Node<'a>>>) -> List<'a> {
        self.finish_list(self.collect(items.into_iter().map(Into::into)))
    }

    /// A map of members or of `(key, value)` pairs. No key may come twice.
    pub fn map<'a>(&'a self, members: impl IntoIterator<Item = impl Into<Member<'a>>>) -> Map<'a> {
        self.finish_map(self.collect(members.into_iter().map(Into::into)))
    }

    #[inline]
    pub fn finish_list<'a>(&'a self, items: ArenaVec<'a, Node<'a>>) -> List<'a> {
        List(self.alloc(Block::built(items.into_bump_slice())))
    }

    /// No key may come twice.
    #[inline]
    pub fn finish_map<'a>(&'a self, members: ArenaVec<'a, Member<'a>>) -> Map<'a> {
        Map(self.alloc(Block::built(members.into_bump_slice())))
    }

    /// A map of members whose keys may repeat: the last value wins, in the first one's place.
    pub fn map_last_wins<'a>(&'a self, members: &[Member<'a>]) -> Map<'a> {
        let mut keys = super::hash::Numbering::new(self, members.len());
        let mut unique: ArenaVec<'a, Member<'a>> = self.vec(members.len());
        for member in members {
            match unique.get_mut(keys.insert(member.key)) {
                Some(earlier) => earlier.value = member.value,
                None => unique.push(*member),
            }
        }
        self.finish_map(unique)
    }

    /// `list` with each item changed, or dropped on `None`. With no change it is `list` itself.
    pub fn edit_list<'a, E>(
        &'a self,
        list: List<'a>,
        edit: impl FnMut(usize, Node<'a>) -> Result<Option<Node<'a>>, E>,
    ) -> Result<List<'a>, E> {
        let edited = self.edit(list.items(), edit, |a, b| a.same(b))?;
        Ok(edited.map_or(list, |items| self.finish_list(items)))
    }

    /// `map` with each value changed, or dropped on `None`. With no change it is `map` itself.
    pub fn edit_map<'a, E>(
        &'a self,
        map: Map<'a>,
        mut edit: impl FnMut(&'a str, Node<'a>) -> Result<Option<Node<'a>>, E>,
    ) -> Result<Map<'a>, E> {
        let edit =
            |_, Member { key, value }| Ok(edit(key, value)?.map(|value| Member { key, value }));
        let edited = self.edit(map.members(), edit, |a, b| a.value.same(b.value))?;
        Ok(edited.map_or(map, |members| self.finish_map(members)))
    }

    /// Copies `values` only once the first of them changes.
    #[inline]
    fn edit<'a, T: Copy, E>(
        &'a self,
        values: &[T],
        mut edit: impl FnMut(usize, T) -> Result<Option<T>, E>,
        same: impl Fn(T, T) -> bool,
    ) -> Result<Option<ArenaVec<'a, T>>, E> {
        let mut copy: Option<ArenaVec<'a, T>> = None;
        for (index, &value) in values.iter().enumerate() {
            let edited = edit(index, value)?;
            if copy.is_none() && !edited.is_some_and(|edited| same(edited, value)) {
                copy.insert(self.vec(values.len())).extend_from_slice_copy(&values[..index]);
            }
            if let (Some(copy), Some(edited)) = (&mut copy, edited) {
                copy.push(edited);
            }
        }
        Ok(copy)
    }
}
