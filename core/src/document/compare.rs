//! Deep equality, in the senses that Kubernetes uses.

use super::lookup::same_text;
use super::{List, Map, Node};

/// When two values count as equal. Key order never matters.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Equality {
    /// `1` differs from `1.0`.
    Exact,
    /// `1` equals `1.0`.
    Numeric,
    /// As `Numeric`, but the first value may lack null members of the second. A patch cannot store a
    /// null, so this is as near as a patched object can come to the one that was wanted.
    ExceptMissingNulls,
}

impl Equality {
    #[inline]
    pub(crate) fn holds(self, a: Node<'_>, b: Node<'_>) -> bool {
        match (a, b) {
            (Node::Str(a), Node::Str(b)) => same_text(a, b),
            (Node::List(a), Node::List(b)) => a.same(b) || self.holds_for_items(a, b),
            (Node::Map(a), Node::Map(b)) => a.same(b) || self.holds_for_members(a, b),
            (Node::Int(int), Node::Float(float)) | (Node::Float(float), Node::Int(int)) => {
                self != Self::Exact && is_same_number(int, float)
            }
            _ => a.same(b),
        }
    }

    #[inline(never)]
    fn holds_for_items(self, a: List<'_>, b: List<'_>) -> bool {
        a.len() == b.len() && a.into_iter().zip(b).all(|(a, b)| self.holds(a, b))
    }

    #[inline(never)]
    fn holds_for_members(self, a: Map<'_>, b: Map<'_>) -> bool {
        let required = |map: Map<'_>| map.iter().filter(|member| !member.value.is_null()).count();
        let same_size = match self {
            Self::ExceptMissingNulls => required(a) == required(b),
            _ => a.len() == b.len(),
        };
        let mut in_b = b.lookup();
        same_size
            && a.iter()
                .all(|member| in_b.get(member.key).is_some_and(|b| self.holds(member.value, b)))
    }
}

/// Through i128, as f64 would round the integer and i64 would clamp the float.
#[cold]
fn is_same_number(int: i64, float: f64) -> bool {
    float.fract() == 0.0 && float as i128 == i128::from(int)
}

impl PartialEq for Node<'_> {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        Equality::Exact.holds(*self, *other)
    }
}

impl PartialEq for List<'_> {
    fn eq(&self, other: &Self) -> bool {
        Node::List(*self) == Node::List(*other)
    }
}

impl PartialEq for Map<'_> {
    fn eq(&self, other: &Self) -> bool {
        Node::Map(*self) == Node::Map(*other)
    }
}
