//! The rules for how a webhook or a policy chooses its requests.

use super::expressions::Expressions;
use crate::cel::Returns;
use crate::document::hash::HashSet;
use crate::validation::enums::admissionregistration as enums;
use crate::validation::selectors::LabelValues;
use crate::validation::{Field, formats, selectors};

/// The `MatchResources` of a policy or a binding.
pub(super) fn match_resources(matching: Field<'_>) {
    policy_and_selectors(matching, LabelValues::Checked);
    for item in ["resourceRules", "excludeResourceRules"]
        .into_iter()
        .flat_map(|key| matching.get(key).items())
    {
        rule(item);
        let mut names = HashSet::default();
        for name in item.get("resourceNames").items() {
            name.format(formats::path_segment).unique(&mut names);
        }
    }
}

pub(super) const SELECTORS: [&str; 2] = ["namespaceSelector", "objectSelector"];

pub(super) fn policy_and_selectors(owner: Field<'_>, label_values: LabelValues) {
    owner.get("matchPolicy").in_enum(enums::MATCH_POLICY_TYPE);
    for key in SELECTORS {
        selectors::label_selector_with(owner.get(key), label_values);
    }
}

pub(super) fn rule(rule: Field<'_>) {
    for operation in rule.get("operations").required().wildcard_alone().items() {
        operation.in_enum(enums::OPERATION_TYPE);
    }
    rule.get("apiGroups").required().wildcard_alone();
    for version in rule.get("apiVersions").required().wildcard_alone().items() {
        version.required();
    }
    resources(rule.get("resources").required());
    rule.get("scope").in_enum(enums::SCOPE_TYPE);
}

/// No entry may repeat what a wildcard covers. Like `validateResources`, this sees only the
/// wildcards before an entry, and holds `*` against the last plain name alone.
fn resources(list: Field<'_>) {
    let mut earlier = HashSet::default();
    let mut last_plain = "*";
    for entry in list.items().map(Field::required).filter(|entry| entry.is_set()) {
        let Some((resource, subresource)) = entry.text().split_once('/') else {
            last_plain = entry.text();
            continue;
        };
        let is_covered =
            earlier.contains(&(resource, "*")) || earlier.contains(&("*", subresource));
        entry.must(!is_covered, "an earlier wildcard already covers it");
        earlier.insert((resource, subresource));
    }
    list.must(
        list.list().len() < 2 || !list.has("*/*"),
        "if '*/*' is present, must not specify other resources",
    );
    list.must(
        last_plain == "*" || !list.has("*"),
        "if '*' is present, the others must have subresources",
    );
}

pub(super) fn match_conditions(conditions: Field<'_>, expressions: &mut Expressions<'_>) {
    let mut names = HashSet::default();
    for condition in conditions.max_items(64).items() {
        condition.get("name").required().format(formats::qualified_name).unique(&mut names);
        expressions.check(condition.get("expression"), Returns::Bool);
    }
}
