//! The core API group, in parts.

pub(super) mod config;
pub(super) mod event;
pub(super) mod namespace;
pub(super) mod node;
pub(super) mod pod;
pub(super) mod replication_controller;
pub(super) mod service;
pub(super) mod volume;

use crate::document::{Arena, Decoded, Map, Node, is_zero};

/// An old single field beside the list that replaced it. When they disagree, the old one wins.
fn first_and_all<'a>(
    arena: &'a Arena,
    map: Map<'a>,
    single: &'a str,
    list: &'a str,
    wrap: impl Fn(Node<'a>) -> Node<'a>,
    unwrap: impl Fn(Node<'a>) -> Option<Node<'a>>,
) -> Map<'a> {
    let first = map.items(list).first().copied().and_then(unwrap);
    match map.get(single) {
        Some(value) if first != Some(value) => map.with(arena, list, arena.list([wrap(value)])),
        _ => map.set(arena, single, first.filter(|&first| !is_zero(first))),
    }
}
