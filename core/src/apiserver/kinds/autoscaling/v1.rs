//! Version 1 of HorizontalPodAutoscaler, which keeps what it cannot express in annotations.

use crate::document::{Arena, Decoded, Map, Node, json};

const METRICS: &str = "autoscaling.alpha.kubernetes.io/metrics";
const CURRENT_METRICS: &str = "autoscaling.alpha.kubernetes.io/current-metrics";
const CONDITIONS: &str = "autoscaling.alpha.kubernetes.io/conditions";
const CURRENT_CPU: &str = "currentCPUUtilizationPercentage";

pub(super) fn converted<'a>(arena: &'a Arena, mut autoscaler: Map<'a>) -> Map<'a> {
    let annotations = autoscaler.part(&["metadata", "annotations"]);
    if annotations.get(METRICS).is_none() {
        autoscaler = autoscaler.edit(arena, &["spec"], |spec| {
            spec.or_set(arena, "targetCPUUtilizationPercentage", 80)
        });
    }
    // The annotation and the field say the same, and the annotation wins.
    let noted = json::parse(arena, annotations.text(CURRENT_METRICS)).ok().and_then(Node::as_list);
    if let Some(metrics) = noted {
        let resources = metrics.into_iter().filter_map(|metric| metric.get("resource")?.as_map());
        let of_cpu = resources.filter(|resource| resource.text("name") == "cpu");
        let cpu =
            of_cpu.filter_map(|resource| resource.get("currentAverageUtilization")).next_back();
        return autoscaler.edit(arena, &["status"], |status| status.set(arena, CURRENT_CPU, cpu));
    }
    let note = autoscaler.get_at(&["status", CURRENT_CPU]).map(|cpu| {
        let resource = arena.map([
            ("name", "cpu".into()),
            ("currentAverageUtilization", cpu),
            ("currentAverageValue", "0".into()),
        ]);
        let metric = arena.map([("type", Node::Str("Resource")), ("resource", resource.into())]);
        arena.str(&json::write(arena.list([metric]).into())).into()
    });
    with_annotation(arena, autoscaler, CURRENT_METRICS, note)
}

/// Two of the annotations are status, which only the subresource writes.
pub(crate) fn with_status_of<'a>(arena: &'a Arena, live: Map<'a>, new: Map<'a>) -> Map<'a> {
    let before = live.part(&["metadata", "annotations"]);
    let restore = |new, key| with_annotation(arena, new, key, before.get(key));
    [CURRENT_METRICS, CONDITIONS].into_iter().fold(new, restore)
}

fn with_annotation<'a>(
    arena: &'a Arena,
    object: Map<'a>,
    key: &'a str,
    value: Option<Node<'a>>,
) -> Map<'a> {
    object.edit(arena, &["metadata"], |metadata| {
        let annotations = metadata.part(&["annotations"]).set(arena, key, value);
        metadata.set(arena, "annotations", (!annotations.is_empty()).then_some(annotations.into()))
    })
}
