//! Roles and their bindings.

use crate::apiserver::kinds::strategy::*;
use crate::document::Map;
use crate::validation::{Field, formats, selectors};

const NAME: &str = "rbac.authorization.k8s.io";

pub(crate) const GROUP: Group = Group {
    name: NAME,
    strategies: &[
        strategy("ClusterRole").validate(role),
        strategy("ClusterRoleBinding").validate(binding),
        strategy("Role").validate(role),
        strategy("RoleBinding").validate(binding),
    ],
    defaults: DEFAULTS,
    ..Group::EMPTY
};

const fn strategy(kind: &'static str) -> Strategy {
    Strategy::of(kind)
        .with(&[AllowCreateOnUpdate, UpdateRevalidatesMetadata])
        .named(formats::path_segment)
}

const DEFAULTS: &str = r#"
[rbac.RoleRef]
apiGroup = "rbac.authorization.k8s.io"

[rbac.Subject]
apiGroup = "rbac.authorization.k8s.io" if kind is User
apiGroup = "rbac.authorization.k8s.io" if kind is Group
"#;

/// For these kinds alone, the start of a name must be a name itself.
fn generate_name(object: Field<'_>) {
    let prefix = object.at(&["metadata", "generateName"]);
    prefix.must(!matches!(prefix.text(), "." | ".."), "may not be '.' or '..'");
}

fn role(role: Field<'_>) {
    generate_name(role);
    for rule in role.get("rules").items() {
        rule.get("verbs").required();
        let Some(urls) = rule.optional("nonResourceURLs") else {
            rule.get("apiGroups").required();
            rule.get("resources").required();
            continue;
        };
        urls.must(!role.context().kind.namespaced, "a Role cannot apply to non-resource URLs");
        urls.must(
            rule.count_set(&["apiGroups", "resources", "resourceNames"]) == 0,
            "a rule with nonResourceURLs can name no groups or resources",
        );
    }
    if let Some(aggregation) = role.optional("aggregationRule") {
        for selector in aggregation.get("clusterRoleSelectors").required().items() {
            selectors::label_selector(selector);
            let is_valid = selectors::selects(selector, Map::EMPTY).is_some();
            selector.must(is_valid, "invalid label selector");
        }
    }
}

fn binding(binding: Field<'_>) {
    generate_name(binding);
    let role = binding.get("roleRef").immutable();
    let namespaced = binding.context().kind.namespaced;
    role.get("apiGroup").one_of(&[NAME]);
    role.get("kind").or_empty().one_of(if namespaced {
        &["Role", "ClusterRole"]
    } else {
        &["ClusterRole"]
    });
    role.get("name").required().format(formats::path_segment);
    for subject in binding.get("subjects").items() {
        let name = subject.get("name").required();
        match subject.get("kind").or_empty().one_of(&["ServiceAccount", "User", "Group"]).text() {
            "ServiceAccount" => {
                name.format(formats::dns_subdomain);
                subject.get("apiGroup").one_of(&[""]);
                if !namespaced {
                    subject.get("namespace").required();
                }
            }
            "User" | "Group" => {
                subject.get("apiGroup").one_of(&[NAME]);
            }
            _ => {}
        }
    }
}
