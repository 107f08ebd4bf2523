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

use super::{Scope, Versions};

use crate::document::{Arena, Equality, Map};
use crate::error::Result;
use apply::Merger;
use diff::{Differ, Emit};

/// The strategic operations on objects of one type.
#[derive(Clone, Copy)]
pub(crate) struct Strategic<'a> {
    pub(crate) arena: &'a Arena,
    pub(crate) scope: Scope<'a>,
}

impl<'a> Strategic<'a> {
    pub(crate) fn apply(self, object: Map<'a>, patch: Map<'a>) -> Result<Map<'a>> {
        Merger::applying(self.arena).map(object, patch, self.scope)
    }

    /// Kubernetes' patch, whether or not it gives `modified`.
    pub(crate) fn faithful_diff(self, original: Map<'a>, modified: Map<'a>) -> Result<Map<'a>> {
        Differ::new(self.arena, Emit::ALL).root(original, modified, self.scope)
    }

    /// Kubernetes' patch if it gives `modified`, and otherwise the smallest one that does.
    pub(crate) fn diff(self, original: Map<'a>, modified: Map<'a>) -> Result<Map<'a>> {
        let mut differ = Differ::new(self.arena, Emit::ALL);
        match differ.root(original, modified, self.scope) {
            Ok(patch) if !differ.doubtful || self.gives(original, patch, modified) => Ok(patch),
            _ => repair::diff(self, original, modified),
        }
    }

    /// kubectl's patch, whether or not it does what the three documents ask for.
    pub(crate) fn faithful_diff3(self, versions: Versions<'a>, overwrite: bool) -> Result<Map<'a>> {
        let patch = self.changes_over_deletions(versions)?;
        if !overwrite {
            conflict::check(self, patch, versions, true)?;
        }
        Ok(patch)
    }

    /// kubectl's patch if it does what the three documents ask for, and otherwise one that does.
    pub(crate) fn diff3(self, versions: Versions<'a>, overwrite: bool) -> Result<Map<'a>> {
        let (intended, conflicts) = intent::merge(self, versions, !overwrite)?;
        match self.changes_over_deletions(versions) {
            Ok(patch) if self.gives(versions.current, patch, intended) => {
                if !overwrite {
                    conflict::check(self, patch, versions, false)?;
                }
                Ok(patch)
            }
            _ => {
                let patch = self.diff(versions.current, intended)?;
                conflicts.into_result().map(|()| patch)
            }
        }
    }

    pub(crate) fn combine(self, patches: &[Map<'a>]) -> Result<Map<'a>> {
        combine::all(self, patches)
    }

    /// `CreateThreeWayMergePatch`: what `modified` changes in `current`, merged with what it drops
    /// from `original`.
    fn changes_over_deletions(self, versions: Versions<'a>) -> Result<Map<'a>> {
        let Versions { original, modified, current } = versions;
        let changes = Differ::new(self.arena, Emit::CHANGES).root(current, modified, self.scope)?;
        let deletions =
            Differ::new(self.arena, Emit::DELETIONS).root(original, modified, self.scope)?;
        Merger::overlaying(self.arena).map(deletions, changes, self.scope)
    }

    /// Whether applying `patch` to `object` gives `wanted`.
    fn gives(self, object: Map<'a>, patch: Map<'a>, wanted: Map<'a>) -> bool {
        let is_wanted =
            |result: Map<'a>| Equality::ExceptMissingNulls.holds(result.into(), wanted.into());
        self.apply(object, patch).is_ok_and(is_wanted)
    }
}
