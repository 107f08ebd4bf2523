//! PersistentVolumes and their claims.

use crate::apiserver::kinds::strategy::{Gate, Keys, Off, Preparation, Since, When};
use crate::document::{Decoded, Map, Node};

const ATTRIBUTES_CLASS: Keys = &["spec", "volumeAttributesClassName"];

/// The templates of claims, and the volume in a VolumeAttachment, keep these whatever the gates.
const GATED: [(&[When], &[Keys]); 3] = [
    (&[Since(37), Off(Gate::CSIVolumeHealth)], &[&["status", "healthStatus"]]),
    (
        &[Off(Gate::RecoverVolumeExpansionFailure)],
        &[&["status", "allocatedResources"], &["status", "allocatedResourceStatuses"]],
    ),
    (
        &[Off(Gate::VolumeAttributesClass)],
        &[
            ATTRIBUTES_CLASS,
            &["status", "currentVolumeAttributesClassName"],
            &["status", "modifyVolumeStatus"],
        ],
    ),
];

fn without_gated<'a>(request: &Preparation<'a>, mut new: Map<'a>) -> Map<'a> {
    let live = request.live.unwrap_or(Map::EMPTY);
    for (_, fields) in GATED.into_iter().filter(|(when, _)| request.release.meets(when)) {
        for keys in fields.iter().filter(|keys| live.get_at(keys).is_none()) {
            new = new.without_at(request.arena, keys);
        }
    }
    new
}

/// The server notes when the phase last changed, unless the writer says.
pub(super) fn volume<'a>(request: &Preparation<'a>, new: Map<'a>) -> Map<'a> {
    const CHANGED: &str = "lastPhaseTransitionTime";
    let arena = request.arena;
    without_gated(request, new).edit(arena, &["status"], |status| {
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
    without_gated(request, new).edit(arena, &["spec"], |spec| {
        let in_other_namespace = |reference: &Map<'a>| !reference.text("namespace").is_empty();
        let reference = spec.get_map("dataSourceRef");
        let reference = reference.filter(|it| {
            had("dataSourceRef")
                || request.release.is_enabled(Gate::CrossNamespaceVolumeDataSource)
                || !in_other_namespace(it)
        });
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
