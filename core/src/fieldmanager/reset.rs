//! The fields that a write cannot change, and so neither owns nor takes from others
//! (`fieldpath.Filter`).

use super::{FieldSet, PathElement};
use crate::document::Arena;

/// In a chain of keys, stands for every item of a list.
pub(crate) const EACH_ITEM: &str = "[]";

#[derive(Clone, Copy)]
pub(crate) enum ResetFields<'a> {
    /// These paths, with everything below them.
    Subtrees(FieldSet<'a>),
    /// All but these paths, what is below them and what leads to them. They may hold [`EACH_ITEM`].
    AllBut(FieldSet<'a>),
}

impl<'a> ResetFields<'a> {
    /// `set` without the reset fields.
    pub(super) fn filter(self, arena: &'a Arena, set: FieldSet<'a>) -> FieldSet<'a> {
        match self {
            Self::Subtrees(reset) => set.without_subtrees(arena, reset),
            Self::AllBut(patterns) => matching(arena, set, patterns),
        }
    }
}

fn matching<'a>(arena: &'a Arena, set: FieldSet<'a>, patterns: FieldSet<'a>) -> FieldSet<'a> {
    let each_item = patterns.get(PathElement::field(EACH_ITEM));
    set.edit(arena, |branch| match each_item.or_else(|| patterns.get(branch.element)) {
        None => (false, FieldSet::EMPTY),
        Some(pattern) if pattern.member => (branch.member, branch.children),
        Some(pattern) => (branch.member, matching(arena, branch.children, pattern.children)),
    })
}
