//! The names and resources that a server keeps from webhooks and policies.

use crate::validation::{Field, Gate};

const STATIC_SUFFIX: &str = ".static.k8s.io";
const STATIC_RULE: &str = "a name that ends in .static.k8s.io is kept for the server's own files";

/// The reviews, by group. To intercept one could lock every user out.
const REVIEWS: [(&str, &str); 6] = [
    ("authentication.k8s.io", "selfsubjectreviews"),
    ("authentication.k8s.io", "tokenreviews"),
    ("authorization.k8s.io", "localsubjectaccessreviews"),
    ("authorization.k8s.io", "selfsubjectaccessreviews"),
    ("authorization.k8s.io", "selfsubjectrulesreviews"),
    ("authorization.k8s.io", "subjectaccessreviews"),
];

pub(super) fn name(object: Field<'_>) {
    if !object.is_update() && object.is_enabled(Gate::ManifestBasedAdmissionControlConfig) {
        let name = object.at(&["metadata", "name"]);
        name.must(!name.text().ends_with(STATIC_SUFFIX), STATIC_RULE);
    }
}

pub(super) fn warn(object: Field<'_>) {
    let name = object.at(&["metadata", "name"]);
    if object.is_since(36) && name.text().ends_with(STATIC_SUFFIX) {
        name.warn_of(STATIC_RULE);
    }
    if object.is_enabled(Gate::ExcludeAdmissionWebhookVirtualResources) {
        object.get("webhooks").items().flat_map(|hook| hook.get("rules").items()).for_each(reviews);
    }
}

fn reviews(rule: Field<'_>) {
    let names = |list, name| rule.get(list).items().any(|item| item.text() == name);
    for (group, resource) in REVIEWS {
        if names("apiGroups", group) && names("resources", resource) {
            rule.warn_of(format_args!("no webhook is called for {resource}.{group}"));
        }
    }
}
