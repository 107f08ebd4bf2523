//! What a server says of each field of a label selector or a node selector.

use super::{Field, LabelSelector, formats, metadata};
use crate::document::{Decoded, Map, Node};

/// Old servers did not check the values in a selector's expressions, so an object that has a bad
/// one may be given more.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum LabelValues {
    Checked,
    Any,
}

impl LabelValues {
    /// For an object whose live state has these label selectors, or terms of node selectors.
    pub(crate) fn given_live<'a>(selectors: impl IntoIterator<Item = Node<'a>>) -> Self {
        if selectors.into_iter().any(has_invalid_value) { Self::Any } else { Self::Checked }
    }
}

/// A `metav1.LabelSelector`.
pub(crate) fn label_selector(selector: Field<'_>) {
    label_selector_with(selector, LabelValues::Checked);
}

/// A selector whose expressions may hold any value if those of the live one hold a bad one.
pub(crate) fn ratcheted_label_selector(selector: Field<'_>) {
    label_selector_with(selector, LabelValues::given_live([selector.old]));
}

pub(crate) fn label_selector_with(selector: Field<'_>, label_values: LabelValues) {
    metadata::labels(selector.get("matchLabels"));
    for expression in selector.get("matchExpressions").items() {
        requirement(expression, label_values);
    }
}

/// Whether an expression of a label selector, or of a node selector's term, has a bad value.
fn has_invalid_value(selector: Node<'_>) -> bool {
    let expressions = selector.as_map().unwrap_or(Map::EMPTY).objects("matchExpressions");
    let mut values = expressions.flat_map(|expression| expression.items("values"));
    values.any(|value| formats::label_value(value.as_str().unwrap_or_default()).is_err())
}

/// A key, an operator and values.
pub(crate) fn requirement(expression: Field<'_>, label_values: LabelValues) {
    let values = expression.get("values");
    match (expression.get("operator").text(), values.list().is_empty()) {
        ("In" | "NotIn", true) => {
            values.missing("the operators 'In' and 'NotIn' need values");
        }
        ("Exists" | "DoesNotExist", false) => {
            values.forbidden("the operators 'Exists' and 'DoesNotExist' take no values");
        }
        ("In" | "NotIn" | "Exists" | "DoesNotExist", _) => {}
        _ => expression.get("operator").invalid("not a valid selector operator"),
    }
    key_and_values(expression, label_values);
}

fn key_and_values(expression: Field<'_>, label_values: LabelValues) {
    expression.get("key").or_empty().format(formats::qualified_name);
    if label_values == LabelValues::Checked {
        expression.get("values").each_format(formats::label_value);
    }
}

/// Whether a selector has no requirement, and so selects everything.
pub(crate) fn is_empty(selector: Field<'_>) -> bool {
    selector.get("matchLabels").map().is_empty()
        && selector.get("matchExpressions").list().is_empty()
}

/// Whether `selector` selects `labels`, or `None` if it is malformed. An absent one selects nothing.
pub(crate) fn selects(selector: Field<'_>, labels: Map<'_>) -> Option<bool> {
    let parsed = LabelSelector::from_object(selector.map()).ok()?;
    Some(selector.is_set() && parsed.selects(labels))
}

/// A `NodeSelector`. Its values may be any text if the live one holds a bad one.
pub(crate) fn node_selector(selector: Field<'_>) {
    let terms = selector.get("nodeSelectorTerms").required();
    let label_values = LabelValues::given_live(terms.previous().list().iter().copied());
    terms.items().for_each(|term| node_selector_term(term, label_values));
}

pub(crate) fn node_selector_term(term: Field<'_>, label_values: LabelValues) {
    let label_values = if term.is_since(33) { label_values } else { LabelValues::Any };
    for expression in term.get("matchExpressions").items() {
        if !matches!(expression.get("operator").text(), "Gt" | "Lt") {
            requirement(expression, label_values);
            continue;
        }
        if expression.get("values").list().len() != 1 {
            expression.get("values").missing("the operators 'Lt' and 'Gt' take one value");
        }
        key_and_values(expression, label_values);
    }
    for expression in term.get("matchFields").items() {
        let key = expression.get("key");
        let operator = expression.get("operator");
        let values = expression.get("values");
        if !matches!(operator.text(), "In" | "NotIn") {
            operator.invalid("not a valid selector operator");
        } else if values.list().len() != 1 {
            values.missing("must be one value in a node field selector");
        }
        if key.text() == "metadata.name" {
            values.each_format(formats::dns_subdomain);
        } else {
            key.invalid("not a valid field selector key; only metadata.name is");
        }
    }
}
