//! Surprising answers of kube-apiserver 1.34.3, which random histories turned up.

use kubepatch::ErrorKind::{InvalidValue, MissingMergeKey, Rejected};
use kubepatch::{PatchType, Result, Schema, Write};
use serde_json::{Value, json};

use crate::support::*;

fn schema() -> Schema {
    let set =
        json!({"type": "array", "items": {"type": "string"}, "x-kubernetes-list-type": "set"});
    let part = json!({"type": "object", "properties": {"mode": {"type": "string", "default": "auto"}, "tags": set}});
    let properties =
        json!({"size": {"type": "integer"}, "bare": {"type": "object"}, "tags": set, "part": part});
    widgets(json!({"type": "object", "properties": properties}))
}

#[test]
fn a_default_is_judged_by_its_type_and_not_as_an_int_or_string() -> Result<()> {
    let fields_at_fault = |mut port: Value| -> Result<Vec<String>> {
        port["x-kubernetes-int-or-string"] = true.into();
        let schema = json!({"openAPIV3Schema": {"type": "object", "properties": {"port": port}}});
        let mut definition = widget_definition(json!({}));
        definition["metadata"] = json!({"name": "widgets.example.test"});
        definition["spec"]["versions"] =
            json!([{"name": "v1", "served": true, "storage": true, "schema": schema}]);
        Ok(kubepatch::validate(&definition)?.into_iter().map(|error| error.field).collect())
    };
    assert!(fields_at_fault(json!({"default": true}))?.is_empty());
    assert!(fields_at_fault(json!({"type": "object", "default": {}}))?.is_empty());
    let faults = fields_at_fault(json!({"type": "object", "default": 1}))?;
    assert_eq!(faults, ["spec.validation.openAPIV3Schema.properties[port].default"]);
    Ok(())
}

#[test]
fn custom_resources_are_checked_against_their_types() -> Result<()> {
    let schema = schema();
    let ci = Write::by("ci").validate(false).schema(&schema);
    let live = ci.apply(None, &widget(json!({"size": 1})))?;
    let patch = |patch: Value| ci.patch(Some(&live), &patch, PatchType::Merge);
    let mut manifest = widget(json!({}));
    manifest["spec"]["size"] = Value::Null;
    assert_refused(ci.apply(Some(&live), &manifest), 422, InvalidValue, ".spec.size");
    assert_refused(patch(json!({"spec": {"size": 1.5}})), 422, InvalidValue, ".spec.size");
    assert_refused(patch(json!({"spec": {"tags": ["a", "a"]}})), 422, InvalidValue, ".spec.tags");
    let twice = json!(["a/b", "a/b"]);
    assert_eq!(patch(json!({"metadata": {"finalizers": twice}}))?["metadata"]["finalizers"], twice);
    Ok(())
}

#[test]
fn the_scale_of_a_custom_resource_takes_no_apply() -> Result<()> {
    let schema = schema();
    let ci = Write::by("ci").schema(&schema);
    let live = ci.apply(None, &widget(json!({"size": 1})))?;
    let scale = object("autoscaling/v1", "Scale", json!({"spec": {"replicas": 2}}));
    assert_refused(
        ci.subresource("scale").force(true).apply(Some(&live), &scale),
        500,
        Rejected,
        "",
    );
    assert_eq!(ci.subresource("scale").update(Some(&live), &scale)?["spec"]["size"], 2);
    Ok(())
}

#[test]
fn some_changes_that_are_not_stored_still_count_as_a_generation() -> Result<()> {
    let schema = schema();
    let endpoints = json!([{"addresses": ["10.0.0.1"], "deprecatedTopology": {"a": "b"}}]);
    let manifests = [
        (widget(json!({"bare": {"pruned": 1}})), 2),
        (object("networking.k8s.io/v1", "NetworkPolicy", json!({"spec": {"ingress": []}})), 2),
        (object("discovery.k8s.io/v1", "EndpointSlice", json!({"endpoints": endpoints})), 2),
        (object("networking.k8s.io/v1", "Ingress", json!({"spec": {"rules": []}})), 1),
    ];
    for (manifest, generation) in manifests {
        let ci = Write::by("ci").validate(false).schema(&schema);
        let again = ci.apply(Some(&ci.apply(None, &manifest)?), &manifest)?;
        assert_eq!(again["metadata"]["generation"], generation, "{manifest}");
    }
    Ok(())
}

#[test]
fn an_item_without_its_key_ends_ownership() -> Result<()> {
    let manifest = object("v1", "ServiceAccount", json!({"automountServiceAccountToken": true}));
    let live = Write::by("ci").apply(None, &manifest)?;
    let live = Write::by("editor").schema(&RECORDED).patch(
        Some(&live),
        &json!({"secrets": [{}]}),
        PatchType::Merge,
    )?;
    assert_eq!(live["metadata"].get("managedFields"), None);
    assert_refused(
        Write::by("ci").schema(&RECORDED).apply(Some(&live), &manifest),
        500,
        MissingMergeKey,
        ".secrets[0]",
    );
    Ok(())
}

#[test]
fn the_template_count_of_a_daemon_set_must_be_a_number() -> Result<()> {
    let key = "deprecated.daemonset.template.generation";
    let live =
        Write::by("ci").validate(false).apply(None, &object("apps/v1", "DaemonSet", json!({})))?;
    let patch = json!({"metadata": {"annotations": {key: "x"}}});
    for (patch_type, code) in [(PatchType::Merge, 422), (PatchType::Strategic, 500)] {
        let patched = Write::by("ci").validate(false).patch(Some(&live), &patch, patch_type);
        assert_refused(patched, code, InvalidValue, &format!(".metadata.annotations.{key}"));
    }
    Ok(())
}

#[test]
fn a_map_left_with_only_an_empty_set_is_pruned() -> Result<()> {
    let schema = schema();
    let (ci, manifest) = (Write::by("ci").schema(&schema), widget(json!({"size": 1, "part": {}})));
    let live = ci.apply(None, &manifest)?;
    assert_eq!(ci.apply(Some(&live), &manifest)?["spec"]["part"], json!({"mode": "auto"}));
    let live = merged(&live, &json!({"spec": {"part": {"tags": []}}}));
    assert_eq!(ci.apply(Some(&live), &manifest)?["spec"], json!({"size": 1}));
    Ok(())
}

#[test]
fn a_created_object_keeps_the_manifests_key_order() -> Result<()> {
    let manifest = r#"{"kind":"Service","apiVersion":"v1","metadata":{"name":"a"},"spec":{"type":"ExternalName"}}"#;
    let stored = Write::by("ci").validate(false).apply(None, manifest)?;
    assert!(
        stored.starts_with(r#"{"kind":"Service","apiVersion":"v1","metadata":{"name":"a","#),
        "{stored}"
    );
    Ok(())
}

#[test]
fn a_whole_number_written_as_a_float_is_a_generation_except_in_an_apply() -> Result<()> {
    let schema = schema();
    let (ci, float) =
        (Write::by("ci").validate(false).schema(&schema), widget(json!({"size": 1.0})));
    let live = ci.apply(None, &widget(json!({"size": 1})))?;
    assert_eq!(ci.apply(Some(&live), &float)?["metadata"]["generation"], 1);
    assert_eq!(ci.patch(Some(&live), &float, PatchType::Merge)?["metadata"]["generation"], 2);
    Ok(())
}

#[test]
fn a_null_key_whose_default_repeats_an_item_is_refused() {
    let lane = json!({"type": "string", "default": "a"});
    let list = json!({"type": "array", "x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": ["lane", "slot"], "items": {"type": "object", "properties": {"lane": lane, "slot": {"type": "integer"}}}});
    let schema = widgets(json!({"type": "object", "properties": {"lanes": list}}));
    let mut manifest = widget(json!({"lanes": [{"slot": 1}, {"slot": 1}]}));
    manifest["spec"]["lanes"][1]["lane"] = json!(null);
    let refusal = Write::by("ci").schema(&schema).apply(None, &manifest).expect_err("a duplicate");
    assert_eq!(refusal.status().map(|status| &status["code"]), Some(&json!(422)), "{refusal}");
}
