//! What a schema's version and feature gates decide. `make conformance KUBERNETES=…` asks the servers.

use kubepatch::{ErrorKind, PatchType, Preview, Release, Result, Schema, WarningCode, Write};
use serde_json::{Value, json};

fn schema(version: &str) -> Schema {
    Schema::for_release(&Release::new(version).expect("a known version"))
}

fn deployment(more: Value) -> Value {
    let (labels, containers) = (json!({"app": "web"}), json!([{"name": "web", "image": "nginx"}]));
    let mut spec = more;
    spec["containers"] = containers;
    json!({
        "apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "web"},
        "spec": {"selector": {"matchLabels": labels}, "template": {"metadata": {"labels": labels}, "spec": spec}},
    })
}

fn warnings(schema: &Schema, manifest: &Value) -> Vec<(WarningCode, String)> {
    let report =
        Preview::new().field_manager("ci").schema(schema).create(manifest).expect("a preview");
    report.warnings.into_iter().map(|warning| (warning.code, warning.message)).collect()
}

#[test]
fn versions_and_gates_are_checked() {
    for (given, version) in [("1.31", "1.31"), ("v1.36.2-eks-abc", "1.36"), ("1.40+", "1.40")] {
        assert_eq!(schema(given).version(), Some(version));
    }
    for bad in ["", "1.30", "1.4", "2.31", "1.36x", "1.36.", "latest", "1.999"] {
        assert!(Release::new(bad).unwrap_err().to_string().contains("1.31 to 1.37"), "{bad}");
    }
    let refusal = |version, gate| {
        Release::new(version).unwrap().feature_gate(gate, false).unwrap_err().to_string()
    };
    assert!(refusal("1.34", "imagevolume").contains(r#"did you mean "ImageVolume""#));
    assert!(refusal("1.31", "EnvFiles").contains("1.34 to 1.37"));
    assert!(refusal("1.37", "ImageVolume").contains("locked"));
}

#[test]
fn a_gated_field_is_kept_by_a_later_release_or_by_its_gate() -> Result<()> {
    let manifest = deployment(json!({"volumes": [{"name": "a", "image": {"reference": "b:1"}}]}));
    let gated =
        |name| Release::new("1.31")?.feature_gate(name, true).map(|it| Schema::for_release(&it));
    for (schema, is_kept) in [
        (Schema::builtin(), true),
        (schema("1.31"), false),
        (schema("1.35"), true),
        (gated("ImageVolume")?, true),
        (gated("AllAlpha")?, true),
    ] {
        let stored = Write::by("ci").schema(&schema).apply(None, &manifest)?;
        assert_eq!(stored["spec"]["template"]["spec"].get("volumes").is_some(), is_kept);
        match &warnings(&schema, &manifest)[..] {
            [(WarningCode::FeatureGated, text)] => assert!(!is_kept && text.contains("1.35 keeps")),
            others => assert!(is_kept && others.is_empty(), "{others:?}"),
        }
    }
    Ok(())
}

#[test]
fn an_older_servers_null_timestamps_are_no_change() -> Result<()> {
    let manifest = deployment(json!({}));
    let live = Write::by("ci").schema(&schema("1.33")).apply(None, &manifest)?;
    assert_eq!(live["spec"]["template"]["metadata"].get("creationTimestamp"), Some(&Value::Null));
    for schema in [schema("1.33"), schema("1.34"), Schema::builtin()] {
        let report =
            Preview::new().field_manager("ci").schema(&schema).run(Some(&live), &manifest)?;
        assert!(!report.changed && !report.needs_write);
        assert_eq!(report.object["metadata"]["generation"], 1);
    }
    Ok(())
}

#[test]
fn a_release_serves_only_its_own_kinds_and_fields() {
    let object = |api_version, kind| json!({"apiVersion": api_version, "kind": kind, "metadata": {"name": "a"}});
    let refusal = |version, manifest: Value| {
        Write::by("ci").schema(&schema(version)).apply(None, &manifest).unwrap_err()
    };
    let too_new = refusal("1.32", object("resource.k8s.io/v1", "DeviceClass"));
    assert_eq!(too_new.kind(), ErrorKind::UnknownKind);
    assert!(too_new.to_string().contains("1.34 to 1.37"), "{too_new}");
    let removed = refusal("1.36", object("extensions/v1beta1", "Ingress")).to_string();
    assert!(removed.contains("removed in 1.22; use networking.k8s.io/v1"), "{removed}");
    let unknown = refusal("1.33", deployment(json!({"hostnameOverride": "a"})));
    assert_eq!(unknown.kind(), ErrorKind::UnknownField);

    let is_off = |(code, text): &(WarningCode, String)| {
        *code == WarningCode::FeatureGated && text.contains("--runtime-config")
    };
    let beta = object("resource.k8s.io/v1beta1", "DeviceClass");
    assert!(warnings(&schema("1.32"), &beta).iter().any(is_off));
    assert!(warnings(&Schema::builtin(), &beta).iter().any(is_off));
}

#[test]
fn a_release_past_the_newest_is_unchecked() {
    let manifest = deployment(json!({}));
    assert_eq!(warnings(&schema("1.37"), &manifest), []);
    assert!(matches!(warnings(&schema("1.38"), &manifest)[..], [(WarningCode::Unchecked, _)]));
}

#[test]
fn strategies_and_rules_follow_the_release() -> Result<()> {
    let pod = json!({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "a"}});
    let service = json!({"apiVersion": "v1", "kind": "Service", "metadata": {"name": "1st"}, "spec": {"ports": [{"port": 80}]}});
    for (version, has_generation, takes_name) in
        [("1.32", false, false), ("1.33", true, false), ("1.36", true, true)]
    {
        let schema = schema(version);
        let stored = Write::by("ci").validate(false).schema(&schema).create(&pod)?;
        assert_eq!(stored["metadata"].get("generation").is_some(), has_generation, "{version}");
        assert_eq!(schema.validate(&service)?.is_empty(), takes_name, "{version}");
    }
    Ok(())
}

#[test]
fn a_taint_rule_needs_its_resource_version_once_it_is_stable() -> Result<()> {
    for (version, is_taken) in [("v1", false), ("v1beta2", true)] {
        let mut rule = json!({"kind": "DeviceTaintRule", "metadata": {"name": "a"}});
        rule["apiVersion"] = format!("resource.k8s.io/{version}").into();
        rule["spec"] = json!({"taint": {"key": "a", "effect": "None"}});
        let live = Write::by("ci").create(&rule)?;
        assert_eq!(Write::by("ci").update(Some(&live), &rule).is_ok(), is_taken, "{version}");
    }
    Ok(())
}

#[test]
fn an_item_needs_its_whole_key_before_1_34() {
    let mut crd_spec =
        json!({"group": "a.test", "scope": "Cluster", "names": {"kind": "A", "plural": "as"}});
    crd_spec["versions"] = json!([{"name": "v1", "schema": {"openAPIV3Schema": {"type": "object", "properties": {"ports": {
        "type": "array", "x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": ["a", "b"],
        "items": {"type": "object", "properties": {"a": {"type": "string"}, "b": {"type": "string"}}},
    }}}}}]);
    let crd = json!({"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition", "spec": crd_spec});
    let manifest = json!({"apiVersion": "a.test/v1", "kind": "A", "metadata": {"name": "a"}, "ports": [{"a": "x"}]});
    for (version, refusal) in [("1.33", Some(ErrorKind::MissingMergeKey)), ("1.34", None)] {
        let schema = schema(version).with_crds(&crd).unwrap();
        let applied = Write::by("ci").schema(&schema).apply(None, &manifest);
        assert_eq!(applied.err().map(|error| error.kind()), refusal);
    }
}

#[test]
fn adding_an_ephemeral_container_drops_gated_status_before_1_33() -> kubepatch::Result<()> {
    let schema = kubepatch::Schema::for_release(&kubepatch::Release::new("1.31")?);
    let write = kubepatch::Write::by("ci").schema(&schema);
    let container = json!({"name": "app", "image": "app"});
    let mut live = write.create(&json!({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "a"}, "spec": {"containers": [container]}}))?;
    live["status"]["resize"] = "Proposed".into();
    let patch = json!({"spec": {"ephemeralContainers": [{"name": "debug", "image": "app"}]}});
    let stored = write.subresource("ephemeralcontainers").patch(
        Some(&live),
        &patch,
        kubepatch::PatchType::Strategic,
    )?;
    assert_eq!(stored["status"].get("resize"), None);
    Ok(())
}

#[test]
fn older_releases_name_some_refused_fields_otherwise() -> Result<()> {
    let pod = json!({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "a"}, "spec": {"containers": [{"name": "a", "image": "a"}]}});
    let condition = json!({"status": {"conditions": [{"type": ".", "status": "True"}]}});
    let drivers = |id| json!({"drivers": [{"name": "a", "nodeID": id}]});
    let node = json!({"apiVersion": "storage.k8s.io/v1", "kind": "CSINode", "metadata": {"name": "a"}, "spec": drivers("a")});
    let moved = json!({"spec": drivers("b")});
    for (version, object, subresource, patch, field) in [
        ("1.32", &pod, "status", &condition, "metadata.conditions[0].Type"),
        ("1.33", &pod, "status", &condition, "status.conditions[0].Type"),
        ("1.32", &node, "", &moved, "CSINodeDriver"),
        ("1.33", &node, "", &moved, "spec.drivers"),
    ] {
        let schema = schema(version);
        let write = Write::by("ci").schema(&schema);
        let live = write.create(object)?;
        let refused = write.subresource(subresource).patch(Some(&live), patch, PatchType::Merge);
        assert_eq!(refused.unwrap_err().causes()[0].field, field, "{version}");
    }
    Ok(())
}
