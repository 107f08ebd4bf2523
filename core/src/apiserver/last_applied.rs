//! The server's help for objects that move from client-side to server-side apply.

use crate::document::{Arena, Map, Member, Node, json};
use crate::fieldmanager::{
    FieldManager, FieldSet, Leniency, ManagedFieldsEntry, check, compare, to_field_set,
};
use crate::validation::metadata::{MAX_ANNOTATION_BYTES, annotation_bytes};

/// The only manager that gets this help.
pub(crate) const UPGRADING_MANAGER: &str = "kubectl";

const ANNOTATIONS: [&str; 2] = ["metadata", "annotations"];
pub(crate) const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";

fn annotations(object: Map<'_>) -> Option<Map<'_>> {
    object.get_at(&ANNOTATIONS)?.as_map()
}

fn last_applied(object: Map<'_>) -> Option<&str> {
    annotations(object)?.get_str(LAST_APPLIED).filter(|text| !text.is_empty())
}

/// Drops the conflicts on fields that still hold what client-side apply last wrote.
pub(super) fn forgive<'a>(
    writer: &FieldManager<'a>,
    live: Map<'a>,
    conflicts: &mut Vec<ManagedFieldsEntry<'a>>,
) {
    if conflicts.is_empty() {
        return;
    }
    let forgiven = undisturbed(writer, live).unwrap_or_default();
    conflicts.retain_mut(|entry| {
        entry.fields = entry.fields.difference(writer.arena, forgiven);
        !entry.fields.is_empty()
    });
}

fn undisturbed<'a>(writer: &FieldManager<'a>, live: Map<'a>) -> Option<FieldSet<'a>> {
    let FieldManager { arena, type_ref, api_version, .. } = *writer;
    let applied = json::parse(arena, last_applied(live)?).ok()?.as_map()?;
    // The server gives up on a live object with duplicate items.
    check(arena, type_ref, live, Leniency::UnknownFields)
        .ok()
        .filter(|()| applied.get_str("apiVersion") == Some(api_version))?;
    let claimed = to_field_set(arena, type_ref, applied).ok()?.fields;
    let drift = compare(arena, type_ref, Some(applied.into()), Some(live.into()));
    Some(claimed.difference(arena, drift.changed).difference(arena, drift.removed))
}

/// Rewrites an existing annotation from the manifest, so that client-side apply still works.
pub(super) fn refresh<'a>(arena: &'a Arena, object: Map<'a>, manifest: Map<'a>) -> Map<'a> {
    let (Some(stored), Some(_)) = (annotations(object), last_applied(object)) else {
        return object;
    };
    let recorded = annotations(manifest).map(|given| {
        let others = given.without(arena, LAST_APPLIED).into_iter();
        arena
            .map(others.map(|Member { key, value }| (key, value.as_str().unwrap_or_default())))
            .into()
    });
    let text =
        json::write_like_go(super::set(arena, manifest, &ANNOTATIONS, recorded).into()) + "\n";
    let mut refreshed = stored.with(arena, LAST_APPLIED, arena.str(&text));
    if annotation_bytes(refreshed) > MAX_ANNOTATION_BYTES {
        refreshed = stored.without(arena, LAST_APPLIED);
    }
    super::set(arena, object, &ANNOTATIONS, (!refreshed.is_empty()).then_some(Node::Map(refreshed)))
}
