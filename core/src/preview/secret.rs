//! Hiding a Secret's values while keeping what changed.

use crate::document::{Arena, Map, Member, Node};
use crate::schema::Kind;

pub(super) fn is_secret(kind: &Kind) -> bool {
    kind.name == "Secret" && kind.group().is_empty()
}

/// `secret` with each value replaced by `***`, or by `label` where `other` holds another value.
pub(super) fn masked<'a>(
    arena: &'a Arena,
    mut secret: Map<'a>,
    other: Map<'a>,
    label: &'static str,
) -> Map<'a> {
    for keys in [&["data"][..], &["stringData"], &["metadata", "annotations"]] {
        let Some(values) = secret.get_at(keys).and_then(Node::as_map) else { continue };
        let mut others = other.get_at(keys).and_then(Node::as_map).unwrap_or(Map::EMPTY).lookup();
        let mask = |Member { key, value }| match others.get(key) {
            other if keys.len() > 1 && !holds_a_copy(value) && !other.is_some_and(holds_a_copy) => {
                (key, value)
            }
            Some(other) if other != value => (key, label.into()),
            _ => (key, "***".into()),
        };
        secret = secret.with_at(arena, keys, arena.map(values.into_iter().map(mask)));
    }
    secret
}

/// Like kubectl, other deploy tools keep the whole manifest in an annotation.
fn holds_a_copy(annotation: Node<'_>) -> bool {
    let markers = ["\"data\"", "\"stringData\"", "\ndata:", "\nstringData:"];
    annotation.as_str().is_some_and(|text| markers.iter().any(|marker| text.contains(marker)))
}
