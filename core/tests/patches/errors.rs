//! Bad input gets an error that says where.

use kubepatch::{Error, ErrorKind, diff, patch};
use serde_json::json;

use crate::{env, pod};

fn kind_and_path(error: Error) -> (ErrorKind, String) {
    (error.kind(), error.path().to_string())
}

#[test]
fn bad_patches() {
    let object = pod(json!({"env": env("A=1"), "args": ["a"], "extra": {"a": 1}}));
    for (container, kind, path) in [
        (json!({"env": [{"value": "1"}]}), ErrorKind::MissingMergeKey, ".env[0]"),
        (
            json!({"env": [{"name": "A", "$patch": "merge"}]}),
            ErrorKind::InvalidPatch,
            ".env[0].$patch",
        ),
        (json!({"env": [{"name": {}}]}), ErrorKind::InvalidValue, ".env[0].name"),
        (json!({"env": [null]}), ErrorKind::InvalidValue, ".env[0]"),
        (
            json!({"env": env("B=1 A=2"), "$setElementOrder/env": env("A= B=")}),
            ErrorKind::InvalidPatch,
            ".env[1]",
        ),
        (json!({"$setElementOrder/args": 1}), ErrorKind::InvalidPatch, ".$setElementOrder/args"),
        (json!({"$retainKeys": ["name"], "image": "a"}), ErrorKind::InvalidPatch, ".image"),
        (json!({"extra": {"a": 2}}), ErrorKind::UnknownField, ".extra"),
    ] {
        let error = patch(&object, &pod(container)).unwrap_err();
        assert_eq!(kind_and_path(error), (kind, format!(r#".spec.containers[name="app"]{path}"#)));
    }
}

#[test]
fn field_names_are_case_sensitive() {
    let object = json!({"apiVersion": "v1", "kind": "Pod", "Spec": {"hostname": "a"}});
    let error = patch(&object, &json!({"Spec": {"hostname": "b"}})).unwrap_err();
    assert_eq!(kind_and_path(error), (ErrorKind::UnknownField, ".Spec".into()));
}

#[test]
fn an_unknown_kind_names_both_cures() {
    let widget = json!({"apiVersion": "example.com/v1", "kind": "Widget"});
    let error = diff(&widget, &widget).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::UnknownKind);
    assert!(error.message().contains("CRD") && error.message().contains("merge"), "{error}");
}

#[test]
fn an_integer_that_kubernetes_would_round_is_refused() {
    let error = patch(&pod(json!({})), &json!({"spec": {"priority": u64::MAX}})).unwrap_err();
    assert_eq!(kind_and_path(error), (ErrorKind::InvalidValue, ".spec.priority".into()));
}

#[test]
fn a_patch_that_rewrites_one_large_item_again_and_again_is_refused() {
    let variables: Vec<_> = (0..2000).map(|n| json!({"name": n.to_string()})).collect();
    let containers = vec![json!({"name": "app", "env": env("A=1")}); 2000];
    let error =
        patch(&pod(json!({"env": variables})), &json!({"spec": {"containers": containers}}))
            .unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Limit);
}
