//! Namespaces, and the limits on what they hold.

use crate::apiserver::kinds::strategy::*;
use crate::document::{Arena, Decoded, Map, Node};

pub(crate) const GROUP: Group = Group {
    name: "",
    strategies: &[
        Strategy::of("LimitRange").with(&[AllowCreateOnUpdate]),
        Strategy::of("Namespace").subresources(&[FINALIZE]).prepare(namespace),
        Strategy::of("ResourceQuota"),
    ],
    defaults: DEFAULTS,
    defaulters: &[("core.Namespace", name_label), ("core.LimitRangeItem", container_limits)],
    ..Group::EMPTY
};

const DEFAULTS: &str = r#"
[core.NamespaceStatus]
phase = "Active"
"#;

const FINALIZE: Subresource = Subresource {
    name: "finalize",
    takes: &[METADATA, &["spec"]],
    preserves: &[],
    reset_fields: &[&["status"]],
    only_put: true,
    prepare: |_, namespace| namespace,
    validate: |_| {},
};

/// Only the `finalize` subresource changes a namespace's own finalizers.
fn namespace<'a>(request: &Preparation<'a>, new: Map<'a>) -> Map<'a> {
    let arena = request.arena;
    new.edit(arena, &["spec"], |spec| match request.live {
        Some(live) => spec.set(arena, "finalizers", live.get_at(&["spec", "finalizers"])),
        None => {
            let given = spec.items("finalizers");
            let own = Some(Node::Str("kubernetes")).filter(|own| !given.contains(own));
            spec.with(arena, "finalizers", arena.list(given.iter().copied().chain(own)))
        }
    })
}

fn name_label<'a>(arena: &'a Arena, namespace: Map<'a>) -> Map<'a> {
    let Some(name) = namespace.get_at(&["metadata", "name"]) else { return namespace };
    namespace.edit(arena, &["metadata", "labels"], |labels| {
        labels.set(arena, "kubernetes.io/metadata.name", Some(name))
    })
}

fn container_limits<'a>(arena: &'a Arena, limit: Map<'a>) -> Map<'a> {
    if limit.text("type") != "Container" {
        return limit;
    }
    let fallbacks = [("default", "max"), ("defaultRequest", "default"), ("defaultRequest", "min")];
    fallbacks.into_iter().fold(limit, |limit, (into, from)| {
        limit.edit(arena, &[into], |amounts| amounts.filled_from(arena, limit.part(&[from])))
    })
}
