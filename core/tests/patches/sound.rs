//! A computed patch gives the modified object, even where Kubernetes' own does not.

use kubepatch::{Diff, ErrorKind, Patch, Schema, diff, diff3, patch};
use serde_json::{Value, json};

use crate::{env, pod, service, with_finalizers};

/// The default patch, having checked that it works and that Kubernetes' does not.
fn repaired(original: &Value, modified: &Value) -> Value {
    let faithful = Diff::new().faithful(true).two_way(original, modified);
    assert_ne!(faithful.and_then(|theirs| patch(original, &theirs)).ok().as_ref(), Some(modified));
    let ours = diff(original, modified).expect("a patch");
    assert_eq!(patch(original, &ours).as_ref(), Ok(modified));
    ours
}

#[test]
fn reordered_scalars_get_only_an_order() {
    let patch = repaired(&with_finalizers(&["b", "a"]), &with_finalizers(&["a", "b"]));
    assert_eq!(patch, json!({"metadata": {"$setElementOrder/finalizers": ["a", "b"]}}));
}

#[test]
fn repeated_scalars() {
    let unchanged = with_finalizers(&["b", "a", "b"]);
    assert_eq!(repaired(&unchanged, &unchanged), json!({}));
    let fewer = repaired(&with_finalizers(&["a", "a"]), &with_finalizers(&["a"]));
    assert_eq!(fewer["metadata"]["finalizers"], json!(["a"]));
    let more = repaired(&with_finalizers(&["a"]), &with_finalizers(&["a", "a"]));
    assert_eq!(more["metadata"]["$patch"], "replace");
}

#[test]
fn adjacent_duplicates_replace_the_list() {
    let patch = repaired(&service(&[(53, "TCP")]), &service(&[(53, "TCP"), (53, "UDP")]));
    let ports = json!([{"port": 53, "protocol": "TCP"}, {"port": 53, "protocol": "UDP"}, {"$patch": "replace"}]);
    assert_eq!(patch, json!({"spec": {"ports": ports}}));
    repaired(&service(&[(53, "TCP"), (53, "UDP")]), &service(&[(53, "UDP")]));
    repaired(&service(&[]), &service(&[(53, "TCP"), (53, "UDP")]));
}

#[test]
fn separated_duplicates_replace_the_enclosing_map() {
    let patch =
        repaired(&service(&[(53, "TCP")]), &service(&[(53, "TCP"), (80, "TCP"), (53, "UDP")]));
    assert_eq!(patch["spec"]["$patch"], "replace");
}

#[test]
fn separated_duplicates_in_an_item_replace_the_enclosing_list() {
    let patch =
        repaired(&pod(json!({"env": env("A=1")})), &pod(json!({"env": env("A=1 B=2 A=3")})));
    assert_eq!(patch["spec"]["containers"][1], json!({"$patch": "replace"}));
}

#[test]
fn duplicates_that_kubernetes_gets_right_keep_its_patch() {
    let (original, modified) =
        (pod(json!({"env": env("A=1 A=2 B=1")})), pod(json!({"env": env("A=1 A=2 B=2")})));
    assert_eq!(
        diff(&original, &modified),
        Diff::new().faithful(true).two_way(&original, &modified)
    );
}

#[test]
fn a_change_inside_a_raw_field_replaces_it() {
    let revision = |n| json!({"apiVersion": "apps/v1", "kind": "ControllerRevision", "data": {"spec": {"n": n}}});
    assert_eq!(
        repaired(&revision(1), &revision(2)),
        json!({"data": {"$patch": "replace", "spec": {"n": 2}}})
    );
}

#[test]
fn data_that_reads_as_a_directive_is_refused() {
    let map = |data| json!({"apiVersion": "v1", "kind": "ConfigMap", "data": data});
    for key in ["$patch", "$retainKeys", "$setElementOrder/a", "$deleteFromPrimitiveList/a"] {
        let error =
            diff(&map(json!({"a": "1"})), &map(json!({"a": "1", key: "delete"}))).unwrap_err();
        assert_eq!(
            (error.kind(), error.path().to_json()),
            (ErrorKind::Unrepresentable, json!(["data", key]))
        );
    }
}

fn after_three_way(original: &Value, modified: &Value, current: &Value) -> Value {
    diff3(original, modified, current).and_then(|change| patch(current, &change)).expect("a patch")
}

#[test]
fn three_way_carries_other_writers_items() {
    let [original, modified] = [service(&[(53, "TCP")]), service(&[(53, "TCP"), (53, "UDP")])];
    let result = after_three_way(&original, &modified, &service(&[(9, "TCP"), (53, "TCP")]));
    assert_eq!(result, service(&[(9, "TCP"), (53, "TCP"), (53, "UDP")]));
}

#[test]
fn three_way_deletes_only_its_own_twin() {
    let result = after_three_way(
        &service(&[(53, "TCP"), (80, "TCP")]),
        &service(&[(80, "TCP")]),
        &service(&[(53, "UDP"), (53, "TCP"), (80, "TCP")]),
    );
    assert_eq!(result, service(&[(53, "UDP"), (80, "TCP")]));

    let [original, modified, current] =
        ["A=1", "A=2", "A=theirs A=1"].map(|words| pod(json!({"env": env(words)})));
    assert_eq!(
        after_three_way(&original, &modified, &current),
        pod(json!({"env": env("A=theirs A=2")}))
    );
}

#[test]
fn three_way_leaks_no_directive_into_an_item_that_was_deleted_meanwhile() {
    let [original, modified] = ["A=1 B=2", "A=1"].map(|words| pod(json!({"env": env(words)})));
    let mut current = original.clone();
    current["spec"]["containers"] = json!([{"name": "other"}]);
    let result = after_three_way(&original, &modified, &current);
    assert_eq!(
        result["spec"]["containers"],
        json!([{"name": "app", "env": env("A=1")}, {"name": "other"}])
    );
}

#[test]
fn three_way_conflicts_name_their_fields() {
    let careful = Diff::new().overwrite(false);
    for lists in [["A=1", "A=2", "A=3"], ["A=0 A=1", "A=0 A=2", "A=0 A=3"]] {
        let [original, modified, current] = lists.map(|words| pod(json!({"env": env(words)})));
        let error = careful.three_way(&original, &modified, &current).unwrap_err();
        let [conflict] = error.conflicts() else { panic!("{error}") };
        assert_eq!(
            conflict.path.to_string(),
            r#".spec.containers[name="app"].env[name="A"].value"#
        );
        assert_eq!((error.kind(), &conflict.manager), (ErrorKind::Conflict, &None));
    }
}

#[test]
fn both_writers_may_remove_finalizers() {
    let [original, modified, current] =
        [&["a", "b", "c"][..], &["b", "c"], &["a", "c"]].map(with_finalizers);
    let careful = Diff::new().overwrite(false);
    assert!(careful.faithful(true).three_way(&original, &modified, &current).is_err());
    let change = careful.three_way(&original, &modified, &current).unwrap();
    assert_eq!(patch(&current, &change), Ok(modified));
}

#[test]
fn a_conflict_check_never_sorts_an_atomic_list() {
    let [original, modified, current] = [json!(["x"]), json!(["-b", "-a"]), json!(["-a", "-b"])]
        .map(|args| pod(json!({"args": args})));
    let change = Diff::new()
        .faithful(true)
        .overwrite(false)
        .three_way(&original, &modified, &current)
        .unwrap();
    assert_eq!(change["spec"]["containers"][0]["args"], json!(["-b", "-a"]));
}

#[test]
fn a_custom_resource_merges_by_all_its_list_keys() {
    let item = json!({"type": "object", "properties": {
        "port": {"type": "integer"}, "protocol": {"type": "string", "default": "TCP"}, "note": {"type": "string"},
    }});
    let ports = json!({"type": "array", "items": item, "x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": ["port", "protocol"]});
    let schema = Schema::builtin().with_crds(&json!({
        "apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition",
        "spec": {"group": "example.com", "scope": "Namespaced", "names": {"kind": "Gate", "plural": "gates"}, "versions": [{
            "name": "v1", "served": true, "schema": {"openAPIV3Schema": {"type": "object", "properties": {"ports": ports}}},
        }]},
    })).unwrap();
    let gate = |ports| json!({"apiVersion": "example.com/v1", "kind": "Gate", "ports": ports});
    let original = gate(json!([{"port": 53, "protocol": "UDP"}, {"port": 53, "protocol": "TCP"}]));
    let modified = gate(
        json!([{"port": 53, "protocol": "UDP"}, {"port": 53, "protocol": "TCP", "note": "x"}]),
    );
    let patcher = Patch::new().schema(&schema);
    assert_eq!(
        patcher.apply(&original, &json!({"ports": [{"port": 53, "note": "x"}]})).as_ref(),
        Ok(&modified)
    );
    let change = Diff::new().schema(&schema).two_way(&original, &modified).unwrap();
    assert_eq!(change["ports"], json!([{"port": 53, "protocol": "TCP", "note": "x"}]));
    assert_eq!(patcher.apply(&original, &change), Ok(modified));
}

#[test]
fn a_changed_list_in_a_raw_field_replaces_the_enclosing_map() {
    let revision = |n| json!({"apiVersion": "apps/v1", "kind": "ControllerRevision", "data": [n]});
    assert_eq!(repaired(&revision(1), &revision(2))["$patch"], "replace");
}

#[test]
fn a_list_that_is_already_as_wanted_needs_no_keys_in_the_original() {
    let (original, modified) =
        (pod(json!({"env": [{"value": "1"}]})), pod(json!({"env": env("A=1")})));
    assert_eq!(diff3(&original, &modified, &modified.clone()), Ok(json!({})));
    let [original, modified] = [original, modified].map(|object| object.to_string());
    assert_eq!(diff3(&original, &modified, &modified).as_deref(), Ok("{}"));
}

#[test]
fn an_unchanged_patch_key_is_passed_over_in_every_form() {
    let object = pod(json!({"env": [{"name": "A", "$patch": null}]}));
    let faithful = Diff::new().faithful(true);
    assert_eq!(faithful.two_way(&object, &object.clone()), Ok(json!({})));
    assert_eq!(faithful.two_way(&object.to_string(), &object.to_string()).as_deref(), Ok("{}"));
}

#[test]
fn three_way_takes_a_list_whole_inside_a_map_with_free_keys() {
    let [original, modified, current] = ["a", "b", "theirs"]
        .map(|rule| json!({"properties": {"p": {"x-kubernetes-validations": [{"rule": rule}]}}}));
    let kind = "apiextensions.v1.JSONSchemaProps";
    let change = Diff::new().kind(kind).three_way(&original, &modified, &current).unwrap();
    assert_eq!(Patch::new().kind(kind).apply(&current, &change), Ok(modified));
}

#[test]
fn a_deleted_field_leaves_no_null() {
    let ports = |ports| pod(json!({"ports": ports}));
    let both = ports(json!([{"containerPort": 53}, {"containerPort": 53, "protocol": "UDP"}]));
    let one = ports(json!([{"containerPort": 53}]));
    repaired(&both, &one);
    assert_eq!(after_three_way(&both, &one, &both), one);
}

#[test]
fn three_way_leaves_no_null_in_an_item_that_was_deleted_meanwhile() {
    let original = pod(json!({"env": env("A=1 B=2")}));
    let modified = pod(json!({"env": [{"name": "A"}, {"name": "B", "value": "2"}]}));
    let current = pod(json!({"env": env("B=2")}));
    assert_eq!(after_three_way(&original, &modified, &current), modified);
}

#[test]
fn no_change_to_a_short_list_leaves_a_null() {
    let items = [
        json!({"containerPort": 53}),
        json!({"containerPort": 53, "protocol": "UDP"}),
        json!({"containerPort": 80}),
        json!({"containerPort": 80, "name": "web"}),
    ];
    let pairs = items.iter().flat_map(|a| items.iter().map(move |b| json!([a, b])));
    let lists = items.iter().map(|item| json!([item])).chain(pairs);
    let pods: Vec<_> = lists.map(|ports| pod(json!({"ports": ports}))).collect();
    for (original, modified) in pods.iter().flat_map(|a| pods.iter().map(move |b| (a, b))) {
        assert_eq!(patch(original, &diff(original, modified).unwrap()).as_ref(), Ok(modified));
        for current in &pods {
            let result = after_three_way(original, modified, current).to_string();
            assert!(!result.contains("null"), "{original} {modified} {current}: {result}");
        }
    }
}

#[test]
fn a_null_that_was_given_needs_no_repair() {
    let original = pod(json!({"env": env("A=1 A=2")}));
    let modified = pod(json!({"env": env("A=1 A=2 B=1"), "image": null}));
    let faithful = Diff::new().faithful(true);
    assert_eq!(diff(&original, &modified), faithful.two_way(&original, &modified));

    let volume = |volume| json!({"apiVersion": "v1", "kind": "Pod", "spec": {"volumes": [volume]}});
    let ours = volume(json!({"name": "v", "emptyDir": {}}));
    let current = volume(json!({"name": "v", "emptyDir": {}, "secret": null}));
    assert_eq!(diff3(&ours, &ours, &current), faithful.three_way(&ours, &ours, &current));
}

#[test]
fn a_malformed_list_that_did_not_change_is_passed_over() {
    let with_image = |image| pod(json!({"image": image, "env": [{"value": "no name"}]}));
    let patch = kubepatch::diff(&with_image("a"), &with_image("b")).expect("a patch");
    assert_eq!(kubepatch::patch(&with_image("a"), &patch), Ok(with_image("b")));
    assert!(Diff::new().faithful(true).two_way(&with_image("a"), &with_image("b")).is_err());
}
