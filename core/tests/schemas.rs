//! Loading schemas and naming their types.
#![allow(clippy::unwrap_used)]

use kubepatch::{Diff, Error, ErrorKind, Patch, PatchType, Schema, Write};
use serde_json::{Map, Value, json};

fn crd(spec: Value) -> Value {
    json!({"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition", "spec": {
        "group": "example.com", "scope": "Namespaced", "names": {"kind": "Widget", "plural": "widgets"},
        "versions": [{"name": "v1", "schema": {"openAPIV3Schema": {"type": "object", "properties": {"spec": spec}}}}],
    }})
}

fn keyed_list() -> Value {
    json!({"type": "array", "x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": ["name"],
           "items": {"type": "object", "properties": {"name": {"type": "string"}}}})
}

fn widget(spec: Value) -> Value {
    json!({"apiVersion": "example.com/v1", "kind": "Widget", "spec": spec})
}

fn assert_merges_widgets(schema: &Schema) {
    let patched = Patch::new()
        .schema(schema)
        .apply(&widget(json!([{"name": "a"}])), r#"{"spec": [{"name": "b"}]}"#);
    assert_eq!(patched.unwrap()["spec"], json!([{"name": "b"}, {"name": "a"}]));
    assert_eq!(schema.patch_type(&widget(Value::Null)).unwrap(), PatchType::Merge);
}

fn invalid_at(result: Result<Schema, Error>) -> String {
    let error = result.unwrap_err();
    assert_eq!(error.kind(), ErrorKind::InvalidSchema, "{error}");
    error.path().to_string()
}

fn to(name: impl std::fmt::Display) -> Value {
    json!({"$ref": format!("#/definitions/{name}")})
}

#[test]
fn crds_come_alone_in_lists_and_as_text() {
    let (builtin, crd) = (Schema::builtin(), crd(keyed_list()));
    let as_listed = json!({"spec": crd["spec"]});
    for crds in [
        json!([null, crd]),
        json!({"kind": "List", "items": [crd]}),
        json!({"kind": "CustomResourceDefinitionList", "items": [as_listed]}),
    ] {
        assert_merges_widgets(&builtin.with_crds(&crds).unwrap());
    }
    let text = crd.to_string();
    assert_merges_widgets(&builtin.with_crds(&text).unwrap());
    assert_merges_widgets(&builtin.with_crds(&kubepatch::load_yaml(&text).unwrap()).unwrap());
}

#[test]
fn a_custom_resource_in_openapi_is_known_by_its_name() {
    let definition = json!({
        "x-kubernetes-group-version-kind": [{"group": "example.com", "version": "v1", "kind": "Widget"}],
        "properties": {"spec": keyed_list()},
    });
    let v3 = json!({"components": {"schemas": {"com.example.v1.Widget": definition}}});
    assert_merges_widgets(&Schema::from_openapi(&[json!({"openapi": "3.0.0"}), v3]).unwrap());

    let aggregated = json!({"definitions": {"com.example.pkg.apis.v1.Widget": definition}});
    let schema = Schema::from_openapi(&aggregated).unwrap();
    assert_eq!(schema.patch_type(&widget(Value::Null)).unwrap(), PatchType::Strategic);
}

#[test]
fn an_unknown_kind_names_both_cures_and_the_known_versions() {
    let old = json!({"apiVersion": "batch/v3", "kind": "CronJob"});
    let error = kubepatch::diff(&old, &old).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::UnknownKind);
    for words in ["CRD", r#"type="merge""#, "known in batch/v1)"] {
        assert!(error.message().contains(words), "{error}");
    }
}

#[test]
fn a_name_may_be_any_ending_that_is_not_ambiguous() {
    let diff = |kind| Diff::new().kind(kind).two_way("{}", "{}");
    for name in ["PodSpec", "DeploymentSpec", "core.v1.Event", "io.k8s.api.events.v1.Event"] {
        assert_eq!(diff(name).unwrap(), "{}");
    }
    let candidates = "io.k8s.api.core.v1.Event, io.k8s.api.events.v1.Event";
    assert!(diff("Event").unwrap_err().message().ends_with(candidates));
    for name in ["odSpec", "1.PodSpec", "", "."] {
        assert_eq!(diff(name).unwrap_err().kind(), ErrorKind::UnknownKind);
    }
}

#[test]
fn a_bad_crd_is_refused_with_its_path() {
    let path_of = |crds| invalid_at(Schema::builtin().with_crds(&crds));
    let spec = ".spec.versions[0].schema.openAPIV3Schema.properties.spec";
    for (schema, rest) in [
        (json!("string"), ""),
        (json!({"type": "text"}), ".type"),
        (json!({"type": "array", "items": [{}]}), ".items"),
        (json!({"type": "array", "x-kubernetes-list-type": "map"}), ".x-kubernetes-list-map-keys"),
        (json!({"type": "array", "x-kubernetes-list-type": "bag"}), ".x-kubernetes-list-type"),
        (json!({"type": "object", "x-kubernetes-map-type": true}), ".x-kubernetes-map-type"),
        (to("Elsewhere"), ".$ref"),
    ] {
        assert_eq!(path_of(crd(schema)), format!("{spec}{rest}"));
    }
    assert_eq!(path_of(json!([crd(json!({})), {"kind": "ConfigMap"}])), "[1].kind");
    assert_eq!(path_of(json!({"apiVersion": "apiextensions.k8s.io/v1beta1"})), ".apiVersion");
    assert_eq!(path_of(json!({"spec": {"group": "a", "names": {}}})), ".spec.names.kind");
    assert_eq!(path_of(json!({"spec": {"group": "example.com/v1"}})), ".spec.group");
    assert_eq!(path_of(json!(3)), "");
}

#[test]
fn a_version_that_is_not_served_can_be_patched_but_not_written() {
    let mut crd = crd(keyed_list());
    crd["spec"]["versions"][0]["served"] = json!(false);
    let schema = Schema::builtin().with_crds(&crd).unwrap();
    assert_merges_widgets(&schema);
    let error = Write::by("ci").schema(&schema).apply(None, &widget(json!([]))).unwrap_err();
    assert_eq!(error.status().unwrap()["code"], 404);
}

#[test]
fn a_bad_openapi_document_is_refused_with_its_path() {
    let path_of = |documents| invalid_at(Schema::from_openapi(&documents));
    let dangling = json!({"A": {"properties": {"b": to("B")}}});
    assert_eq!(path_of(json!({"definitions": dangling})), ".definitions.A.properties.b.$ref");
    assert_eq!(
        path_of(json!([{"components": {"schemas": {"A": to("B")}}}])),
        "[0].components.schemas.A.$ref"
    );
    assert_eq!(path_of(json!({"definitions": {"A": to("A")}})), ".definitions.A.$ref");
    assert!(path_of(json!({"definitions": {"A": to("B"), "B": to("A")}})).ends_with(".$ref"));
    assert_eq!(path_of(json!({"definitions": []})), ".definitions");
    assert_eq!(path_of(json!([])), "");
    // The index at /openapi/v3, which holds no schema itself.
    assert_eq!(
        path_of(json!({"paths": {"api/v1": {"serverRelativeURL": "/openapi/v3/api/v1"}}})),
        ""
    );
}

#[test]
fn long_chains_and_deep_schemas_load_on_a_small_stack() {
    const LENGTH: usize = 20_000;
    let mut definitions = Map::new();
    for n in 0..LENGTH {
        definitions.insert(format!("Alias{n}"), to(format!("Alias{}", n + 1)));
        definitions.insert(
            format!("Link{n}"),
            json!({"properties": {"next": to(format!("Link{}", n + 1))}}),
        );
    }
    let merged =
        json!({"type": "array", "items": to("Link0"), "x-kubernetes-patch-strategy": "merge"});
    definitions.insert(format!("Alias{LENGTH}"), merged);
    definitions.insert(format!("Link{LENGTH}"), json!({"properties": {"end": to("Alias0")}}));
    let chains = json!({"definitions": definitions}).to_string();

    let nest = |inner, _| json!({"type": "object", "additionalProperties": inner});
    let deep = crd((0..kubepatch::limits::MAX_DEPTH - 8).fold(json!({}), nest)).to_string();

    let load = move || Schema::from_openapi(&chains)?.with_crds(&deep);
    let schema = std::thread::Builder::new()
        .stack_size(512 << 10)
        .spawn(load)
        .unwrap()
        .join()
        .unwrap()
        .unwrap();
    let patched = Patch::new()
        .schema(&schema)
        .kind("Link7")
        .apply(r#"{"next":{"a":1}}"#, r#"{"next":{"b":2}}"#);
    assert_eq!(patched.unwrap(), r#"{"next":{"a":1,"b":2}}"#);
}
