//! Reading and changing decoded objects, in which an absent field is Go's zero value.
#![allow(missing_docs)]

use std::convert::Infallible;

use crate::document::{Arena, Map, Node};

pub trait Decoded<'a>: Sized {
    fn text(self, key: &str) -> &'a str;
    fn number(self, key: &str) -> i64;
    fn items(self, key: &str) -> &'a [Node<'a>];
    /// The objects in a list.
    fn objects(self, key: &str) -> impl Iterator<Item = Map<'a>> + Clone + use<'a, Self>;
    /// The map below a chain of keys.
    fn part(self, keys: &[&str]) -> Map<'a>;
    /// With a member set, or removed on `None`.
    fn set(self, arena: &'a Arena, key: &'a str, value: Option<Node<'a>>) -> Self;
    /// With a member set, unless it already is.
    fn or_set(self, arena: &'a Arena, key: &'a str, value: impl Into<Node<'a>>) -> Self;
    /// With one more item at the end of a list, which may be absent.
    fn with_item(self, arena: &'a Arena, key: &'a str, item: impl Into<Node<'a>>) -> Self;
    /// With the members of `other` that it lacks.
    fn filled_from(self, arena: &'a Arena, other: Map<'a>) -> Self;
    /// With the map below a chain of keys changed. An absent one stays absent if it gains nothing.
    fn edit(self, arena: &'a Arena, keys: &[&'a str], edit: impl FnOnce(Self) -> Self) -> Self;
    /// With each object in a list changed.
    fn edit_each(self, arena: &'a Arena, key: &'a str, edit: impl FnMut(Self) -> Self) -> Self;
}

impl<'a> Decoded<'a> for Map<'a> {
    #[inline]
    fn text(self, key: &str) -> &'a str {
        self.get_str(key).unwrap_or_default()
    }

    fn number(self, key: &str) -> i64 {
        self.get(key).and_then(Node::as_int).unwrap_or_default()
    }

    fn items(self, key: &str) -> &'a [Node<'a>] {
        self.get_list(key).map_or(&[], |list| list.items())
    }

    fn objects(self, key: &str) -> impl Iterator<Item = Map<'a>> + Clone + use<'a> {
        self.items(key).iter().filter_map(|item| item.as_map())
    }

    #[inline]
    fn part(self, keys: &[&str]) -> Map<'a> {
        self.get_at(keys).and_then(Node::as_map).unwrap_or(Map::EMPTY)
    }

    fn set(self, arena: &'a Arena, key: &'a str, value: Option<Node<'a>>) -> Self {
        match value {
            _ if self.get(key) == value => self,
            Some(value) => self.with(arena, key, value),
            None => self.without(arena, key),
        }
    }

    fn or_set(self, arena: &'a Arena, key: &'a str, value: impl Into<Node<'a>>) -> Self {
        if self.get(key).is_none_or(Node::is_null) { self.with(arena, key, value) } else { self }
    }

    fn with_item(self, arena: &'a Arena, key: &'a str, item: impl Into<Node<'a>>) -> Self {
        self.with(arena, key, arena.list(self.items(key).iter().copied().chain([item.into()])))
    }

    fn filled_from(self, arena: &'a Arena, other: Map<'a>) -> Self {
        let mut own = self.lookup();
        let new = arena.collect(other.into_iter().filter(|member| own.get(member.key).is_none()));
        if new.is_empty() { self } else { arena.map(self.into_iter().chain(new)) }
    }

    fn edit(self, arena: &'a Arena, keys: &[&'a str], edit: impl FnOnce(Self) -> Self) -> Self {
        let before = self.part(keys);
        let after = edit(before);
        if after.same(before) { self } else { self.with_at(arena, keys, after) }
    }

    fn edit_each(self, arena: &'a Arena, key: &'a str, mut edit: impl FnMut(Self) -> Self) -> Self {
        let Some(list) = self.get_list(key) else { return self };
        let Ok(list) = arena.edit_list(list, |_, item| {
            Ok::<_, Infallible>(Some(item.as_map().map_or(item, |object| edit(object).into())))
        });
        self.with(arena, key, list)
    }
}

/// Whether Go's `omitempty` would leave this value out.
#[inline]
pub(crate) fn is_zero(node: Node<'_>) -> bool {
    match node {
        Node::Null => true,
        Node::Bool(value) => !value,
        Node::Int(value) => value == 0,
        Node::Float(value) => value == 0.0,
        Node::Str(text) => text.is_empty(),
        Node::List(list) => list.is_empty(),
        Node::Map(map) => map.is_empty(),
    }
}
