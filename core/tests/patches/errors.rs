//! Bad input gets an error that says where.

use kubepatch::{Diff, Error, ErrorKind, diff, patch};
use serde_json::json;

use crate::{env, pod, with_finalizers};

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
        (json!({"$retainKeys": [{}]}), ErrorKind::InvalidPatch, ".$retainKeys[0]"),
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
fn a_conflict_does_not_hide_a_fault_that_overwriting_would_meet() {
    let [original, modified, current] =
        ["a", "b", "c"].map(|image| pod(json!({"image": image, "env": [{"value": "1"}]})));
    let error = Diff::new().overwrite(false).three_way(&original, &modified, &current).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::MissingMergeKey);
}

#[test]
fn a_fault_behind_a_conflict_is_never_reached() {
    let [modified, current] = [("a", json!([])), ("b", json!([false, 1]))]
        .map(|(name, fields)| json!({"managedFields": [{"manager": name}, {"fieldsV1": fields}]}));
    let careful = Diff::new().kind("ObjectMeta").faithful(true).overwrite(false);
    let error = careful.three_way(&json!({}), &modified, &current).unwrap_err();
    assert_eq!(kind_and_path(error), (ErrorKind::Conflict, ".managedFields[0].manager".into()));
}

#[test]
fn a_list_without_a_merge_key_takes_no_replace_item() {
    let change = json!({"metadata": {"finalizers": [{"$patch": "replace"}]}});
    let error = patch(&with_finalizers(&[]), &change).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::MissingMergeKey);
}

#[test]
fn objects_without_a_merge_key_take_no_order() {
    let spec =
        json!({"$setElementOrder/tolerations": ["a"], "tolerations": [{"$patch": "delete"}]});
    let error = patch(&pod(json!({})), &json!({"spec": spec})).unwrap_err();
    assert_eq!(kind_and_path(error), (ErrorKind::MissingMergeKey, ".spec.tolerations".into()));
}
