//! The rules for ValidatingAdmissionPolicies and their bindings.

use super::matching::{expression, match_conditions, match_resources};
use crate::document::hash::HashSet;
use crate::validation::enums::admissionregistration as enums;
use crate::validation::formats::{self, expect};
use crate::validation::{Field, conditions, selectors};

const RESERVED_WORDS: &str = "as break const continue else false for function if import in let loop \
    namespace null package return true var void while";

pub(super) fn validate(policy: Field<'_>) {
    let spec = policy.get("spec");
    spec.get("failurePolicy").in_enum(enums::FAILURE_POLICY_TYPE);
    if let Some(kind) = spec.optional("paramKind") {
        kind.get("apiVersion").required().format(api_version);
        kind.get("kind").required().format(|kind| formats::dns_1035_label(&kind.to_lowercase()));
    }
    let constraints = spec.get("matchConstraints").required();
    if constraints.is_set() {
        constraints.get("resourceRules").required();
        match_resources(constraints);
    }
    // A server does not look again at conditions that stay, with the same kind of parameters.
    let conditions = spec.get("matchConditions");
    if !spec.is_update() || conditions.is_changed() || spec.get("paramKind").is_changed() {
        match_conditions(conditions);
    }
    for variable in spec.get("variables").items() {
        let name = variable.get("name");
        if name.holding(name.text().trim()).required().is_set() {
            name.format(identifier);
        }
        expression(variable.get("expression"));
    }
    let checks = ["validations", "auditAnnotations"];
    for key in checks.into_iter().filter(|_| spec.count_set(&checks) == 0) {
        spec.get(key).missing("validations or auditAnnotations must contain at least one item");
    }
    spec.get("validations").items().for_each(validation);
    audit_annotations(spec.get("auditAnnotations"), policy.at(&["metadata", "name"]).text());
}

fn api_version(text: &str) -> Result<(), &'static str> {
    let (group, version) = text.split_once('/').unwrap_or(("", text));
    if !group.is_empty() {
        formats::dns_subdomain(group)?;
    }
    formats::dns_1035_label(version)
}

fn identifier(name: &str) -> Result<(), &'static str> {
    formats::c_identifier(name)?;
    expect(RESERVED_WORDS.split(' ').all(|word| word != name), "is a reserved word in CEL")
}

fn validation(validation: Field<'_>) {
    expression(validation.get("expression"));
    let [message, computed] = ["message", "messageExpression"].map(|key| validation.get(key));
    for field in [message, computed] {
        field.format(|text| expect(!text.trim().is_empty(), "must be non-empty if specified"));
    }
    message.must(!message.text().trim().contains(['\n', '\r']), "must not contain line breaks");
    computed.uncompiled_expression();
    validation.get("reason").one_of(&["Forbidden", "Invalid", "RequestEntityTooLarge"]);
}

fn audit_annotations(annotations: Field<'_>, policy_name: &str) {
    const PREFIXED: &str =
        "must make a qualified name when the policy's name and a slash precede it";
    let has_prefix = formats::dns_subdomain(policy_name).is_ok();
    annotations.must(annotations.list().len() <= 20, "must not have more than 20 auditAnnotations");
    let mut keys = HashSet::default();
    for annotation in annotations.items() {
        let key = annotation.get("key").or_empty().unique(&mut keys);
        key.format(formats::qualified_name).must(has_prefix && !key.text().contains('/'), PREFIXED);
        let value = annotation.get("valueExpression");
        expression(value);
        if value.text().trim().len() > 5 << 10 {
            value.missing("must not exceed 5120 bytes in length");
        }
    }
}

pub(super) fn validate_status(policy: Field<'_>) {
    conditions::conditions(policy.at(&["status", "conditions"]));
    for warning in policy.at(&["status", "typeChecking", "expressionWarnings"]).items() {
        warning.get("warning").required();
        let path = warning.get("fieldRef");
        path.holding(path.text().trim()).required();
        if !path.text().chars().all(|c| c.is_ascii_alphanumeric() || ".[]".contains(c)) {
            path.unchecked("a server refuses this unless it is a JSONPath");
        }
    }
}

pub(super) fn validate_binding(binding: Field<'_>) {
    let spec = binding.get("spec");
    spec.get("policyName").required().format(formats::dns_subdomain);
    match_resources(spec.get("matchResources"));
    let (actions, mut seen) = (spec.get("validationActions").required(), HashSet::default());
    for action in actions.items() {
        action.in_enum(enums::VALIDATION_ACTION).unique(&mut seen);
    }
    actions
        .must(!(actions.has("Deny") && actions.has("Warn")), "must not contain both Deny and Warn");
    let Some(parameters) = spec.optional("paramRef") else { return };
    let [name, selector] = ["name", "selector"].map(|key| parameters.get(key));
    name.format(formats::path_segment);
    selectors::label_selector(selector);
    match (name.is_set(), selector.is_set()) {
        (true, true) => [name, selector]
            .iter()
            .for_each(|it| it.forbidden("name and selector are mutually exclusive")),
        (false, false) => parameters.missing("one of name or selector must be specified"),
        _ => {}
    }
    parameters.get("parameterNotFoundAction").required().one_of(&["Deny", "Allow"]);
}
