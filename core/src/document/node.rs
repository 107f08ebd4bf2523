//! JSON values as cheap handles.
#![allow(missing_docs)]

use std::fmt;
use std::ops::Deref;

use super::key_filter::KeyFilter;
use super::lookup::{position_of, same_name};
use super::{Arena, MemberLookup, json};

/// A JSON value. `==` compares deeply, ignores key order, and tells `1` from `1.0`.
#[derive(Clone, Copy)]
// A tag of one byte would make each copy move the rest unaligned, which stalls the processor.
#[repr(u64)]
pub enum Node<'a> {
    Null,
    Bool(bool),
    Int(i64),
    /// Always finite.
    Float(f64),
    Str(&'a str),
    List(List<'a>),
    Map(Map<'a>),
}

/// The items of a list; dereferences to a slice.
#[derive(Clone, Copy)]
pub struct List<'a>(pub(super) &'a Block<'a, Node<'a>>);

/// The members of an object in input order, each key once; dereferences to a slice.
#[derive(Clone, Copy)]
pub struct Map<'a>(pub(super) &'a Block<'a, Member<'a>>);

#[derive(Clone, Copy, Debug)]
pub struct Member<'a> {
    pub key: &'a str,
    pub value: Node<'a>,
}

/// The contents of a list or map, and the text that they were parsed from, if any.
pub(super) struct Block<'a, T> {
    pub(super) contents: &'a [T],
    pub(super) source: &'a str,
    /// Unused in a list.
    pub(super) keys: KeyFilter,
    /// `source` is what the writer would produce, so it can be copied out whole.
    pub(super) verbatim: bool,
    /// Every member or item was parsed from `source`, and none is shared with another document. The
    /// address of a key therefore tells where in `source` its member begins, unless the key had
    /// escapes.
    pub(super) laid_out: bool,
    pub(super) source_is: SourceIs,
}

/// What the source of a block is the text of.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum SourceIs {
    Own,
    /// Its own, which was checked, but the contents were not built from it.
    Skimmed,
    /// The only member, which the writer can copy between a pair of braces.
    OnlyMember,
    /// The map that this one is an edit of. The writer can copy the members that are left as they were.
    Unedited,
}

impl<'a, T> Block<'a, T> {
    pub(super) const fn built(contents: &'a [T]) -> Self {
        Self {
            contents,
            source: "",
            keys: KeyFilter::ANY,
            verbatim: false,
            laid_out: false,
            source_is: SourceIs::Own,
        }
    }

    /// The text that these contents were parsed from.
    #[inline(always)]
    pub(super) fn own_text(&self) -> Option<&'a str> {
        let is_own = matches!(self.source_is, SourceIs::Own | SourceIs::Skimmed);
        (is_own && !self.source.is_empty()).then_some(self.source)
    }
}

impl<'a> Node<'a> {
    pub fn is_null(self) -> bool {
        matches!(self, Self::Null)
    }

    pub fn is_container(self) -> bool {
        matches!(self, Self::List(_) | Self::Map(_))
    }

    pub fn as_bool(self) -> Option<bool> {
        if let Self::Bool(value) = self { Some(value) } else { None }
    }

    pub fn as_int(self) -> Option<i64> {
        if let Self::Int(value) = self { Some(value) } else { None }
    }

    pub fn as_str(self) -> Option<&'a str> {
        if let Self::Str(text) = self { Some(text) } else { None }
    }

    pub fn as_list(self) -> Option<List<'a>> {
        if let Self::List(list) = self { Some(list) } else { None }
    }

    pub fn as_map(self) -> Option<Map<'a>> {
        if let Self::Map(map) = self { Some(map) } else { None }
    }

    /// The member of that name, if this is a map that has one.
    #[inline]
    pub fn get(self, key: &str) -> Option<Node<'a>> {
        self.as_map()?.get(key)
    }

    /// Whether both are the same value in memory. It never looks inside, so it is false for equal
    /// strings, lists and maps that were built apart.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn same(self, other: Node<'_>) -> bool {
        match (self, other) {
            (Self::Null, Node::Null) => true,
            (Self::Bool(a), Node::Bool(b)) => a == b,
            (Self::Int(a), Node::Int(b)) => a == b,
            (Self::Float(a), Node::Float(b)) => a == b,
            (Self::Str(a), Node::Str(b)) => std::ptr::eq(a, b),
            (Self::List(a), Node::List(b)) => a.same(b),
            (Self::Map(a), Node::Map(b)) => a.same(b),
            _ => false,
        }
    }

    /// Whether this is a list or map that is written as the text that it came from. It holds no float.
    pub(crate) fn is_verbatim(self) -> bool {
        match self {
            Self::List(list) => list.0.verbatim,
            Self::Map(map) => map.0.verbatim,
            _ => false,
        }
    }

    /// Whether both have one JSON type, with integers and floats as two.
    pub fn same_type(self, other: Node<'a>) -> bool {
        std::mem::discriminant(&self) == std::mem::discriminant(&other)
    }

    /// The type for a message, with its article. Messages name types, as values may be secret.
    pub fn type_name(self) -> &'static str {
        match self {
            Self::Null => "null",
            Self::Bool(_) => "a boolean",
            Self::Int(_) => "an integer",
            Self::Float(_) => "a number",
            Self::Str(_) => "a string",
            Self::List(_) => "a list",
            Self::Map(_) => "an object",
        }
    }
}

impl<'a> List<'a> {
    pub const EMPTY: List<'static> = List(&Block::built(&[]));

    pub fn items(self) -> &'a [Node<'a>] {
        self.0.contents
    }

    pub fn same(self, other: List<'_>) -> bool {
        std::ptr::eq(self.0, other.0)
    }
}

impl<'a> Map<'a> {
    pub const EMPTY: Map<'static> = Map(&Block::built(&[]));

    pub fn members(self) -> &'a [Member<'a>] {
        self.0.contents
    }

    pub fn same(self, other: Map<'_>) -> bool {
        std::ptr::eq(self.0, other.0)
    }

    /// Whether both were parsed from equal text, which is quicker to learn than that they are equal.
    #[inline]
    pub(crate) fn has_text_of(self, other: Map<'_>) -> bool {
        self.0.own_text().zip(other.0.own_text()).is_some_and(|(a, b)| same_name(a, b))
    }

    /// Scans the members. For many keys of one map, use [`lookup`](Self::lookup).
    #[inline]
    pub fn get(self, key: &str) -> Option<Node<'a>> {
        self.find(key).map(|(_, member)| member.value)
    }

    /// The member of that name, and its position.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn find(self, key: &str) -> Option<(usize, &'a Member<'a>)> {
        if !self.0.keys.may_hold(key) {
            return None;
        }
        self.scan(key).map(|at| (at, &self.members()[at]))
    }

    /// WebAssembly has no room for a copy in every caller.
    #[cfg_attr(target_arch = "wasm32", inline(never))]
    #[cfg_attr(not(target_arch = "wasm32"), inline)]
    fn scan(self, key: &str) -> Option<usize> {
        position_of(self.members(), key)
    }

    /// This map with no other member than the one of that name.
    #[inline]
    pub(crate) fn only(self, arena: &'a Arena, key: &str) -> Map<'a> {
        let Some((at, _)) = self.find(key) else { return Map::EMPTY };
        let mut block = Block::built(&self.members()[at..=at]);
        if let Some(source) = self.verbatim_member(at) {
            (block.source, block.source_is) = (source, SourceIs::OnlyMember);
        }
        Map(arena.alloc(block))
    }

    #[inline]
    fn verbatim_member(self, at: usize) -> Option<&'a str> {
        let Block { source, verbatim: true, laid_out: true, .. } = *self.0 else { return None };
        let next = self.members().get(at + 1).map_or(Some(source.len()), |m| self.start_of(m))?;
        source.get(self.start_of(&self[at])?..next - 1)
    }

    /// Where a member of a map that is laid out begins in its source, unless its key is escaped.
    #[inline]
    pub(super) fn start_of(self, member: &Member<'_>) -> Option<usize> {
        let offset = member.key.as_ptr().addr().wrapping_sub(self.0.source.as_ptr().addr() + 1);
        (offset < self.0.source.len()).then_some(offset)
    }

    pub fn get_str(self, key: &str) -> Option<&'a str> {
        self.get(key)?.as_str()
    }

    pub fn get_list(self, key: &str) -> Option<List<'a>> {
        self.get(key)?.as_list()
    }

    pub fn get_map(self, key: &str) -> Option<Map<'a>> {
        self.get(key)?.as_map()
    }

    /// The value below a chain of keys.
    #[inline]
    pub fn get_at(self, keys: &[&str]) -> Option<Node<'a>> {
        let mut node = Node::Map(self);
        for key in keys {
            node = node.get(key)?;
        }
        Some(node)
    }

    pub(crate) fn lookup(self) -> MemberLookup<'a> {
        MemberLookup::new(self.members(), self.0.keys)
    }

    /// This map with one member set, in its old place or else last.
    pub fn with(self, arena: &'a Arena, key: &'a str, value: impl Into<Node<'a>>) -> Map<'a> {
        let value = value.into();
        let position = self.find(key).map(|(position, _)| position);
        if position.is_some_and(|position| self[position].value.same(value)) {
            return self;
        }
        let mut members = arena.vec(self.len() + 1);
        members.extend_from_slice(&self);
        match position {
            Some(position) => members[position].value = value,
            None => members.push(Member { key, value }),
        }
        arena.edit_of(self, members.leak(), self.0.keys.with(key))
    }

    pub fn without(self, arena: &'a Arena, key: &str) -> Map<'a> {
        if self.get(key).is_none() {
            return self;
        }
        let others = self.into_iter().filter(|member| !same_name(member.key, key));
        arena.edit_of(self, arena.collect(others).leak(), self.0.keys)
    }

    /// This map with the value below a chain of keys set, making the maps on the way.
    pub fn with_at(
        self,
        arena: &'a Arena,
        keys: &[&'a str],
        value: impl Into<Node<'a>>,
    ) -> Map<'a> {
        match keys {
            [] => self,
            [key] => self.with(arena, key, value),
            [key, rest @ ..] => {
                let inner = self.get_map(key).unwrap_or(Map::EMPTY);
                self.with(arena, key, inner.with_at(arena, rest, value.into()))
            }
        }
    }

    /// This map without the value below a chain of keys. The maps on the way stay.
    pub fn without_at(self, arena: &'a Arena, keys: &[&'a str]) -> Map<'a> {
        match keys {
            [] => self,
            [key] => self.without(arena, key),
            [key, rest @ ..] => match self.get_map(key) {
                Some(inner) => self.with(arena, key, inner.without_at(arena, rest)),
                None => self,
            },
        }
    }
}

impl<'a> Deref for List<'a> {
    type Target = [Node<'a>];

    fn deref(&self) -> &Self::Target {
        self.items()
    }
}

impl<'a> Deref for Map<'a> {
    type Target = [Member<'a>];

    fn deref(&self) -> &Self::Target {
        self.members()
    }
}

impl<'a> IntoIterator for List<'a> {
    type Item = Node<'a>;
    type IntoIter = std::iter::Copied<std::slice::Iter<'a, Node<'a>>>;

    fn into_iter(self) -> Self::IntoIter {
        self.items().iter().copied()
    }
}

impl<'a> IntoIterator for Map<'a> {
    type Item = Member<'a>;
    type IntoIter = std::iter::Copied<std::slice::Iter<'a, Member<'a>>>;

    fn into_iter(self) -> Self::IntoIter {
        self.members().iter().copied()
    }
}

impl<'a, V: Into<Node<'a>>> From<(&'a str, V)> for Member<'a> {
    fn from((key, value): (&'a str, V)) -> Self {
        Self { key, value: value.into() }
    }
}

macro_rules! node_from {
    ($($variant:ident($type:ty)),*) => {$(
        impl<'a> From<$type> for Node<'a> {
            fn from(value: $type) -> Self {
                Self::$variant(value)
            }
        }
    )*};
}
node_from!(Bool(bool), Int(i64), Str(&'a str), List(List<'a>), Map(Map<'a>));

impl fmt::Debug for Node<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&json::write(*self))
    }
}

impl fmt::Debug for List<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Node::List(*self).fmt(f)
    }
}

impl fmt::Debug for Map<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Node::Map(*self).fmt(f)
    }
}
