//! `client_side_apply` beyond the recorded cases.

use kubepatch::{ClientSideApply, ErrorKind, client_side_apply, patch};
use serde_json::{Value, json};

use crate::service;

const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";

fn created(manifest: &Value) -> Value {
    let plan = client_side_apply(None, manifest).expect("a plan");
    assert_eq!(plan.patch, None);
    plan.manifest
}

#[test]
fn the_annotation_is_spelled_as_kubectl_spells_it() {
    let role = json!({"kind": "ClusterRole", "apiVersion": "rbac.authorization.k8s.io/v1", "metadata": {"name": "<a>", "namespace": "b"}});
    let expected = r#"{"apiVersion":"rbac.authorization.k8s.io/v1","kind":"ClusterRole","metadata":{"annotations":{},"name":"\u003ca\u003e"}}"#;
    assert_eq!(created(&role)["metadata"]["annotations"][LAST_APPLIED], format!("{expected}\n"));
}

#[test]
fn no_namespace_is_invented() {
    let manifest = created(&service(&[]));
    assert!(manifest["metadata"]["annotations"][LAST_APPLIED].is_string());
    assert!(!manifest.to_string().contains("namespace"), "{manifest}");
}

#[test]
fn only_a_faithful_apply_loses_a_twin_port() {
    let live = created(&service(&[(53, "TCP")]));
    let manifest = service(&[(53, "TCP"), (53, "UDP")]);
    for (faithful, count) in [(false, 2), (true, 1)] {
        let plan = ClientSideApply::new().faithful(faithful).plan(Some(&live), &manifest).unwrap();
        let result = patch(&live, &plan.patch.unwrap()).unwrap();
        assert_eq!(result["spec"]["ports"].as_array().map(Vec::len), Some(count));
    }
}

#[test]
fn annotations_past_the_servers_limit_suggest_server_side_apply() {
    let map = |size: usize| json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a"}, "data": {"k": "x".repeat(size)}});
    let mut live = created(&map(200_000));
    live["metadata"]["annotations"]["theirs"] = "x".repeat(30_000).into();
    assert!(client_side_apply(Some(&live), &map(220_000)).is_ok());
    for error in
        [client_side_apply(Some(&live), &map(240_000)), client_side_apply(None, &map(270_000))]
            .map(Result::unwrap_err)
    {
        assert!(
            error.kind() == ErrorKind::Limit && error.message().contains("server-side apply"),
            "{error}"
        );
    }
}

#[test]
fn another_object_or_a_damaged_annotation_is_refused() {
    let manifest = service(&[]);
    for (pointer, path) in [
        ("/metadata/name", json!(["metadata", "name"])),
        ("/kind", json!(["kind"])),
        (
            "/metadata/annotations/kubectl.kubernetes.io~1last-applied-configuration",
            json!(["metadata", "annotations", LAST_APPLIED]),
        ),
    ] {
        let mut live = created(&manifest);
        *live.pointer_mut(pointer).unwrap() = "other".into();
        assert_eq!(client_side_apply(Some(&live), &manifest).unwrap_err().path().to_json(), path);
    }
}
