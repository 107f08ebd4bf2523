//! The default admission plugins, against recordings of a server that ran them.

use kubepatch::{ErrorKind, Preview, Snapshot, WarningCode, Write};
use serde_json::{Value, json};

use crate::cases::difference;
use crate::support::{NOW, assert_none_differs, assert_refused, merged, object, writes_in};

#[test]
fn recorded_writes_get_the_servers_answer() {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../conformance/cases/admission");
    let cases = writes_in(&format!("{folder}/plugins.jsonl"));
    assert_eq!(cases.len(), 300);
    assert_none_differs(&cases, difference);
}

fn pod(spec: Value) -> Value {
    let pod =
        object("v1", "Pod", json!({"spec": {"containers": [{"name": "app", "image": "app"}]}}));
    merged(&pod, &json!({"spec": spec}))
}

#[test]
fn what_is_unknown_refuses_nothing_and_fills_nothing() {
    let names = json!({"serviceAccountName": "a", "priorityClassName": "b", "runtimeClassName": "c", "overhead": {"cpu": "1"}});
    let stored = Write::by("ci").create(&pod(names)).unwrap();
    for key in ["volumes", "priority", "preemptionPolicy"] {
        assert_eq!(stored["spec"].get(key), None, "{key}");
    }
}

#[test]
fn what_every_server_does_needs_no_snapshot() {
    let spec =
        json!({"automountServiceAccountToken": true, "priorityClassName": "system-node-critical"});
    let stored = Write::by("ci").create(&pod(spec)).unwrap();
    assert_eq!(stored["spec"]["volumes"][0]["name"], "kube-api-access-xxxxx");
    assert_eq!(stored["spec"]["priority"], 2_000_001_000);
    assert_eq!(stored["spec"]["serviceAccountName"], "default");
}

#[test]
fn an_unchanged_pod_with_a_toleration_is_unchanged() {
    let manifest = pod(json!({"tolerations": [{"key": "gpu", "operator": "Exists"}]}));
    let live = Write::by("ci").apply(None, &manifest).unwrap();
    let report = Preview::new().field_manager("ci").run(Some(&live), &manifest).unwrap();
    assert!(!report.changed && report.errors.is_empty(), "{report}");
}

#[test]
fn a_claim_of_an_unknown_class_grows_unchecked() {
    let claim = |size| {
        let spec = json!({"accessModes": ["ReadWriteOnce"], "storageClassName": "fast", "resources": {"requests": {"storage": size}}});
        object("v1", "PersistentVolumeClaim", json!({"spec": spec}))
    };
    let live = Write::by("ci").apply(None, &claim("1Gi")).unwrap();
    let live = merged(&live, &json!({"metadata": {"uid": "1"}, "status": {"phase": "Bound"}}));
    let report =
        Preview::new().field_manager("ci").now(NOW).run(Some(&live), &claim("2Gi")).unwrap();
    assert!(report.errors.is_empty());
    assert!(report.warnings.iter().any(|it| it.code == WarningCode::Unchecked), "{report}");

    let empty = Snapshot::new("[]").unwrap().complete(true);
    let grown = Write::by("ci").snapshot(&empty).apply(Some(&live), &claim("2Gi"));
    assert_refused(grown, 403, ErrorKind::Rejected, ".spec.resources.requests.storage");
}

#[test]
fn a_resize_must_fit_the_pods_node() {
    let sized = |cpu| {
        let container =
            json!({"name": "app", "image": "app", "resources": {"requests": {"cpu": cpu}}});
        pod(json!({"nodeName": "a", "containers": [container]}))
    };
    let live = Write::by("ci").apply(None, &sized("1")).unwrap();
    let snapshot =
        Snapshot::new(&object("v1", "Node", json!({"status": {"allocatable": {"cpu": "2"}}})))
            .unwrap();
    let resize = Write::by("ci").snapshot(&snapshot).force(true).subresource("resize");
    assert!(resize.apply(Some(&live), &sized("2")).is_ok());
    let refusal = resize.apply(Some(&live), &sized("3")).unwrap_err();
    assert_eq!(refusal.status().unwrap()["details"]["causes"], json!([{"reason": "NodeCapacity"}]));
}

#[test]
fn a_manifest_in_a_snapshot_gets_its_defaults() {
    let limits = json!([{"type": "Container", "max": {"cpu": 2}}]);
    let range = json!({"apiVersion": "v1", "kind": "LimitRange", "metadata": {"name": "a"}, "spec": {"limits": limits}});
    let snapshot = Snapshot::new(&range).unwrap();
    let stored = Write::by("ci").snapshot(&snapshot).create(&pod(json!({}))).unwrap();
    let expected = json!({"limits": {"cpu": "2"}, "requests": {"cpu": "2"}});
    assert_eq!(stored["spec"]["containers"][0]["resources"], expected);
}

#[test]
fn a_refusal_points_at_the_container() {
    let quota =
        object("v1", "ResourceQuota", json!({"status": {"hard": {"cpu": 1}, "used": {"cpu": 0}}}));
    let snapshot = Snapshot::new(&quota).unwrap();
    let created = Write::by("ci").snapshot(&snapshot).create(&pod(json!({})));
    assert_refused(created, 403, ErrorKind::Rejected, r#".spec.containers[name="app"].resources"#);
}

#[test]
fn a_runtime_class_that_no_url_can_name_is_an_internal_error_on_any_cluster() {
    for (name, message) in [
        ("", "resource name may not be empty"),
        ("..", r#"invalid resource name "..": [may not be '..']"#),
        ("a/%", r#"invalid resource name "a/%": [may not contain '/' may not contain '%']"#),
    ] {
        let created = Write::by("ci").create(&pod(json!({"runtimeClassName": name})));
        assert_eq!(created.as_ref().unwrap_err().status().unwrap()["message"], message);
        assert_refused(created, 500, ErrorKind::Rejected, ".spec.runtimeClassName");
    }
}
