//! Writes recorded from kube-apiserver, compared on the whole stored object.

use kubepatch::{Diff, Error, PatchType, Write};
use serde_json::{Value, json};

use crate::support::{NOW, recorded_writes, schema_of, writes_in};

/// What a server does and kubepatch does not; see docs/server.md.
const NOT_MODELLED: [&str; 2] = ["validation", "conversion"];

#[test]
fn recorded_writes_get_the_servers_answer() {
    let is_modelled = |case: &Value| {
        let needs = case["beyond_schema"].as_array().expect("tags");
        !needs.iter().any(|need| NOT_MODELLED.iter().any(|tag| need == tag))
    };
    let cases: Vec<_> = recorded_writes().into_iter().filter(is_modelled).collect();
    assert!(cases.len() > 170, "only {} cases", cases.len());
    replay(&cases);
}

#[test]
#[ignore = "needs KUBEPATCH_WRITES, the output of conformance/kind_policies.py"]
fn fresh_writes_get_the_servers_answer() {
    let cases = writes_in(&std::env::var("KUBEPATCH_WRITES").expect("KUBEPATCH_WRITES"));
    assert!(!cases.is_empty());
    replay(&cases);
}

fn replay(cases: &[Value]) {
    let describe = |case: &Value| Some(format!("{}: {}", case["name"], difference(case)?));
    let failures: Vec<_> = cases.iter().filter_map(describe).collect();
    assert!(
        failures.is_empty(),
        "{} of {} differ:\n{}",
        failures.len(),
        cases.len(),
        failures.join("\n")
    );
}

fn answer(case: &Value) -> Result<Value, Error> {
    let text = |key: &str| case[key].as_str().unwrap_or_default();
    let schema = schema_of(case);
    let write = Write::by(text("field_manager")).schema(&schema).subresource(text("subresource"));
    let write = write.force(case["force"] == true).now(NOW);
    let live = Some(&case["live"]).filter(|live| !live.is_null());
    match (text("op"), text("type")) {
        ("server_side_apply", _) => write.apply(live, &case["manifest"]),
        ("update", _) => write.update(live, &case["object"]),
        (_, "strategic") => write.patch(live, &case["patch"], PatchType::Strategic),
        (_, "merge") => write.patch(live, &case["patch"], PatchType::Merge),
        _ => write.patch(live, &case["patch"], PatchType::Json),
    }
}

fn difference(case: &Value) -> Option<String> {
    let (expected, actual) = match (case.get("expect"), answer(case)) {
        (Some(expected), Ok(actual)) => {
            (comparable(case, expected.clone()), comparable(case, actual))
        }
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

/// Leaves out what only a cluster can choose.
fn comparable(case: &Value, mut object: Value) -> Value {
    let remove = |holder: &mut Value, keys: &[&str]| {
        let members = holder.as_object_mut().expect("an object");
        members.retain(|key, _| !keys.contains(&key.as_str()));
    };
    remove(&mut object["metadata"], &["resourceVersion"]);
    if case["live"].is_null() {
        remove(&mut object["metadata"], &["uid"]);
    }
    // The recording may have taken less than a second, so only the presence of a time is certain,
    // and with it only the order of entries by operation.
    mask_times(&mut object);
    if let Some(Value::Array(entries)) = object.pointer_mut("/metadata/managedFields") {
        assert!(entries.is_sorted_by_key(|entry| entry["operation"].to_string()));
        entries.sort_by_key(|entry| {
            ["manager", "operation", "apiVersion", "subresource"].map(|key| entry[key].to_string())
        });
    }
    if object["kind"] == "Service" {
        let live = &case["live"]["spec"];
        if live.get("clusterIP").is_none() {
            remove(&mut object["spec"], &["clusterIP", "clusterIPs"]);
        }
        let ports =
            object.pointer_mut("/spec/ports").and_then(Value::as_array_mut).into_iter().flatten();
        ports.filter(|_| live["type"] != "NodePort").for_each(|port| remove(port, &["nodePort"]));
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
