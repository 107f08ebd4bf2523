//! JSON patch and JSON merge patch.

use kubepatch::{Diff, ErrorKind, Patch, PatchType, Result};
use serde_json::{Value, json};

use crate::{env, pod, service};

fn apply(object: &Value, operations: &Value) -> Result<Value> {
    Patch::new().patch_type(PatchType::Json).apply(object, operations)
}

fn operations(original: &Value, modified: &Value) -> Value {
    let operations =
        Diff::new().patch_type(PatchType::Json).two_way(original, modified).expect("a patch");
    assert_eq!(apply(original, &operations).as_ref(), Ok(modified));
    operations
}

#[test]
fn items_are_paired_by_their_key() {
    let [original, modified] =
        ["A=1 B=2", "N=0 A=1 B=3"].map(|words| pod(json!({"env": env(words)})));
    assert_eq!(
        operations(&original, &modified),
        json!([
            {"op": "add", "path": "/spec/containers/0/env/0", "value": {"name": "N", "value": "0"}},
            {"op": "replace", "path": "/spec/containers/0/env/2/value", "value": "3"},
        ])
    );
    let without_tcp = operations(&service(&[(53, "TCP"), (53, "UDP")]), &service(&[(53, "UDP")]));
    assert_eq!(without_tcp, json!([{"op": "remove", "path": "/spec/ports/0"}]));
}

#[test]
fn a_diff_needs_no_schema_and_escapes_keys() {
    let patch = operations(&json!({"a/b~": [1, 2]}), &json!({"a/b~": [0, 1, 2]}));
    assert_eq!(patch, json!([{"op": "add", "path": "/a~1b~0/0", "value": 0}]));
}

#[test]
fn a_diff_stays_within_the_servers_number_of_operations() {
    let list =
        |offset: i32| json!({"kept": 1, "list": (offset..offset + 10_000).collect::<Vec<_>>()});
    assert_eq!(operations(&list(0), &list(1)).as_array().map(Vec::len), Some(1));
}

#[test]
fn the_servers_departures_from_the_rfc() {
    let patch = json!([
        {"op": "remove", "path": "/list/-1"},
        {"op": "replace", "path": "/new", "value": 1},
        {"op": "test", "path": "/absent", "value": null},
    ]);
    assert_eq!(apply(&json!({"list": [1, 2]}), &patch), Ok(json!({"list": [1], "new": 1})));
    let merged = Patch::new()
        .patch_type(PatchType::Merge)
        .apply(&json!({}), &json!({"list": [{"a": null}, null]}));
    assert_eq!(merged, Ok(json!({"list": [{}, null]})));
}

#[test]
fn a_failed_operation_is_named_with_its_path() {
    let patch =
        json!([{"op": "add", "path": "/b", "value": 1}, {"op": "remove", "path": "/a/0/x"}]);
    let error = apply(&json!({"a": [{}]}), &patch).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::InvalidPatch);
    assert_eq!(error.to_string(), ".a[0].x: operation 1 of the JSON patch: there is nothing here");
}

#[test]
fn merge_patches_keep_large_integers_exact() {
    let merge = Diff::new().patch_type(PatchType::Merge).faithful(true);
    let [original, modified] =
        [9_007_199_254_740_992_i64, 9_007_199_254_740_993].map(|n| json!({"n": n}));
    assert_eq!(merge.two_way(&original, &modified).as_ref(), Ok(&modified));
    assert_eq!(merge.three_way(&original, &modified, &original).as_ref(), Ok(&modified));
}

#[test]
fn a_three_way_merge_patch_reports_drift_when_asked() {
    let [original, modified, current] = [1, 2, 3].map(|size| json!({"spec": {"size": size}}));
    let merge = Diff::new().patch_type(PatchType::Merge);
    assert_eq!(merge.three_way(&original, &modified, &current).as_ref(), Ok(&modified));
    let error = merge.overwrite(false).three_way(&original, &modified, &current).unwrap_err();
    assert_eq!(error.conflicts()[0].path.to_string(), ".spec.size");
}

#[test]
fn a_three_way_merge_patch_keeps_a_new_object_of_nulls() {
    let (empty, modified) = (json!({}), json!({"a": {"b": null}}));
    let merge = Diff::new().patch_type(PatchType::Merge);
    let original = modified.clone();
    assert_eq!(merge.faithful(true).three_way(&original, &modified, &empty), Ok(json!({})));
    assert_eq!(merge.three_way(&original, &modified, &empty), Ok(json!({"a": {}})));
}

#[test]
fn a_test_on_which_the_server_panics_is_refused() {
    let object = json!({"a": {"list": [null, 1]}});
    let test = |path, value| apply(&object, &json!([{"op": "test", "path": path, "value": value}]));
    assert_eq!(test("/a", &object["a"]).unwrap_err().kind(), ErrorKind::InvalidPatch);
    assert_eq!(test("/a/list/0", &Value::Null).as_ref(), Ok(&object));
}

#[test]
fn a_test_sees_a_null_that_the_same_patch_added() {
    let patch = json!([
        {"op": "add", "path": "/a/b", "value": null},
        {"op": "test", "path": "/a", "value": {"b": null}},
    ]);
    assert_eq!(apply(&json!({"a": {}}), &patch), Ok(json!({"a": {"b": null}})));
}
