//! What Go remembers of how a value was written, though its JSON no longer shows it.
//!
//! An empty list is not a nil one, and `1024Mi` is not `1Gi`, until storage has levelled them.
//! Where the server compares Go values field by field, such a spelling counts as a change.

use std::convert::Infallible;

use super::meaning::member_type;
use crate::document::{Arena, Map, Member, Node, json};
use crate::quantity;
use crate::schema::{ListKind, Scalar, Schema, Shape, TypeId};

/// How the server compares two Go values.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Comparison {
    /// Field by field, which shows every spelling.
    Exact,
    /// By meaning, which shows only the fractions of a second that storage cuts off.
    Semantic,
}

impl Comparison {
    /// Whether `given` differs from `decoded`, its own round trip.
    pub(super) fn shows(
        self,
        schema: &Schema,
        id: TypeId,
        given: Node<'_>,
        decoded: Node<'_>,
    ) -> bool {
        match (&schema.ty(id).shape, given, decoded) {
            _ if given.same(decoded) => false,
            (Shape::Scalar(Scalar::Time), Node::Str(text), _) => has_fraction(text),
            (Shape::List(list), Node::List(given), Node::List(decoded)) => {
                given.into_iter().zip(decoded).any(|(a, b)| self.shows(schema, list.item, a, b))
            }
            (Shape::Object(object), Node::Map(given), Node::Map(decoded)) => {
                let shows = |key: &str, given: Node<'_>, decoded: Node<'_>| {
                    !given.same(decoded)
                        && member_type(schema, id, key)
                            .is_some_and(|id| self.shows(schema, id, given, decoded))
                };
                let mut in_decoded = decoded.lookup();
                let written = |it: Member<'_>| {
                    shows(it.key, it.value, in_decoded.get(it.key).unwrap_or(Node::Null))
                };
                // A quantity that is left out is stored as "0".
                let added = |it: Member<'_>| {
                    object.field(it.key).is_some()
                        && given.get(it.key).is_none()
                        && shows(it.key, Node::Null, it.value)
                };
                given.into_iter().any(written)
                    || (self == Self::Exact && decoded.into_iter().any(added))
            }
            _ if self == Self::Semantic => false,
            (Shape::Scalar(Scalar::Quantity), Node::Str(text), Node::Str(stored)) => {
                !quantity::read_alike(text.trim(), stored)
            }
            (Shape::Scalar(Scalar::Quantity), _, Node::Str(stored)) => json::write(given) != stored,
            (Shape::List(_), Node::List(items), Node::Null) => items.is_empty(),
            (Shape::Object(_), Node::Map(members), Node::Null) => members.is_empty(),
            _ => false,
        }
    }
}

fn has_fraction(time: &str) -> bool {
    let fraction = time.split_once(['.', ',']).map_or("", |(_, rest)| rest);
    fraction.bytes().take_while(u8::is_ascii_digit).any(|digit| digit != b'0')
}

/// `decoded`, but with the given form of each atomic list whose spelling shows.
/// The server compares such a list as one Go value, and everything else by its JSON.
pub(super) fn kept_in_atomic_lists<'a>(
    arena: &'a Arena,
    schema: &Schema,
    id: TypeId,
    given: Node<'a>,
    decoded: Node<'a>,
) -> Node<'a> {
    let part = |id: Option<TypeId>, given: Option<Node<'a>>, decoded| {
        let kept = |(id, given)| kept_in_atomic_lists(arena, schema, id, given, decoded);
        Ok::<_, Infallible>(Some(id.zip(given).map_or(decoded, kept)))
    };
    let Ok(kept) = match (&schema.ty(id).shape, given, decoded) {
        _ if given.same(decoded) => Ok(decoded),
        (Shape::Object(_), Node::Map(given), Node::Map(decoded)) => {
            let mut in_given = given.lookup();
            let member = |key, value| part(member_type(schema, id, key), in_given.get(key), value);
            arena.edit_map(decoded, member).map(Node::Map)
        }
        (Shape::List(list), Node::List(given), Node::List(decoded))
            if !matches!(list.kind, ListKind::Atomic) =>
        {
            let item =
                |index, value| part(Some(list.item), given.items().get(index).copied(), value);
            arena.edit_list(decoded, item).map(Node::List)
        }
        (Shape::List(_), ..) if Comparison::Exact.shows(schema, id, given, decoded) => Ok(given),
        _ => Ok(decoded),
    };
    kept
}

/// Whether a custom resource keeps a number that was written like `1.0`. It is stored as `1`.
pub(super) fn keeps_whole_float(given: Map<'_>, decoded: Map<'_>) -> bool {
    fn keeps(given: Node<'_>, decoded: Node<'_>) -> bool {
        match (given, decoded) {
            _ if given.same(decoded) => false,
            (Node::Float(_), Node::Int(_)) => true,
            (Node::List(given), Node::List(decoded)) => {
                given.into_iter().zip(decoded).any(|(a, b)| keeps(a, b))
            }
            (Node::Map(given), Node::Map(decoded)) => keeps_whole_float(given, decoded),
            _ => false,
        }
    }
    let mut in_decoded = decoded.lookup();
    given.iter().any(|member| in_decoded.get(member.key).is_some_and(|it| keeps(member.value, it)))
}
