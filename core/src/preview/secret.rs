//! Hiding a Secret's values while keeping what changed.

use crate::document::{Arena, Map, Member, Node};
use crate::schema::Kind;

/// Deploy tools keep tokens and copies of the manifest in annotations, in any encoding.
const HIDDEN: [&[&str]; 3] = [&["data"], &["stringData"], &["metadata", "annotations"]];

pub(super) fn is_secret(kind: &Kind) -> bool {
    kind.name == "Secret" && kind.group().is_empty()
}

/// `secret` with each value and each annotation replaced by `***`.
pub fn masked_secret<'a>(arena: &'a Arena, secret: Map<'a>) -> Map<'a> {
    masked(arena, secret, Map::EMPTY, "***")
}

/// Two versions of a Secret, masked so that they differ where their values do.
pub(super) fn masked_pair<'a>(
    arena: &'a Arena,
    before: Map<'a>,
    after: Map<'a>,
) -> (Map<'a>, Map<'a>) {
    (masked(arena, before, after, "*** (before)"), masked(arena, after, before, "*** (after)"))
}

/// `secret` with each value replaced by `***`, or by `label` where `other` holds another value.
fn masked<'a>(
    arena: &'a Arena,
    mut secret: Map<'a>,
    other: Map<'a>,
    label: &'static str,
) -> Map<'a> {
    for keys in HIDDEN {
        let mut others = other.get_at(keys).and_then(Node::as_map).unwrap_or(Map::EMPTY).lookup();
        let mask = |Member { key, value }| match others.get(key) {
            Some(other) if other != value => (key, label),
            _ => (key, "***"),
        };
        let hidden: Node<'a> = match secret.get_at(keys) {
            None | Some(Node::Null) => continue,
            Some(Node::Map(values)) => arena.map(values.into_iter().map(mask)).into(),
            Some(_) => "***".into(),
        };
        secret = secret.with_at(arena, keys, hidden);
    }
    secret
}
