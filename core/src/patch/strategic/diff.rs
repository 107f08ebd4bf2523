//! The difference of two maps (`diffMaps`).

use super::directive::{Edit, PATCH, RETAIN_KEYS, holds_marker, is_directive, replacing};
use super::repair::reserved_key;
use crate::document::{Arena, ArenaVec, Map, Member, Node, same_text};
use crate::error::{Error, ErrorKind, Result};
use crate::patch::scope::{Scope, Unpatchable};
use crate::schema::Strategy;
use crate::sort::Sort;

/// Which parts of the difference go into the patch (`DiffOptions`).
#[derive(Clone, Copy)]
pub(super) struct Emit {
    pub(super) changes: bool,
    pub(super) deletions: bool,
    pub(super) order: bool,
}

impl Emit {
    pub(super) const ALL: Self = Self { changes: true, deletions: true, order: true };
    pub(super) const CHANGES: Self = Self { deletions: false, ..Self::ALL };
    pub(super) const DELETIONS: Self = Self { changes: false, ..Self::ALL };
    pub(super) const CONTENT: Self = Self { order: false, ..Self::ALL };
}

/// What becomes of a malformed list that is the same on both sides.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum UnchangedFaults {
    /// As in Kubernetes.
    Refused,
    /// A right patch has nothing to say of it.
    PassedOver,
}

pub(super) struct Differ<'a> {
    pub(super) arena: &'a Arena,
    pub(super) emit: Emit,
    /// Check the patch of every merged list, and replace what merging cannot express.
    pub(super) repairing: bool,
    pub(super) unchanged_faults: UnchangedFaults,
    /// Something was seen on which Kubernetes' patch may lose data, such as duplicate keys.
    pub(super) doubtful: bool,
    /// A patch without deletions holds a `$patch`, which it has taken from `modified`.
    pub(super) has_marker: bool,
}

/// As many members as most maps of a patch have.
pub(super) const USUAL_CHANGES: usize = 4;

pub(super) type Members<'a> = ArenaVec<'a, Member<'a>>;

impl<'a> Differ<'a> {
    pub(super) fn new(arena: &'a Arena, emit: Emit, unchanged_faults: UnchangedFaults) -> Self {
        Self { arena, emit, repairing: false, unchanged_faults, doubtful: false, has_marker: false }
    }

    pub(super) fn root(
        &mut self,
        original: Map<'a>,
        modified: Map<'a>,
        scope: Scope<'a>,
    ) -> Result<Map<'a>> {
        Ok(self.map_or_replacement(original, modified, scope, false)?.unwrap_or(Map::EMPTY))
    }

    /// The patch for a map, or `None` if there is nothing to say.
    fn map_or_replacement(
        &mut self,
        original: Map<'a>,
        modified: Map<'a>,
        scope: Scope<'a>,
        retain_keys: bool,
    ) -> Result<Option<Map<'a>>> {
        let mut patch = self.arena.vec(USUAL_CHANGES);
        if self.map(original, modified, scope, retain_keys, &mut patch)? {
            Ok((!patch.is_empty()).then(|| self.arena.finish_map(patch)))
        } else if modified.get(PATCH).is_some() {
            Err(reserved_key().within(PATCH))
        } else {
            Ok(Some(replacing(self.arena, modified)))
        }
    }

    /// Fills `patch`. It returns `false`, only while repairing, if the map must be replaced instead.
    pub(super) fn map(
        &mut self,
        original: Map<'a>,
        modified: Map<'a>,
        scope: Scope<'a>,
        retain_keys: bool,
        patch: &mut Members<'a>,
    ) -> Result<bool> {
        let inert = scope.is_inert();
        let mut in_original = original.lookup();
        let mut common = 0;
        for &Member { key, value } in modified.members() {
            let before = in_original.get(key);
            common += usize::from(before.is_some());
            let says_nothing = match (before, value) {
                (Some(Node::Str(before)), Node::Str(text)) => same_text(before, text),
                (Some(before), Node::Map(_) | Node::List(_)) => {
                    before.same(value) && (inert || self.passes_over(key, value, scope))
                }
                _ => before == Some(value),
            };
            if says_nothing {
                continue;
            }
            match self.member(key, before, value, scope, patch) {
                Ok(true) => {}
                Ok(false) => return Ok(false),
                Err(_)
                    if self.unchanged_faults == UnchangedFaults::PassedOver
                        && before == Some(value) => {}
                Err(error) => return Err(error.within(key)),
            }
        }
        let mut drops_value = false;
        if common < original.len() && (self.emit.deletions || retain_keys) {
            let mut in_modified = modified.lookup();
            for gone in original.iter().filter(|member| in_modified.position(member.key).is_none())
            {
                drops_value |= !gone.value.is_null();
                if self.emit.deletions {
                    self.set(gone.key, Node::Null, patch)
                        .map_err(|error| error.within(gone.key))?;
                }
            }
        }
        if retain_keys && (drops_value || !patch.is_empty()) {
            self.retain(modified, patch);
        }
        Ok(true)
    }

    /// Whether a field that has not changed needs no look.
    #[inline]
    fn passes_over(&self, key: &str, value: Node<'a>, scope: Scope<'a>) -> bool {
        self.unchanged_faults == UnchangedFaults::PassedOver
            && !(self.emit.changes && may_be_sent_unchanged(key, value, scope))
    }

    #[inline(never)]
    fn member(
        &mut self,
        key: &'a str,
        before: Option<Node<'a>>,
        after: Node<'a>,
        scope: Scope<'a>,
        patch: &mut Members<'a>,
    ) -> Result<bool> {
        match (before, after) {
            // `handleDirectiveMarker` refuses a `$patch` that is no string even when it is
            // unchanged. We pass over it, because text that both documents share is skipped unread,
            // and the answer must not depend on that.
            (Some(before), _) if key == PATCH && before == after => {}
            (Some(before), _) if key == PATCH => {
                if !self.repairing && before.as_str().and(after.as_str()).is_none() {
                    return Err(Error::new(ErrorKind::InvalidValue, "expected a string"));
                }
                self.set(key, after, patch)?;
            }
            (Some(Node::Map(before)), Node::Map(map)) => match scope.map_meta(key) {
                Err(reason) => return self.without_meta(reason, before == map),
                Ok(meta) if meta.strategy == Strategy::Replace => self.change(key, after, patch)?,
                Ok(meta) if before.same(map) && meta.inner.is_inert() => {}
                Ok(meta) => {
                    if let Some(inner) =
                        self.map_or_replacement(before, map, meta.inner, meta.retain_keys)?
                    {
                        self.set(key, inner.into(), patch)?;
                    }
                }
            },
            (Some(Node::List(before)), Node::List(list)) => match scope.list_meta(key) {
                Err(reason) => return self.without_meta(reason, before == list),
                Ok(meta) if meta.strategy == Strategy::Merge => {
                    let mut edit = self.list(Edit::new(key, None), before, list, meta)?;
                    if self.repairing {
                        edit = self.sound_edit(edit, key, before, list, scope)?;
                    }
                    let Some(edit) = edit else { return Ok(false) };
                    edit.write_to(self.arena, patch);
                }
                Ok(_) if before == list => {}
                Ok(_) => self.change(key, after, patch)?,
            },
            _ => {
                // When a new value is applied, `removeDirectives` drops each map in it that holds
                // `$patch`. A three-way diff notes those in `change`.
                if self.emit.changes && self.emit.deletions && holds_marker(after) {
                    self.doubt_reserved_key()?;
                }
                self.change(key, after, patch)?;
            }
        }
        Ok(true)
    }

    fn without_meta(&self, reason: Unpatchable, equal: bool) -> Result<bool> {
        if equal || (self.repairing && reason == Unpatchable::Undescribed) {
            Ok(equal)
        } else {
            Err(reason.into())
        }
    }

    fn change(&mut self, key: &'a str, value: Node<'a>, patch: &mut Members<'a>) -> Result<()> {
        if !self.emit.changes {
            return Ok(());
        }
        self.note_markers_in(value);
        self.set(key, value, patch)
    }

    /// For each value that goes into the patch whole.
    #[inline]
    pub(super) fn note_markers_in(&mut self, value: Node<'a>) {
        self.has_marker |= !self.emit.deletions && holds_marker(value);
    }

    #[inline]
    fn set(&mut self, key: &'a str, value: Node<'a>, patch: &mut Members<'a>) -> Result<()> {
        if is_directive(key) {
            self.has_marker |= key == PATCH;
            self.doubt_reserved_key()?;
        }
        patch.push(Member { key, value });
        Ok(())
    }

    fn doubt_reserved_key(&mut self) -> Result<()> {
        self.doubtful = true;
        if self.repairing { Err(reserved_key()) } else { Ok(()) }
    }

    fn retain(&self, modified: Map<'a>, patch: &mut Members<'a>) {
        let kept = modified.iter().filter(|member| !member.value.is_null());
        let mut keys = self.arena.collect(kept.map(|member| member.key));
        if !keys.is_empty() {
            keys.order();
            patch.retain(|member| member.key != RETAIN_KEYS);
            patch.push((RETAIN_KEYS, self.arena.list(keys)).into());
            patch.rotate_right(1);
        }
    }
}

/// Kubernetes' patch always holds a map that is replaced, and the order of merged scalars that are
/// not sorted.
fn may_be_sent_unchanged(key: &str, value: Node<'_>, scope: Scope<'_>) -> bool {
    let inside = |map: Map<'_>, scope: Scope<'_>| {
        let may_be_sent = |it: &Member<'_>| {
            it.value.is_container() && may_be_sent_unchanged(it.key, it.value, scope)
        };
        map.iter().any(may_be_sent)
    };
    match (value, scope.patched_field(key, value)) {
        (Node::Map(_), Some((Strategy::Replace, _))) => true,
        (Node::Map(map), Some((_, inner))) => !inner.is_inert() && inside(map, inner),
        (Node::List(list), Some((Strategy::Merge, inner))) => match list.first() {
            Some(Node::Map(_)) if inner.is_inert() => false,
            _ => list.iter().any(|item| item.as_map().is_none_or(|item| inside(item, inner))),
        },
        _ => false,
    }
}
