//! Reading the members of a schema document, with errors that say where.

use crate::document::{Map, Node};
use crate::error::{Error, ErrorKind, Result};

pub(super) fn invalid(message: impl Into<String>) -> Error {
    Error::new(ErrorKind::InvalidSchema, message)
}

/// A JSON type that a member must have.
pub(super) trait FromNode<'a>: Sized {
    const NAME: &'static str;

    fn from_node(node: Node<'a>) -> Option<Self>;
}

macro_rules! from_node {
    ($($type:ty: $name:literal, $convert:expr;)*) => {$(
        impl<'a> FromNode<'a> for $type {
            const NAME: &'static str = $name;

            fn from_node(node: Node<'a>) -> Option<Self> {
                $convert(node)
            }
        }
    )*};
}

from_node! {
    bool: "a boolean", Node::as_bool;
    &'a str: "a string", Node::as_str;
    Map<'a>: "an object", Node::as_map;
    &'a [Node<'a>]: "a list", |node: Node<'a>| node.as_list().map(|list| list.items());
}

pub(super) fn expect<'a, T: FromNode<'a>>(node: Node<'a>) -> Result<T> {
    T::from_node(node)
        .ok_or_else(|| invalid(format!("expected {}, but found {}", T::NAME, node.type_name())))
}

/// Reads a member, unless it is absent or null, and puts its key in the path of any error.
pub(super) fn inside<'a, T: FromNode<'a>, R>(
    map: Map<'a>,
    key: &str,
    read: impl FnOnce(T) -> Result<R>,
) -> Result<Option<R>> {
    match map.get(key) {
        None | Some(Node::Null) => Ok(None),
        Some(node) => expect(node).and_then(read).map(Some).map_err(|error| error.within(key)),
    }
}

/// As [`inside`], for a member that must be there.
pub(super) fn inside_required<'a, T: FromNode<'a>, R>(
    map: Map<'a>,
    key: &str,
    read: impl FnOnce(T) -> Result<R>,
) -> Result<R> {
    inside(map, key, read)?
        .ok_or_else(|| invalid(format!("expected {}, but found nothing", T::NAME)).within(key))
}

pub(super) fn optional<'a, T: FromNode<'a>>(map: Map<'a>, key: &str) -> Result<Option<T>> {
    inside(map, key, Ok)
}

pub(super) fn required<'a, T: FromNode<'a>>(map: Map<'a>, key: &str) -> Result<T> {
    inside_required(map, key, Ok)
}

pub(super) fn flag(map: Map<'_>, key: &str) -> Result<bool> {
    Ok(optional(map, key)?.unwrap_or(false))
}

/// Reads each item, and puts its index in the path of any error.
pub(super) fn each<'a, T: FromNode<'a>, R>(
    items: &[Node<'a>],
    mut read: impl FnMut(T) -> Result<R>,
) -> Result<Vec<R>> {
    let read = |(index, &item)| expect(item).and_then(&mut read).map_err(|e| e.within(index));
    items.iter().enumerate().map(read).collect()
}
