//! JSON merge patch (RFC 7386), as the server's library, `evanphx/json-patch`, reads it.

use std::convert::Infallible;

use super::three_way::{Conflicts, Versions};
use crate::document::{Arena, Equality, Map, Member, Node};
use crate::error::{Error, ErrorKind, Result};

pub(crate) fn apply<'a>(arena: &'a Arena, object: Node<'a>, patch: Node<'a>) -> Result<Node<'a>> {
    match (object, patch) {
        (Node::Map(object), Node::Map(patch)) => Ok(merge(arena, object, patch).into()),
        (_, Node::Map(_) | Node::List(_)) => Ok(without_nulls(arena, patch)),
        _ => {
            let message = format!("a merge patch is an object, not {}", patch.type_name());
            Err(Error::new(ErrorKind::InvalidPatch, message))
        }
    }
}

fn merge<'a>(arena: &'a Arena, object: Map<'a>, patch: Map<'a>) -> Map<'a> {
    let (mut in_object, mut in_patch) = (object.lookup(), patch.lookup());
    let kept = object.into_iter().filter_map(|Member { key, value }| {
        let value = match (value, in_patch.get(key)) {
            (_, None) => value,
            (_, Some(Node::Null)) => return None,
            (Node::Map(object), Some(Node::Map(patch))) => merge(arena, object, patch).into(),
            // A list keeps the nulls inside its items only when it replaces an object: the
            // library's `merge` skips `pruneNulls` on that path.
            (Node::Map(_), Some(patch)) => patch,
            (_, Some(patch)) => without_nulls(arena, patch),
        };
        Some(Member { key, value })
    });
    let added = patch
        .into_iter()
        .filter(|member| !member.value.is_null() && in_object.position(member.key).is_none());
    arena.map(kept.chain(
        added.map(|Member { key, value }| Member { key, value: without_nulls(arena, value) }),
    ))
}

/// Drops null members. Unlike the RFC, `pruneNulls` does that inside lists too.
pub(crate) fn without_nulls<'a>(arena: &'a Arena, node: Node<'a>) -> Node<'a> {
    let keep = |value: Node<'a>| {
        let kept = if value.is_container() { without_nulls(arena, value) } else { value };
        Ok::<_, Infallible>(Some(kept))
    };
    let Ok(node) = match node {
        Node::Map(map) => arena
            .edit_map(map, |_, value| if value.is_null() { Ok(None) } else { keep(value) })
            .map(Node::Map),
        Node::List(list) => arena.edit_list(list, |_, item| keep(item)).map(Node::List),
        scalar => Ok(scalar),
    };
    node
}

pub(crate) fn diff<'a>(arena: &'a Arena, original: Map<'a>, modified: Map<'a>) -> Map<'a> {
    if original.same(modified) {
        return Map::EMPTY;
    }
    let (mut in_original, mut in_modified) = (original.lookup(), modified.lookup());
    let mut patch = arena.vec(0);
    for Member { key, value } in modified {
        let change = match (in_original.get(key), value) {
            (Some(Node::Map(before)), Node::Map(after)) => non_empty(diff(arena, before, after)),
            (Some(before), _) if Equality::Numeric.holds(before, value) => None,
            _ => Some(value),
        };
        patch.extend(change.map(|value| Member { key, value }));
    }
    let removed = original.iter().filter(|member| in_modified.position(member.key).is_none());
    patch.extend(removed.map(|member| Member { key: member.key, value: Node::Null }));
    arena.finish_map(patch)
}

/// The changes from `current` to `modified`, with the deletions from `original` to `modified`.
pub(crate) fn diff3<'a>(
    arena: &'a Arena,
    versions: Versions<'a>,
    overwrite: bool,
    faithful: bool,
) -> Result<Map<'a>> {
    let Versions { original, modified, current } = versions;
    let deletions = deletions(arena, diff(arena, original, modified));
    let changes = changes(arena, diff(arena, current, modified), (!faithful).then_some(current));
    let patch = merge(arena, deletions, changes);
    if !overwrite {
        let mut conflicts = Conflicts::default();
        find_conflicts(patch, diff(arena, original, current), &mut conflicts);
        conflicts.into_result()?;
    }
    Ok(patch)
}

fn deletions<'a>(arena: &'a Arena, patch: Map<'a>) -> Map<'a> {
    arena.map(patch.into_iter().filter_map(|Member { key, value }| match value {
        Node::Null => Some(Member { key, value }),
        Node::Map(inner) => Some(Member { key, value: non_empty(deletions(arena, inner))? }),
        _ => None,
    }))
}

/// `patch` without its deletions. `keepOrDeleteNullInObj` also drops a new object that holds only
/// nulls, such as `a: {b: null}`. Given `current`, which tells what is new, we keep it as `a: {}`.
fn changes<'a>(arena: &'a Arena, patch: Map<'a>, current: Option<Map<'a>>) -> Map<'a> {
    let mut in_current = current.map(Map::lookup);
    arena.map(patch.into_iter().filter_map(|Member { key, value }| {
        let before = in_current.as_mut().and_then(|current| current.get(key)?.as_map());
        let known_new = current.is_some() && before.is_none();
        let value = match value {
            Node::Null => return None,
            Node::Map(inner) if !inner.is_empty() && !known_new => {
                non_empty(changes(arena, inner, before))?
            }
            _ => without_nulls(arena, value),
        };
        Some(Member { key, value })
    }))
}

/// Records the fields that two patches give different values.
fn find_conflicts(ours: Map<'_>, theirs: Map<'_>, conflicts: &mut Conflicts) {
    let mut in_theirs = theirs.lookup();
    for Member { key, value } in ours {
        let mark = conflicts.mark();
        match (value, in_theirs.get(key)) {
            (Node::Map(ours), Some(Node::Map(theirs))) => find_conflicts(ours, theirs, conflicts),
            (_, Some(other)) if !Equality::Numeric.holds(value, other) => conflicts.add(),
            _ => {}
        }
        conflicts.within(mark, || key.into());
    }
}

fn non_empty(map: Map<'_>) -> Option<Node<'_>> {
    (!map.is_empty()).then_some(map.into())
}
