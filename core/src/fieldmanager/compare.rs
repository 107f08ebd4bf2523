//! Finds the paths that differ between two objects (`TypedValue.Compare`).

use std::cmp::Ordering;

use super::set::Branch;
use super::type_ref::{AssociativeList, IndexedElement};
use super::{FieldSet, PathElement, TypeRef};
use crate::document::hash::has_repeats;
use crate::document::{Arena, ArenaVec, Equality, List, Map, Node};

/// The paths that a write touches. A new or lost subtree is listed at every level.
#[derive(Clone, Copy, Default)]
pub(crate) struct Changes<'a> {
    /// Added, or given another value.
    pub(crate) changed: FieldSet<'a>,
    pub(crate) removed: FieldSet<'a>,
}

pub(crate) fn compare<'a>(
    arena: &'a Arena,
    type_ref: TypeRef<'a>,
    before: Option<Node<'a>>,
    after: Option<Node<'a>>,
) -> Changes<'a> {
    difference(arena, type_ref, before, after).inside
}

/// How one value differs: itself, and in its parts.
#[derive(Clone, Copy, Default)]
struct Difference<'a> {
    changed: bool,
    removed: bool,
    inside: Changes<'a>,
}

fn difference<'a>(
    arena: &'a Arena,
    type_ref: TypeRef<'a>,
    before: Option<Node<'a>>,
    after: Option<Node<'a>>,
) -> Difference<'a> {
    let inside = match (type_ref.granular_map(before), type_ref.granular_map(after)) {
        (None, None) => {
            type_ref.associative_list().and_then(|items| compare_items(arena, items, before, after))
        }
        (old, new) => Some(compare_members(
            arena,
            type_ref,
            old.unwrap_or(Map::EMPTY),
            new.unwrap_or(Map::EMPTY),
        )),
    };
    let changed = match (before, after, inside) {
        (Some(old), Some(new), None) => !Equality::Numeric.holds(old, new),
        (Some(old), Some(new), Some(_)) => !(old.same_type(new) || old.is_null() || new.is_null()),
        _ => before.is_none(),
    };
    Difference { changed, removed: after.is_none(), inside: inside.unwrap_or_default() }
}

/// The branches of one level of both sets.
struct ChangesBuilder<'a> {
    changed: ArenaVec<'a, Branch<'a>>,
    removed: ArenaVec<'a, Branch<'a>>,
    /// The sizes of the two values. A vector that doubles would leave each step behind in the arena.
    most_changed: usize,
    most_removed: usize,
}

impl<'a> ChangesBuilder<'a> {
    fn new(arena: &'a Arena, before: usize, after: usize) -> Self {
        Self {
            changed: arena.vec(0),
            removed: arena.vec(0),
            most_changed: after,
            most_removed: before,
        }
    }

    fn record(
        &mut self,
        element: PathElement<'a>,
        Difference { changed, removed, inside }: Difference<'a>,
    ) {
        let add = |branches: &mut ArenaVec<'a, Branch<'a>>, most: usize, branch: Branch<'a>| {
            if !branch.is_empty() {
                branches.reserve(most.saturating_sub(branches.len()));
                branches.push(branch);
            }
        };
        add(&mut self.changed, self.most_changed, Branch::new(element, changed, inside.changed));
        add(&mut self.removed, self.most_removed, Branch::new(element, removed, inside.removed));
    }

    fn finish(self) -> Changes<'a> {
        Changes {
            changed: FieldSet::unsorted(self.changed),
            removed: FieldSet::unsorted(self.removed),
        }
    }
}

fn compare_members<'a>(
    arena: &'a Arena,
    type_ref: TypeRef<'a>,
    before: Map<'a>,
    after: Map<'a>,
) -> Changes<'a> {
    let mut level = ChangesBuilder::new(arena, before.len(), after.len());
    let mut record = |key, old, new| {
        level.record(PathElement::field(key), difference(arena, type_ref.member(key).0, old, new));
    };
    let (mut in_before, mut paired) = (before.lookup(), 0);
    for member in after {
        let old = in_before.get(member.key);
        paired += usize::from(old.is_some());
        if !old.is_some_and(|old| old.same(member.value)) {
            record(member.key, old, Some(member.value));
        }
    }
    if paired < before.len() {
        let mut in_after = after.lookup();
        for member in before.into_iter().filter(|member| in_after.position(member.key).is_none()) {
            record(member.key, Some(member.value), None);
        }
    }
    level.finish()
}

/// `None` when there are no items, or some cannot be told apart: then the lists count as wholes.
fn compare_items<'a>(
    arena: &'a Arena,
    items: AssociativeList<'a>,
    before: Option<Node<'a>>,
    after: Option<Node<'a>>,
) -> Option<Changes<'a>> {
    let [before, after] =
        [before, after].map(|list| list.and_then(Node::as_list).unwrap_or(List::EMPTY));
    if before == after {
        return (!before.is_empty()).then(Changes::default);
    }
    let mut level = ChangesBuilder::new(arena, before.len(), after.len());
    if have_same_names(arena, items, before, after) {
        for (old, new) in before.into_iter().zip(after).filter(|(old, new)| !old.same(*new)) {
            let found = difference(arena, items.type_ref, Some(old), Some(new));
            level.record(items.identify(arena, new).ok()?, found);
        }
        return Some(level.finish());
    }
    let (mut old, mut new) = (items.sorted(arena, before).ok()?, items.sorted(arena, after).ok()?);
    loop {
        let element = match (old.first(), new.first()) {
            (Some(a), Some(b)) if a.0.cmp(&b.0) == Ordering::Greater => b.0,
            (Some(first), _) | (None, Some(first)) => first.0,
            (None, None) => return Some(level.finish()),
        };
        let (old, new) = (take_group(&mut old, element), take_group(&mut new, element));
        let single = |list: List<'a>, group: &[IndexedElement<'a>]| match group {
            [(_, index)] => Some(list[*index]),
            _ => None,
        };
        // `visitListItems` treats items with one key as a single atomic value. A change between
        // that and one item with the key removes the one and adds the other.
        let mut found = match (single(before, old), single(after, new)) {
            (Some(old), Some(new)) if old.same(new) => continue,
            (None, None) => Difference::default(),
            (old, new) => difference(arena, items.type_ref, old, new),
        };
        if old.len() > 1 && new.len() > 1 {
            let equal = |(a, b): (&IndexedElement<'a>, &IndexedElement<'a>)| {
                Equality::Numeric.holds(before[a.1], after[b.1])
            };
            found.changed = old.len() != new.len() || !old.iter().zip(new).all(equal);
        } else {
            found.changed |= new.len() > 1;
            found.removed |= old.len() > 1;
        }
        level.record(element, found);
    }
}

/// Whether the key is one string, such as a name, and both lists have the same ones in the same order,
/// each once. Most lists do, and need no sorting to pair their items.
fn have_same_names<'a>(
    arena: &'a Arena,
    items: AssociativeList<'a>,
    before: List<'a>,
    after: List<'a>,
) -> bool {
    let ([key], true) = (items.keys, before.len() == after.len()) else { return false };
    let common_name = |(old, new): (Node<'a>, Node<'a>)| {
        old.get(key).filter(|&name| old.same(new) || new.get(key) == Some(name))?.as_str()
    };
    let names = arena.collect(before.into_iter().zip(after).map_while(common_name));
    names.len() == before.len() && !has_repeats(&names, |name| *name)
}

fn take_group<'a>(
    sorted: &mut &'a [IndexedElement<'a>],
    element: PathElement<'_>,
) -> &'a [IndexedElement<'a>] {
    let group;
    (group, *sorted) =
        sorted.split_at(sorted.iter().take_while(|placed| placed.0.is(element)).count());
    group
}
