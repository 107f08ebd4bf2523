//! The Warning headers of a server. `make conformance-histories` compares them with real ones.

use kubepatch::{Preview, Release, Schema, Via, WarningCode, Write};
use serde_json::{Value, json};

use crate::support::*;

fn warnings(version: &str, live: Option<&Value>, manifest: &Value) -> Vec<String> {
    let schema = Schema::for_release(&Release::new(version).expect("a known version"));
    let preview = Preview::new().field_manager("ci").schema(&schema);
    let report = preview.run(live, manifest).expect("a preview");
    assert_eq!(report.errors, []);
    let of_server = report.warnings.into_iter().filter(|it| it.code == WarningCode::ServerWarning);
    of_server.map(|warning| warning.message).collect()
}

fn deployment(pod_spec: Value) -> Value {
    let labels = json!({"app": "a"});
    let spec = merged(&json!({"containers": [{"name": "app", "image": "app:1"}]}), &pod_spec);
    let template = json!({"metadata": {"labels": labels}, "spec": spec});
    let spec = json!({"selector": {"matchLabels": labels}, "template": template});
    object("apps/v1", "Deployment", json!({"spec": spec}))
}

#[test]
fn short_warnings_have_the_servers_words() {
    let annotated =
        |key: &str, spec| json!({"metadata": {"annotations": {key: "a"}}, "spec": spec});
    let backend = json!({"defaultBackend": {"service": {"name": "a", "port": {"number": 80}}}});
    let claim =
        json!({"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}});
    let small =
        json!({"name": "app", "image": "app:1", "resources": {"requests": {"memory": "400m"}}});
    for (manifest, expected) in [
        (
            object("v1", "Endpoints", json!({})),
            "v1 Endpoints is deprecated in v1.33+; use discovery.k8s.io/v1 EndpointSlice",
        ),
        (
            deployment(json!({"nodeSelector": {"beta.kubernetes.io/os": "linux"}})),
            r#"spec.template.spec.nodeSelector[beta.kubernetes.io/os]: deprecated since v1.14; use "kubernetes.io/os" instead"#,
        ),
        (
            deployment(json!({"containers": [small]})),
            r#"spec.template.spec.containers[0].resources.requests[memory]: fractional byte value "400m" is invalid, must be an integer"#,
        ),
        (
            object(
                "networking.k8s.io/v1",
                "Ingress",
                annotated("kubernetes.io/ingress.class", backend),
            ),
            r#"annotation "kubernetes.io/ingress.class" is deprecated, please use 'spec.ingressClassName' instead"#,
        ),
        (
            object(
                "v1",
                "PersistentVolumeClaim",
                annotated("volume.beta.kubernetes.io/storage-class", claim),
            ),
            r#"metadata.annotations[volume.beta.kubernetes.io/storage-class]: deprecated since v1.8; use "storageClassName" attribute instead"#,
        ),
    ] {
        assert_eq!(warnings("1.34", None, &manifest), [expected]);
    }
}

#[test]
fn a_variable_may_be_repeated_only_to_extend_it() -> kubepatch::Result<()> {
    for (again, count) in [("b", 1), ("$(A)", 1), ("$(A):b", 0)] {
        let variables = json!([{"name": "A", "value": "a"}, {"name": "A", "value": again}]);
        let container = json!({"name": "app", "image": "app:1", "env": variables});
        let manifest = deployment(json!({"containers": [container]}));
        let report = Preview::new().via(Via::ClientSide).create(&manifest)?;
        let hides = |text: &str| text.contains(r#"env[1]: hides previous definition of "A""#);
        assert_eq!(report.warnings.iter().filter(|it| hides(&it.message)).count(), count);
    }
    Ok(())
}

#[test]
fn a_template_is_looked_at_again_only_with_a_new_generation() -> kubepatch::Result<()> {
    let manifest = deployment(json!({"nodeSelector": {"beta.kubernetes.io/os": "linux"}}));
    let live = Write::by("ci").apply(None, &manifest)?;
    let labelled = merged(&manifest, &json!({"metadata": {"labels": {"a": "b"}}}));
    assert_eq!(warnings("1.37", Some(&live), &labelled).len(), 0);
    let scaled = merged(&manifest, &json!({"spec": {"replicas": 2}}));
    assert_eq!(warnings("1.37", Some(&live), &scaled).len(), 1);
    Ok(())
}

#[test]
fn an_api_is_deprecated_from_its_release() {
    let endpoints = object("v1", "Endpoints", json!({}));
    assert_eq!(warnings("1.32", None, &endpoints).len(), 0);
    let class = object("resource.k8s.io/v1beta1", "DeviceClass", json!({}));
    assert_eq!(warnings("1.34", None, &class).len(), 0);
    let [warning] = &warnings("1.35", None, &class)[..] else { panic!("not one warning") };
    assert!(warning.contains("DeviceClass is deprecated in v1.35+, unavailable in v1.38+"));
}
