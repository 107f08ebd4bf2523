//! Strategic merge patch, as `k8s.io/apimachinery/pkg/util/strategicpatch` computes and applies it.
//! Comments here name the functions of that package.
//!
//! Some of its diffs lose data, for example when two ports share a number. Unless the caller asks
//! for a faithful patch, such a diff is applied, checked and, if it is wrong, [repaired](repair).

mod apply;
mod apply_list;
mod combine;
mod combine_list;
mod conflict;
mod diff;
mod diff_list;
pub(crate) mod directive;
mod intent;
mod key;
mod order;
mod repair;
mod sequence;

use super::scope::PatchMeta;
use super::{Scope, Versions};

use crate::document::{Arena, Equality, List, Map, Member, Node};
use crate::error::Result;
use apply::Merger;
use diff::{Differ, Emit, UnchangedFaults};

/// The strategic operations on objects of one type.
#[derive(Clone, Copy)]
pub(crate) struct Strategic<'a> {
    pub(crate) arena: &'a Arena,
    pub(crate) scope: Scope<'a>,
}

#[derive(Clone, Copy)]
pub(crate) struct ThreeWayPatch<'a> {
    pub(crate) patch: Map<'a>,
    /// Something was seen on which kubectl's patch may not do what the three documents ask for. Only
    /// then can this one hold a `$patch: replace`.
    pub(crate) doubtful: bool,
}

impl<'a> Strategic<'a> {
    pub(crate) fn apply(self, object: Map<'a>, patch: Map<'a>) -> Result<Map<'a>> {
        Merger::applying(self.arena).map(object, patch, self.scope)
    }

    /// Kubernetes' patch, whether or not it gives `modified`.
    pub(crate) fn faithful_diff(self, original: Map<'a>, modified: Map<'a>) -> Result<Map<'a>> {
        let mut differ = Differ::new(self.arena, Emit::ALL, UnchangedFaults::Refused);
        differ.root(original, modified, self.scope)
    }

    /// Kubernetes' patch if it gives `modified`, and otherwise the smallest one that does.
    pub(crate) fn diff(self, original: Map<'a>, modified: Map<'a>) -> Result<Map<'a>> {
        self.sound_diff(original, modified, UnchangedFaults::PassedOver)
    }

    fn sound_diff(
        self,
        original: Map<'a>,
        modified: Map<'a>,
        faults: UnchangedFaults,
    ) -> Result<Map<'a>> {
        let mut differ = Differ::new(self.arena, Emit::ALL, faults);
        match differ.root(original, modified, self.scope) {
            Ok(patch) if !differ.doubtful || self.gives(original, patch, modified) => Ok(patch),
            _ => repair::diff(self, original, modified, faults),
        }
    }

    /// kubectl's patch, whether or not it does what the three documents ask for.
    pub(crate) fn faithful_diff3(self, versions: Versions<'a>, overwrite: bool) -> Result<Map<'a>> {
        let patch = self.changes_over_deletions(versions, UnchangedFaults::Refused)?.patch;
        if !overwrite {
            conflict::check(self, patch, versions, true)?;
        }
        Ok(patch)
    }

    /// kubectl's patch if it does what the three documents ask for, and otherwise one that does.
    pub(crate) fn diff3(
        self,
        versions: Versions<'a>,
        overwrite: bool,
    ) -> Result<ThreeWayPatch<'a>> {
        let intent = || intent::merge(self, versions, !overwrite);
        let found = match self.changes_over_deletions(versions, UnchangedFaults::PassedOver) {
            Ok(found @ ThreeWayPatch { patch, doubtful: false }) => {
                debug_assert!(intent().is_ok_and(|it| self.gives(versions.current, patch, it.0)));
                found
            }
            kubectl => match (kubectl, intent()?) {
                (Ok(it), (intended, _)) if self.gives(versions.current, it.patch, intended) => it,
                (_, (intended, conflicts)) => {
                    let patch =
                        self.sound_diff(versions.current, intended, UnchangedFaults::Refused)?;
                    return conflicts
                        .into_result()
                        .map(|()| ThreeWayPatch { patch, doubtful: true });
                }
            },
        };
        if !overwrite {
            conflict::check(self, found.patch, versions, false)?;
        }
        Ok(found)
    }

    pub(crate) fn combine(self, patches: &[Map<'a>]) -> Result<Map<'a>> {
        combine::all(self, patches)
    }

    /// `CreateThreeWayMergePatch`: what `modified` changes in `current`, merged with what it drops
    /// from `original`. `faults` are those that `modified` has kept from `original`.
    fn changes_over_deletions(
        self,
        versions: Versions<'a>,
        faults: UnchangedFaults,
    ) -> Result<ThreeWayPatch<'a>> {
        let (Self { arena, scope }, Versions { original, modified, current }) = (self, versions);
        let mut changer = Differ::new(arena, Emit::CHANGES, UnchangedFaults::Refused);
        let mut deleter = Differ::new(arena, Emit::DELETIONS, faults);
        let changes = changer.root(current, modified, scope)?;
        let deletions = deleter.root(original, modified, scope)?;
        debug_assert_eq!(changer.has_marker, directive::holds_marker(changes.into()));
        let doubtful = changer.doubtful
            || deleter.doubtful
            || scope.is_custom()
            || changer.has_marker
            || !self.finds_its_targets(deletions, current, scope);
        if deletions.is_empty() && !doubtful {
            return Ok(ThreeWayPatch { patch: changes, doubtful });
        }
        let patch = Merger::overlaying(arena, changer.has_marker).map(deletions, changes, scope)?;
        Ok(ThreeWayPatch { patch, doubtful })
    }

    /// Whether `object` has every map, list and item that `deletions` deletes from. Where it lacks
    /// one, a server stores that part of the patch in its place.
    fn finds_its_targets(self, deletions: Map<'a>, object: Map<'a>, scope: Scope<'a>) -> bool {
        let in_items = |deletions: List<'a>, items: List<'a>, meta: PatchMeta<'a>| {
            let key = |item| meta.key_of(self.arena, item).ok();
            // They come in the order of the manifest, which is mostly that of the object.
            let mut items = items.into_iter();
            deletions.into_iter().filter(|&it| !directive::is_deletion(it)).all(|edit| {
                let target = items.find(|&item| key(item) == key(edit)).and_then(Node::as_map);
                let pair = edit.as_map().zip(target);
                pair.is_some_and(|(edit, target)| self.finds_its_targets(edit, target, meta.inner))
            })
        };
        let mut in_object = object.lookup();
        let inner = |it: &&Member<'a>| it.value.is_container() && !directive::is_directive(it.key);
        deletions.iter().filter(inner).all(|it| match (it.value, in_object.get(it.key)) {
            (Node::Map(deletions), Some(Node::Map(target))) => scope
                .map_meta(it.key)
                .is_ok_and(|meta| self.finds_its_targets(deletions, target, meta.inner)),
            (Node::List(deletions), Some(Node::List(items))) if !items.is_empty() => {
                scope.list_meta(it.key).is_ok_and(|meta| in_items(deletions, items, meta))
            }
            _ => false,
        })
    }

    /// Whether applying `patch` to `object` gives `wanted`.
    fn gives(self, object: Map<'a>, patch: Map<'a>, wanted: Map<'a>) -> bool {
        let is_wanted =
            |result: Map<'a>| Equality::ExceptMissingNulls.holds(result.into(), wanted.into());
        self.apply(object, patch).is_ok_and(is_wanted)
    }
}
