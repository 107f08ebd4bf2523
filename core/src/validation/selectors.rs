//! What a server says of each field of a label selector or a node selector.

use super::{Field, LabelSelector, formats, metadata};
use crate::document::{Decoded, Map, Node};

/// A `metav1.LabelSelector`.
pub(crate) fn label_selector(selector: Field<'_>) {
    label_selector_with(selector, false);
}

/// A selector whose expressions may hold any value if those of the live one hold a bad one.
pub(crate) fn ratcheted_label_selector(selector: Field<'_>) {
    label_selector_with(selector, has_invalid_value(selector.old));
}

/// `any_values` spares the values of expressions, which old servers did not check.
pub(crate) fn label_selector_with(selector: Field<'_>, any_values: bool) {
    metadata::labels(selector.get("matchLabels"));
    for expression in selector.get("matchExpressions").items() {
        requirement(expression, any_values);
    }
}

/// Whether an expression of a label selector, or of a node selector's term, has a bad value.
pub(crate) fn has_invalid_value(selector: Node<'_>) -> bool {
    let expressions = selector.as_map().unwrap_or(Map::EMPTY).objects("matchExpressions");
    let mut values = expressions.flat_map(|expression| expression.items("values"));
    values.any(|value| formats::label_value(value.as_str().unwrap_or_default()).is_err())
}

/// A key, an operator and values.
pub(crate) fn requirement(expression: Field<'_>, any_values: bool) {
    let values = expression.get("values");
    match (expression.get("operator").text(), values.list().is_empty()) {
        ("In" | "NotIn", true) => {
            values.missing("must be specified when `operator` is 'In' or 'NotIn'");
        }
        ("Exists" | "DoesNotExist", false) => {
            values.forbidden("may not be specified when `operator` is 'Exists' or 'DoesNotExist'");
        }
        ("In" | "NotIn" | "Exists" | "DoesNotExist", _) => {}
        _ => expression.get("operator").invalid("not a valid selector operator"),
    }
    key_and_values(expression, any_values);
}

fn key_and_values(expression: Field<'_>, any_values: bool) {
    expression.get("key").or_empty().format(formats::qualified_name);
    if !any_values {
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
    let any_values = terms.previous().list().iter().any(|&term| has_invalid_value(term));
    terms.items().for_each(|term| node_selector_term(term, any_values));
}

pub(crate) fn node_selector_term(term: Field<'_>, any_values: bool) {
    let any_values = any_values || !term.is_since(33);
    for expression in term.get("matchExpressions").items() {
        if !matches!(expression.get("operator").text(), "Gt" | "Lt") {
            requirement(expression, any_values);
            continue;
        }
        if expression.get("values").list().len() != 1 {
            expression.get("values").missing("must be one value when `operator` is 'Lt' or 'Gt'");
        }
        key_and_values(expression, any_values);
    }
    for expression in term.get("matchFields").items() {
        let [key, operator, values] = ["key", "operator", "values"].map(|it| expression.get(it));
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
