//! ReplicationControllers.

use super::pod::rules as pod;
use crate::apiserver::kinds::apps;
use crate::apiserver::kinds::strategy::*;
use crate::apiserver::kinds::warnings;
use crate::document::{Arena, Decoded, Map};
use crate::validation::Field;

pub(crate) const GROUP: Group = Group {
    name: "",
    strategies: &[Strategy::of("ReplicationController")
        .on_delete(&OnDelete::ORPHAN)
        .with(&[
            GenerationStartsAtOne,
            GenerationFollowsSpec,
            UpdateRevalidatesMetadata,
            Only(Since(35), &[AnyGenerateName]),
        ])
        .validate(validate)
        .warn(warn)
        .validate_status(apps::rules::counts)],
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

fn validate(controller: Field<'_>) {
    let spec = controller.get("spec").nonnegative(&["replicas", "minReadySeconds"]);
    let selector = spec.get("selector").required();
    let template = spec.get("template").required();
    if template.is_set() {
        let mut labels = controller.at(&TEMPLATE_LABELS).map().lookup();
        let is_selected = selector.map().iter().all(|it| labels.get(it.key) == Some(it.value));
        pod::must_be_selected(template, is_selected);
        pod::template(template);
        pod::runs_forever(template.get("spec"));
    }
}

fn warn(controller: Field<'_>) {
    // On an update, the server looks at the template that is being replaced.
    let template = controller.at(&["spec", "template"]);
    let template = if controller.is_update() { template.previous() } else { template };
    warnings::name_of_pods(controller);
    if warnings::starts_generation(controller) {
        super::pod::warnings::template(template);
    }
}
