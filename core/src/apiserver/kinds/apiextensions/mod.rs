//! CustomResourceDefinitions.

mod defaults;
mod keywords;
mod rules;
mod schemas;
mod structural;
mod validation;
mod warnings;

use crate::apiserver::kinds::strategy::*;
use crate::document::{Decoded, Map, Node};

pub(crate) const GROUP: Group = Group {
    name: "apiextensions.k8s.io",
    strategies: &[Strategy::of("CustomResourceDefinition")
        .on_delete(&OnDelete { terminate: Some(terminate), ..OnDelete::COMMON })
        .with(&[
            AnyFinalizerName,
            RequiresResourceVersion,
            GenerationStartsAtOne,
            GenerationFollowsSpec,
            StatusResetField(METADATA),
        ])
        .prepare(definition)
        .validate(validation::definition)
        .warn(warnings::definition)
        .validate_status(validation::status)],
    defaults: include_str!("defaults.txt"),
    defaulters: &[
        ("apiextensions.CustomResourceDefinition", defaults::stored_versions),
        ("apiextensions.CustomResourceDefinitionSpec", defaults::names),
    ],
    ..Group::EMPTY
};

fn definition<'a>(request: &Preparation<'a>, new: Map<'a>) -> Map<'a> {
    if request.to_status { new } else { defaults::with_storage_version(request.arena, new) }
}

/// The finalizer that keeps a definition until its objects are gone.
pub const CLEANUP_FINALIZER: &str = "customresourcecleanup.apiextensions.k8s.io";

fn terminate<'a>(request: &Preparation<'a>, crd: Map<'a>) -> Map<'a> {
    let arena = request.arena;
    let condition = arena.map([
        ("type", "Terminating"),
        ("status", "True"),
        ("lastTransitionTime", request.now),
        ("reason", "InstanceDeletionPending"),
        (
            "message",
            "CustomResourceDefinition marked for deletion; CustomResource deletion will begin soon",
        ),
    ]);
    let with_item = |crd: Map<'a>, [parent, key]: [&'a str; 2], item: Node<'a>| {
        let items = crd.part(&[parent]).items(key);
        let added = Some(item).filter(|item| !items.contains(item));
        crd.with_at(arena, &[parent, key], arena.list(items.iter().copied().chain(added)))
    };
    let crd = with_item(crd, ["metadata", "finalizers"], CLEANUP_FINALIZER.into());
    with_item(crd, ["status", "conditions"], condition.into())
}
