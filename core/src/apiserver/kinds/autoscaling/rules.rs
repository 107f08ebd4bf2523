//! What a server refuses in a HorizontalPodAutoscaler. It names the fields of version 2 for both.

use super::conversion::{CONVERSION, CONVERSIONS};
use crate::document::Node;
use crate::validation::enums::autoscaling::METRIC_SOURCE_TYPE;
use crate::validation::{Field, Gate, formats, resources};

/// A metric's types and their members, in the order in which the server picks the one to check.
const SOURCES: [(&str, &str); 5] = [
    ("Object", "object"),
    ("External", "external"),
    ("Pods", "pods"),
    ("Resource", "resource"),
    ("ContainerResource", "containerResource"),
];

pub(super) fn validate(autoscaler: Field<'_>) {
    let spec = in_version_2(autoscaler).get("spec");
    let least = spec.get("minReplicas");
    let allows_zero = spec.is_enabled(Gate::HPAScaleToZero) || least.old == Node::Int(0);
    least.at_least(if allows_zero { 0 } else { 1 });
    let most = spec.get("maxReplicas").or_zero();
    if most.int() == 0 && most.is_since(36) {
        most.missing("must be set and greater than 0");
        most.at_least(least.int());
    } else {
        most.at_least(least.int().max(1));
    }
    scale_target(spec.get("scaleTargetRef"));
    metrics(spec.get("metrics"));
    spec.get("behavior").members().for_each(|(_, rules)| scaling_rules(rules));

    let metrics = spec.get("metrics");
    let is_outside = |metric: Field<'_>| matches!(metric.get("type").text(), "Object" | "External");
    if least.value == Node::Int(0) && !metrics.items().any(is_outside) {
        metrics.forbidden("scaling to zero replicas needs an Object or External metric");
    }
}

pub(super) fn validate_status(autoscaler: Field<'_>) {
    let status = autoscaler.get("status").nonnegative(&["currentReplicas", "desiredReplicas"]);
    for condition in status.get("conditions").items() {
        condition.get("observedGeneration").at_least(0);
    }
}

/// The object as a server holds it.
fn in_version_2<'a>(autoscaler: Field<'a>) -> Field<'a> {
    let context = autoscaler.context();
    if *context.kind.api_version != *CONVERSION.older {
        return autoscaler;
    }
    let conversion = CONVERSIONS.iter().find(|it| context.schema.release().meets(it.when));
    let to_storage = conversion.unwrap_or(&CONVERSION).to_storage;
    let convert = |side: Field<'a>| to_storage(context.arena, side.map());
    autoscaler.holding(convert(autoscaler)).replacing(convert(autoscaler.previous()))
}

fn metrics(metrics: Field<'_>) {
    metrics.items().for_each(metric);
    if metrics.is_since(34) {
        metrics.ratcheted(|metrics| {
            for metric in metrics.items() {
                metric.at(&["object", "describedObject", "apiVersion"]).format(api_version);
            }
        });
    }
}

fn scale_target(target: Field<'_>) {
    reference(target);
    let version = target.get("apiVersion");
    let kind = target.get("kind");
    if target.is_since(34) && (!target.is_update() || version.is_changed() || kind.is_changed()) {
        let has_group = version.text().find('/').is_some_and(|slash| slash > 0);
        let is_core = kind.text() == "ReplicationController";
        version.format(api_version).must(has_group || is_core, "apiVersion must specify API group");
    }
}

fn reference(reference: Field<'_>) {
    for key in ["kind", "name"] {
        reference.get(key).required().format(formats::path_segment);
    }
}

fn api_version(text: &str) -> Result<(), &'static str> {
    formats::expect(text.matches('/').count() <= 1, "must be a version, or a group and a version")
}

fn metric(metric: Field<'_>) {
    let kind = metric.get("type").or_empty().in_enum(METRIC_SOURCE_TYPE);
    kind.required();
    let is_ambiguous = metric.count_set(&SOURCES.map(|(_, key)| key)) > 1;
    for (name, key) in SOURCES {
        if name == kind.text() {
            metric.get(key).required();
        } else if is_ambiguous {
            metric.get(key).not_allowed("must populate the given metric source only");
        }
    }
    let first = SOURCES.into_iter().find_map(|(_, key)| Some((key, metric.optional(key)?)));
    let Some((key, source)) = first else { return };
    match key {
        "resource" => source.get("name").required(),
        "containerResource" => {
            source.get("name").required().format(resources::container_resource_name);
            source.get("container").required().format(formats::dns_label)
        }
        _ => source.at(&["metric", "name"]).required().format(formats::path_segment),
    };
    if key == "object" {
        reference(source.get("describedObject"));
    }
    target(source.get("target"), key);
}

fn target(target: Field<'_>, source: &str) {
    let kind = target.get("type");
    let is_known = matches!(kind.required().text(), "Utilization" | "Value" | "AverageValue");
    kind.must(is_known, "must be either Utilization, Value, or AverageValue");
    target.get("value").positive_amount();
    target.get("averageValue").positive_amount();
    target.get("averageUtilization").at_least(1);
    let (usual, other) = match source {
        "pods" => {
            target.get("averageValue").required();
            return;
        }
        "object" | "external" => ("averageValue", "value"),
        _ => ("averageUtilization", "averageValue"),
    };
    match target.count_set(&[usual, other]) {
        0 => target.get(usual).missing(format_args!("must set {usual} or {other}")),
        2 if source != "object" => {
            target.get(other).forbidden(format_args!("may not be set with {usual}"))
        }
        _ => {}
    }
}

fn scaling_rules(rules: Field<'_>) {
    rules.get("stabilizationWindowSeconds").between(0, 3600);
    rules.get("selectPolicy").one_of(&["Disabled", "Max", "Min"]);
    rules.get("tolerance").nonnegative_amount();
    for policy in rules.get("policies").or_empty_list().required().items() {
        policy.get("type").or_empty().one_of(&["Percent", "Pods"]);
        policy.get("value").or_zero().at_least(1);
        policy.get("periodSeconds").or_zero().between(1, 1800);
    }
}
