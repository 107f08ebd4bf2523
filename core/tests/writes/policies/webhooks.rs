use kubepatch::WarningCode;
use serde_json::{Value, json};

use super::{World, config_map, namespace, rule};
use crate::support::merged;

/// A configuration of one webhook for every write, after a merge patch of the webhook.
fn world(stage: &str, fields: Value) -> World {
    let webhook = json!({
        "name": "hook.example.test",
        "clientConfig": {"service": {"namespace": "hooks", "name": "hook"}},
        "sideEffects": "None",
        "admissionReviewVersions": ["v1"],
        "rules": [rule()],
    });
    let configuration = json!({
        "apiVersion": "admissionregistration.k8s.io/v1",
        "kind": format!("{stage}WebhookConfiguration"),
        "metadata": {"name": "hooks"},
        "webhooks": [merged(&webhook, &fields)],
    });
    World::new(&[configuration, namespace(json!({}))])
}

#[test]
fn a_write_that_a_webhook_would_see_is_unchecked() {
    let condition = |source| json!({"matchConditions": [{"name": "a", "expression": source}]});
    for (fields, count) in [
        (json!({}), 1),
        (json!({"rules": null}), 0),
        (json!({"namespaceSelector": {"matchLabels": {"hooks": "on"}}}), 0),
        (condition("object.metadata.name == 'a'"), 1),
        (condition("object.metadata.name == 'other'"), 0),
        (condition("request.userInfo.username == 'ci'"), 1),
    ] {
        for stage in ["Mutating", "Validating"] {
            let notes =
                world(stage, fields.clone()).notes(WarningCode::Unchecked, None, &config_map());
            assert_eq!(notes.len(), count, "{stage} {fields}");
            assert!(notes.iter().all(|note| note.contains("hook.example.test")));
        }
    }
}

#[test]
fn only_a_mutating_webhook_might_prevent_a_refusal() {
    let invalid = merged(&config_map(), &json!({"data": {"a b": "c"}}));
    assert!(world("Validating", json!({})).create(&invalid).is_err());
    let mutating = world("Mutating", json!({}));
    assert!(mutating.create(&invalid).is_ok());
    let notes = mutating.notes(WarningCode::Unchecked, None, &invalid);
    let opening = r#"refused, unless the webhook "hook.example.test" mends it"#;
    assert!(notes.iter().any(|note| note.contains(opening)), "{notes:?}");
}

#[test]
fn a_match_condition_that_fails_refuses_unless_it_is_ignored() {
    let create = |failure_policy| {
        let conditions = json!([{"name": "a", "expression": "object.nothing == 1"}]);
        let fields = json!({"failurePolicy": failure_policy, "matchConditions": conditions});
        world("Validating", fields).create(&config_map())
    };
    assert_eq!(create("Fail").unwrap_err().status().unwrap()["code"], 403);
    assert!(create("Ignore").is_ok());
}
