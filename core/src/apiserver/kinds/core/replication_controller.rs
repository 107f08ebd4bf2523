//! ReplicationControllers.

use crate::apiserver::kinds::strategy::*;
use crate::document::{Arena, Decoded, Map};

pub(crate) const GROUP: Group = Group {
    name: "",
    strategies: &[
        Strategy::of("ReplicationController").with(&[GenerationStartsAtOne, GenerationFollowsSpec])
    ],
    defaults: DEFAULTS,
    defaulters: &[("core.ReplicationController", replication_controller)],
    ..Group::EMPTY
};

const DEFAULTS: &str = "
[core.ReplicationControllerSpec]
replicas = 1
";

const TEMPLATE_LABELS: [&str; 4] = ["spec", "template", "metadata", "labels"];

pub(crate) fn labels_from_template<'a>(arena: &'a Arena, object: Map<'a>) -> Map<'a> {
    let Some(labels) = object.get_at(&TEMPLATE_LABELS) else { return object };
    object.edit(arena, &["metadata"], |metadata| metadata.or_set(arena, "labels", labels))
}

fn replication_controller<'a>(arena: &'a Arena, controller: Map<'a>) -> Map<'a> {
    let Some(labels) = controller.get_at(&TEMPLATE_LABELS) else { return controller };
    labels_from_template(arena, controller)
        .edit(arena, &["spec"], |spec| spec.or_set(arena, "selector", labels))
}
