//! APIServices.

use crate::apiserver::kinds::strategy::*;
use crate::document::Map;
use crate::path::Quoted;
use crate::validation::{Field, formats};

pub(crate) const GROUP: Group = Group {
    name: "apiregistration.k8s.io",
    strategies: &[Strategy::of("APIService")
        .with(&[
            RequiresResourceVersion,
            StatusUpdatePreserves(METADATA),
            StatusResetField(METADATA),
            AnyFinalizerName,
        ])
        .prepare(api_service)
        .named(formats::path_segment)
        .validate(validate)
        .validate_status(validate_status)],
    defaults: DEFAULTS,
    ..Group::EMPTY
};

const DEFAULTS: &str = "
[apiregistration.ServiceReference]
port = 443
";

/// An API that the server itself serves is available from the start.
fn api_service<'a>(request: &Preparation<'a>, new: Map<'a>) -> Map<'a> {
    if request.live.is_some() || new.get_at(&["spec", "service"]).is_some() {
        return new;
    }
    let arena = request.arena;
    let available = arena.map([
        ("type", "Available"),
        ("status", "True"),
        ("lastTransitionTime", request.now),
        ("reason", "Local"),
        ("message", "Local APIServices are always available"),
    ]);
    new.with_at(arena, &["status", "conditions"], arena.list([available]))
}

fn validate(api: Field<'_>) {
    let spec = api.get("spec");
    let group = spec.get("group").format(formats::dns_subdomain);
    let version = spec.get("version").or_empty().format(formats::dns_1035_label);
    if version.text() != "v1" {
        group.required();
    }
    let expected = format!("{}.{}", version.text(), group.text());
    for name in ["name", "generateName"].map(|key| api.at(&["metadata", key])) {
        if name.is_set() && name.text() != expected {
            name.invalid(format_args!("must be the version and the group: {}", Quoted(&expected)));
        }
    }
    spec.get("groupPriorityMinimum").or_zero().between(1, 20_000);
    spec.get("versionPriority").or_zero().between(1, 1000);
    let bundle = spec.get("caBundle");
    let insecure = spec.get("insecureSkipTLSVerify");
    let Some(service) = spec.optional("service") else {
        for field in [bundle, insecure] {
            field.must(!field.is_set(), "may only be set with `service`");
        }
        return;
    };
    service.get("namespace").required();
    service.get("name").required();
    service.get("port").port_number();
    insecure
        .must(!(insecure.is_true() && bundle.is_set()), "may not be true if caBundle is present");
}

fn validate_status(api: Field<'_>) {
    for condition in api.at(&["status", "conditions"]).items() {
        condition.get("status").or_empty().one_of(&["True", "False", "Unknown"]);
    }
}
