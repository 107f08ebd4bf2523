//! Which live objects a deploy that prunes would delete.

use super::SERVER_SIDE_MANAGER;
use crate::apiserver::last_applied::LAST_APPLIED;
use crate::document::{Arena, Decoded, Map};
use crate::fieldmanager::ManagedFields;
use crate::operation::Operation;

/// Whether kubectl or `manager` applied the object.
pub(crate) fn was_applied<'a>(arena: &'a Arena, live: Map<'a>, manager: Option<&str>) -> bool {
    let metadata = live.part(&["metadata"]);
    // A controller may copy its own object's annotations to those that it makes.
    let is_controlled = metadata
        .items("ownerReferences")
        .iter()
        .any(|owner| owner.get("controller") == Some(true.into()));
    let has_annotation = metadata.get_at(&["annotations", LAST_APPLIED]).is_some();
    (has_annotation && !is_controlled)
        || ManagedFields::of(arena, live.into()).is_ok_and(|entries| {
            entries.iter().any(|entry| {
                (entry.operation, entry.subresource) == (Operation::Apply, "")
                    && (entry.manager == SERVER_SIDE_MANAGER || Some(entry.manager) == manager)
            })
        })
}
