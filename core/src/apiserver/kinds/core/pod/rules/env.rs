//! Environment variables, and the downward API that volumes share with them.

use super::volumes::Kind;
use super::{Pod, all_containers};
use crate::document::hash::HashSet;
use crate::error::Reason;
use crate::validation::formats::Format;
use crate::validation::{Field, Gate, formats, metadata};

const IN_VARIABLES: [&str; 9] = [
    "metadata.name",
    "metadata.namespace",
    "metadata.uid",
    "spec.nodeName",
    "spec.serviceAccountName",
    "status.hostIP",
    "status.hostIPs",
    "status.podIP",
    "status.podIPs",
];
pub(super) const IN_VOLUMES: [&str; 5] = [
    "metadata.annotations",
    "metadata.labels",
    "metadata.name",
    "metadata.namespace",
    "metadata.uid",
];
/// A server knows these as a pod's fields, but offers them nowhere.
const NOWHERE: [&str; 3] = ["spec.restartPolicy", "spec.schedulerName", "status.phase"];

const RESOURCES: [&str; 6] = [
    "limits.cpu",
    "limits.ephemeral-storage",
    "limits.memory",
    "requests.cpu",
    "requests.ephemeral-storage",
    "requests.memory",
];
const BYTE_DIVISORS: [&str; 13] =
    ["1", "1k", "1M", "1G", "1T", "1P", "1E", "1Ki", "1Mi", "1Gi", "1Ti", "1Pi", "1Ei"];

/// Any printable name came with 1.32. Before that, only a pod that keeps such a name may have more.
pub(super) fn name_format(spec: Field<'_>) -> Format {
    if spec.is_enabled(Gate::RelaxedEnvironmentVariableValidation) {
        return variable_name;
    }
    let live: HashSet<_> = names_and_prefixes(spec.previous()).collect();
    let is_unusual = |name| variable_name(name).is_ok() && plain_variable_name(name).is_err();
    if names_and_prefixes(spec).any(|name| live.contains(name) && is_unusual(name)) {
        variable_name
    } else {
        plain_variable_name
    }
}

fn names_and_prefixes(spec: Field<'_>) -> impl Iterator<Item = &str> {
    let fields = all_containers(spec).flat_map(|container| {
        let names = container.get("env").items().map(|variable| variable.get("name"));
        names.chain(container.get("envFrom").items().map(|source| source.get("prefix")))
    });
    fields.map(Field::text).filter(|name| !name.is_empty())
}

pub(super) fn variables(variables: Field<'_>, pod: &Pod<'_>) {
    for variable in variables.items() {
        variable.get("name").required().format(pod.variable_name);
        value_from(variable, pod);
    }
}

fn value_from(variable: Field<'_>, pod: &Pod<'_>) {
    let Some(from) = variable.optional("valueFrom") else { return };
    let has_value = variable.optional("value").is_some();
    let mut count = 0;
    for (key, source) in from.members() {
        match key {
            "fieldRef" => field_ref(source, &IN_VARIABLES),
            "resourceFieldRef" => resource_ref(source, ContainerName::Optional),
            "configMapKeyRef" | "secretKeyRef" => {
                source.get("name").or_empty().format(formats::dns_subdomain);
                source.get("key").required().format(formats::config_key);
            }
            "fileKeyRef" => file_ref(source, pod),
            _ => continue,
        }
        count += 1;
    }
    match count {
        0 => from.invalid(
            "must specify one of: `fieldRef`, `resourceFieldRef`, `configMapKeyRef` or `secretKeyRef`",
        ),
        _ if has_value => from.invalid("may not be specified when `value` is not empty"),
        1 => {}
        _ => from.invalid("a variable has only one source"),
    }
}

fn file_ref(source: Field<'_>, pod: &Pod<'_>) {
    source.get("key").required().format(variable_name);
    source.get("path").required().format(formats::no_backsteps);
    let volume = source.get("volumeName");
    volume.required().format(formats::dns_label);
    match pod.volumes.get(volume.text()) {
        Some(Kind::EmptyDir) => {}
        Some(_) => volume.invalid("referenced volume must be of type emptyDir"),
        None => volume.error(Reason::NotFound, ""),
    }
}

pub(super) fn sources(sources: Field<'_>, pod: &Pod<'_>) {
    const KEYS: [&str; 2] = ["configMapRef", "secretRef"];
    for source in sources.items() {
        source.get("prefix").format(pod.variable_name);
        for reference in KEYS.into_iter().filter_map(|key| source.optional(key)) {
            // The server checks this name as if it were a prefix.
            if reference.get("name").required().is_set() {
                metadata::name_prefix(reference.get("name"), formats::dns_subdomain);
            }
        }
        let rule = "must specify exactly one of `configMapRef` and `secretRef`";
        source.unnamed().must(source.count_set(&KEYS) == 1, rule);
    }
}

fn variable_name(text: &str) -> Result<(), &'static str> {
    formats::expect(
        text.bytes().all(|byte| matches!(byte, b' '..=b'~') && byte != b'='),
        "a variable's name is printable ASCII, with no '='",
    )
}

fn plain_variable_name(text: &str) -> Result<(), &'static str> {
    let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"-._".contains(&byte);
    formats::expect(
        formats::is_word(text, is_allowed, b"") && !text.starts_with(|c: char| c.is_ascii_digit()),
        "this release takes only letters, digits, '-', '.' and '_' in a variable's name, and no digit first",
    )?;
    formats::expect(text != "." && !text.starts_with(".."), "must not be '.' or start with '..'")
}

pub(super) fn field_ref(reference: Field<'_>, offered: &[&str]) {
    let path = reference.get("fieldPath").required();
    let text = path.text();
    let subscript = text.strip_suffix("']").and_then(|rest| rest.split_once("['"));
    let known =
        |text| [&IN_VARIABLES[..], &IN_VOLUMES, &NOWHERE].iter().any(|it| it.contains(text));
    let key = |key: &str| {
        if let Err(rule) = formats::qualified_name(key) {
            path.unnamed().invalid(rule);
        }
    };
    match subscript {
        _ if text.is_empty() => {}
        _ if reference.get("apiVersion").text() != "v1" => path.invalid("apiVersion must be v1"),
        Some(("metadata.labels", label)) => key(label),
        Some(("metadata.annotations", annotation)) => key(&annotation.to_lowercase()),
        // The oldest name of the node's name.
        None if text == "spec.host" => {
            path.holding("spec.nodeName").one_of(offered);
        }
        None if known(&text) => {
            path.one_of(offered);
        }
        _ => {
            let cure = format!("use {}", offered.join(", "));
            path.error_with_cure(Reason::Invalid, "field label not supported", cure);
        }
    }
}

/// A variable means its own container by default. A volume has none.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum ContainerName {
    Optional,
    Required,
}

pub(super) fn resource_ref(reference: Field<'_>, container_name: ContainerName) {
    let resource = reference.get("resource");
    let name = resource.text();
    let is_huge = name.starts_with("limits.hugepages-") || name.starts_with("requests.hugepages-");
    let has_container = container_name == ContainerName::Optional
        || reference.get("containerName").required().is_set();
    if has_container && !is_huge {
        resource.required().one_of(&RESOURCES);
    }
    let divisor = reference.get("divisor");
    let allowed =
        if name.ends_with(".cpu") && !is_huge { &["1m", "1"] } else { &BYTE_DIVISORS[..] };
    if (is_huge || RESOURCES.contains(&name))
        && divisor.amount() != 0
        && !allowed.contains(&divisor.text())
    {
        divisor.invalid(format_args!("must be one of {}", allowed.join(", ")));
    }
}
