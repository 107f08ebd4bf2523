//! What validation adds to the server's answer for Pods and their controllers, and what it forgives.

use kubepatch::{FieldError, PatchType, Reason, Write};
use serde_json::{Value, json};

use crate::support::{RECORDED, merged, object};

fn pod_spec() -> Value {
    json!({"containers": [{"name": "app", "image": "app:1"}]})
}

fn controller(kind: &str, spec: Value) -> Value {
    let labels = json!({"app": "a"});
    let template = json!({"metadata": {"labels": labels}, "spec": pod_spec()});
    let common = json!({"selector": {"matchLabels": labels}, "template": template});
    object("apps/v1", kind, json!({"spec": merged(&common, &spec)}))
}

fn job() -> Value {
    let spec = merged(&pod_spec(), &json!({"restartPolicy": "Never"}));
    object("batch/v1", "Job", json!({"spec": {"template": {"spec": spec}}}))
}

/// Why a server would refuse this patch of the spec.
fn causes(live: &Value, spec: Value) -> Vec<FieldError> {
    let result = Write::by("me").schema(&RECORDED).patch(
        Some(live),
        &json!({"spec": spec}),
        PatchType::Strategic,
    );
    result.err().map_or_else(Vec::new, |error| {
        assert!(!error.causes().is_empty(), "{error}");
        error.causes().to_vec()
    })
}

#[test]
fn a_refusal_of_the_whole_spec_names_each_field_that_may_not_change() {
    let live = controller("StatefulSet", json!({"serviceName": "old"}));
    let found = causes(
        &live,
        json!({"replicas": 3, "serviceName": "new", "podManagementPolicy": "Parallel"}),
    );
    let [only] = &found[..] else { panic!("{found:?}") };
    assert_eq!((only.reason, &*only.field), (Reason::Forbidden, "spec"));
    assert_eq!(only.path.to_string(), ".spec.serviceName");
    let changes = r#": .spec.serviceName would change from "old" to "new"; .spec.podManagementPolicy would change from "OrderedReady" to "Parallel""#;
    assert!(only.message.ends_with(changes), "{}", only.message);
    assert_eq!(only.cure.as_deref(), Some("to change it, delete the object and create it again"));
}

#[test]
fn a_frozen_field_of_a_container_is_named_by_the_containers_name() {
    let live = object("v1", "Pod", json!({"spec": pod_spec()}));
    let found = causes(
        &live,
        json!({"containers": [{"name": "app", "image": "app:2", "workingDir": "/"}]}),
    );
    let places: Vec<_> = found.iter().map(|it| (&*it.field, it.path.to_string())).collect();
    assert_eq!(places, [("spec", r#".spec.containers[name="app"].workingDir"#.to_owned())]);
}

#[test]
fn a_job_that_no_cluster_stored_needs_no_generated_selector() {
    let predicted = Write::by("me").create(&job()).expect("a valid Job");
    for live in [predicted, job()] {
        assert_eq!(causes(&live, json!({"parallelism": 2, "completions": 1})), []);
        let found = causes(&live, json!({"template": {"spec": {"hostname": "a"}}}));
        assert_eq!(found.iter().map(|it| &*it.field).collect::<Vec<_>>(), ["spec.template"]);
    }
}

#[test]
fn a_live_object_is_compared_in_its_stored_form() {
    let claim = |size| {
        let spec =
            json!({"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": size}}});
        json!({"volumeClaimTemplates": [{"metadata": {"name": "data", "creationTimestamp": null}, "spec": spec}]})
    };
    let live = controller("StatefulSet", claim("1024Mi"));
    assert_eq!(causes(&live, claim("1073741824")), []);
    assert_eq!(causes(&live, claim("2Gi")).len(), 1);
}

#[test]
fn a_field_of_a_later_release_causes_no_refusal() {
    let live = object("v1", "Pod", json!({"spec": pod_spec()}));
    assert_eq!(causes(&live, json!({"schedulingGroup": {"podGroupName": "a"}})), []);
}

#[test]
fn an_update_may_keep_what_old_servers_let_in() {
    let selector = json!({"matchExpressions": [{"key": "a", "operator": "In", "values": ["a b"]}]});
    let spread = json!({"maxSkew": 1, "topologyKey": "a", "whenUnsatisfiable": "DoNotSchedule", "labelSelector": selector});
    let required = |terms| json!({"requiredDuringSchedulingIgnoredDuringExecution": terms});
    let token = json!({"sources": [{"serviceAccountToken": {"path": "/token"}}]});
    let pages = json!({"limits": {"cpu": "1", "hugepages-2Mi": "3Mi"}});
    for spec in [
        json!({"topologySpreadConstraints": [spread]}),
        json!({"affinity": {"podAffinity": required(json!([{"topologyKey": "a", "labelSelector": selector}]))}}),
        json!({"affinity": {"nodeAffinity": required(json!({"nodeSelectorTerms": [selector]}))}}),
        json!({"volumes": [{"name": "a", "projected": token}]}),
        json!({"hostNetwork": true, "securityContext": {"sysctls": [{"name": "net.a", "value": "1"}]}}),
        json!({"containers": [{"name": "app", "image": "app:1", "resources": pages}]}),
    ] {
        let fault = json!({"template": {"spec": spec}});
        assert_eq!(causes(&controller("Deployment", json!({})), fault.clone()).len(), 1, "{spec}");
        assert_eq!(causes(&controller("Deployment", fault), json!({"replicas": 2})), [], "{spec}");
    }
}

/// A rule that searched a list for each item of another would take minutes here.
#[test]
fn a_pod_with_long_lists_is_validated() {
    let many =
        |item: fn(String) -> Value| (0..10_000).map(|n| item(format!("n{n}"))).collect::<Value>();
    let app = json!({
        "name": "app",
        "image": "app:1",
        "env": many(|name| json!({"name": name})),
        "volumeMounts": many(|name| json!({"name": name, "mountPath": name})),
    });
    let mut pod = object(
        "v1",
        "Pod",
        json!({"spec": {
            "containers": [app],
            "initContainers": many(|name| json!({"name": name, "image": "a"})),
            "volumes": many(|name| json!({"name": name})),
        }}),
    );
    pod["spec"]["volumes"][9_999]["name"] = "other".into();
    let errors = kubepatch::validate(&pod).expect("a Pod");
    let found: Vec<_> = errors.iter().map(|it| (it.reason, &*it.field)).collect();
    assert_eq!(found, [(Reason::NotFound, "spec.containers[0].volumeMounts[9999].name")]);
}

#[test]
fn the_refusal_of_one_field_does_not_repeat_its_path() {
    let found = causes(&job(), json!({"completions": 2}));
    let text =
        ".spec.completions: Invalid value: 2: field is immutable: it would change from 1 to 2";
    assert!(found[0].to_string().starts_with(text), "{found:?}");
}

#[test]
fn what_every_write_adds_is_no_change_to_a_live_object_that_lacks_it() {
    let spec = json!({
        "accessModes": ["ReadWriteOnce"],
        "resources": {"requests": {"storage": "1Gi"}},
        "dataSource": {"kind": "PersistentVolumeClaim", "name": "origin"},
    });
    let live = object("v1", "PersistentVolumeClaim", json!({"spec": spec}));
    assert_eq!(causes(&live, json!({})), []);
    assert_eq!(causes(&live, json!({"dataSource": {"name": "other"}}))[0].field, "spec");
}
