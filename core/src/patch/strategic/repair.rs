//! Patches for the changes on which Kubernetes' own patch loses data.
//!
//! Each merged list gets the smallest edit that is seen to work. If none does, the enclosing map is
//! replaced, or the enclosing list when that map is a list item.

use super::Strategic;
use super::apply::Merger;
use super::apply_list::ItemIds;
use super::diff::{Differ, Emit, UnchangedFaults};
use super::directive::{Edit, replacing_list};
use super::key::sample_item;
use crate::document::{Equality, List, Map, Node};
use crate::error::{Error, ErrorKind, Result};
use crate::patch::scope::{PatchMeta, Scope};

pub(super) fn diff<'a>(
    strategic: Strategic<'a>,
    original: Map<'a>,
    modified: Map<'a>,
    unchanged_faults: UnchangedFaults,
) -> Result<Map<'a>> {
    let mut differ =
        Differ { repairing: true, ..Differ::new(strategic.arena, Emit::ALL, unchanged_faults) };
    let patch = differ.root(original, modified, strategic.scope)?;
    if strategic.gives(original, patch, modified) { Ok(patch) } else { Err(reserved_key()) }
}

#[cold]
pub(super) fn reserved_key() -> Error {
    let message = "a strategic patch would read a key here, such as `$patch`, as a directive; \
                   use a merge patch or a JSON patch";
    Error::new(ErrorKind::Unrepresentable, message)
}

impl<'a> Differ<'a> {
    /// The first edit, starting with Kubernetes' own, that turns `original` into `modified`.
    pub(super) fn sound_edit(
        &self,
        usual: Option<Edit<'a>>,
        name: &'a str,
        original: List<'a>,
        modified: List<'a>,
        scope: Scope<'a>,
    ) -> Result<Option<Edit<'a>>> {
        let works = |edit: &Edit<'a>| {
            let result = Merger::applying(self.arena).field(Some(original.into()), *edit, scope);
            matches!(result, Ok(Some(result)) if Equality::ExceptMissingNulls.holds(result, modified.into()))
        };
        if usual.as_ref().is_some_and(works) {
            return Ok(usual);
        }
        let nothing = Edit::new(name, None);
        let meta = scope.list_meta(name)?;
        if let Some(Node::Map(_)) = sample_item(original, modified)? {
            meta.keys_of(self.arena, &modified)?;
            let whole = Edit::new(name, Some(replacing_list(self.arena, modified).into()));
            return Ok([nothing, whole].into_iter().find(works));
        }
        let reordering = Edit { order: Some(modified), ..nothing };
        let removing =
            Edit { removals: self.scalars_dropped(original, modified, meta)?, ..reordering };
        // Sending the list makes the server remove repeats, which turns `[a, a]` into `[a]`.
        let merging = Edit { value: Some(modified.into()), ..removing };
        Ok([nothing, reordering, removing, merging].into_iter().find(works))
    }

    fn scalars_dropped(
        &self,
        original: List<'a>,
        modified: List<'a>,
        meta: PatchMeta<'a>,
    ) -> Result<Option<Node<'a>>> {
        let mut ids =
            ItemIds::new(self.arena, PatchMeta { merge_keys: &[], ..meta }, modified.len());
        ids.keyed(modified)?;
        let dropped = self.arena.edit_list(original, |index, item| {
            let known = ids.count();
            ids.id(index, item).map(|id| (id == known).then_some(item))
        })?;
        Ok((!dropped.is_empty()).then_some(dropped.into()))
    }
}
