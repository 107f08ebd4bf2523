//! What a check says of a workload's Pods, their claims, and the objects that they need.

use kubepatch::{Check, CheckReport, Manifests};
use serde_json::{Value, json};

pub fn object(api_version: &str, kind: &str, name: &str, rest: Value) -> Value {
    let mut object = json!({"apiVersion": api_version, "kind": kind, "metadata": {"name": name}});
    object
        .as_object_mut()
        .expect("an object")
        .extend(rest.as_object().cloned().unwrap_or_default());
    object
}

/// `pod` is laid over a spec with one container, and `spec` over the workload's.
pub fn workload(kind: &str, name: &str, spec: Value, pod: Value) -> Value {
    let merged = |base: Value, patch: &Value| {
        let merge = kubepatch::Patch::new().patch_type(kubepatch::PatchType::Merge);
        merge.apply(&base, patch).expect("a merge patch always applies")
    };
    let pod = merged(json!({"containers": [{"name": "app", "image": "app:1"}]}), &pod);
    let labels = json!({"app": "web"});
    let mut own = json!({"template": {"metadata": {"labels": labels}, "spec": pod}});
    let api_version = match kind {
        "Job" | "CronJob" => {
            own["template"]["spec"]["restartPolicy"] = "Never".into();
            "batch/v1"
        }
        _ => {
            own["selector"] = json!({"matchLabels": labels});
            "apps/v1"
        }
    };
    if kind == "CronJob" {
        own = json!({"schedule": "@daily", "jobTemplate": {"spec": own}});
    }
    object(api_version, kind, name, json!({"spec": merged(own, &spec)}))
}

pub fn manifests(objects: &[Value]) -> Manifests {
    Manifests::new().objects(objects).expect("they are JSON")
}

fn checked(objects: &[Value]) -> CheckReport {
    Check::new().run(&manifests(objects)).expect("they can be read")
}

/// The last object's verdict, and the code and the path of each of its findings but the server's warnings.
fn last(objects: &[Value]) -> Vec<String> {
    let outcome = checked(objects).outcomes.pop().expect("an outcome");
    let findings = outcome.findings.iter().filter(|it| it.code.as_str() != "server-warning");
    [outcome.verdict.to_string()]
        .into_iter()
        .chain(findings.map(|it| format!("{} {}", it.code, it.path)))
        .collect()
}

const KINDS: [&str; 6] = ["Deployment", "ReplicaSet", "StatefulSet", "DaemonSet", "Job", "CronJob"];

#[test]
fn the_pods_of_each_kind_of_workload_are_judged() {
    let spaced = json!({"containers": [{"name": "app", "image": "app:1 "}]});
    for kind in KINDS {
        assert_eq!(last(&[workload(kind, "web", json!({}), json!({}))]), ["created"], "{kind}");
        let spec = if kind == "CronJob" { ".spec.jobTemplate.spec" } else { ".spec" };
        let error =
            format!(r#"FieldValueInvalid {spec}.template.spec.containers[name="app"].image"#);
        let refused = [workload(kind, "web", json!({}), spaced.clone())];
        assert_eq!(last(&refused), ["pods-refused", &error], "{kind}");
        assert!(!checked(&refused).ok);
    }
    let indexed = json!({"completionMode": "Indexed", "completions": 3});
    assert_eq!(last(&[workload("Job", "web", indexed, json!({}))]), ["created"]);
}

#[test]
fn a_workload_with_no_replicas_draws_only_a_warning() {
    let spaced = json!({"containers": [{"name": "app", "image": "app:1 "}]});
    for (kind, idle) in
        [("Deployment", json!({"replicas": 0})), ("CronJob", json!({"suspend": true}))]
    {
        let found = last(&[workload(kind, "web", idle, spaced.clone())]);
        assert!(found[0] == "created" && found[1].starts_with("pods-refused "), "{found:?}");
    }
}

#[test]
fn the_name_of_a_stateful_set_must_leave_room_for_a_hash() {
    let named =
        |length| last(&[workload("StatefulSet", &"a".repeat(length), json!({}), json!({}))]);
    assert_eq!(named(52), ["created"]);
    assert_eq!(named(53), ["created", "pods-refused .metadata.name"]);
    assert_eq!(named(55), ["pods-refused", "FieldValueInvalid .metadata.name"]);
}

#[test]
fn the_claims_of_a_stateful_set_are_judged_and_need_no_reference() {
    let with_labels = |labels: Value| {
        let spec = json!({"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}});
        let template = json!({"metadata": {"name": "data", "labels": labels}, "spec": spec});
        let replaced = json!({"name": "data", "persistentVolumeClaim": {"claimName": "none"}});
        let spec = json!({"volumeClaimTemplates": [template]});
        last(&[workload("StatefulSet", "db", spec, json!({"volumes": [replaced]}))])
    };
    assert_eq!(with_labels(json!({})), ["created"]);
    let error = "FieldValueInvalid .spec.volumeClaimTemplates[0].metadata.labels.a";
    assert_eq!(with_labels(json!({"a": "b c"})), ["pods-refused", error]);
}

#[test]
fn pod_security_sees_the_namespace_among_the_manifests() {
    let mut namespace = object("v1", "Namespace", "default", json!({}));
    namespace["metadata"]["labels"] = json!({"pod-security.kubernetes.io/enforce": "baseline"});
    let objects = [namespace, workload("DaemonSet", "agent", json!({}), json!({"hostPID": true}))];
    assert_eq!(last(&objects), ["pods-refused", "FieldValueForbidden .spec.template.spec.hostPID"]);
    assert_eq!(last(&objects[1..]), ["created"]);
}

#[test]
fn a_missing_object_or_key_draws_a_warning_with_the_nearest_name() {
    let known = |kind| object("v1", kind, "settings", json!({"data": {"colour": "cmVk"}}));
    let cures = |volume: Value| {
        let mut volume = volume;
        volume["name"] = "a".into();
        let web = workload("Deployment", "web", json!({}), json!({"volumes": [volume]}));
        let report = checked(&[known("ConfigMap"), known("Secret"), web]);
        Vec::from_iter(report.outcomes[2].findings.iter().filter_map(|it| it.cure.clone()))
    };
    let item = |key| json!([{"key": key, "path": "a"}]);
    for (volume, expected) in [
        (json!({"configMap": {"name": "settings", "items": item("colour")}}), None),
        (json!({"configMap": {"name": "kube-root-ca.crt"}}), None),
        (json!({"configMap": {"name": "other", "optional": true}}), None),
        (json!({"configMap": {"name": "other"}}), Some("add it, or correct the name")),
        (json!({"configMap": {"name": "setings"}}), Some(r#"did you mean "settings"?"#)),
        (json!({"secret": {"secretName": "other"}}), None),
        (json!({"secret": {"secretName": "setings"}}), Some(r#"did you mean "settings"?"#)),
        (
            json!({"projected": {"sources": [{"secret": {"name": "settings", "items": item("color")}}]}}),
            Some(r#"did you mean "colour"?"#),
        ),
    ] {
        assert_eq!(cures(volume.clone()), Vec::from_iter(expected), "{volume}");
    }
}

#[test]
fn what_may_be_in_other_files_shares_one_warning() {
    let web = |number| {
        let volume = json!({"name": "a", "configMap": {"name": format!("map-{number}")}});
        let pod = json!({"serviceAccountName": format!("account-{number}"), "volumes": [volume]});
        workload("Deployment", &format!("web-{number}"), json!({}), pod)
    };
    let report = checked(&Vec::from_iter((0..10).map(web)));
    let findings = Vec::from_iter(report.outcomes.iter().flat_map(|it| &it.findings));
    assert!(findings.len() == 1 && findings[0].message.ends_with(" and 15 more"), "{report}");
}

#[test]
fn a_pod_needs_its_account_first() {
    let spec =
        json!({"serviceAccountName": "app", "containers": [{"name": "app", "image": "app:1"}]});
    let pod = object("v1", "Pod", "web", json!({"spec": spec}));
    let account = object("v1", "ServiceAccount", "app", json!({}));
    assert_eq!(last(&[account.clone(), pod.clone()]), ["created"]);
    assert_eq!(checked(&[pod, account]).outcomes[0].findings[0].code.as_str(), "apply-order");
}
