//! PersistentVolumes and their claims.

use crate::apiserver::kinds::strategy::Preparation;
use crate::document::{Decoded, Map, Node};

/// The server notes when the phase last changed, unless the writer says.
pub(super) fn volume<'a>(request: &Preparation<'a>, new: Map<'a>) -> Map<'a> {
    const CHANGED: &str = "lastPhaseTransitionTime";
    let arena = request.arena;
    new.edit(arena, &["status"], |status| {
        let Some(old) = request.live.map(|live| live.part(&["status"])) else {
            return arena.map([("phase", "Pending"), (CHANGED, request.now)]);
        };
        let given = status.get(CHANGED);
        let changed = if status.text("phase") == old.text("phase") {
            given.or(old.get(CHANGED))
        } else {
            given.filter(|_| given != old.get(CHANGED)).or(Some(request.now.into()))
        };
        status.set(arena, CHANGED, changed)
    })
}

/// `dataSource` and `dataSourceRef` mirror each other, but the older takes only two kinds alone.
pub(super) fn claim<'a>(request: &Preparation<'a>, new: Map<'a>) -> Map<'a> {
    let arena = request.arena;
    let had = |key| request.live.is_some_and(|live| live.get_at(&["spec", key]).is_some());
    new.edit(arena, &["spec"], |spec| {
        let in_other_namespace = |reference: &Map<'a>| !reference.text("namespace").is_empty();
        let reference = spec.get_map("dataSourceRef");
        let reference = reference.filter(|it| had("dataSourceRef") || !in_other_namespace(it));
        let source = spec.get_map("dataSource").filter(|source| {
            let kind = (source.text("apiGroup"), source.text("kind"));
            let known =
                [("", "PersistentVolumeClaim"), ("snapshot.storage.k8s.io", "VolumeSnapshot")];
            had("dataSource") || reference.is_some() || known.contains(&kind)
        });
        let local = reference.filter(|it| !in_other_namespace(it));
        let mirrored = local.map(|reference| reference.without(arena, "namespace"));
        let spec = spec.set(arena, "dataSource", source.or(mirrored).map(Node::Map));
        spec.set(arena, "dataSourceRef", reference.or(source).map(Node::Map))
    })
}
