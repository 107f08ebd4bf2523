use std::sync::LazyLock;

use kubepatch::{ErrorKind, PatchType, Release, Result, Schema, Snapshot, Write};
use serde_json::{Value, json};

/// Later than every time in the recorded cases.
pub const NOW: &str = "2100-01-01T00:00:00Z";

/// Whether only a cluster chooses this field. `list` names one of the file's lists.
pub fn is_chosen_by_cluster(list: &str, field: &str) -> bool {
    static CHOSEN: LazyLock<Value> = LazyLock::new(|| {
        let text = include_str!("../../../conformance/cases/chosen-by-cluster.json");
        serde_json::from_str(text).expect("JSON")
    });
    CHOSEN[list].as_array().expect(list).iter().any(|name| name == field)
}

/// The writes among the cases of one file.
pub fn writes_in(path: &str) -> Vec<Value> {
    let text = std::fs::read_to_string(path).expect(path);
    let cases = text.lines().map(|line| serde_json::from_str::<Value>(line).expect("a case"));
    let is_write = |op: &Value| {
        ["server_side_apply", "server_create", "update", "server_patch"].iter().any(|it| op == it)
    };
    cases.filter(|case| is_write(&case["op"])).collect()
}

pub fn recorded_writes() -> Vec<Value> {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../conformance/cases");
    ["server", "reports", "stored"]
        .iter()
        .flat_map(|name| writes_in(&format!("{folder}/{name}.jsonl")))
        .collect()
}

/// The schema of the release that the recordings and `make kube` have.
pub static RECORDED: LazyLock<Schema> = LazyLock::new(|| schema_of(&json!({})));

/// `release` less the admission plugins that were off for the recordings that have no `world`.
pub fn without_plugins(release: Release) -> Release {
    let names = include_str!("../../../conformance/cases/plugins-off.json");
    let names: Vec<String> = serde_json::from_str(names).expect("JSON");
    let disable = |release: Release, name: &String| release.disable_admission_plugin(name);
    names.iter().try_fold(release, disable).expect("known plugins")
}

/// The schema of the release that a case was recorded on, which is 1.34 unless it says otherwise.
pub fn schema_of(case: &Value) -> Schema {
    let release =
        Release::new(case["version"].as_str().unwrap_or("1.34")).expect("a known version");
    let has_admission = case.get("world").is_some() || case["admission"] == "default";
    let builtin =
        Schema::for_release(&if has_admission { release } else { without_plugins(release) });
    match case.get("crd") {
        Some(crd) => builtin.with_crds(crd).expect("a valid CRD"),
        None => builtin,
    }
}

/// Makes the write of a recorded case.
pub fn send(case: &Value, validate: bool) -> Result<Value> {
    let text = |key: &str| case[key].as_str().unwrap_or_default();
    let schema = schema_of(case);
    let write = Write::by(text("field_manager")).schema(&schema).subresource(text("subresource"));
    let write = write.force(case["force"] == true).now(case["now"].as_str().unwrap_or(NOW));
    let world = case.get("world").map(|it| Snapshot::new(it).expect("objects").complete(true));
    let write = world.iter().fold(write.validate(validate), Write::snapshot);
    let live = Some(&case["live"]).filter(|live| !live.is_null());
    match (text("op"), text("type")) {
        ("server_side_apply", _) => write.apply(live, &case["manifest"]),
        ("server_create", _) => write.create(&case["object"]),
        ("update", _) => write.update(live, &case["object"]),
        (_, "strategic") => write.patch(live, &case["patch"], PatchType::Strategic),
        (_, "merge") => write.patch(live, &case["patch"], PatchType::Merge),
        _ => write.patch(live, &case["patch"], PatchType::Json),
    }
}

pub fn assert_none_differs(cases: &[Value], difference: fn(&Value) -> Option<String>) {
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

/// An object named `a`, with these top-level members.
pub fn object(api_version: &str, kind: &str, members: Value) -> Value {
    let head = json!({"apiVersion": api_version, "kind": kind, "metadata": {"name": "a", "namespace": "default"}});
    merged(&head, &members)
}

pub fn config_map(data: Value) -> Value {
    object("v1", "ConfigMap", json!({"data": data}))
}

pub fn merged(object: &Value, patch: &Value) -> Value {
    kubepatch::Patch::new()
        .patch_type(kubepatch::PatchType::Merge)
        .apply(object, patch)
        .expect("objects")
}

/// Knows the kind `Widget` at example.test/v1 and v2, with this schema for `spec`.
pub fn widgets(spec: Value) -> Schema {
    schema_of(&json!({"crd": widget_definition(spec)}))
}

pub fn widget_definition(spec: Value) -> Value {
    let schema = json!({"openAPIV3Schema": {"type": "object", "properties": {"spec": spec}}});
    let scale =
        json!({"scale": {"specReplicasPath": ".spec.size", "statusReplicasPath": ".status.size"}});
    let version =
        |name| json!({"name": name, "served": true, "schema": schema, "subresources": scale});
    json!({"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition", "spec": {
        "group": "example.test",
        "scope": "Namespaced",
        "names": {"kind": "Widget", "plural": "widgets"},
        "versions": [version("v1"), version("v2")],
    }})
}

pub fn widget(spec: Value) -> Value {
    object("example.test/v1", "Widget", json!({"spec": spec}))
}

pub fn entry(manager: &str, operation: &str, api_version: &str, fields: Value) -> Value {
    json!({
        "manager": manager,
        "operation": operation,
        "apiVersion": api_version,
        "fieldsType": "FieldsV1",
        "fieldsV1": fields,
    })
}

pub fn with_entries(mut object: Value, entries: Value) -> Value {
    object["metadata"]["managedFields"] = entries;
    object
}

#[track_caller]
pub fn assert_refused(result: Result<Value>, code: u16, kind: ErrorKind, path: &str) {
    let error = result.expect_err("a refusal");
    let status = error.status().expect("a status");
    assert_eq!(
        (&status["code"], error.kind(), &*error.path().to_string()),
        (&json!(code), kind, path),
        "{error}"
    );
}
