//! Hiding a Secret's values while keeping what changed.

use crate::document::{Arena, Map, Member, Node, is_secret_kind};
use crate::schema::Kind;

// All else is hidden, since a value may stand under a misspelt or misplaced key. So are annotations,
// where deploy tools keep tokens and copies of the manifest, in any encoding.
const SHOWN_SCALARS: [&str; 4] = ["apiVersion", "kind", "type", "immutable"];
const SHOWN_METADATA_SCALARS: [&str; 10] = [
    "name",
    "generateName",
    "namespace",
    "uid",
    "resourceVersion",
    "generation",
    "creationTimestamp",
    "deletionTimestamp",
    "deletionGracePeriodSeconds",
    "selfLink",
];
const SHOWN_METADATA_LISTS: [&str; 3] = ["finalizers", "ownerReferences", "managedFields"];

const MASK: &str = "***";

pub(super) fn is_secret(kind: &Kind) -> bool {
    is_secret_kind(&kind.name)
}

/// `secret` with `***` for each value that is not known to be harmless.
pub(super) fn masked_secret<'a>(arena: &'a Arena, secret: Map<'a>) -> Map<'a> {
    masked(arena, secret, Map::EMPTY, MASK)
}

/// Two versions of a Secret, masked so that they differ where their values do.
pub(super) fn masked_pair<'a>(
    arena: &'a Arena,
    before: Map<'a>,
    after: Map<'a>,
) -> (Map<'a>, Map<'a>) {
    (masked(arena, before, after, "*** (before)"), masked(arena, after, before, "*** (after)"))
}

/// `secret` with each hidden value as `***`, or as `label` where `other` holds another value.
fn masked<'a>(arena: &'a Arena, secret: Map<'a>, other: Map<'a>, label: &'static str) -> Map<'a> {
    let mask = Mask { arena, label };
    mask.each(secret, other.into(), |Member { key, value }, other| match value {
        Node::Map(metadata) if key == "metadata" => mask.metadata(metadata, other),
        _ if SHOWN_SCALARS.contains(&key) && !value.is_container() => value,
        _ => mask.values(value, other),
    })
}

/// In each method, `other` is the same place in the other version, or null.
#[derive(Clone, Copy)]
struct Mask<'a> {
    arena: &'a Arena,
    label: &'static str,
}

impl<'a> Mask<'a> {
    fn metadata(self, metadata: Map<'a>, other: Node<'a>) -> Node<'a> {
        let label = |label: Member<'a>, other| match label.value {
            misplaced if misplaced.is_container() => self.values(misplaced, other),
            text => text,
        };
        let member = |Member { key, value }: Member<'a>, other| match value {
            Node::Map(labels) if key == "labels" => self.each(labels, other, label).into(),
            Node::List(_) if SHOWN_METADATA_LISTS.contains(&key) => value,
            _ if SHOWN_METADATA_SCALARS.contains(&key) && !value.is_container() => value,
            _ => self.values(value, other),
        };
        self.each(metadata, other, member).into()
    }

    /// A map keeps its keys.
    fn values(self, value: Node<'a>, other: Node<'a>) -> Node<'a> {
        match value {
            Node::Null => value,
            Node::Map(values) => {
                self.each(values, other, |it, other| self.one(it.value, other)).into()
            }
            _ => self.one(value, other),
        }
    }

    fn one(self, value: Node<'a>, other: Node<'a>) -> Node<'a> {
        if other.is_null() || other == value { MASK.into() } else { self.label.into() }
    }

    fn each(
        self,
        members: Map<'a>,
        other: Node<'a>,
        shown: impl Fn(Member<'a>, Node<'a>) -> Node<'a>,
    ) -> Map<'a> {
        let mut others = other.as_map().unwrap_or(Map::EMPTY).lookup();
        self.arena.map(members.into_iter().map(|member| {
            (member.key, shown(member, others.get(member.key).unwrap_or(Node::Null)))
        }))
    }
}
