//! The defaults of a CustomResourceDefinition itself.

use crate::document::{Arena, Decoded, Map, Node};

pub(super) fn names<'a>(arena: &'a Arena, spec: Map<'a>) -> Map<'a> {
    spec.edit(arena, &["names"], |names| match names.text("kind") {
        "" => names,
        kind => names.or_set(arena, "singular", arena.str(&kind.to_lowercase())).or_set(
            arena,
            "listKind",
            arena.str(&format!("{kind}List")),
        ),
    })
}

pub(super) fn stored_versions<'a>(arena: &'a Arena, crd: Map<'a>) -> Map<'a> {
    let is_unset = crd.part(&["status"]).items("storedVersions").is_empty();
    if is_unset { with_storage_version(arena, crd) } else { crd }
}

/// Adds the version that is stored now to those that ever were.
pub(crate) fn with_storage_version<'a>(arena: &'a Arena, crd: Map<'a>) -> Map<'a> {
    let mut versions = crd.part(&["spec"]).objects("versions");
    let storage = versions.find(|version| version.get("storage") == Some(Node::Bool(true)));
    let stored = crd.part(&["status"]).items("storedVersions");
    match storage.and_then(|version| version.get("name")) {
        Some(name) if !stored.contains(&name) => {
            let all = arena.list(stored.iter().copied().chain([name]));
            crd.with_at(arena, &["status", "storedVersions"], all)
        }
        _ => crd,
    }
}
