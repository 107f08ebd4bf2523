//! The ControllerRevisions of a StatefulSet or a DaemonSet, which keep its earlier templates.

use kubepatch::internal::server::Decoded;
use kubepatch::internal::{Map, Node, json};

use super::hash;
use super::owner::Owner;
use crate::controllers::Client;
use crate::status::Result;
use crate::store::Id;

const REVISIONS: &str = "controllerrevisions.apps";
const TEMPLATE: [&str; 3] = ["data", "spec", "template"];
/// On a Pod, it names the revision that the Pod was made from.
pub(super) const REVISION_LABEL: &str = "controller-revision-hash";

/// Makes the owner's template its latest revision, and gives that revision's hash.
pub(super) fn record<'a>(
    client: &mut Client<'_>,
    owner: Owner<'a>,
    hash_label: &'a str,
) -> Result<&'a str> {
    let arena = owner.arena;
    let template = owner.spec.part(&["template"]);
    let stored = owner.claim(client, REVISIONS)?;
    let mut history: Vec<_> = stored.iter().map(|it| (it, it.object(arena))).collect();
    history.sort_by_key(|(_, revision)| revision.number("revision"));
    let latest = history.last().map_or(0, |(_, revision)| revision.number("revision"));

    // `kubectl rollout undo` sends the data as a patch.
    let patch = template.with(arena, "$patch", "replace");
    let existing = history.iter().position(|(_, revision)| revision.part(&TEMPLATE) == patch);
    let hash = match existing.map(|place| history.remove(place)) {
        Some((stored, revision)) => {
            if revision.number("revision") < latest {
                client.edit(&stored.id, "", |arena, it| it.with(arena, "revision", latest + 1))?;
            }
            arena.str(stored.id.name().rsplit('-').next().unwrap_or_default())
        }
        None => {
            let hash = arena.str(&hash(&json::write(template.into())));
            let labels = template.part(&["metadata", "labels"]).with(arena, hash_label, hash);
            let metadata = arena.map([
                ("name", Node::Str(arena.concat(&[owner.name(), "-", hash]))),
                ("labels", labels.into()),
                ("annotations", owner.object.part(&["metadata", "annotations"]).into()),
                ("ownerReferences", arena.list([owner.reference()]).into()),
            ]);
            let revision =
                arena.map([("metadata", Node::Map(metadata)), ("revision", (latest + 1).into())]);
            let revision = revision.with_at(arena, &TEMPLATE, patch);
            if !owner.stored.is_deleting {
                let created = client.create(REVISIONS, owner.namespace(), revision.into());
                created.inspect_err(|refusal| owner.note_refusal(client, refusal))?;
            }
            hash
        }
    };

    let current = owner.object.part(&["status"]).text("currentRevision");
    history.retain(|(stored, _)| stored.id.name() != current && !stored.is_deleting);
    let kept = owner.spec.number("revisionHistoryLimit").max(0) as usize;
    for (stored, _) in &history[..history.len().saturating_sub(kept)] {
        client.delete(stored, None)?;
    }
    Ok(hash)
}

/// The template that a revision has kept, if it still exists.
pub(super) fn template_of<'a>(
    client: &Client<'_>,
    owner: Owner<'a>,
    name: &str,
) -> Option<Map<'a>> {
    let arena = owner.arena;
    let stored = client.store().get(&Id::new(REVISIONS, owner.namespace(), name))?;
    let revision = json::parse(arena, arena.str(&stored.text)).ok()?.as_map()?;
    Some(revision.part(&TEMPLATE).without(arena, "$patch"))
}
