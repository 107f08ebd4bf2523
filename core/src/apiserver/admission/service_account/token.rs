//! The volume through which a Pod's containers reach the API.

use crate::apiserver::admission::places::CONTAINER_LISTS;
use crate::document::{Arena, Decoded, Map, Node, json};

const VOLUME_PREFIX: &str = "kube-api-access-";
const MOUNT_PATH: &str = "/var/run/secrets/kubernetes.io/serviceaccount";
const PROJECTION: &str = r#"{"sources": [
    {"serviceAccountToken": {"expirationSeconds": 3607, "path": "token"}},
    {"configMap": {"name": "kube-root-ca.crt", "items": [{"key": "ca.crt", "path": "ca.crt"}]}},
    {"downwardAPI": {"items": [
        {"path": "namespace", "fieldRef": {"apiVersion": "v1", "fieldPath": "metadata.namespace"}}
    ]}}
], "defaultMode": 420}"#;

/// `spec` with the token in each container that mounts nothing at its path.
pub(super) fn mounted<'a>(
    arena: &'a Arena,
    spec: Map<'a>,
    suffix: impl FnOnce() -> String,
) -> Map<'a> {
    let existing =
        spec.objects("volumes").map(|it| it.text("name")).find(|it| it.starts_with(VOLUME_PREFIX));
    let name = existing.unwrap_or_else(|| arena.concat(&[VOLUME_PREFIX, &suffix()]));
    let mount = arena.map([
        ("name", Node::Str(name)),
        ("readOnly", true.into()),
        ("mountPath", MOUNT_PATH.into()),
    ]);
    let with_mount = |container: Map<'a>| {
        let is_taken =
            container.objects("volumeMounts").any(|it| it.text("mountPath") == MOUNT_PATH);
        if is_taken { container } else { container.with_item(arena, "volumeMounts", mount) }
    };
    let edited = CONTAINER_LISTS
        .into_iter()
        .fold(spec, |spec, list| spec.edit_each(arena, list, with_mount));
    if existing.is_some() || edited.same(spec) {
        return edited;
    }
    let projection = json::parse(arena, PROJECTION).unwrap_or(Node::Null);
    edited.with_item(
        arena,
        "volumes",
        arena.map([("name", name.into()), ("projected", projection)]),
    )
}
