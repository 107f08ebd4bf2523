//! The differences between the live object and the stored one.

use super::Change;
use super::cursor::{Child, Children, Cursor, Sides};
use crate::apiserver::last_applied::LAST_APPLIED;
use crate::document::limits::ResultBudget;
use crate::document::{Arena, Equality, Map, Node, same_name};
use crate::error::Result;
use crate::path::Path;
use crate::sort::Sort;

/// What the cluster and kubectl keep for themselves. It never counts as a change.
const BOOKKEEPING: [&str; 6] =
    ["managedFields", "resourceVersion", "generation", "uid", "creationTimestamp", "selfLink"];
const BOOKKEEPING_ANNOTATIONS: [&str; 2] =
    [LAST_APPLIED, "deprecated.daemonset.template.generation"];

pub(super) fn without_bookkeeping<'a>(arena: &'a Arena, object: Map<'a>) -> Map<'a> {
    let Some(metadata) = object.get_map("metadata") else { return object };
    let without = |map: Map<'a>, keys: &[&str]| {
        let is_kept = |key| !keys.iter().any(|&dropped| same_name(dropped, key));
        let kept = |key, value| Ok::<_, ()>(is_kept(key).then_some(value));
        arena.edit_map(map, kept).unwrap_or(map)
    };
    let mut metadata = without(metadata, &BOOKKEEPING);
    if let Some(annotations) = metadata.get_map("annotations").filter(|map| !map.is_empty()) {
        metadata = match without(annotations, &BOOKKEEPING_ANNOTATIONS) {
            rest if rest.is_empty() => metadata.without(arena, "annotations"),
            rest => metadata.with(arena, "annotations", rest),
        };
    }
    object.with(arena, "metadata", metadata)
}

pub(super) fn collect<'a>(
    cursor: &Cursor<'_, 'a>,
    budget: &ResultBudget,
    changes: &mut Vec<Change<Node<'a>>>,
) -> Result<()> {
    let Sides { before, after, .. } = cursor.values;
    let mut add = |orders| {
        changes.push(Change { path: cursor.charged_path(budget)?, before, after, orders });
        Ok(())
    };
    match (before, after) {
        (Some(before), Some(after)) if before.same(after) => return Ok(()),
        (Some(Node::Map(_)), Some(Node::Map(_))) => {}
        (Some(Node::List(_)), Some(Node::List(_))) if cursor.has_keys() => {}
        (Some(before), Some(after)) if Equality::Numeric.holds(before, after) => return Ok(()),
        _ => return add(None),
    }
    let children = cursor.children();
    if let Some(orders) = before.and_then(Node::as_list).and_then(|_| orders(&children)) {
        add(Some(orders))?;
    }
    children.changed().try_for_each(|child| collect(&cursor.enter(&child), budget, changes))
}

/// The items that stay, in their old and their new order, if the two differ.
fn orders(children: &Children<'_>) -> Option<[Path; 2]> {
    let staying = |child: Child<'_>| child.values.after.and(child.position_before);
    if children.iter().filter_map(staying).is_sorted() {
        return None;
    }
    let new: Vec<_> =
        children.iter().filter_map(|child| Some((child.step, staying(child)?))).collect();
    let mut old = new.clone();
    old.order_by_key(|&(_, position)| position);
    Some([old, new].map(|order| order.iter().map(|(step, _)| step.segment()).collect()))
}
