//! What a server warns of in a Pod or a pod template.

mod ports;
mod volumes;

use super::prepare::{APP_ARMOR_ANNOTATION, APP_ARMOR_PROFILE, app_armor_profile};
use super::rules::{POD_SECCOMP, PREFERRED, REQUIRED, SECCOMP, all_containers, os_name};
use crate::apiserver::kinds::strategy::ANNOTATIONS;
use crate::apiserver::kinds::warnings;
use crate::document::hash::HashSet;
use crate::document::{Decoded, Map, Node};
use crate::path::Quoted;
use crate::validation::{Field, formats};

/// An update can mend little of this, so only a new Pod is warned.
pub(super) fn pod(pod: Field<'_>) {
    if pod.is_update() {
        return;
    }
    warnings::name_of_pods(pod);
    metadata_and_spec(pod);
    if os_name(pod.get("spec")) != "windows" {
        // By now the annotations have been copied into the fields.
        app_armor(pod, pod.context().undecoded.part(&["spec"]));
    }
}

pub(super) fn pod_status(pod: Field<'_>) {
    for list in ["podIPs", "hostIPs"] {
        for item in pod.at(&["status", list]).items() {
            warnings::ip(item.get("ip"));
        }
    }
}

pub(crate) fn template(template: Field<'_>) {
    metadata_and_spec(template);
    app_armor(template, template.get("spec").map());
}

/// A workload whose only warnings are about its name and `spec.template`.
pub(crate) fn workload(object: Field<'_>) {
    warnings::name_of_pods(object);
    if warnings::starts_generation(object) {
        template(object.at(&["spec", "template"]));
    }
}

fn metadata_and_spec(pod: Field<'_>) {
    let spec = pod.get("spec");
    retired_annotations(pod.at(ANNOTATIONS), spec);
    for (key, field) in spec.members() {
        match key {
            "nodeSelector" => {
                field.entries().for_each(|(key, label)| warnings::node_label(label, key))
            }
            "affinity" => affinity(field),
            "topologySpreadConstraints" => {
                for constraint in field.items() {
                    warnings::node_label_key(constraint.get("topologyKey"));
                    selects_pods(constraint);
                }
            }
            "volumes" => field.items().for_each(volumes::volume),
            "hostAliases" => {
                repeated(field, "ip");
                field.items().for_each(|alias| warnings::ip(alias.get("ip")));
            }
            "imagePullSecrets" => {
                repeated(field, "name");
                for name in field
                    .items()
                    .map(|secret| secret.get("name"))
                    .filter(|name| name.text().is_empty())
                {
                    name.warn_of(r#"invalid empty name """#);
                }
            }
            "overhead" => byte_amounts(field),
            "dnsConfig" => field.get("nameservers").items().for_each(warnings::ip),
            "terminationGracePeriodSeconds" if field.int() < 0 => {
                field.warn_of("a negative number counts as 1")
            }
            _ => {}
        }
    }
    for container in all_containers(spec) {
        for (_, amounts) in container.get("resources").members() {
            byte_amounts(amounts);
        }
        hidden_variables(container.get("env"));
    }
    ports::ports(spec);
}

fn retired_annotations(annotations: Field<'_>, spec: Field<'_>) {
    let has_seccomp =
        |holder: Field<'_>| holder.at(&["securityContext", "seccompProfile"]).is_set();
    let mut without_seccomp: Option<HashSet<&str>> = None;
    for (key, annotation) in annotations.entries() {
        let (since, successor) = match key {
            "scheduler.alpha.kubernetes.io/critical-pod" => (16, "priorityClassName"),
            "security.alpha.kubernetes.io/sysctls"
            | "security.alpha.kubernetes.io/unsafe-sysctls" => (11, "sysctls"),
            POD_SECCOMP if !has_seccomp(spec) => (27, "seccompProfile"),
            _ => {
                let Some(container) = key.strip_prefix(SECCOMP) else { continue };
                let names = without_seccomp.get_or_insert_with(|| {
                    all_containers(spec)
                        .filter(|&it| !has_seccomp(it))
                        .map(|it| it.get("name").text())
                        .collect()
                });
                if !names.contains(container) {
                    continue;
                }
                (27, "seccompProfile")
            }
        };
        annotation.warn_of(format_args!(
            "non-functional in v1.{since}+; use the {} field instead",
            Quoted(successor)
        ));
    }
}

/// An annotation that says what no field of the spec, as it was written, says.
fn app_armor<'a>(pod: Field<'a>, written: Map<'a>) {
    let annotations = pod.at(ANNOTATIONS).entries();
    let mut annotations = annotations
        .filter_map(|(key, it)| Some((key.strip_prefix(APP_ARMOR_ANNOTATION)?, it)))
        .peekable();
    if annotations.peek().is_none() {
        return;
    }
    let containers = written.objects("containers").chain(written.objects("initContainers"));
    let bare = containers
        .filter(|container| container.get_at(&APP_ARMOR_PROFILE).is_none_or(Node::is_null));
    let bare: HashSet<_> = bare.map(|container| container.text("name")).collect();
    let of_pod = written.part(&APP_ARMOR_PROFILE);
    for (_, annotation) in annotations.filter(|(container, _)| bare.contains(container)) {
        let profile = app_armor_profile(pod.context().arena, annotation.text());
        let is_of_pod = |profile: Map<'_>| {
            ["type", "localhostProfile"].iter().all(|key| profile.text(key) == of_pod.text(key))
        };
        if !profile.is_some_and(is_of_pod) {
            annotation
                .warn_of(r#"deprecated since v1.30; use the "appArmorProfile" field instead"#);
        }
    }
}

fn affinity(affinity: Field<'_>) {
    let of_nodes = affinity.get("nodeAffinity");
    of_nodes.at(&[REQUIRED, "nodeSelectorTerms"]).items().for_each(warnings::node_expressions);
    for term in of_nodes.get(PREFERRED).items().map(|it| it.get("preference")) {
        warnings::node_expressions(term);
        // In a required term, validation refuses these.
        let values = term.get("matchExpressions").items().flat_map(|it| it.get("values").items());
        for value in
            values.filter(|value| value.is_since(33) && formats::label_value(value.text()).is_err())
        {
            value.warn_of(format_args!("no label can have the value {}", value.shown(value.value)));
        }
    }
    for side in
        ["podAffinity", "podAntiAffinity"].into_iter().filter_map(|key| affinity.optional(key))
    {
        side.get(REQUIRED).items().for_each(selects_pods);
        side.get(PREFERRED).items().for_each(|it| selects_pods(it.get("podAffinityTerm")));
    }
}

fn selects_pods(term: Field<'_>) {
    if term.optional("labelSelector").is_none() {
        term.get("labelSelector").warn_of("a null labelSelector results in matching no pod");
    }
}

/// The items of a list that have the `key` of an earlier one.
fn repeated<'a>(list: Field<'a>, key: &'a str) {
    let mut seen = HashSet::default();
    for value in list.items().map(|item| item.get(key)).filter(|value| !seen.insert(value.text())) {
        value.warn_of(format_args!("duplicate {key} {}", Quoted(value.text())));
    }
}

fn byte_amounts(amounts: Field<'_>) {
    for name in ["memory", "ephemeral-storage"] {
        if amounts.value.get(name).is_some() {
            warnings::whole_bytes(amounts.key(name));
        }
    }
}

/// A variable may be given again only to extend it, as in `$(PATH):/opt/bin`.
fn hidden_variables(variables: Field<'_>) {
    let mut seen = HashSet::default();
    for variable in variables.items() {
        let name = variable.map().text("name");
        if seen.insert(name) {
            continue;
        }
        let reference = format!("$({name})");
        let value = variable.map().text("value");
        if value == reference || !value.contains(&reference) {
            variable.warn_of(format_args!(
                "hides previous definition of {}, which may be dropped when using apply",
                Quoted(name)
            ));
        }
    }
}
