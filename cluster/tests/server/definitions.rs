use kubepatch_cluster::Cluster;
use serde_json::{Value, json};

use crate::client::*;

pub const DEFINITIONS: &str = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions";
const DEFINITION: &str =
    "/apis/apiextensions.k8s.io/v1/customresourcedefinitions/widgets.example.com";
pub const WIDGETS: &str = "/apis/example.com/v1/namespaces/default/widgets";

pub fn definition(plural: &str) -> Value {
    let size = json!({"type": "integer", "minimum": 1, "default": 2});
    let schema = json!({"type": "object", "properties": {
        "spec": {"type": "object", "properties": {"size": size}},
        "status": {"type": "object", "x-kubernetes-preserve-unknown-fields": true},
    }});
    let version = |name, storage: bool| {
        json!({
            "name": name, "served": true, "storage": storage, "deprecated": !storage,
            "schema": {"openAPIV3Schema": schema},
            "subresources": {"status": {}},
            "selectableFields": [{"jsonPath": ".spec.size"}],
        })
    };
    json!({
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": format!("{plural}.example.com")},
        "spec": {
            "group": "example.com",
            "names": {"kind": "Widget", "plural": plural},
            "scope": "Namespaced",
            "versions": [version("v1beta1", false), version("v1", true)],
        },
    })
}

pub fn widget(name: &str, spec: Value) -> Value {
    json!({"apiVersion": "example.com/v1", "kind": "Widget", "metadata": {"name": name}, "spec": spec})
}

fn conditions(cluster: &Cluster, path: &str) -> Vec<String> {
    let status = &cluster.get(path).ok()["status"];
    let words =
        |it: &Value| ["type", "status", "reason"].map(|key| it[key].as_str().unwrap()).join(" ");
    status["conditions"].as_array().unwrap().iter().map(words).collect()
}

#[test]
fn a_definition_is_established_and_its_objects_validated_and_converted() {
    let cluster = Cluster::new();
    cluster.get(WIDGETS).refused(404, "NotFound");
    cluster.post(DEFINITIONS, &definition("widgets")).ok();
    let expected = ["NamesAccepted True NoConflicts", "Established True InitialNamesAccepted"];
    assert_eq!(conditions(&cluster, DEFINITION), expected);
    assert_eq!(cluster.get("/apis/example.com").ok()["preferredVersion"]["version"], "v1");
    assert_eq!(cluster.post(WIDGETS, &widget("a", json!({}))).ok()["spec"]["size"], 2);
    cluster.post(WIDGETS, &widget("b", json!({"size": 0}))).refused(422, "Invalid");
    cluster.post(WIDGETS, &widget("b", json!({"size": 3}))).ok();
    let old = cluster.get("/apis/example.com/v1beta1/widgets?fieldSelector=spec.size=3");
    assert_eq!(
        old.warnings,
        [r#"299 - "example.com/v1beta1 Widget is deprecated; use example.com/v1 Widget""#]
    );
    assert_eq!(names(&old.body), ["b"]);
    assert_eq!(old.body["items"][0]["apiVersion"], "example.com/v1beta1");
    let strategic = "application/strategic-merge-patch+json";
    cluster
        .patch(&format!("{WIDGETS}/a"), strategic, &json!({}))
        .refused(415, "UnsupportedMediaType");
}

#[test]
fn a_changed_definition_ends_watches_and_its_defaults_show() {
    let cluster = Cluster::new();
    cluster.post(DEFINITIONS, &definition("widgets")).ok();
    cluster.post(WIDGETS, &widget("a", json!({}))).ok();
    let mut watch = cluster.watch(&format!("{WIDGETS}?watch=true"));
    cluster.patch(DEFINITION, MERGE, &json!({"metadata": {"labels": {"a": "b"}}})).ok();
    assert_eq!(summary(&mut watch), ["ADDED a"]);
    let path = "/spec/versions/1/schema/openAPIV3Schema/properties/spec/properties/colour";
    let add = json!([
        {"op": "add", "path": path, "value": {"type": "string", "default": "red"}},
        // A server refuses equal selectable fields on versions whose schemas differ.
        {"op": "remove", "path": "/spec/versions/0/selectableFields"},
    ]);
    cluster.patch(DEFINITION, "application/json-patch+json", &add).ok();
    assert_eq!(summary(&mut watch), ["END"]);
    assert_eq!(cluster.get(&format!("{WIDGETS}/a")).ok()["spec"]["colour"], "red");
}

#[test]
fn a_definition_goes_after_its_objects_and_frees_its_names() {
    let (cluster, rival) = (Cluster::new(), &format!("{DEFINITIONS}/gadgets.example.com"));
    cluster.post(DEFINITIONS, &definition("widgets")).ok();
    cluster.post(DEFINITIONS, &definition("gadgets")).ok();
    assert_eq!(
        conditions(&cluster, rival),
        ["NamesAccepted False ListKindConflict", "Established False NotAccepted"]
    );
    let uid = &cluster.post(WIDGETS, &widget("a", json!({}))).ok()["metadata"]["uid"];
    let owner = json!({"apiVersion": "example.com/v1", "kind": "Widget", "name": "a", "uid": uid});
    cluster
        .post(CONFIG_MAPS, &json!({"metadata": {"name": "owned", "ownerReferences": [owner]}}))
        .ok();
    let hold = |finalizers| {
        cluster.patch(
            &format!("{WIDGETS}/a"),
            MERGE,
            &json!({"metadata": {"finalizers": finalizers}}),
        )
    };
    hold(json!(["example.com/hold"])).ok();
    cluster.delete(DEFINITION).ok();
    cluster.post(WIDGETS, &widget("b", json!({}))).refused(403, "Forbidden");
    hold(json!(null)).ok();
    cluster.get(DEFINITION).refused(404, "NotFound");
    cluster.get(WIDGETS).refused(404, "NotFound");
    assert_eq!(cluster.names(CONFIG_MAPS), [""; 0]);
    assert_eq!(conditions(&cluster, rival)[1], "Established True InitialNamesAccepted");
}

#[test]
fn a_terminating_definition_reports_progress_and_can_be_changed() {
    let cluster = Cluster::new();
    cluster.post(DEFINITIONS, &definition("widgets")).ok();
    let mut held = widget("a", json!({}));
    held["metadata"]["finalizers"] = json!(["hold"]);
    assert!(cluster.post(WIDGETS, &held).warnings[0].contains("prefer a domain-qualified"));
    cluster.delete(DEFINITION).ok();
    assert_eq!(conditions(&cluster, DEFINITION)[2], "Terminating True InstanceDeletionInProgress");
    cluster.patch(DEFINITION, MERGE, &json!({"metadata": {"labels": {"a": "b"}}})).ok();
    let refusal = cluster.post(WIDGETS, &widget("b", json!({}))).refused(403, "Forbidden");
    assert!(refusal.starts_with(r#"widgets.example.com "b" is forbidden"#));
}

#[test]
fn an_empty_patch_moves_an_object_to_the_new_storage_version() {
    let (cluster, path) = (Cluster::new(), &format!("{WIDGETS}/a"));
    cluster.post(DEFINITIONS, &definition("widgets")).ok();
    let created = cluster.post(WIDGETS, &widget("a", json!({}))).ok();
    let store = |index: u8| json!({"op": "replace", "path": format!("/spec/versions/{index}/storage"), "value": index == 0});
    cluster.patch(DEFINITION, "application/json-patch+json", &json!([store(0), store(1)])).ok();
    let [first, second] = [(); 2].map(|()| version(&cluster.patch(path, MERGE, &json!({})).ok()));
    assert!(first > version(&created));
    assert_eq!(second, first);
}

#[test]
fn a_custom_resource_is_named_when_it_lacks_a_subresource_or_a_verb() {
    let cluster = Cluster::new();
    cluster.post(DEFINITIONS, &definition("widgets")).ok();
    let old = cluster.get("/apis/example.com/v1beta1/namespaces/default/widgets/a/scale");
    assert_eq!(old.warnings.len(), 1);
    assert_eq!(old.refused(404, "NotFound"), r#"widgets.example.com "a" not found"#);
    assert_eq!(
        cluster.delete(&format!("{WIDGETS}/a/status")).refused(405, "MethodNotAllowed"),
        r#"delete is not supported on resources of kind "widgets.example.com""#
    );
}

#[test]
fn the_write_that_ends_an_object_is_not_pruned_by_the_storage_version() {
    let (cluster, mut widgets) = (Cluster::new(), definition("widgets"));
    let old = &mut widgets["spec"]["versions"][0];
    old["schema"]["openAPIV3Schema"]["properties"]["note"] = json!({"type": "string"});
    old["selectableFields"].take();
    cluster.post(DEFINITIONS, &widgets).ok();
    let mut held = widget("a", json!({}));
    held["metadata"]["finalizers"] = json!(["example.com/hold"]);
    cluster.post(WIDGETS, &held).ok();
    let path = "/apis/example.com/v1beta1/namespaces/default/widgets/a";
    cluster.delete(path).ok();
    assert!(cluster.patch(path, MERGE, &json!({"note": "a"})).ok()["note"].is_null());
    let last = json!({"metadata": {"finalizers": null}, "note": "a"});
    assert_eq!(cluster.patch(path, MERGE, &last).ok()["note"], "a");
}
