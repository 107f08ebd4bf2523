//! Applying a patch to a map (`mergeMap`).

use super::directive::{
    DELETE_FROM, Edit, Marker, PATCH, RETAIN_KEYS, Retained, SET_ORDER, cleaned, invalid_patch,
    marker,
};
use crate::document::{Arena, List, Map, Member, Node};
use crate::error::Result;
use crate::patch::scope::Scope;
use crate::schema::Strategy;
use crate::sort::Sort;

pub(super) struct Merger<'a> {
    pub(super) arena: &'a Arena,
    /// The target is itself a patch, so nulls and directives are copied, not carried out.
    pub(super) overlay: bool,
    /// False when the patch is known to have no `$patch`, so that an overlay has nothing to clean.
    may_hold_marker: bool,
    /// Memory spent on patch items that repeat a key, each of which copies its target again.
    pub(super) remerged_bytes: usize,
}

impl<'a> Merger<'a> {
    pub(super) fn applying(arena: &'a Arena) -> Self {
        Self { arena, overlay: false, may_hold_marker: true, remerged_bytes: 0 }
    }

    pub(super) fn overlaying(arena: &'a Arena, may_hold_marker: bool) -> Self {
        Self { overlay: true, may_hold_marker, ..Self::applying(arena) }
    }

    pub(super) fn map(
        &mut self,
        live: Map<'a>,
        patch: Map<'a>,
        scope: Scope<'a>,
    ) -> Result<Map<'a>> {
        let arena = self.arena;
        match marker(patch.into())? {
            Some(Marker::Replace) => return Ok(patch.without(arena, PATCH)),
            Some(Marker::Delete) => return Ok(Map::EMPTY),
            None => {}
        }
        let live = if self.overlay {
            self.with_directives_of(live, patch)?
        } else {
            self.retain(live, patch)?
        };
        let mut members = arena.vec(live.len() + 1);
        members.extend_from_slice(&live);
        let mut removed = arena.vec(0);
        let mut in_live = live.lookup();
        for edit in Edit::all_in(arena, patch)? {
            let position = in_live.position(edit.name);
            let before = position.map(|position| live[position].value);
            match (
                position,
                self.field(before, edit, scope).map_err(|error| error.within(edit.name))?,
            ) {
                (Some(position), Some(value)) => members[position].value = value,
                (Some(position), None) => removed.push(position),
                (None, Some(value)) => members.push(Member { key: edit.name, value }),
                (None, None) => {}
            }
        }
        if removed.is_empty() {
            return Ok(arena.finish_edit(live, members));
        }
        removed.order();
        let mut removed = removed.into_iter().peekable();
        let kept =
            members.into_iter().enumerate().filter(|(at, _)| removed.next_if_eq(at).is_none());
        Ok(arena.finish_edit(live, arena.collect(kept.map(|(_, member)| member))))
    }

    /// The value of a field after an edit, or `None` if it is gone.
    pub(super) fn field(
        &mut self,
        live: Option<Node<'a>>,
        edit: Edit<'a>,
        scope: Scope<'a>,
    ) -> Result<Option<Node<'a>>> {
        let value = match (edit.order, edit.value) {
            (Some(order), _) => {
                let (live, patch) = (ordered_list(live)?, ordered_list(edit.value)?);
                self.ordered_list(live, patch, order, scope.list_meta(edit.name)?)?.map(Node::List)
            }
            (None, Some(patch)) => self.value(live, patch, edit.name, scope)?,
            (None, None) => live,
        };
        // `mergeMap` meets `$deleteFromPrimitiveList` before or after the list's additions, in Go's
        // random map order. We always remove last, as it does when the list has a
        // `$setElementOrder`.
        match (value, edit.removals.filter(|_| !self.overlay)) {
            (_, Some(Node::Null)) => Ok(None),
            (Some(Node::List(list)), Some(Node::List(removals))) => {
                Ok(Some(self.without_scalars(list, removals, scope.list_meta(edit.name)?)?.into()))
            }
            (Some(live), Some(other)) if live.same_type(other) => {
                self.value(value, other, edit.name, scope)
            }
            _ => Ok(value),
        }
    }

    fn value(
        &mut self,
        live: Option<Node<'a>>,
        patch: Node<'a>,
        name: &str,
        scope: Scope<'a>,
    ) -> Result<Option<Node<'a>>> {
        Ok(match (live, patch) {
            (_, Node::Null) => self.overlay.then_some(Node::Null),
            (Some(Node::Map(live)), Node::Map(map)) => match scope.map_meta(name)? {
                meta if meta.strategy == Strategy::Replace => Some(patch),
                meta => Some(self.map(live, map, meta.inner)?.into()),
            },
            (Some(Node::List(live)), Node::List(list)) => match scope.list_meta(name)? {
                meta if meta.strategy == Strategy::Merge => {
                    Some(self.list(live, list, meta)?.into())
                }
                _ => Some(patch),
            },
            _ if !self.may_hold_marker => Some(patch),
            _ => cleaned(self.arena, patch, !self.overlay),
        })
    }

    fn retain(&self, live: Map<'a>, patch: Map<'a>) -> Result<Map<'a>> {
        let Some(retained) = Retained::by(patch)? else { return Ok(live) };
        self.arena.edit_map(live, |key, value| Ok(retained.has(key).then_some(value)))
    }

    /// Copies the directives of one half of a three-way patch into the other. Both take
    /// `$setElementOrder` and `$retainKeys` from `modified`, so they agree unless duplicate keys
    /// made them pair different items, which `mergePatchIntoOriginal` and
    /// `applyRetainKeysDirective` refuse.
    fn with_directives_of(&self, live: Map<'a>, patch: Map<'a>) -> Result<Map<'a>> {
        let mut directives = self.arena.vec(0);
        let mut in_live = live.lookup();
        for member in patch {
            if member.key == RETAIN_KEYS || member.key.starts_with(SET_ORDER) {
                if in_live.get(member.key).is_some_and(|earlier| earlier != member.value) {
                    return Err(
                        invalid_patch("the changes and the deletions disagree").within(member.key)
                    );
                }
                directives.push(member);
            } else if member.key.starts_with(DELETE_FROM) {
                directives.push(member);
            }
        }
        if directives.is_empty() {
            return Ok(live);
        }
        Ok(self.arena.map_last_wins(&self.arena.collect(live.into_iter().chain(directives))))
    }
}

fn ordered_list(value: Option<Node<'_>>) -> Result<Option<List<'_>>> {
    match value {
        None => Ok(None),
        Some(Node::List(list)) => Ok(Some(list)),
        Some(other) => {
            Err(invalid_patch(format!("`{SET_ORDER}` needs a list, found {}", other.type_name())))
        }
    }
}
