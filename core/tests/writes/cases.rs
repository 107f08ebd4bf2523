//! Writes recorded from kube-apiserver, compared on the whole stored object.

use kubepatch::{Diff, PatchType};
use serde_json::{Value, json};

use crate::support::{
    NOW, assert_none_differs, is_chosen_by_cluster, recorded_writes, send, writes_in,
};

/// What a server does and kubepatch does not; see docs/server.md.
const NOT_MODELLED: [&str; 1] = ["validation"];

#[test]
fn recorded_writes_get_the_servers_answer() {
    let is_modelled = |case: &Value| {
        let mut needs = case["beyond_schema"].as_array().into_iter().flatten();
        !needs.any(|need| NOT_MODELLED.iter().any(|tag| need == tag))
    };
    let cases: Vec<_> = recorded_writes().into_iter().filter(is_modelled).collect();
    assert!(cases.len() > 200, "only {} cases", cases.len());
    assert_none_differs(&cases, difference);
}

#[test]
fn reported_writes_across_versions_and_to_subresources_get_the_servers_answer() {
    let is_wanted = |case: &Value| {
        let mut needs = case["beyond_schema"].as_array().into_iter().flatten();
        needs.any(|need| need == "conversion" || need == "subresource")
    };
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../conformance/cases/more-reports.jsonl");
    let cases: Vec<_> = writes_in(path).into_iter().filter(is_wanted).collect();
    assert_eq!(cases.len(), 4);
    assert_none_differs(&cases, difference);
}

#[test]
#[ignore = "needs KUBEPATCH_WRITES, the output of conformance/kinds"]
fn fresh_writes_get_the_servers_answer() {
    let cases = writes_in(&std::env::var("KUBEPATCH_WRITES").expect("KUBEPATCH_WRITES"));
    assert!(!cases.is_empty());
    assert_none_differs(&cases, difference);
}

pub fn difference(case: &Value) -> Option<String> {
    let (expected, actual) = match (case.get("expect"), send(case, case.get("world").is_some())) {
        (Some(_), Ok(actual)) if case.get("now").is_some() => (predictable(case), actual),
        (Some(_), Ok(actual)) => (without_clock(predictable(case)), without_clock(actual)),
        (None, Err(error)) => {
            let status = error.status().expect("every refusal has a status");
            (promised(case, &case["error"]), promised(case, status))
        }
        (Some(_), Err(error)) => return Some(format!("refused: {error}")),
        (None, Ok(_)) => return Some(format!("not refused with {}", case["error"]["message"])),
    };
    let patch = || Diff::new().patch_type(PatchType::Json).two_way(&actual, &expected);
    (expected != actual).then(|| format!("the server's differs by {}", patch().expect("objects")))
}

/// The code and reason, and the whole `Status` for field conflicts and stale versions.
fn promised(case: &Value, status: &Value) -> Value {
    let recorded = &case["error"];
    if recorded.get("kind").is_none() {
        return json!({"code": status["code"]});
    }
    if recorded["code"] != 409 || recorded["message"].to_string().contains("StorageError") {
        return json!({"code": status["code"], "reason": status["reason"]});
    }
    let mut status = status.clone();
    if let Some(Value::Array(causes)) = status.pointer_mut("/details/causes") {
        causes.sort_by_key(|cause| (cause["field"].to_string(), cause["message"].to_string()));
    }
    status
}

/// The server's object without what only a cluster can choose. kubepatch must not invent any of it.
fn predictable(case: &Value) -> Value {
    let mut object = case["expect"].clone();
    if case["live"].is_null() {
        let metadata = object["metadata"].as_object_mut().expect("an object");
        metadata.retain(|key, _| !is_chosen_by_cluster("identity", key));
    } else {
        object["metadata"]["resourceVersion"] = case["live"]["metadata"]["resourceVersion"].clone();
    }
    if object["kind"] == "CertificateSigningRequest" && case["live"].is_null() {
        let spec = object["spec"].as_object_mut().expect("an object");
        spec.retain(|key, _| !is_chosen_by_cluster("requester", key));
    }
    if object["kind"] == "Job" && case["live"].is_null() {
        without_uid(&mut object, &case["expect"]["metadata"]["uid"]);
    }
    if object["kind"] == "Pod" && case["live"].is_null() {
        object = with_placeholder_token_volume(&object, case);
    }
    if object["kind"] == "Service" {
        without_allocations(case, &mut object["spec"]);
    }
    object
}

/// Leaves out the labels that hold a new Job's uid, and a selector that holds nothing else.
fn without_uid(value: &mut Value, uid: &Value) {
    let Value::Object(members) = value else { return };
    members.retain(|_, member| {
        let was_empty = *member == json!({});
        without_uid(member, uid);
        member != uid && (was_empty || *member != json!({}))
    });
}

/// The suffix of a new token volume is random.
fn with_placeholder_token_volume(pod: &Value, case: &Value) -> Value {
    let volumes = pod["spec"]["volumes"].as_array().into_iter().flatten();
    let is_sent = |name: &Value| holds(&case["object"], name) || holds(&case["manifest"], name);
    let mut added = volumes.map(|volume| &volume["name"]).filter(|name| !is_sent(name));
    let Some(name) = added.find(|name| name.to_string().contains("kube-api-access-")) else {
        return pod.clone();
    };
    pod.to_string().replace(&name.to_string(), r#""kube-api-access-xxxxx""#).parse().expect("JSON")
}

/// Leaves out the addresses and ports that neither the live object nor the request holds.
fn without_allocations(case: &Value, spec: &mut Value) {
    let sent = ["live", "manifest", "object", "patch"].map(|key| &case[key]);
    let is_known = |value: &Value| sent.iter().any(|document| holds(document, value));
    let Value::Object(members) = spec else { return };
    members.retain(|key, it| {
        !is_chosen_by_cluster("allocated", key) || is_known(it.get(0).unwrap_or(it))
    });
    let ports = members.get_mut("ports").and_then(Value::as_array_mut);
    ports.into_iter().flatten().for_each(|port| without_allocations(case, port));
}

fn holds(document: &Value, wanted: &Value) -> bool {
    match document {
        Value::Array(items) => items.iter().any(|item| holds(item, wanted)),
        Value::Object(members) => members.values().any(|member| holds(member, wanted)),
        _ => document == wanted,
    }
}

/// When the time of a write was not recorded, only the presence of a time is certain, and with it
/// only the order of entries by operation.
fn without_clock(mut object: Value) -> Value {
    mask_times(&mut object);
    if let Some(Value::Array(entries)) = object.pointer_mut("/metadata/managedFields") {
        assert!(entries.is_sorted_by_key(|entry| entry["operation"].to_string()));
        entries.sort_by_key(|entry| {
            ["manager", "operation", "apiVersion", "subresource"].map(|key| entry[key].to_string())
        });
    }
    object
}

fn mask_times(value: &mut Value) {
    match value {
        Value::String(text) if text.len() == NOW.len() && text.ends_with('Z') => *text = NOW.into(),
        Value::Array(items) => items.iter_mut().for_each(mask_times),
        Value::Object(members) => members.values_mut().for_each(mask_times),
        _ => {}
    }
}
