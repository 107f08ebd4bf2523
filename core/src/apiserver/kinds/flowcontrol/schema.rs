//! The rules for FlowSchemas.

use super::keeps_fixed_spec;
use crate::validation::Field;
use crate::validation::formats::{self, expect};

const VERBS: [&str; 9] =
    ["create", "delete", "deletecollection", "get", "list", "patch", "proxy", "update", "watch"];

/// Each kind of subject, and the member that describes it.
const SUBJECTS: [(&str, &str); 3] =
    [("Group", "group"), ("ServiceAccount", "serviceAccount"), ("User", "user")];

pub(super) fn validate(schema: Field<'_>) {
    let spec = schema.get("spec");
    let name = schema.at(&["metadata", "name"]).text();
    spec.get("matchingPrecedence").between(if name == "exempt" { 1 } else { 2 }, 10_000);
    if let Some(method) = spec.optional("distinguisherMethod") {
        method.get("type").or_empty().one_of(&["ByNamespace", "ByUser"]);
    }
    spec.at(&["priorityLevelConfiguration", "name"]).required().format(formats::dns_subdomain);
    for rule in spec.get("rules").items() {
        rule.get("subjects").required().items().for_each(subject);
        if rule.count_set(&["resourceRules", "nonResourceRules"]) == 0 {
            rule.missing("a rule needs resourceRules or nonResourceRules");
        }
        rule.get("resourceRules").items().for_each(resource_rule);
        for rule in rule.get("nonResourceRules").items() {
            verbs(rule.get("verbs"));
            let urls = rule.get("nonResourceURLs").required().wildcard_alone();
            if !urls.has("*") {
                urls.each_format(url_path);
            }
        }
    }
    keeps_fixed_spec(schema, &[]);
}

fn subject(subject: Field<'_>) {
    let kind = subject.get("kind").or_empty().one_of(&SUBJECTS.map(|(kind, _)| kind)).text();
    let Some((_, own)) = SUBJECTS.into_iter().find(|&(known, _)| known == kind) else { return };
    for (_, other) in SUBJECTS.into_iter().filter(|&(known, _)| known != kind) {
        subject.get(other).not_allowed(format_args!("may not be set for a subject of kind {kind}"));
    }
    let member = subject.get(own).required();
    if !member.is_set() {
        return;
    }
    let name = member.get("name").required();
    if kind == "ServiceAccount" {
        name.format(|name| if name == "*" { Ok(()) } else { formats::dns_subdomain(name) });
        member.get("namespace").required().format(formats::dns_label);
    }
}

fn verbs(verbs: Field<'_>) {
    if !verbs.required().wildcard_alone().has("*") {
        for verb in verbs.items() {
            verb.unnamed().one_of(&VERBS);
        }
    }
}

fn resource_rule(rule: Field<'_>) {
    verbs(rule.get("verbs"));
    rule.get("apiGroups").required().wildcard_alone();
    rule.get("resources").required().wildcard_alone();
    let namespaces = rule.get("namespaces").wildcard_alone();
    if !rule.get("clusterScope").is_true() {
        namespaces.required();
    }
    if !namespaces.has("*") {
        namespaces.each_format(formats::dns_label);
    }
}

fn url_path(path: &str) -> Result<(), &'static str> {
    expect(path.starts_with('/'), "must start with slash")?;
    expect(
        !path.contains(' ') && !path.contains("//"),
        "must not contain a space or a double slash",
    )?;
    expect(
        !path.strip_suffix("/*").unwrap_or(path).contains('*'),
        "a wildcard must be the last segment",
    )
}
