//! What a server refuses in a CustomResourceDefinition.

use kubepatch::{FieldError, Write};
use serde_json::{Value, json};

use crate::support::{NOW, merged};

/// A valid definition of `Widget` with this schema for `spec`.
pub fn with_spec(spec: Value) -> Value {
    let schema = json!({"openAPIV3Schema": {"type": "object", "properties": {"spec": spec}}});
    json!({
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": "widgets.example.test"},
        "spec": {
            "group": "example.test",
            "scope": "Namespaced",
            "names": {"kind": "Widget", "plural": "widgets"},
            "versions": [{"name": "v1", "served": true, "storage": true, "schema": schema}],
        },
    })
}

/// Each as `Reason field`, sorted.
pub fn summary(errors: &[FieldError]) -> Vec<String> {
    let line = |it: &FieldError| {
        format!("{} {}", it.reason.as_str().trim_start_matches("FieldValue"), it.field)
    };
    let lines: std::collections::BTreeSet<_> = errors.iter().map(line).collect();
    lines.into_iter().collect()
}

#[test]
fn recorded_definitions_get_the_servers_causes() {
    let cases = include_str!("../../../conformance/cases/validation/definitions.jsonl");
    let mut differences = Vec::new();
    for line in cases.lines() {
        let case: Value = serde_json::from_str(line).expect("a case");
        let base = with_spec(case.get("schema").cloned().unwrap_or(json!({"type": "object"})));
        let definition = merged(&base, case.get("patch").unwrap_or(&json!({})));
        let actual = json!(summary(&kubepatch::validate(&definition).expect(line)));
        if actual != case["expect"] {
            differences.push(format!("{line}\n  gives {actual}"));
        }
    }
    assert!(cases.lines().count() > 80);
    assert!(differences.is_empty(), "{}", differences.join("\n"));
}

#[test]
fn scope_and_kind_freeze_once_a_definition_is_established() {
    let write = Write::by("ci").now(NOW);
    let new = write.create(&with_spec(json!({"type": "object"}))).expect("valid");
    let new = merged(&new, &json!({"metadata": {"resourceVersion": "1"}}));
    let status = json!({"conditions": [{"type": "Established", "status": "True"}]});
    let established = merged(&new, &json!({"status": status}));
    let edit = json!({"spec": {"scope": "Cluster", "names": {"kind": "Gadget"}}});
    write.update(Some(&new), &merged(&new, &edit)).expect("not established yet");
    let error = write.update(Some(&established), &merged(&established, &edit)).expect_err("frozen");
    assert_eq!(summary(error.causes()), ["Invalid spec.names.kind", "Invalid spec.scope"]);
}

#[test]
fn a_stored_schema_that_is_not_structural_may_stay_so() {
    let live = with_spec(
        json!({"x-kubernetes-list-type": "map", "type": "array", "x-kubernetes-list-map-keys": ["a"],
        "items": {"type": "object", "properties": {"a": {"type": "string"}}}}),
    );
    assert_eq!(kubepatch::validate(&live).expect("readable").len(), 1);
    let live = merged(&live, &json!({"metadata": {"resourceVersion": "1"}}));
    let labelled = merged(&live, &json!({"metadata": {"labels": {"a": "b"}}}));
    Write::by("ci").now(NOW).update(Some(&live), &labelled).expect("waived");
}
