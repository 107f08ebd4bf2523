//! Affinity, tolerations, topology spread and scheduling gates.

use super::texts_of;
use crate::document::Node;
use crate::document::hash::{HashMap, HashSet};
use crate::error::Reason;
use crate::validation::enums::core::{
    NODE_INCLUSION_POLICY, TAINT_EFFECT, TOLERATION_OPERATOR, UNSATISFIABLE_CONSTRAINT_ACTION,
};
use crate::validation::selectors::LabelValues;
use crate::validation::{Field, Gate, formats, selectors};

pub(crate) const REQUIRED: &str = "requiredDuringSchedulingIgnoredDuringExecution";
pub(crate) const PREFERRED: &str = "preferredDuringSchedulingIgnoredDuringExecution";
const SELECTORS: [&str; 2] = ["labelSelector", "namespaceSelector"];
const NEEDS_SELECTOR: &str = "must not be specified when labelSelector is not set";
const IN_BOTH: &str = "exists in both matchLabelKeys and labelSelector";

pub(super) fn affinity(affinity: Field<'_>) {
    if let Some(required) = affinity.get("nodeAffinity").optional(REQUIRED) {
        selectors::node_selector(required);
    }
    for (key, side) in affinity.members() {
        for preferred in side.get(PREFERRED).items() {
            preferred.get("weight").or_zero().between(1, 100);
            if key == "nodeAffinity" {
                selectors::node_selector_term(preferred.get("preference"), LabelValues::Any);
            }
        }
    }
    let label_values = LabelValues::given_live(selectors_of(affinity.previous()));
    for term in pod_terms(affinity) {
        for key in SELECTORS {
            selectors::label_selector_with(term.get(key), label_values);
        }
        for namespace in term.get("namespaces").renamed("namespace").items() {
            namespace.unnamed().format(formats::dns_label);
        }
        label_keys(term);
        term.get("topologyKey").or_empty().format(formats::qualified_name).required();
    }
}

/// The label selectors of every pod affinity term.
pub(super) fn selectors_of(affinity: Field<'_>) -> impl Iterator<Item = Node<'_>> {
    pod_terms(affinity).flat_map(|term| SELECTORS.map(|key| term.get(key).value))
}

fn pod_terms(affinity: Field<'_>) -> impl Iterator<Item = Field<'_>> {
    let sides = ["podAffinity", "podAntiAffinity"].into_iter();
    sides.filter_map(move |key| affinity.optional(key)).flat_map(|side| {
        let preferred = side.get(PREFERRED).items().map(|it| it.get("podAffinityTerm"));
        side.get(REQUIRED).items().chain(preferred)
    })
}

/// A Pod's creation adds these keys to the selector, which may so hold each of them once.
fn label_keys(term: Field<'_>) {
    let selector = term.get("labelSelector");
    let matched = term.get("matchLabelKeys");
    let mismatched = term.get("mismatchLabelKeys");
    for keys in [matched, mismatched] {
        if selector.is_set() {
            keys.each_format(formats::qualified_name);
        } else {
            keys.not_allowed(NEEDS_SELECTOR)
        }
    }
    if !matched.is_set() {
        return;
    }
    let positions: HashMap<_, _> = matched.items().map(Field::text).zip(0..).collect();
    let mut selected: HashSet<_> =
        selector.get("matchLabels").map().iter().map(|it| it.key).collect();
    for key in selector.get("matchExpressions").items().map(|expression| expression.get("key")) {
        let is_repeated = !selected.insert(key.text());
        if is_repeated && let Some(&index) = positions.get(key.text()) {
            key.reported_on(term.indexed(index)).invalid(IN_BOTH);
        }
    }
    let mismatched: HashSet<_> = mismatched.items().map(Field::text).collect();
    for key in matched.items().filter(|key| mismatched.contains(key.text())) {
        key.invalid("exists in both matchLabelKeys and mismatchLabelKeys");
    }
}

pub(super) fn spread(constraints: Field<'_>) {
    let identity = |it| ["topologyKey", "whenUnsatisfiable"].map(|key| Field::get(it, key).text());
    let last: HashMap<_, _> = constraints.items().map(identity).zip(0..).collect();
    let is_legacy = !constraints.is_enabled(Gate::MatchLabelKeysInPodTopologySpreadSelectorMerge)
        || constraints.already_breaks(|old| old.items().for_each(label_keys));
    for (index, constraint) in constraints.items().enumerate() {
        constraint.get("maxSkew").or_zero().at_least(1);
        constraint.get("topologyKey").required();
        let action =
            constraint.get("whenUnsatisfiable").or_empty().in_enum(UNSATISFIABLE_CONSTRAINT_ACTION);
        if last[&identity(constraint)] != index {
            constraint
                .get("topologyKey")
                .renamed("{topologyKey, whenUnsatisfiable}")
                .error(Reason::Duplicate, "");
        }
        if let Some(domains) = constraint.optional("minDomains") {
            let rule = "can only be used if whenUnsatisfiable is DoNotSchedule";
            domains.at_least(1).must(action.text() == "DoNotSchedule", rule);
        }
        constraint.get("nodeAffinityPolicy").in_enum(NODE_INCLUSION_POLICY);
        constraint.get("nodeTaintsPolicy").in_enum(NODE_INCLUSION_POLICY);
        if is_legacy { legacy_label_keys(constraint) } else { label_keys(constraint) }
    }
    constraints.ratcheted(|constraints| {
        constraints.items().for_each(|it| selectors::label_selector(it.get("labelSelector")));
    });
}

/// The rule from before `MatchLabelKeysInPodTopologySpreadSelectorMerge`.
fn legacy_label_keys(constraint: Field<'_>) {
    let keys = constraint.get("matchLabelKeys");
    let selector = constraint.get("labelSelector");
    if !selector.is_set() {
        keys.not_allowed(NEEDS_SELECTOR);
    }
    let mut selected = texts_of(selector.get("matchExpressions").list(), "key");
    selected.extend(selector.get("matchLabels").map().iter().map(|label| label.key));
    for key in keys.each_format(formats::qualified_name).items() {
        key.must(!selected.contains(key.text()), IN_BOTH);
    }
}

pub(crate) fn tolerations(tolerations: Field<'_>) {
    let compares = |old: Field<'_>| matches!(old.get("operator").text(), "Lt" | "Gt");
    let allows_comparisons = tolerations.is_enabled(Gate::TaintTolerationComparisonOperators)
        || tolerations.previous().items().any(compares);
    for toleration in tolerations.items() {
        let key = toleration.get("key").unless_empty();
        let operator = toleration.get("operator").unless_empty();
        let effect = toleration.get("effect").unless_empty();
        key.format(formats::qualified_name);
        operator.in_enum(TOLERATION_OPERATOR).must(
            key.is_set() || operator.text() == "Exists",
            "operator must be Exists when `key` is empty",
        );
        effect.in_enum(TAINT_EFFECT).must(
            effect.text() == "NoExecute" || toleration.optional("tolerationSeconds").is_none(),
            "effect must be 'NoExecute' when `tolerationSeconds` is set",
        );
        // The server blames the operator for a bad value.
        let value = toleration.get("value").renamed("operator");
        match operator.text() {
            "Equal" | "" => {
                value.format(formats::label_value);
            }
            "Lt" | "Gt" if operator.is_since(35) && !allows_comparisons => {
                operator.one_of(&["Equal", "Exists"]);
            }
            "Lt" | "Gt" if operator.is_since(35) => {
                let bound = toleration.get("value");
                let is_plain =
                    bound.text().parse::<i64>().is_ok_and(|it| it.to_string() == bound.text());
                bound.must(is_plain, "must be a whole number, with no '+' or leading zero");
            }
            "Exists" => {
                value.must(
                    value.text().is_empty(),
                    "value must be empty when `operator` is 'Exists'",
                );
            }
            _ => {}
        }
    }
}

pub(super) fn gates(gates: Field<'_>) {
    let mut names = HashSet::default();
    for gate in gates.items() {
        gate.get("name").unnamed().or_empty().format(formats::qualified_name).unique(&mut names);
    }
}
