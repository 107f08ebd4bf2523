//! The objects of `k8s-openapi` and `kube` in and out.
#![allow(clippy::unwrap_used)]

use k8s_openapi::ByteString;
use k8s_openapi::api::apps::v1::Deployment;
use k8s_openapi::api::core::v1::{Secret, Service};
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition;
use k8s_openapi::serde::de::DeserializeOwned;
use kube::CustomResource;
use kube::api::DynamicObject;
use kubepatch::{Diff, ErrorKind, Patch, PatchType, Preview, Schema, Write};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

fn typed<T: DeserializeOwned>(value: Value) -> T {
    serde_json::from_value(value).unwrap()
}

fn deployment(image: &str) -> Deployment {
    let labels = json!({"app": "web"});
    typed(json!({
        "metadata": {"name": "web", "namespace": "default", "creationTimestamp": "2026-01-02T03:04:05Z"},
        "spec": {"selector": {"matchLabels": labels}, "template": {"metadata": {"labels": labels}, "spec": {
            "activeDeadlineSeconds": i64::MAX,
            "containers": [{"name": "app", "image": image}, {"name": "proxy", "image": "envoy"}],
        }}},
    }))
}

#[test]
fn a_patch_is_a_value_and_a_patched_object_keeps_its_type() {
    let (old, new) = (deployment("app:1"), deployment("app:2"));
    let patch: Value = kubepatch::diff(&old, &new).unwrap();
    let containers = &patch["spec"]["template"]["spec"]["containers"];
    assert_eq!(containers, &json!([{"name": "app", "image": "app:2"}]));
    assert_eq!(kubepatch::patch(&old, &patch).unwrap(), new);
    assert_eq!(kubepatch::diff3(&old, &new, &old).unwrap(), patch);
    assert_eq!(kubepatch::diff(&old, &serde_json::to_vec(&new).unwrap()).unwrap(), patch);
}

#[test]
fn none_is_absent_so_a_sparse_object_is_an_overlay() {
    let overlay: Deployment = typed(json!({"spec": {"template": {"spec": {"containers": [
        {"name": "app", "image": "app:2"},
    ]}}}}));
    assert_eq!(kubepatch::patch(&deployment("app:1"), &overlay).unwrap(), deployment("app:2"));
}

#[test]
fn ports_that_share_a_number_survive() {
    let service = |protocols: &[&str]| -> Service {
        let ports: Vec<_> = protocols
            .iter()
            .map(|p| json!({"port": 53, "protocol": p, "targetPort": "dns"}))
            .collect();
        typed(json!({"spec": {"ports": ports}}))
    };
    let (old, new) = (service(&["TCP"]), service(&["TCP", "UDP"]));
    assert_eq!(kubepatch::patch(&old, &kubepatch::diff(&old, &new).unwrap()).unwrap(), new);
}

#[test]
fn a_field_that_the_type_would_drop_is_an_error() {
    let patch =
        json!({"spec": {"template": {"spec": {"containers": [{"name": "proxy", "imag": "x"}]}}}});
    let error = kubepatch::patch(&deployment("app:1"), &patch).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::UnknownField);
    assert_eq!(error.path().to_string(), ".spec.template.spec.containers[1].imag");
}

#[test]
fn a_value_that_does_not_fit_is_named_by_path_alone() {
    let secret = Secret::default();
    let patched = kubepatch::patch(&secret, r#"{"data": {"key": "aHVudGVyMg=="}}"#).unwrap();
    assert_eq!(patched.data.unwrap()["key"], ByteString(b"hunter2".to_vec()));

    let error = kubepatch::patch(&secret, r#"{"immutable": "hunter2"}"#).unwrap_err();
    assert_eq!(
        (error.kind(), error.path().to_string()),
        (ErrorKind::InvalidValue, ".immutable".into())
    );
    assert!(!error.to_string().contains("hunter2"));
}

#[test]
fn a_typed_crd_loads() {
    let crd: CustomResourceDefinition = typed(json!({"spec": {
        "group": "example.com", "scope": "Cluster", "names": {"kind": "Widget", "plural": "widgets"},
        "versions": [{"name": "v1", "served": true, "storage": true, "schema": {"openAPIV3Schema": {
            "type": "object",
            "properties": {"tags": {"type": "array", "items": {"type": "string"}, "x-kubernetes-list-type": "set"}},
        }}}],
    }}));
    assert_eq!(kubepatch::patch_type(&crd), Ok(PatchType::Strategic));
    let schema = Schema::builtin().with_crds(&crd).unwrap();
    let patched =
        Patch::new().schema(&schema).kind("Widget").apply(r#"{"tags":["a"]}"#, r#"{"tags":["b"]}"#);
    assert_eq!(patched.unwrap(), r#"{"tags":["b","a"]}"#);
}

#[test]
fn writes_take_and_give_typed_objects() {
    let live: Deployment =
        Write::by("ci").validate(false).apply(None, &deployment("app:1")).unwrap();
    assert_eq!(live.spec.replicas, Some(1));
    assert_eq!(kubepatch::owners(&live).unwrap()[0].manager, "ci");

    let refused =
        Write::by("alice").validate(false).apply(Some(&live), &deployment("app:2")).unwrap_err();
    assert_eq!(refused.kind(), ErrorKind::Conflict);
    let report = Preview::new().field_manager("ci").run(Some(&live), &deployment("app:1")).unwrap();
    assert_eq!((report.changed, report.object.spec), (false, live.spec));

    let plan = kubepatch::client_side_apply(None, &deployment("app:1")).unwrap();
    assert_eq!(plan.manifest.metadata.annotations.unwrap().len(), 1);
}

#[derive(CustomResource, Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[kube(group = "example.com", version = "v1", kind = "Pool", derive = "PartialEq")]
struct PoolSpec {
    size: i32,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    zones: Vec<String>,
}

#[test]
fn a_derived_resource_is_a_document_and_gives_its_schema() {
    let schema = Schema::builtin().with_custom_resource::<Pool>().unwrap();
    let pool = |size| Pool::new("a", PoolSpec { size, zones: Vec::new() });
    let patch = Diff::new().schema(&schema).two_way(&pool(1), &pool(2)).unwrap();
    let sent = schema.patch_type(&pool(1)).unwrap().kube_patch(patch).unwrap();
    assert_eq!(sent, kube::api::Patch::Merge(json!({"spec": {"size": 2}})));

    let grown = kubepatch::overlay(&pool(1), &json!({"spec": {"size": 2, "zones": []}}));
    assert_eq!(grown.unwrap(), Some(pool(2)));
    let error = kubepatch::overlay(&pool(1), &json!({"spec": {"szie": 2}})).unwrap_err();
    assert_eq!(
        (error.kind(), error.path().to_string()),
        (ErrorKind::UnknownField, ".spec.szie".into())
    );

    let live = Write::by("ci").schema(&schema).apply(None, &pool(1)).unwrap();
    let preview = Preview::new().schema(&schema).field_manager("ci");
    let needs_write = |size| preview.run(Some(&live), &pool(size)).unwrap().needs_write;
    assert_eq!([1, 2].map(needs_write), [false, true]);
}

#[test]
fn a_dynamic_object_is_a_document() {
    let dynamic = |image| typed::<DynamicObject>(serde_json::to_value(deployment(image)).unwrap());
    let (old, new) = (dynamic("app:1"), dynamic("app:2"));
    assert_eq!(kubepatch::patch(&old, &kubepatch::diff(&old, &new).unwrap()).unwrap(), new);

    let operations = Diff::new().patch_type(PatchType::Json).two_way(&old, &new).unwrap();
    let Ok(kube::api::Patch::Json(sent)) = PatchType::Json.kube_patch(operations.clone()) else {
        panic!("it is a JSON patch")
    };
    assert_eq!(serde_json::to_value(sent).unwrap(), operations);
    assert_eq!(PatchType::Json.kube_patch(json!({})).unwrap_err().kind(), ErrorKind::InvalidPatch);
}

/// A typed result is the text's result read into the type, or else a refusal of what it would lose.
#[test]
fn types_and_their_texts_give_the_same_answers_on_the_generated_cases() {
    fn compare<T>(case: &Value) -> bool
    where
        T: k8s_openapi::Resource + Serialize + DeserializeOwned + PartialEq + std::fmt::Debug,
    {
        let read = |key: &str| serde_json::from_value::<T>(case[key].clone()).ok();
        let text = |object: &T| serde_json::to_string(object).unwrap();
        if let (Some(old), Some(new)) = (read("original"), read("modified")) {
            let from_text = kubepatch::diff(&text(&old), &text(&new));
            assert_eq!(kubepatch::diff(&old, &new), from_text.map(|it| it.parse().unwrap()));
            return true;
        }
        let Some(object) = read("object") else { return false };
        let patch = Patch::new().patch_type(case["type"].as_str().unwrap().parse().unwrap());
        let from_text = patch.apply(&text(&object), &case["patch"]);
        match (patch.apply(&object, &case["patch"]), from_text) {
            (Ok(typed), Ok(text)) => assert_eq!(typed, serde_json::from_str::<T>(&text).unwrap()),
            (Err(typed), Ok(text)) => assert!(
                typed.kind() == ErrorKind::UnknownField
                    || serde_json::from_str::<T>(&text).is_err()
            ),
            (typed, Err(error)) => assert_eq!(typed.unwrap_err(), error),
        }
        true
    }
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../conformance/cases/generated.jsonl");
    let cases = std::fs::read_to_string(path).unwrap();
    let compared =
        cases.lines().map(|line| line.parse::<Value>().unwrap()).filter(|case| {
            match case.get("object").unwrap_or(&case["original"])["kind"].as_str() {
                Some("Deployment") => compare::<Deployment>(case),
                Some("Service") => compare::<Service>(case),
                _ => false,
            }
        });
    assert!(compared.count() >= 10);
}
