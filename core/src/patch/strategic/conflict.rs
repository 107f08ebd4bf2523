//! Where a three-way patch collides with what another writer changed.

use super::apply_list::ItemIds;
use super::diff::{Differ, Emit, UnchangedFaults};
use super::directive::{DELETE_FROM, PATCH, RETAIN_KEYS};
use super::key::{MergeKey, sample_item};
use super::{Strategic, repair};
use crate::document::{Arena, List, Map, Member, Node};
use crate::error::{Error, ErrorKind, Result};
use crate::patch::scope::{PatchMeta, Scope};
use crate::patch::three_way::{Conflicts, Versions};
use crate::path::Segment;
use crate::schema::Strategy;
use crate::sort::Sort;

/// Fails if `patch` and the change from `original` to `current` give one field different values
/// (`MergingMapsHaveConflicts`). That function also fails on values that it cannot compare, such as
/// two empty lists. Unless `faithful`, we compare those whole.
pub(super) fn check<'a>(
    strategic: Strategic<'a>,
    patch: Map<'a>,
    versions: Versions<'a>,
    faithful: bool,
) -> Result<()> {
    let Strategic { arena, scope } = strategic;
    let (Versions { original, current, .. }, faults) = (versions, UnchangedFaults::Refused);
    let drift = match Differ::new(arena, Emit::CONTENT, faults).root(original, current, scope) {
        Err(_) if !faithful => repair::diff(strategic, original, current, faults)?,
        drift => drift?,
    };
    let mut walk = ConflictFinder { arena, faithful, conflicts: Conflicts::default() };
    let meta = PatchMeta { inner: scope, ..scope.plain_meta() };
    let compared = walk.value(patch.into(), drift.into(), meta);
    // Kubernetes stops at the first conflict, so a conflict wins over an error that the walk met
    // later.
    walk.conflicts.into_result().and(compared)
}

struct ConflictFinder<'a> {
    arena: &'a Arena,
    faithful: bool,
    conflicts: Conflicts,
}

impl<'a> ConflictFinder<'a> {
    fn child(
        &mut self,
        [ours, theirs]: [Node<'a>; 2],
        meta: PatchMeta<'a>,
        segment: impl Fn() -> Segment,
    ) -> Result<()> {
        let mark = self.conflicts.mark();
        let compared = self.value(ours, theirs, meta);
        self.conflicts.within(mark, &segment);
        compared.map_err(|error| error.within(segment()))
    }

    fn value(&mut self, ours: Node<'a>, theirs: Node<'a>, meta: PatchMeta<'a>) -> Result<()> {
        match (ours, theirs) {
            (Node::Map(ours), Node::Map(theirs)) if ours.get(PATCH) != theirs.get(PATCH) => {
                self.conflicts.add()
            }
            (Node::Map(_), Node::Map(_)) if meta.strategy == Strategy::Replace => {}
            (Node::Map(ours), Node::Map(theirs)) => self.members(ours, theirs, meta.inner)?,
            (Node::List(ours), Node::List(theirs)) => self.list(ours, theirs, meta)?,
            _ if ours != theirs => self.conflicts.add(),
            _ => {}
        }
        Ok(())
    }

    fn members(&mut self, ours: Map<'a>, theirs: Map<'a>, scope: Scope<'a>) -> Result<()> {
        let mut in_theirs = theirs.lookup();
        for Member { key, value } in ours {
            if key == PATCH
                || key == RETAIN_KEYS
                || (!self.faithful && key.starts_with(DELETE_FROM))
            {
                continue;
            }
            let Some(other) = in_theirs.get(key) else { continue };
            let meta = match value {
                Node::List(_) => scope.list_meta(key),
                Node::Map(_) => scope.map_meta(key),
                _ => Ok(scope.plain_meta()),
            };
            let meta = if self.faithful { meta } else { meta.or(Ok(scope.plain_meta())) };
            let meta = meta.map_err(|reason| Error::from(reason).within(key))?;
            self.child([value, other], meta, || key.into())?;
        }
        Ok(())
    }

    fn list(&mut self, ours: List<'a>, theirs: List<'a>, meta: PatchMeta<'a>) -> Result<()> {
        let item_meta = PatchMeta { strategy: Strategy::Default, ..meta };
        let no_items =
            || Error::new(ErrorKind::InvalidValue, "Kubernetes cannot compare two empty lists");
        let differ = match sample_item(ours, theirs).and_then(|sample| sample.ok_or_else(no_items))
        {
            Err(error) if self.faithful => return Err(error),
            Err(_) => ours != theirs,
            Ok(Node::Map(_)) if meta.strategy == Strategy::Merge => {
                return self.keyed_items(ours, theirs, item_meta);
            }
            Ok(_) if meta.strategy == Strategy::Merge => false,
            Ok(_) if ours.len() != theirs.len() => true,
            Ok(Node::Map(_)) => {
                for (index, (ours, theirs)) in ours.into_iter().zip(theirs).enumerate() {
                    self.child([ours, theirs], item_meta, || index.into())?;
                }
                false
            }
            Ok(_) => !self.as_set(theirs)?.starts_with(&self.as_set(ours)?),
        };
        if differ {
            self.conflicts.add();
        }
        Ok(())
    }

    /// Of items that share a key, only the last is compared (`sliceOfMapsToMapOfMaps`).
    fn keyed_items(&mut self, ours: List<'a>, theirs: List<'a>, meta: PatchMeta<'a>) -> Result<()> {
        let mut ids = ItemIds::new(self.arena, meta, ours.len());
        let lists = [ids.keyed(ours)?, ids.keyed(theirs)?];
        let mut last = self.arena.repeat([None; 2], ids.count());
        for (side, list) in lists.iter().enumerate() {
            list.iter().for_each(|entry| last[entry.id()][side] = Some(entry.node));
        }
        for (ours, theirs) in last.into_iter().filter_map(|[ours, theirs]| Some((*ours?, *theirs?)))
        {
            self.child([ours, theirs], meta, || meta.segment_of(ours))?;
        }
        Ok(())
    }

    /// `slicesHaveConflicts` compares atomic lists of scalars sorted and without repeats.
    fn as_set(&self, list: List<'a>) -> Result<Vec<&'a str>> {
        let texts = list.into_iter().map(|item| Ok(MergeKey::of(item)?.printed(self.arena)));
        let mut texts = texts.collect::<Result<Vec<_>>>()?;
        texts.order();
        texts.dedup();
        Ok(texts)
    }
}
