//! The warnings of a server about a write that it takes, as far as they are modelled.

use crate::apiserver::delete::{FOREGROUND_FINALIZER, ORPHAN_FINALIZER};
use crate::document::{Decoded, Map};
use crate::path::Quoted;
use crate::release::{Release, When};
use crate::schema::Kind;

/// For a write to the object itself.
pub(super) fn about(
    release: &Release,
    kind: &Kind,
    live: Option<Map<'_>>,
    object: Map<'_>,
) -> Vec<String> {
    match &*kind.name {
        _ if kind.custom => bare_finalizers(live.unwrap_or(Map::EMPTY), object),
        "Service" => ignored_by_service(release, object.part(&["spec"])),
        _ => Vec::new(),
    }
}

fn bare_finalizers(live: Map<'_>, object: Map<'_>) -> Vec<String> {
    let [old, new] = [live, object].map(|it| it.part(&["metadata"]).items("finalizers"));
    let added = new.iter().filter(|name| !old.contains(name)).filter_map(|name| name.as_str());
    let standard = ["kubernetes", ORPHAN_FINALIZER, FOREGROUND_FINALIZER];
    let warning = |name: &str| {
        let path = if name.contains('.') { " including a path (/)" } else { "" };
        format!(
            "metadata.finalizers: {}: prefer a domain-qualified finalizer name{path} \
            to avoid accidental conflicts with other finalizer writers",
            Quoted(name),
        )
    };
    added.filter(|name| !name.contains('/') && !standard.contains(name)).map(warning).collect()
}

fn ignored_by_service(release: &Release, spec: Map<'_>) -> Vec<String> {
    const HEADLESS: &str = "for headless services";
    let has = |key| spec.get(key).is_some();
    let is_alias = spec.text("type") == "ExternalName";
    let is_headless = spec.text("clusterIP") == "None" && release.meets(&[When::Since(34)]);
    [
        (is_headless && has("loadBalancerIP"), "loadBalancerIP", HEADLESS),
        (is_headless && has("externalIPs"), "externalIPs", HEADLESS),
        (is_headless && spec.text("sessionAffinity") != "None", "SessionAffinity", HEADLESS),
        (is_alias && has("externalIPs"), "externalIPs", "when spec.type is \"ExternalName\""),
        (
            !is_alias && has("externalName"),
            "externalName",
            "when spec.type is not \"ExternalName\"",
        ),
    ]
    .into_iter()
    .filter(|(applies, ..)| *applies)
    .map(|(_, field, when)| format!("spec.{field} is ignored {when}"))
    .collect()
}
