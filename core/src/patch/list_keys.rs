//! The fields that tell the items of a list apart on a server.

use crate::document::{Arena, Member, Node, json};
use crate::schema::{Name, Shape};

/// A list's `x-kubernetes-list-map-keys`, with the type of its items, which has their defaults.
#[derive(Clone, Copy)]
pub(crate) struct ListKeys<'a> {
    pub(crate) names: &'a [Name],
    pub(crate) item: &'a Shape,
}

impl<'a> ListKeys<'a> {
    /// The key fields of `item`, with defaults for those that it leaves out. For a Service's port
    /// `{port: 53, name: dns}` they are `port: 53` and `protocol: TCP`.
    #[inline]
    pub(crate) fn of(self, arena: &'a Arena, item: Node<'a>) -> impl Iterator<Item = Member<'a>> {
        self.names.iter().filter_map(move |key| {
            let value = item.get(key).or_else(|| default_value(arena, self.item, key))?;
            Some(Member { key, value })
        })
    }
}

/// What a field counts as when an item leaves it out (`getAssociativeKeyDefault`).
pub(crate) fn default_value<'a>(arena: &'a Arena, item: &'a Shape, name: &str) -> Option<Node<'a>> {
    let Shape::Object(object) = item else { return None };
    json::parse(arena, object.field(name)?.default.as_ref()?).ok()
}
