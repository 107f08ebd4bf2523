//! The rules for ValidatingAdmissionPolicies and their bindings.

use super::expressions::Expressions;
use super::matching::{match_conditions, match_resources};
use super::reserved;
use crate::cel::{Returns, is_reserved};
use crate::document::hash::HashSet;
use crate::validation::enums::admissionregistration as enums;
use crate::validation::formats::{self, expect};
use crate::validation::{Field, conditions, selectors};

pub(super) fn validate(policy: Field<'_>) {
    reserved::name(policy);
    let spec = policy.get("spec");
    let mut expressions = common_spec(spec);
    let checks = ["validations", "auditAnnotations"];
    for key in checks.into_iter().filter(|_| spec.count_set(&checks) == 0) {
        spec.get(key).missing("a policy needs a validation or an audit annotation");
    }
    let name = policy.at(&["metadata", "name"]).text();
    audit_annotations(spec.get("auditAnnotations"), name, &mut expressions);
    for validation in spec.get("validations").items() {
        expressions.check(validation.get("expression"), Returns::Bool);
    }
    let mut for_messages = expressions.without_authorizer();
    for validation in spec.get("validations").items() {
        messages(validation, &mut for_messages);
    }
}

/// What both kinds of policy have. Gives what their further expressions may use.
pub(super) fn common_spec(spec: Field<'_>) -> Expressions<'_> {
    let mut expressions = Expressions::of(spec);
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
        match_conditions(conditions, &mut expressions);
    }
    for variable in spec.get("variables").items() {
        let name = variable.get("name");
        if name.holding(name.text().trim()).required().is_set() {
            name.format(identifier);
        }
        expressions.define(name.text(), variable.get("expression"));
    }
    expressions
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
    expect(!is_reserved(name), "is a reserved word in CEL")
}

fn messages(validation: Field<'_>, expressions: &mut Expressions<'_>) {
    let message = validation.get("message");
    let computed = validation.get("messageExpression");
    for field in [message, computed] {
        field.format(|text| expect(!text.trim().is_empty(), "must be non-empty if specified"));
    }
    message.must(!message.text().trim().contains(['\n', '\r']), "must not contain line breaks");
    if !computed.text().trim().is_empty() {
        expressions.check(computed, Returns::String);
    }
    validation.get("reason").one_of(&["Forbidden", "Invalid", "RequestEntityTooLarge"]);
}

fn audit_annotations(annotations: Field<'_>, policy_name: &str, expressions: &mut Expressions<'_>) {
    const PREFIXED: &str =
        "must make a qualified name when the policy's name and a slash precede it";
    let has_prefix = formats::dns_subdomain(policy_name).is_ok();
    annotations.must(annotations.list().len() <= 20, "must not have more than 20 auditAnnotations");
    let mut keys = HashSet::default();
    for annotation in annotations.items() {
        let key = annotation.get("key").or_empty().unique(&mut keys);
        key.format(formats::qualified_name).must(has_prefix && !key.text().contains('/'), PREFIXED);
        let value = annotation.get("valueExpression");
        if value.text().trim().len() > 5 << 10 {
            value.missing("must not exceed 5120 bytes in length");
        } else {
            expressions.check(value, Returns::StringOrNull);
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
    reserved::name(binding);
    let spec = binding.get("spec");
    binding_target(spec);
    let actions = spec.get("validationActions").required();
    let mut seen = HashSet::default();
    for action in actions.items() {
        action.in_enum(enums::VALIDATION_ACTION).unique(&mut seen);
    }
    actions
        .must(!(actions.has("Deny") && actions.has("Warn")), "must not contain both Deny and Warn");
}

/// What both kinds of binding have: a policy, the resources, and the parameters.
pub(super) fn binding_target(spec: Field<'_>) {
    spec.get("policyName").required().format(formats::dns_subdomain);
    match_resources(spec.get("matchResources"));
    let Some(parameters) = spec.optional("paramRef") else { return };
    let name = parameters.get("name");
    let selector = parameters.get("selector");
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
