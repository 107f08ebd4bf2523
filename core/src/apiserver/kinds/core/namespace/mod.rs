//! Namespaces, and the limits on what they hold.

mod limit_range;
mod quota;

use crate::apiserver::kinds::strategy::*;
use crate::document::{Arena, Decoded, Map, Node};
use crate::validation::{Field, formats, metadata};

pub(crate) const GROUP: Group = Group {
    name: "",
    strategies: &[
        Strategy::of("LimitRange")
            .with(&[AllowCreateOnUpdate, NameIsOptional, UpdateRevalidatesMetadata])
            .validate(limit_range::validate),
        Strategy::of("Namespace")
            .on_delete(&OnDelete { terminate: Some(terminate), ..OnDelete::RETURN_OBJECT })
            .subresources(&[FINALIZE])
            .with(&[UpdateRevalidatesMetadata])
            .prepare(namespace)
            .named(formats::dns_label)
            .validate(validate)
            .validate_status(validate_status),
        Strategy::of("ResourceQuota")
            .on_delete(&OnDelete::RETURN_OBJECT)
            .validate(quota::validate)
            .warn(quota::warn)
            .validate_status(quota::validate_status),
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
    when: &[],
    prepare: |_, namespace| namespace,
    validate,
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

fn terminate<'a>(request: &Preparation<'a>, namespace: Map<'a>) -> Map<'a> {
    namespace.with_at(request.arena, &["status", "phase"], "Terminating")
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

fn validate(namespace: Field<'_>) {
    let finalizers = namespace.at(&["spec", "finalizers"]);
    for finalizer in finalizers.added_items() {
        // Only `finalize` gives an index.
        let finalizer = if namespace.is_update() { finalizer } else { finalizer.unnamed() };
        metadata::standard_finalizer(finalizer.format(formats::qualified_name));
    }
}

fn validate_status(namespace: Field<'_>) {
    let phase = namespace.at(&["status", "phase"]).renamed("Phase");
    if namespace.at(DELETION_TIMESTAMP).is_set() {
        phase.must(phase.text() == "Terminating", "must be Terminating during deletion");
    } else {
        phase.must(phase.text() == "Active", "must be Active until the namespace is deleted");
    }
}
