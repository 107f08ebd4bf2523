//! What a snapshot knows, shown with the one plugin that every namespaced write meets.

use kubepatch::{ErrorKind, Preview, Reason, Release, Result, Schema, Snapshot, Write};
use serde_json::{Value, json};

use crate::support::{NOW, assert_refused};

fn namespace(name: &str, phase: &str) -> Value {
    json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name}, "status": {"phase": phase}})
}

fn config_map_in(namespace: &str) -> Value {
    json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a", "namespace": namespace}})
}

fn complete(objects: &[Value]) -> Snapshot {
    Snapshot::new(objects).expect("objects").complete(true)
}

fn create_in(namespace: &str, snapshot: &Snapshot) -> Result<Value> {
    Write::by("ci").snapshot(snapshot).create(&config_map_in(namespace))
}

#[test]
fn a_missing_object_refuses_only_in_a_complete_snapshot() {
    let snapshot = Snapshot::new(&[namespace("shop", "Active")]).unwrap();
    assert!(create_in("other", &snapshot).is_ok());
    let snapshot = snapshot.complete(true);
    assert!(create_in("shop", &snapshot).is_ok());
    assert_refused(create_in("other", &snapshot), 404, ErrorKind::Rejected, ".metadata.namespace");
}

#[test]
fn a_complete_snapshot_has_the_namespaces_that_every_server_makes() {
    for name in ["", "default", "kube-system", "kube-public", "kube-node-lease"] {
        assert!(create_in(name, &complete(&[])).is_ok(), "{name}");
    }
}

#[test]
fn the_last_of_namesakes_counts() {
    let snapshot = complete(&[namespace("shop", "Active"), namespace("shop", "Terminating")]);
    let error = create_in("shop", &snapshot).unwrap_err();
    let status = error.status().unwrap();
    assert_eq!(status["code"], 403);
    assert_eq!(status["details"]["causes"][0]["reason"], "NamespaceTerminating");
}

#[test]
fn lists_are_flattened() {
    let typed = json!({"apiVersion": "v1", "kind": "NamespaceList", "items": [{"metadata": {"name": "a"}}]});
    let mixed = json!({"apiVersion": "v1", "kind": "List", "items": [namespace("b", "Active")]});
    let snapshot = complete(&[typed, Value::Null, mixed]);
    assert_eq!(snapshot.unreadable(), [""; 0]);
    assert!(create_in("a", &snapshot).is_ok() && create_in("b", &snapshot).is_ok());
}

#[test]
fn a_sketch_and_a_disabled_plugin_are_not_refused() {
    let snapshot = complete(&[]);
    let write = Write::by("ci").snapshot(&snapshot);
    assert!(write.validate(false).create(&config_map_in("other")).is_ok());
    let release = Release::default().disable_admission_plugin("NamespaceLifecycle").unwrap();
    let schema = Schema::for_release(&release);
    assert!(write.schema(&schema).create(&config_map_in("other")).is_ok());
}

#[test]
fn a_misspelt_plugin_is_an_error() {
    let error = Release::default().disable_admission_plugin("ServiceAcount").unwrap_err();
    assert!(error.message().ends_with(r#"did you mean "ServiceAccount"?"#), "{error}");
}

#[test]
fn a_preview_lists_a_denial_among_its_errors() {
    let snapshot = complete(&[]);
    let preview = Preview::new().field_manager("ci").now(NOW).snapshot(&snapshot);
    let errors = preview.create(&config_map_in("other")).unwrap().errors;
    assert_eq!(errors.len(), 1);
    assert_eq!((errors[0].reason, &*errors[0].field), (Reason::Forbidden, "metadata.namespace"));
}

#[test]
fn validate_lists_a_denial() {
    let errors = Schema::builtin().validate_in(&complete(&[]), &config_map_in("other")).unwrap();
    assert_eq!(errors.len(), 1);
    assert_eq!(errors[0].message, r#"Forbidden: namespaces "other" not found"#);
}

#[test]
fn an_unreadable_object_is_named_and_the_rest_still_count() {
    let nameless = json!({"apiVersion": "v1", "kind": "Secret", "stringData": {"key": "hunter2"}});
    let ill_typed =
        json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "odd", "labels": 1}});
    let snapshot = complete(&[nameless, ill_typed, namespace("old", "Terminating")]);
    let left_out = "object 1 of the snapshot (Secret) is left out: it has no metadata.name";
    assert_eq!(snapshot.unreadable(), [left_out]);
    assert!(create_in("old", &snapshot).is_err());

    let preview = Preview::new().field_manager("ci").now(NOW).snapshot(&snapshot);
    let report = preview.create(&config_map_in("odd")).unwrap();
    assert!(report.errors.is_empty());
    let messages: Vec<_> = report.warnings.iter().map(|it| &*it.message).collect();
    assert!(messages[0].starts_with(r#"the Namespace "odd" is left out"#), "{messages:?}");
    assert_eq!(messages[1..], [left_out]);
}

#[test]
fn a_snapshot_prints_no_object() {
    let secret = json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "a"}, "stringData": {"key": "hunter2"}});
    assert_eq!(format!("{:?}", complete(&[secret])), "Snapshot { objects: 1, complete: true, .. }");
}
