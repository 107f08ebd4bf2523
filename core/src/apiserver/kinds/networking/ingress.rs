//! The rules for Ingresses and their classes.

use crate::apiserver::kinds::core::service::ingress_points;
use crate::apiserver::kinds::strategy::ANNOTATIONS;
use crate::validation::formats::{self, Format, expect};
use crate::validation::{Field, Gate, addresses, enums};

pub(super) fn validate(ingress: Field<'_>) {
    let spec = ingress.get("spec");
    let rules = spec.get("rules");
    if spec.count_set(&["rules", "defaultBackend"]) == 0 {
        rules.unnamed().invalid("either `defaultBackend` or `rules` must be specified");
    }
    let service_name = service_name_format(spec);
    if let Some(default) = spec.optional("defaultBackend") {
        backend(default, service_name);
    }
    // Old servers did not check the paths below a wildcard host.
    let is_wild = |rule: Field<'_>| rule.get("host").text().contains('*');
    let spares_wild = rules.already_breaks(|live| {
        live.items()
            .filter(|&rule| is_wild(rule))
            .for_each(|rule| paths(rule, formats::dns_1035_label));
    });
    for rule in rules.items() {
        rule.get("host").format(addresses::not_an_ip).format(host);
        if !(spares_wild && is_wild(rule)) {
            paths(rule, service_name);
        }
    }
    tls(spec.get("tls"));
    let class = spec.get("ingressClassName").format(formats::dns_subdomain);
    let annotation =
        ingress.at(ANNOTATIONS).reported_as("annotations").get("kubernetes.io/ingress.class");
    if !ingress.is_update() && class.is_set() && annotation.is_set() {
        annotation.must(annotation.value == class.value, "must match `ingressClassName`");
    }
}

pub(super) fn validate_status(ingress: Field<'_>) {
    ingress_points(ingress.at(&["status", "loadBalancer", "ingress"]));
}

/// A Service's name may start with a digit if one in the live rules does, or from 1.35 the default's.
fn service_name_format(spec: Field<'_>) -> Format {
    let live = spec.previous();
    let paths = live.get("rules").items().flat_map(|rule| rule.at(&["http", "paths"]).items());
    let default = live.optional("defaultBackend").filter(|_| spec.is_since(35));
    let backends = paths.map(|path| path.get("backend")).chain(default);
    let mut names = backends.map(|backend| backend.at(&["service", "name"]).text());
    let is_relaxed = spec.is_enabled(Gate::RelaxedServiceNameValidation)
        || names.any(|name| name.starts_with(|c: char| c.is_ascii_digit()));
    if is_relaxed { formats::dns_label } else { formats::dns_1035_label }
}

fn host(text: &str) -> Result<(), &'static str> {
    expect(text.len() <= 253, "must be no more than 253 characters")?;
    let domain = text.strip_prefix("*.").unwrap_or(text);
    expect(!domain.contains('*'), "a wildcard must be the whole first label, as in *.example.com")?;
    formats::dns_subdomain(domain)
}

fn tls(entries: Field<'_>) {
    entries.ratcheted(|entries| {
        for entry in entries.items() {
            entry.get("secretName").format(formats::dns_subdomain);
        }
    });
    for entry in entries.items() {
        entry.get("hosts").each_format(host);
    }
}

fn paths(rule: Field<'_>, service_name: Format) {
    let Some(http) = rule.optional("http") else { return };
    for entry in http.get("paths").required().items() {
        let kind = entry.get("pathType");
        let path = entry.get("path");
        if !kind.is_set() {
            kind.missing("pathType must be specified");
            continue;
        }
        match kind.in_enum(enums::networking::PATH_TYPE).text() {
            "Exact" | "Prefix" => path.or_empty().format(absolute).format(plain),
            "ImplementationSpecific" => path.format(absolute),
            _ => path,
        };
        backend(entry.get("backend"), service_name);
    }
}

fn absolute(path: &str) -> Result<(), &'static str> {
    expect(path.starts_with('/'), "must be an absolute path")
}

fn plain(path: &str) -> Result<(), &'static str> {
    let holds_detour = ["//", "/./", "/../", "%2f", "%2F"].iter().any(|it| path.contains(it));
    expect(!holds_detour, "must not contain '//', '/./', '/../' or '%2F'")?;
    expect(!path.ends_with("/..") && !path.ends_with("/."), "cannot end with '/.' or '/..'")
}

fn backend(backend: Field<'_>, service_name: Format) {
    let service = match (backend.optional("resource"), backend.optional("service")) {
        (None, Some(service)) => service,
        (Some(resource), None) => return reference(resource),
        _ => return backend.invalid("must have exactly one of resource and service"),
    };
    service.get("name").required().format(service_name);
    let name = service.at(&["port", "name"]);
    let number = service.at(&["port", "number"]);
    match (name.is_set(), number.is_set()) {
        (true, true) => backend.invalid("cannot set both port name & port number"),
        (false, false) => backend.missing("port name or number is required"),
        _ => {
            name.format(formats::port_name);
            number.port_number();
        }
    }
}

fn reference(reference: Field<'_>) {
    reference.get("apiGroup").format(formats::dns_subdomain);
    for key in ["kind", "name"] {
        reference.get(key).required().format(formats::path_segment);
    }
}

pub(super) fn validate_class(class: Field<'_>) {
    let spec = class.get("spec");
    spec.get("controller")
        .immutable()
        .required()
        .max_bytes(250)
        .format(formats::domain_prefixed_path);
    let Some(parameters) = spec.optional("parameters") else { return };
    reference(parameters);
    let namespace = parameters.get("namespace");
    match parameters.get("scope").one_of(&["Cluster", "Namespace"]).text() {
        "Cluster" => namespace.not_allowed("`parameters.scope` is set to 'Cluster'"),
        "Namespace" if namespace.is_set() => {
            namespace.format(formats::dns_label);
        }
        "Namespace" => namespace.missing("`parameters.scope` is set to 'Namespace'"),
        _ => {}
    }
}

pub(super) fn warn(ingress: Field<'_>) {
    let annotation = ingress.at(ANNOTATIONS).key("kubernetes.io/ingress.class");
    if !ingress.is_update()
        && annotation.is_set()
        && !ingress.at(&["spec", "ingressClassName"]).is_set()
    {
        annotation.warn(r#"annotation "kubernetes.io/ingress.class" is deprecated, please use 'spec.ingressClassName' instead"#);
    }
}
