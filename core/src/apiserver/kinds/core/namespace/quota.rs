//! The rules for ResourceQuotas.

use crate::document::hash::HashSet;
use crate::validation::enums::core::RESOURCE_QUOTA_SCOPE;
use crate::validation::{Field, formats, resources};

const OF_PODS: &[&str] =
    &["pods", "cpu", "memory", "limits.cpu", "limits.memory", "requests.cpu", "requests.memory"];

/// The standard resources that a quota with this scope can limit.
fn limited_by(scope: &str) -> &'static [&'static str] {
    match scope {
        "BestEffort" => &["pods"],
        "VolumeAttributesClass" => &["persistentvolumeclaims", "requests.storage"],
        _ => OF_PODS,
    }
}

const OPPOSITES: [[&str; 2]; 2] =
    [["BestEffort", "NotBestEffort"], ["Terminating", "NotTerminating"]];

pub(super) fn validate(quota: Field<'_>) {
    let spec = quota.get("spec");
    let hard = amounts(spec.get("hard"));
    let scopes = spec.get("scopes");
    for scope in scopes.items() {
        known_scope(scope.unnamed());
    }
    fit_together(scopes, &texts(scopes.items()), hard);
    if texts(scopes.items()) != texts(scopes.previous().items()) {
        scopes.immutable();
    }
    let expressions = spec.at(&["scopeSelector", "matchExpressions"]);
    expressions.items().for_each(|expression| requirement(expression.unnamed()));
    fit_together(expressions, &texts(expressions.items().map(|it| it.get("scopeName"))), hard);
}

pub(super) fn validate_status(quota: Field<'_>) {
    for key in ["hard", "used"] {
        amounts(quota.at(&["status", key]));
    }
}

fn texts<'a>(fields: impl Iterator<Item = Field<'a>>) -> HashSet<&'a str> {
    fields.map(Field::text).collect()
}

fn amounts(list: Field<'_>) -> Field<'_> {
    for (name, amount) in list.entries() {
        amount.holding(name).format(resource_name);
        resources::quantity(name, amount);
    }
    list
}

fn resource_name(name: &str) -> Result<(), &'static str> {
    resources::resource_name(name)?;
    formats::expect(name != "storage", "must be a standard resource for quota")
}

fn known_scope(scope: Field<'_>) {
    scope.must(
        RESOURCE_QUOTA_SCOPE.iter().any(|&(known, _)| known == scope.text()),
        "unsupported scope",
    );
}

fn fit_together(list: Field<'_>, scopes: &HashSet<&str>, hard: Field<'_>) {
    let is_standard = |name: &&str| !name.contains('/') && resource_name(name).is_ok();
    for (scope, _) in RESOURCE_QUOTA_SCOPE.iter().filter(|(scope, _)| scopes.contains(scope)) {
        let allowed = limited_by(scope);
        let mut names = hard.map().into_iter().map(|member| member.key).filter(is_standard);
        if let Some(name) = names.find(|name| !allowed.contains(name)) {
            list.invalid(format_args!("the scope {scope} does not apply to {name}"));
        }
    }
    let conflict = OPPOSITES.iter().any(|pair| pair.iter().all(|scope| scopes.contains(scope)));
    list.must(!conflict, "conflicting scopes");
}

fn requirement(expression: Field<'_>) {
    let scope = expression.get("scopeName");
    let operator = expression.get("operator");
    let values = expression.get("values");
    known_scope(scope);
    if OPPOSITES.as_flattened().contains(&scope.text())
        || scope.text() == "CrossNamespacePodAffinity"
    {
        operator.must(operator.text() == "Exists", "must be 'Exists' for this scope");
    }
    match operator.text() {
        "In" | "NotIn" => {
            values.required();
        }
        "Exists" | "DoesNotExist" => {
            values.must(!values.is_set(), "must be empty with this operator");
        }
        _ => operator.invalid("not a valid selector operator"),
    }
}

/// No Pod may request more than its limit, so a larger quota for requests cannot be used.
pub(super) fn warn(quota: Field<'_>) {
    if quota.is_update() || !quota.is_since(35) {
        return;
    }
    let hard = quota.at(&["spec", "hard"]);
    let arena = quota.context().arena;
    for resource in ["cpu", "memory", "ephemeral-storage"] {
        let mut requests_key = arena.concat(&["requests.", resource]);
        // The server counts a bare `cpu` or `memory` as a request too.
        if !hard.key(requests_key).is_set() && resource != "ephemeral-storage" {
            requests_key = resource;
        }
        let requests = hard.key(requests_key);
        let limits = hard.key(arena.concat(&["limits.", resource]));
        if limits.is_set() && requests.amount() > limits.amount() {
            requests.warn(format_args!(
                "ResourceQuota {requests_key} ({}) should be less than limits.{resource} ({})",
                requests.text(),
                limits.text()
            ));
        }
    }
}
