//! Computing a JSON patch.

use std::fmt::Write;

use super::SERVER_MAX_OPERATIONS;
use crate::document::hash::KeyIndex;
use crate::document::limits::ResultBudget;
use crate::document::{Arena, Equality, List, Map, Member, Node, Stacks};
use crate::error::Result;
use crate::patch::{PatchMeta, Scope};

/// The operations that turn `original` into `modified`, few enough for a server to accept.
pub(crate) fn diff<'a>(
    arena: &'a Arena,
    original: Node<'a>,
    modified: Node<'a>,
    scope: Scope<'a>,
) -> Result<Vec<Node<'a>>> {
    let mut differ = Differ {
        arena,
        pointer: String::new(),
        operations: Vec::new(),
        budget: ResultBudget::default(),
    };
    differ.value(original, modified, PatchMeta { inner: scope, ..scope.plain_meta() });
    differ.budget.charge(0).map(|()| differ.operations)
}

pub(crate) fn operation<'a>(
    arena: &'a Arena,
    op: &'a str,
    pointer: &'a str,
    value: Option<Node<'a>>,
) -> Node<'a> {
    let members = [("op", op.into()), ("path", pointer.into())];
    arena.map(members.into_iter().chain(value.map(|value| ("value", value)))).into()
}

struct Differ<'a> {
    arena: &'a Arena,
    pointer: String,
    operations: Vec<Node<'a>>,
    /// Each operation repeats the keys above it in its pointer.
    budget: ResultBudget,
}

impl<'a> Differ<'a> {
    fn value(&mut self, before: Node<'a>, after: Node<'a>, meta: PatchMeta<'a>) {
        let earlier = self.operations.len();
        let replace = match (before, after) {
            _ if before.same(after) => false,
            (Node::Map(before), Node::Map(after)) => {
                self.map(before, after, meta.inner);
                false
            }
            (Node::List(before), Node::List(after)) => {
                self.list(before, after, meta);
                false
            }
            _ => !Equality::Numeric.holds(before, after),
        };
        // One operation is left for the `test` of a lock.
        if replace || self.operations.len() - earlier >= SERVER_MAX_OPERATIONS {
            self.operations.truncate(earlier);
            self.push("replace", Some(after));
        }
    }

    fn map(&mut self, before: Map<'a>, after: Map<'a>, scope: Scope<'a>) {
        let (mut in_before, mut in_after) = (before.lookup(), after.lookup());
        for Member { key, value } in before {
            let meta = match value {
                Node::List(_) => scope.list_meta(key).ok(),
                Node::Map(_) => scope.map_meta(key).ok(),
                _ => None,
            };
            match in_after.get(key) {
                Some(changed) if changed.same(value) => {}
                Some(changed) => self.under_key(key, |this| {
                    this.value(value, changed, meta.unwrap_or(scope.plain_meta()))
                }),
                None => self.under_key(key, |this| this.push("remove", None)),
            }
        }
        for added in after.iter().filter(|member| in_before.position(member.key).is_none()) {
            self.under_key(added.key, |this| this.push("add", Some(added.value)));
        }
    }

    fn list(&mut self, before: List<'a>, after: List<'a>, meta: PatchMeta<'a>) {
        let kept = self
            .pair_by_key(before, after, meta)
            .unwrap_or_else(|| pair_by_position(before, after));
        let item_meta = PatchMeta { inner: meta.inner, ..meta.inner.plain_meta() };
        let (mut next_before, mut next_after) = (0, 0);
        // Everything before `next_after` is final, so that is also the index in the edited list.
        for (from, to) in kept.into_iter().chain([(before.len(), after.len())]) {
            for _ in next_before..from {
                self.under_index(next_after, |this| this.push("remove", None));
            }
            for index in next_after..to {
                self.under_index(index, |this| this.push("add", Some(after[index])));
            }
            if before.get(from).is_some_and(|item| !item.same(after[to])) {
                self.under_index(to, |this| this.value(before[from], after[to], item_meta));
            }
            (next_before, next_after) = (from + 1, to + 1);
        }
    }

    /// The old and new positions of the items that stay, chosen so that the fewest move. It is
    /// `None` unless the schema gives every item a key.
    fn pair_by_key(
        &self,
        before: List<'a>,
        after: List<'a>,
        meta: PatchMeta<'a>,
    ) -> Option<Vec<(usize, usize)>> {
        let key_of = |item: Node<'a>| match (meta.identity, meta.merge_keys) {
            ([], []) => None,
            ([] | [_], [_]) => meta.key_of(self.arena, item).ok(),
            _ => Some(meta.identity_of(self.arena, item)),
        };
        let mut keys = KeyIndex::with_capacity(before.len());
        let mut positions = Stacks::new(self.arena, before.len(), before.len());
        for (from, item) in before.into_iter().enumerate().rev() {
            positions.push(keys.insert(key_of(item)?), from);
        }
        let mut pairs = Vec::with_capacity(before.len().min(after.len()));
        for (to, item) in after.into_iter().enumerate() {
            let from = keys.find(&key_of(item)?).and_then(|key| positions.pop(key));
            pairs.extend(from.map(|from| (from, to)));
        }
        Some(longest_increasing(&pairs))
    }

    fn under_key(&mut self, key: &str, act: impl FnOnce(&mut Self)) {
        let length = self.pointer.len();
        self.pointer.push('/');
        for character in key.chars() {
            match character {
                '~' => self.pointer.push_str("~0"),
                '/' => self.pointer.push_str("~1"),
                _ => self.pointer.push(character),
            }
        }
        act(self);
        self.pointer.truncate(length);
    }

    fn under_index(&mut self, index: usize, act: impl FnOnce(&mut Self)) {
        let length = self.pointer.len();
        let _ = write!(self.pointer, "/{index}");
        act(self);
        self.pointer.truncate(length);
    }

    fn push(&mut self, op: &'a str, value: Option<Node<'a>>) {
        if self.budget.charge(self.pointer.len()).is_ok() {
            self.operations.push(operation(self.arena, op, self.arena.str(&self.pointer), value));
        }
    }
}

/// Pairs the items that are equal at the end, and the others by position.
fn pair_by_position(before: List<'_>, after: List<'_>) -> Vec<(usize, usize)> {
    let shorter = before.len().min(after.len());
    let equal = |&(&a, &b): &(&Node<'_>, &Node<'_>)| Equality::Numeric.holds(a, b);
    // With equal lengths every item is paired by position, so there is no need to compare.
    let tail = match before.len() == after.len() {
        true => 0,
        false => before.iter().rev().zip(after.iter().rev()).take_while(equal).count(),
    };
    let ends = (before.len() - tail..before.len()).zip(after.len() - tail..);
    (0..shorter - tail).map(|index| (index, index)).chain(ends).collect()
}

/// The longest run of `pairs`, not necessarily adjacent, in which the first halves increase.
fn longest_increasing(pairs: &[(usize, usize)]) -> Vec<(usize, usize)> {
    // `ends[n]` is the pair that ends the best run of length `n + 1` so far.
    let mut ends: Vec<usize> = Vec::new();
    let mut previous = vec![None; pairs.len()];
    for (index, pair) in pairs.iter().enumerate() {
        let is_before = |&end: &usize| pairs[end].0 < pair.0;
        let length = if ends.last().is_some_and(is_before) {
            ends.len()
        } else {
            ends.partition_point(is_before)
        };
        previous[index] = length.checked_sub(1).map(|shorter| ends[shorter]);
        ends.resize(ends.len().max(length + 1), index);
        ends[length] = index;
    }
    let mut run: Vec<_> = std::iter::successors(ends.last().copied(), |&index| previous[index])
        .map(|index| pairs[index])
        .collect();
    run.reverse();
    run
}
