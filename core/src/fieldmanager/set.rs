//! Sets of paths, as immutable tries that share what an operation leaves alone.

use std::cmp::Ordering;

use super::PathElement;
use crate::document::hash::SCAN_LIMIT;
use crate::document::limits::ResultBudget;
use crate::document::{Arena, ArenaVec, Member};
use crate::error::Result;
use crate::path::{Path, Segment};
use crate::sort::Sort;

/// A set of paths. Its branches are sorted by element, and none of them is empty.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct FieldSet<'a>(&'a [Branch<'a>]);

/// The paths that start with one element.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Branch<'a> {
    pub(crate) element: PathElement<'a>,
    /// The path that ends here is in the set.
    pub(crate) member: bool,
    pub(crate) children: FieldSet<'a>,
    /// The canonical FieldsV1 that this was read from, which need not be built again.
    pub(super) encoded: Option<&'a Member<'a>>,
}

impl<'a> Branch<'a> {
    pub(super) const fn new(
        element: PathElement<'a>,
        member: bool,
        children: FieldSet<'a>,
    ) -> Self {
        Self { element, member, children, encoded: None }
    }

    pub(super) const fn leaf(element: PathElement<'a>) -> Self {
        Self::new(element, true, FieldSet::EMPTY)
    }

    pub(super) fn is_empty(&self) -> bool {
        !self.member && self.children.is_empty()
    }

    pub(super) fn with(&self, member: bool, children: FieldSet<'a>) -> Self {
        if self.has(member, children) { *self } else { Self::new(self.element, member, children) }
    }

    pub(super) fn has(&self, member: bool, children: FieldSet<'a>) -> bool {
        self.member == member && self.children.same(children)
    }
}

impl<'a> FieldSet<'a> {
    pub(crate) const EMPTY: Self = Self(&[]);

    /// A set of branches that are in order and not empty.
    pub(super) const fn sorted(branches: &'a [Branch<'a>]) -> Self {
        Self(branches)
    }

    /// A set of branches with distinct elements, none of them empty.
    pub(super) fn unsorted(mut branches: ArenaVec<'a, Branch<'a>>) -> Self {
        branches.order_by(|a, b| a.element.cmp(&b.element));
        Self(branches.leak())
    }

    /// The set of one path of field names.
    pub(crate) fn of_fields(arena: &'a Arena, names: &[&'a str]) -> Self {
        names.iter().rfold(Self::EMPTY, |below, name| {
            Self(arena.alloc([Branch::new(PathElement::field(name), below.is_empty(), below)]))
        })
    }

    pub(crate) fn branches(self) -> &'a [Branch<'a>] {
        self.0
    }

    pub(crate) fn is_empty(self) -> bool {
        self.0.is_empty()
    }

    /// Whether both are the same set in memory. Two equal sets that were built apart are not.
    pub(super) fn same(self, other: Self) -> bool {
        std::ptr::eq(self.0, other.0) || (self.is_empty() && other.is_empty())
    }

    pub(crate) fn get(self, element: PathElement<'_>) -> Option<&'a Branch<'a>> {
        self.position(element).map(|index| &self.0[index])
    }

    fn position(self, element: PathElement<'_>) -> Option<usize> {
        match self.0 {
            few if few.len() <= SCAN_LIMIT => few.iter().position(|it| it.element.is(element)),
            [first, ..] if element < first.element => None,
            many => many.binary_search_by(|branch| branch.element.cmp(&element)).ok(),
        }
    }

    /// The paths below one element.
    pub(crate) fn below(self, element: PathElement<'_>) -> Self {
        self.get(element).map_or(Self::EMPTY, |branch| branch.children)
    }

    /// Every path, in the server's order: at each level the members, then what lies below.
    /// `label_bytes` is what the caller will repeat beside each, such as a manager's name.
    pub(crate) fn paths(self, budget: &ResultBudget, label_bytes: usize) -> Result<Vec<Path>> {
        self.charge_paths(budget, label_bytes)?;
        let mut paths = Vec::new();
        self.collect_paths(&mut Vec::new(), &mut paths);
        Ok(paths)
    }

    fn charge_paths(self, budget: &ResultBudget, prefix_bytes: usize) -> Result<()> {
        self.0.iter().try_for_each(|branch| {
            let bytes = prefix_bytes + branch.element.text.len() + 1;
            budget.charge(if branch.member { bytes } else { 0 })?;
            branch.children.charge_paths(budget, bytes)
        })
    }

    fn collect_paths(self, prefix: &mut Vec<Segment>, paths: &mut Vec<Path>) {
        for branch in self.0.iter().filter(|branch| branch.member) {
            paths.push(prefix.iter().cloned().chain([branch.element.segment()]).collect());
        }
        for branch in self.0.iter().filter(|branch| !branch.children.is_empty()) {
            prefix.push(branch.element.segment());
            branch.children.collect_paths(prefix, paths);
            prefix.pop();
        }
    }

    /// This set with each branch given a new membership and children. With no change it is `self`.
    #[inline]
    pub(super) fn edit(
        self,
        arena: &'a Arena,
        mut edit: impl FnMut(&'a Branch<'a>) -> (bool, Self),
    ) -> Self {
        let mut copy: Option<ArenaVec<'a, Branch<'a>>> = None;
        for (index, branch) in self.0.iter().enumerate() {
            let (member, children) = edit(branch);
            if copy.is_none() && !branch.has(member, children) {
                copy.insert(arena.vec(self.0.len())).extend_from_slice(&self.0[..index]);
            }
            if let Some(copy) = copy.as_mut().filter(|_| member || !children.is_empty()) {
                copy.push(branch.with(member, children));
            }
        }
        copy.map_or(self, |branches| Self(branches.leak()))
    }

    /// This set, made of the parts of `earlier` where they are equal. Those have their text already.
    pub(super) fn sharing(self, arena: &'a Arena, earlier: Self) -> Self {
        if self.is_empty() || earlier.is_empty() {
            return self;
        }
        // A leading run of branches that are equal in both needs no copy.
        let mut copy: Option<ArenaVec<'a, Branch<'a>>> = None;
        let mut in_earlier = BranchFinder(earlier.0);
        for (index, mine) in self.0.iter().enumerate() {
            let theirs = in_earlier.seek(mine.element);
            let children = match theirs {
                Some(theirs) if !mine.children.is_empty() => {
                    mine.children.sharing(arena, theirs.children)
                }
                _ => mine.children,
            };
            let is_in_place = in_earlier.0.len() + index + 1 == earlier.0.len();
            if copy.is_none()
                && is_in_place
                && theirs.is_some_and(|it| it.has(mine.member, children))
            {
                continue;
            }
            let copy = copy.get_or_insert_with(|| {
                let mut copy = arena.vec(self.0.len());
                copy.extend_from_slice(&earlier.0[..index]);
                copy
            });
            copy.push(theirs.map_or(*mine, |theirs| theirs.with(mine.member, children)));
        }
        Self(copy.map_or_else(|| &earlier.0[..self.0.len()], |branches| branches.leak()))
    }

    pub(crate) fn difference(self, arena: &'a Arena, other: Self) -> Self {
        self.subtract::<false>(arena, other)
    }

    /// This set less the paths of `other` and everything below them.
    pub(crate) fn without_subtrees(self, arena: &'a Arena, other: Self) -> Self {
        self.subtract::<true>(arena, other)
    }

    fn subtract<const SUBTREES: bool>(self, arena: &'a Arena, other: Self) -> Self {
        if self.is_empty() || other.is_empty() {
            return self;
        }
        if self.same(other) {
            return Self::EMPTY;
        }
        let mut other = BranchFinder(other.0);
        self.edit(arena, |mine| match other.seek(mine.element) {
            None => (mine.member, mine.children),
            Some(theirs) if SUBTREES && theirs.member => (false, Self::EMPTY),
            Some(theirs) => {
                let children = mine.children.subtract::<SUBTREES>(arena, theirs.children);
                (mine.member && !theirs.member, children)
            }
        })
    }

    /// The paths that begin one of this set and also one of `other`.
    pub(super) fn along(self, arena: &'a Arena, other: Self) -> Self {
        let mut other = BranchFinder(other.0);
        self.edit(arena, |mine| match other.seek(mine.element) {
            None => (false, Self::EMPTY),
            Some(theirs) => (true, mine.children.along(arena, theirs.children)),
        })
    }

    pub(crate) fn intersection(self, arena: &'a Arena, other: Self) -> Self {
        let (small, large) =
            if self.0.len() < other.0.len() { (self, other) } else { (other, self) };
        let mut large = BranchFinder(large.0);
        small.edit(arena, |mine| match large.seek(mine.element) {
            None => (false, Self::EMPTY),
            Some(theirs) => {
                (mine.member && theirs.member, mine.children.intersection(arena, theirs.children))
            }
        })
    }

    pub(crate) fn union(self, arena: &'a Arena, other: Self) -> Self {
        if self.is_empty() || other.is_empty() {
            return if self.is_empty() { other } else { self };
        }
        let (mut left, mut right) = (self.0, other.0);
        let mut branches = arena.vec(left.len() + right.len());
        while let ([mine, left_rest @ ..], [theirs, right_rest @ ..]) = (left, right) {
            let branch;
            (branch, left, right) = match mine.element.cmp(&theirs.element) {
                Ordering::Less => (*mine, left_rest, right),
                Ordering::Greater => (*theirs, left, right_rest),
                Ordering::Equal => {
                    let children = mine.children.union(arena, theirs.children);
                    (mine.with(mine.member || theirs.member, children), left_rest, right_rest)
                }
            };
            branches.push(branch);
        }
        branches.extend_from_slice(if left.is_empty() { right } else { left });
        Self(branches.leak())
    }

    /// Unites halves, as adding one set at a time is quadratic.
    pub(crate) fn union_of(arena: &'a Arena, sets: &[Self]) -> Self {
        match sets {
            [] => Self::EMPTY,
            [set] => *set,
            _ => {
                let (left, right) = sets.split_at(sets.len() / 2);
                Self::union_of(arena, left).union(arena, Self::union_of(arena, right))
            }
        }
    }
}

impl PartialEq for FieldSet<'_> {
    fn eq(&self, other: &Self) -> bool {
        let equal = |(a, b): (&Branch<'_>, &Branch<'_>)| {
            a.element.is(b.element) && a.member == b.member && a.children == b.children
        };
        self.same(*other)
            || (self.0.len() == other.0.len() && self.0.iter().zip(other.0).all(equal))
    }
}

/// Finds elements that come in ascending order.
struct BranchFinder<'a>(&'a [Branch<'a>]);

impl<'a> BranchFinder<'a> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn seek(&mut self, element: PathElement<'_>) -> Option<&'a Branch<'a>> {
        let (first, rest) = self.0.split_first()?;
        if !first.element.is(element) {
            return self.search(element);
        }
        self.0 = rest;
        Some(first)
    }

    fn search(&mut self, element: PathElement<'_>) -> Option<&'a Branch<'a>> {
        let found = FieldSet(self.0).position(element)?;
        let branch = &self.0[found];
        self.0 = &self.0[found + 1..];
        Some(branch)
    }
}
