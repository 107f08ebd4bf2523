//! One object at several API versions.

use kubepatch::{ErrorKind, Ownership, PatchType, Preview, Result, Schema, Via, Write};
use serde_json::{Value, json};

use crate::support::*;

const METRICS: &str = "autoscaling.alpha.kubernetes.io/metrics";
const BEHAVIOR: &str = "autoscaling.alpha.kubernetes.io/behavior";

fn autoscaler(version: &str, spec: Value) -> Value {
    let common = json!({"scaleTargetRef": {"kind": "Deployment", "name": "web", "apiVersion": "apps/v1"}, "maxReplicas": 3});
    let members = json!({"spec": merged(&common, &spec)});
    object(&format!("autoscaling/{version}"), "HorizontalPodAutoscaler", members)
}

fn v1(cpu: u8) -> Value {
    autoscaler("v1", json!({"targetCPUUtilizationPercentage": cpu}))
}

fn utilization(resource: &str, percent: u8) -> Value {
    let target = json!({"type": "Utilization", "averageUtilization": percent});
    json!({"type": "Resource", "resource": {"name": resource, "target": target}})
}

fn v2(cpu: u8) -> Value {
    autoscaler("v2", json!({"metrics": [utilization("cpu", cpu)]}))
}

/// The object as a client reads it at `version`.
fn read_at(version: &str, live: &Value) -> Result<Value> {
    let patch = json!({"apiVersion": format!("autoscaling/{version}")});
    Write::by("reader").patch(Some(live), &patch, PatchType::Merge)
}

fn managers(object: &Value) -> Vec<&str> {
    let entries = object["metadata"]["managedFields"].as_array().into_iter().flatten();
    entries.filter_map(|entry| entry["manager"].as_str()).collect()
}

fn conflicts(result: Result<Value>) -> Vec<String> {
    let refusal = result.expect_err("a conflict");
    refusal.conflicts().iter().map(|conflict| conflict.path.to_string()).collect()
}

/// The kind `Shed`, stored at v1. Only v1 has `windows` and a default, and only v1beta1 has `paint`.
fn sheds(conversion: &str) -> Schema {
    let number = json!({"type": "integer"});
    let version = |name: &str, fields: Value| {
        let root = json!({"type": "object", "properties": {"spec": {"type": "object", "properties": fields}}});
        json!({"name": name, "served": true, "storage": name == "v1", "schema": {"openAPIV3Schema": root}})
    };
    let floors = json!({"type": "integer", "default": 1});
    schema_of(&json!({"crd": {"kind": "CustomResourceDefinition", "spec": {
        "group": "example.test",
        "names": {"kind": "Shed", "plural": "sheds"},
        "conversion": {"strategy": conversion},
        "versions": [
            version("v1beta1", json!({"doors": number, "floors": number, "paint": number})),
            version("v1", json!({"doors": number, "floors": floors, "windows": number})),
        ],
    }}}))
}

fn shed(version: &str, spec: Value) -> Value {
    object(&format!("example.test/{version}"), "Shed", json!({"spec": spec}))
}

#[test]
fn a_body_at_another_version_is_answered_at_that_version() -> Result<()> {
    let live = Write::by("ci").apply(None, &v2(50))?;
    for stored in
        [Write::by("ci").apply(Some(&live), &v1(60))?, Write::by("b").update(Some(&live), &v1(60))?]
    {
        assert_eq!(stored["apiVersion"], "autoscaling/v1");
        assert_eq!(stored["spec"]["targetCPUUtilizationPercentage"], 60);
        assert_eq!(read_at("v2", &stored)?["spec"]["metrics"], json!([utilization("cpu", 60)]));
    }
    let unknown = autoscaler("v9", json!({}));
    assert_refused(
        Write::by("b").apply(Some(&live), &unknown),
        400,
        ErrorKind::Rejected,
        ".apiVersion",
    );
    Ok(())
}

#[test]
fn a_conflict_is_found_at_the_owners_version() -> Result<()> {
    let (ci, other) = (Write::by("ci"), Write::by("other"));
    let (old, new) = (ci.apply(None, &v1(50))?, ci.apply(None, &v2(50))?);
    assert_eq!(
        conflicts(other.apply(Some(&old), &v2(60))),
        [".spec.targetCPUUtilizationPercentage"]
    );
    assert_eq!(conflicts(other.apply(Some(&new), &v1(60))), [".spec.metrics"]);
    assert_eq!(managers(&other.apply(Some(&new), &v1(50))?), ["other", "ci"]);
    Ok(())
}

#[test]
fn an_applier_that_changes_version_prunes_what_it_applied_before() -> Result<()> {
    let ci = Write::by("ci");
    let live = ci.apply(None, &merged(&v2(50), &json!({"spec": {"behavior": {"scaleDown": {"selectPolicy": "Min"}}, "minReplicas": 2}})))?;
    let stored = read_at("v2", &ci.apply(Some(&live), &v1(50))?)?;
    assert_eq!(stored["spec"]["minReplicas"], 1);
    assert_eq!(stored["spec"]["metrics"], live["spec"]["metrics"]);
    assert_eq!(stored["spec"].get("behavior"), None);
    Ok(())
}

#[test]
fn version_1_keeps_the_rest_in_annotations() -> Result<()> {
    let queue = json!({"type": "External", "external": {
        "metric": {"name": "a<b", "selector": {"matchLabels": {"z": "1", "a": "2"}}},
        "target": {"type": "AverageValue", "averageValue": "500m"},
    }});
    let spec = json!({"metrics": [queue, utilization("cpu", 50)], "behavior": {"scaleDown": {"selectPolicy": "Disabled"}}});
    let live = Write::by("ci").apply(None, &autoscaler("v2", spec))?;
    let old = read_at("v1", &live)?;
    assert_eq!(
        old["metadata"]["annotations"][METRICS],
        r#"[{"type":"External","external":{"metricName":"a\u003cb","metricSelector":{"matchLabels":{"a":"2","z":"1"}},"targetAverageValue":"500m"}}]"#
    );
    let behavior = old["metadata"]["annotations"][BEHAVIOR].as_str().unwrap_or_default();
    assert!(behavior.ends_with(r#""ScaleDown":{"StabilizationWindowSeconds":null,"SelectPolicy":"Disabled","Policies":[{"Type":"Percent","Value":100,"PeriodSeconds":15}],"Tolerance":null}}"#));
    assert_eq!(read_at("v2", &old)?, live);
    Ok(())
}

#[test]
fn an_unreadable_annotation_is_dropped() -> Result<()> {
    for text in ["[", "{}", r#"[{"type": 1}]"#] {
        let annotated = json!({"metadata": {"annotations": {METRICS: text}}});
        let stored = Write::by("ci").create(&merged(&autoscaler("v1", json!({})), &annotated))?;
        assert_eq!(stored["metadata"].get("annotations"), None);
        assert_eq!(stored["spec"]["targetCPUUtilizationPercentage"], 80);
    }
    Ok(())
}

#[test]
fn a_preview_compares_at_the_version_of_the_manifest() -> Result<()> {
    let kubectl = Write::by("kubectl-client-side-apply");
    let created = kubectl.create(&kubepatch::client_side_apply(None, &v1(50))?.manifest)?;
    let applied = Write::by("ci").apply(None, &v1(50))?;
    for (live, via) in [(applied, Via::ServerSide), (created, Via::ClientSide)] {
        let (live, preview) = (read_at("v2", &live)?, Preview::new().via(via).field_manager("ci"));
        let unchanged = preview.run(Some(&live), &v1(50))?;
        assert!(!unchanged.changed && !unchanged.needs_write && unchanged.warnings.is_empty());
        let changes = preview.run(Some(&live), &v1(60))?.changes;
        let paths: Vec<_> = changes.iter().map(|change| change.path.to_string()).collect();
        assert_eq!(paths, [".spec.targetCPUUtilizationPercentage"]);
    }
    Ok(())
}

#[test]
fn a_client_side_patch_names_the_version_that_it_needs() -> Result<()> {
    let live = Write::by("ci").create(&v2(50))?;
    let plan = kubepatch::client_side_apply(Some(&live), &v1(60))?;
    let stored =
        Write::by("ci").patch(Some(&live), &plan.patch.expect("a patch"), plan.patch_type)?;
    assert_eq!(stored["spec"]["targetCPUUtilizationPercentage"], 60);
    Ok(())
}

#[test]
fn the_storage_version_prunes_and_defaults_a_custom_resource() -> Result<()> {
    let schema = sheds("None");
    let stored = Write::by("ci")
        .schema(&schema)
        .create(&shed("v1beta1", json!({"doors": 1, "paint": 2})))?;
    assert_eq!(stored["spec"], json!({"doors": 1, "floors": 1}));
    Ok(())
}

#[test]
fn a_preview_warns_of_fields_that_the_bodys_version_drops() -> Result<()> {
    let schema = sheds("None");
    let live = Write::by("ci")
        .schema(&schema)
        .apply(None, &shed("v1", json!({"doors": 1, "windows": 2})))?;
    let preview = Preview::new().schema(&schema).field_manager("old");
    let report = preview.run(Some(&live), &shed("v1beta1", json!({"doors": 1})))?;
    let paths: Vec<_> = report.warnings.iter().map(|warning| warning.path.to_string()).collect();
    assert_eq!(paths, [".spec.windows"]);
    Ok(())
}

#[test]
fn a_field_that_an_entrys_version_lacks_breaks_tracking() -> Result<()> {
    let schema = sheds("None");
    let live =
        Write::by("old").schema(&schema).apply(None, &shed("v1beta1", json!({"doors": 1})))?;
    let (new, windows) = (Write::by("new").schema(&schema), shed("v1", json!({"windows": 2})));
    assert_refused(new.apply(Some(&live), &windows), 500, ErrorKind::UnknownField, ".spec.windows");
    assert!(managers(&new.patch(Some(&live), &windows, PatchType::Merge)?).is_empty());
    Ok(())
}

#[test]
fn without_a_known_conversion_the_error_names_both_versions() -> Result<()> {
    let claim = |version| object(version, "ResourceClaim", json!({}));
    let cases = [
        (sheds("Webhook"), shed("v1", json!({})), shed("v1beta1", json!({})), "webhook"),
        (
            Schema::builtin(),
            claim("resource.k8s.io/v1"),
            claim("resource.k8s.io/v1beta1"),
            "not modelled",
        ),
    ];
    for (schema, live, body, cause) in cases {
        let refusal = Write::by("ci").schema(&schema).apply(Some(&live), &body);
        let message = refusal.clone().expect_err("no conversion").to_string();
        for part in
            [&live["apiVersion"].to_string(), &body["apiVersion"].to_string(), cause, "kubectl get"]
        {
            assert!(message.contains(part), "{message}");
        }
        assert_refused(refusal, 400, ErrorKind::Rejected, ".apiVersion");
    }
    Ok(())
}

#[test]
fn entries_that_need_a_webhook_are_never_dropped() -> Result<()> {
    let schema = sheds("Webhook");
    let old = entry("old", "Apply", "example.test/v1beta1", json!({"f:spec": {"f:paint": {}}}));
    let live = with_entries(shed("v1", json!({"windows": 1})), json!([old]));
    let ci = Write::by("ci").schema(&schema);
    let applied = ci.apply(Some(&live), &shed("v1", json!({"windows": 2})))?;
    let patched = ci.patch(Some(&applied), &json!({"spec": {"windows": 3}}), PatchType::Merge)?;
    assert_eq!(patched["metadata"]["managedFields"][0], old);
    let refusal =
        Ownership::new().schema(&schema).extract(&live, "old").expect_err("no paint at v1");
    assert_eq!(refusal.kind(), ErrorKind::Unrepresentable);
    Ok(())
}

#[test]
fn an_entry_at_a_version_that_never_existed_is_dropped() -> Result<()> {
    let at = |version| entry(version, "Update", version, json!({"f:spec": {"f:minReplicas": {}}}));
    let live = with_entries(v2(50), json!([at("autoscaling/v0"), at("autoscaling/v1")]));
    assert_eq!(managers(&Write::by("ci").apply(Some(&live), &v2(50))?), ["ci", "autoscaling/v1"]);
    Ok(())
}

#[test]
fn extract_gives_the_manifest_at_the_version_that_can_hold_it() -> Result<()> {
    let live = read_at("v2", &Write::by("ci").apply(None, &v1(50))?)?;
    assert_eq!(kubepatch::extract(&live, "ci")?, v1(50));

    let live =
        object("autoscaling/v2", "HorizontalPodAutoscaler", json!({"spec": {"maxReplicas": 3}}));
    let old = entry("ci", "Apply", "autoscaling/v1", json!({"f:spec": {"f:maxReplicas": {}}}));
    assert_eq!(kubepatch::extract(&with_entries(live.clone(), json!([old])), "ci")?, live);
    Ok(())
}

#[test]
fn migrate_converts_the_paths_that_it_hands_over() -> Result<()> {
    let (ci, bare) = (Write::by("ci"), autoscaler("v2", json!({})));
    let live = ci.apply(Some(&Write::by("old").create(&v1(50))?), &bare)?;
    let migrated =
        ci.patch(Some(&live), &kubepatch::migrate(&live, &["old"], "ci")?, PatchType::Json)?;
    assert_eq!(managers(&migrated), ["ci"]);
    assert_eq!(
        ci.apply(Some(&migrated), &bare)?["spec"]["metrics"],
        json!([utilization("cpu", 80)])
    );
    Ok(())
}

#[test]
fn an_entry_at_a_version_that_the_crd_dropped_refuses_an_apply() -> Result<()> {
    let schema = widgets(json!({"type": "object", "properties": {"size": {"type": "integer"}}}));
    let old = entry("old", "Apply", "example.test/v0", json!({"f:spec": {"f:size": {}}}));
    let (live, ci) =
        (with_entries(widget(json!({"size": 1})), json!([old])), Write::by("ci").schema(&schema));
    assert_refused(
        ci.apply(Some(&live), &widget(json!({"size": 1}))),
        500,
        ErrorKind::Rejected,
        "",
    );
    assert!(managers(&ci.patch(Some(&live), &json!({}), PatchType::Merge)?).is_empty());
    assert!(
        managers(&ci.subresource("scale").patch(Some(&live), &json!({}), PatchType::Merge)?)
            .is_empty()
    );
    Ok(())
}

#[test]
fn a_quantity_that_an_annotation_respells_counts_as_a_change() -> Result<()> {
    let with_target = |amount: &str| {
        let metrics =
            json!([{"type": "Pods", "pods": {"metricName": "a", "targetAverageValue": amount}}]);
        merged(&v1(50), &json!({"metadata": {"annotations": {METRICS: metrics.to_string()}}}))
    };
    let wanted = read_at("v2", &Write::by("ci").create(&with_target("500m"))?)?;
    let live = Write::by("ci").apply(None, &autoscaler("v2", wanted["spec"].clone()))?;
    assert!(Write::by("other").apply(Some(&live), &with_target("500m")).is_ok());
    assert_eq!(
        conflicts(Write::by("other").apply(Some(&live), &with_target("0.5"))),
        [".spec.metrics"]
    );
    Ok(())
}

#[test]
fn before_1_36_version_1_can_only_leave_alone_an_object_metric_without_a_value() -> Result<()> {
    let metric = json!({"type": "Object", "object": {
        "describedObject": {"kind": "Service", "name": "web"},
        "metric": {"name": "hits"},
        "target": {"type": "AverageValue", "averageValue": "1"},
    }});
    let ci = Write::by("ci").schema(&RECORDED);
    let live = Write::by("a").create(&autoscaler("v2", json!({"metrics": [metric]})))?;
    ci.apply(Some(&live), &autoscaler("v1", json!({})))?;
    let edited = autoscaler("v1", json!({"maxReplicas": 4}));
    Write::by("ci").force(true).apply(Some(&live), &edited)?;
    let refusal = ci.force(true).apply(Some(&live), &edited);
    assert_eq!(
        refusal.expect_err("a value of 0").causes()[0].field,
        "spec.metrics[0].object.target.value"
    );
    Ok(())
}
