//! Conversion webhooks. A Gadget's `size` is called `count` in version 2, and version 1 is stored.

use kubepatch_cluster::Cluster;
use serde_json::{Value, json};

use crate::api::{APPLY, Client, MERGE, events};
use crate::hook::{Hook, eventually};

pub const V1: &str = "/apis/example.com/v1/namespaces/default/gadgets";
pub const V2: &str = "/apis/example.com/v2/namespaces/default/gadgets";

pub fn convert(_: &str, request: &Value) -> Value {
    let desired = &request["desiredAPIVersion"];
    let (from, to) =
        if desired == "example.com/v2" { ("size", "count") } else { ("count", "size") };
    let convert = |object: &Value| {
        let mut converted = object.clone();
        converted["apiVersion"] = desired.clone();
        if let Some(value) = object["spec"].get(from) {
            converted["spec"] = json!({to: value});
        }
        converted
    };
    let objects = Value::from_iter(request["objects"].as_array().unwrap().iter().map(convert));
    json!({"result": {"status": "Success"}, "convertedObjects": objects})
}

pub fn cluster_with(hook: &Hook) -> Cluster {
    let version = |name: &str, field: &str| {
        let spec = json!({"type": "object", "properties": {field: {"type": "integer"}}});
        let schema = json!({"openAPIV3Schema": {"type": "object", "properties": {"spec": spec}}});
        json!({"name": name, "served": true, "storage": name == "v1", "schema": schema})
    };
    let webhook =
        json!({"conversionReviewVersions": ["v1"], "clientConfig": hook.client_config("/convert")});
    let definition = json!({
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": "gadgets.example.com"},
        "spec": {
            "group": "example.com",
            "scope": "Namespaced",
            "names": {"plural": "gadgets", "kind": "Gadget"},
            "versions": [version("v1", "size"), version("v2", "count")],
            "conversion": {"strategy": "Webhook", "webhook": webhook},
        },
    });
    let cluster = Cluster::new();
    cluster.seed(definition.to_string()).unwrap();
    cluster
}

pub fn gadget(version: &str, name: &str, spec: Value) -> Value {
    let api_version = format!("example.com/{version}");
    json!({"apiVersion": api_version, "kind": "Gadget", "metadata": {"name": name}, "spec": spec})
}

#[test]
fn the_storage_version_needs_no_call_and_a_list_needs_one() {
    let hook = Hook::start(convert);
    let cluster = cluster_with(&hook);
    for name in ["a", "b", "c"] {
        cluster.post(V1, &gadget("v1", name, json!({"size": 1}))).ok();
    }
    cluster.patch(&format!("{V1}/c"), MERGE, &json!({"spec": {"size": 3}})).ok();
    cluster.delete(&format!("{V1}/a")).ok();
    assert_eq!(cluster.names(V1), ["b", "c"]);
    assert_eq!(hook.take_calls().len(), 0);

    assert_eq!(cluster.get(V2).ok()["items"][1]["spec"], json!({"count": 3}));
    let calls = hook.take_calls();
    assert_eq!(Vec::from_iter(calls.iter().map(|it| &it.path)), ["/convert?timeout=30s"]);
}

#[test]
fn a_write_at_another_version_is_stored_converted_and_watched_at_both() {
    let hook = Hook::start(convert);
    let cluster = cluster_with(&hook);
    let mut watch = cluster.watch(&format!("{V2}?watch=true"));
    let created = cluster.post(V2, &gadget("v2", "a", json!({"count": 1}))).ok();
    assert_eq!(created["spec"], json!({"count": 1}));
    assert_eq!(cluster.get(&format!("{V1}/a")).ok()["spec"], json!({"size": 1}));
    assert_eq!(cluster.put(&format!("{V2}/a"), &created).ok(), created);
    cluster.patch(&format!("{V2}/a"), MERGE, &json!({"spec": {"count": 2}})).ok();

    let mut seen = Vec::new();
    eventually(|| {
        seen.extend(events(&mut watch).iter().map(|it| it["object"]["spec"]["count"].clone()));
        seen.len() >= 2
    });
    assert_eq!(seen, [1, 2]);
}

#[test]
fn managers_at_two_versions_conflict() {
    let hook = Hook::start(convert);
    let cluster = cluster_with(&hook);
    let first = gadget("v1", "a", json!({"size": 1}));
    cluster.patch(&format!("{V1}/a?fieldManager=first"), APPLY, &first).ok();
    let second = gadget("v2", "a", json!({"count": 2}));
    let refusal = cluster.patch(&format!("{V2}/a?fieldManager=second"), APPLY, &second);
    assert!(refusal.refused(409, "Conflict").ends_with(".spec.size"));
}

#[test]
fn a_faulty_conversion_fails_the_request_and_stores_nothing() {
    type Fault = fn(&mut Value);
    let faults: [(Fault, &str); 4] = [
        (|it| it["result"] = json!({"status": "Failure", "message": "no"}), "failed: no"),
        (|it| it["convertedObjects"] = json!([]), "returned 0 objects, expected 1"),
        (|it| it["convertedObjects"][0]["metadata"]["name"] = "b".into(), "its name must be"),
        (|it| it["convertedObjects"][0]["apiVersion"] = "v9".into(), "its apiVersion must be"),
    ];
    for (fault, message) in faults {
        let hook = Hook::start(move |path, request| {
            let mut response = convert(path, request);
            fault(&mut response);
            response
        });
        let cluster = cluster_with(&hook);
        let refusal = cluster.post(V2, &gadget("v2", "a", json!({"count": 1}))).refused(500, "");
        assert!(
            refusal.starts_with("conversion webhook for example.com/v2, Kind=Gadget"),
            "{refusal}"
        );
        assert!(refusal.contains(message), "{refusal}");
        assert_eq!(cluster.names(V1), [""; 0]);
    }
}
