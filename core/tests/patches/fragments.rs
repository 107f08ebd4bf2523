//! Validating a part of an object.

use kubepatch::{ErrorKind, Schema};
use serde_json::{Value, json};

fn faults(kind: &str, fragment: Value) -> Vec<String> {
    let errors = Schema::builtin().validate_fragment(kind, &fragment).expect("a known type");
    errors.iter().map(|error| format!("{} {}", error.field, error.path)).collect()
}

#[test]
fn errors_have_paths_from_the_top_of_the_fragment() {
    let spec = json!({"containers": [{"name": "app"}], "restartPolicy": "Never"});
    assert_eq!(
        faults("PodSpec", spec.clone()),
        [r#"containers[0].image .containers[name="app"].image"#]
    );
    let template = faults("PodTemplateSpec", json!({"spec": spec}));
    assert_eq!(template, [r#"spec.containers[0].image .spec.containers[name="app"].image"#]);
    assert_eq!(faults("Container", json!({"name": "A", "image": "a"})), ["name .name"]);
    assert_eq!(faults("Container", json!({"name": "a", "image": "a", "arg": []})), ["arg .arg"]);
    assert_eq!(
        faults("ConfigMap", json!({"metadata": {"name": "A"}})),
        ["metadata.name .metadata.name"]
    );
}

#[test]
fn what_lies_outside_the_fragment_is_no_error() {
    let mounts = json!([{"name": "data", "mountPath": "/data"}]);
    let container = json!({"name": "app", "image": "a", "volumeMounts": mounts});
    assert_eq!(faults("Container", container.clone()), [""; 0]);
    assert_eq!(faults("PodSpec", json!({"containers": [container]})).len(), 1);
    assert_eq!(faults("ServiceSpec", json!({"ports": [{"port": 80}]})), [""; 0]);
    assert_eq!(faults("core.v1.Toleration", json!({"operator": "Exists"})), [""; 0]);
    let error = Schema::builtin().validate_fragment("PodStatus", &json!({})).expect_err("no rules");
    assert_eq!(error.kind(), ErrorKind::UnknownKind);
}
