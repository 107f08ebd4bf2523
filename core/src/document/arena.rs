//! The memory of one call.
#![allow(missing_docs)]

use std::cell::Cell;

use bumpalo::{Bump, collections};

use super::hash::KeyIndex;
use super::key_filter::{KeyFilter, SeenKeys};
use super::node::{Block, List, Map, Member, Node, SourceIs};
use super::scratch::Scratch;
use super::vec::{ArenaString, ArenaVec};
use crate::error::Result;

/// The most that an arena takes before it is needed. glibc keeps a freed block of this size for the
/// next call, but returns one of 32 MiB to the system.
const MAX_PLANNED_BYTES: usize = 28 << 20;

/// A call seldom needs more than 8 times its JSON text.
fn planned_bytes(text_bytes: usize) -> usize {
    text_bytes.saturating_mul(8).min(MAX_PLANNED_BYTES)
}

/// Holds every node of one call, and frees them all at once. It runs no destructors.
#[derive(Default)]
pub struct Arena {
    bump: Bump,
    scratch: Cell<Option<Scratch<'static>>>,
}

impl Arena {
    pub fn new() -> Self {
        Self::default()
    }

    /// An arena for a call on so many bytes of JSON text.
    pub fn for_text(bytes: usize) -> Self {
        Self { bump: Bump::with_capacity(planned_bytes(bytes)), scratch: Cell::default() }
    }

    /// Makes room for a call on so many bytes of JSON text.
    pub fn reserve_for_text(&self, bytes: usize) {
        // bumpalo takes back its latest allocation, and keeps the chunk that it lay in.
        drop(self.vec::<u8>(planned_bytes(bytes)));
    }

    /// Frees every node, and gives the size of the block that it keeps for new ones.
    pub(super) fn reset(&mut self) -> usize {
        self.bump.reset();
        self.bump.chunk_capacity()
    }

    #[inline]
    pub(super) fn take_scratch(&self) -> Scratch<'static> {
        self.scratch.take().unwrap_or_default()
    }

    /// Keeps the buffers for the next one who takes them.
    #[inline]
    pub(super) fn keep_scratch(&self, scratch: Scratch<'_>) {
        self.scratch.set(Some(scratch.emptied()));
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn alloc<T>(&self, value: T) -> &T {
        self.bump.alloc(value)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn slice<T: Copy>(&self, values: &[T]) -> &[T] {
        // Most are this short, and in WebAssembly a copy of unknown length is a call into the host.
        if cfg!(target_arch = "wasm32") {
            match *values {
                [a] => return self.alloc([a]),
                [a, b] => return self.alloc([a, b]),
                [a, b, c] => return self.alloc([a, b, c]),
                _ => {}
            }
        }
        self.bump.alloc_slice_copy(values)
    }

    pub fn str(&self, text: &str) -> &str {
        self.bump.alloc_str(text)
    }

    #[inline]
    pub(crate) fn string(&self, capacity: usize) -> ArenaString<'_> {
        ArenaString(collections::String::with_capacity_in(capacity, &self.bump))
    }

    pub fn concat(&self, parts: &[&str]) -> &str {
        let mut text = self.string(parts.iter().map(|part| part.len()).sum());
        parts.iter().for_each(|part| text.push_str(part));
        text.leak()
    }

    pub(crate) fn used_bytes(&self) -> usize {
        self.bump.allocated_bytes() - self.bump.chunk_capacity()
    }

    #[inline]
    pub fn vec<T: Copy>(&self, capacity: usize) -> ArenaVec<'_, T> {
        ArenaVec(collections::Vec::with_capacity_in(capacity, &self.bump))
    }

    /// So many copies of `value`.
    #[inline]
    pub fn repeat<T: Copy>(&self, value: T, count: usize) -> ArenaVec<'_, T> {
        let mut copies = self.vec(count);
        copies.0.resize(count, value);
        copies
    }

    pub fn collect<T: Copy>(&self, values: impl IntoIterator<Item = T>) -> ArenaVec<'_, T> {
        let values = values.into_iter();
        let (least, most) = values.size_hint();
        let mut collected = self.vec(most.unwrap_or(least));
        values.for_each(|value| collected.push(value));
        collected
    }

    pub fn try_collect<T: Copy>(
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
        List(self.alloc(Block::built(items.leak())))
    }

    /// No key may come twice.
    #[inline]
    pub fn finish_map<'a>(&'a self, members: ArenaVec<'a, Member<'a>>) -> Map<'a> {
        self.map_of(members.leak(), KeyFilter::ANY)
    }

    /// As [`finish_map`](Self::finish_map), for members of which most are those of `unedited`.
    #[inline]
    pub(crate) fn finish_edit<'a>(
        &'a self,
        unedited: Map<'a>,
        members: ArenaVec<'a, Member<'a>>,
    ) -> Map<'a> {
        self.edit_of(unedited, members.leak(), KeyFilter::ANY)
    }

    #[inline]
    pub(super) fn edit_of<'a>(
        &'a self,
        unedited: Map<'a>,
        members: &'a [Member<'a>],
        keys: KeyFilter,
    ) -> Map<'a> {
        let (source, source_is) = (unedited.0.source, SourceIs::Unedited);
        Map(self.alloc(Block { keys, source, source_is, ..Block::built(members) }))
    }

    #[inline]
    fn map_of<'a>(&'a self, members: &'a [Member<'a>], keys: KeyFilter) -> Map<'a> {
        Map(self.alloc(Block { keys, ..Block::built(members) }))
    }

    /// A map of members whose keys may repeat: the last value wins, in the first one's place.
    pub fn map_last_wins<'a>(&'a self, members: &[Member<'a>]) -> Map<'a> {
        let seen = SeenKeys::of(members);
        if !seen.has_repeats(members, |member| member.key.as_bytes()) {
            return self.map_of(self.slice(members), seen.filter());
        }
        let mut keys = KeyIndex::with_capacity(members.len());
        let mut unique: ArenaVec<'a, Member<'a>> = self.vec(members.len());
        for &member in members {
            match unique.get_mut(keys.insert(member.key)) {
                Some(earlier) => earlier.value = member.value,
                None => unique.push(member),
            }
        }
        self.map_of(unique.leak(), seen.filter())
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
        Ok(edited.map_or(map, |members| self.edit_of(map, members.leak(), map.0.keys)))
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
                copy.insert(self.vec(values.len())).extend_from_slice(&values[..index]);
            }
            if let (Some(copy), Some(edited)) = (&mut copy, edited) {
                copy.push(edited);
            }
        }
        Ok(copy)
    }
}
