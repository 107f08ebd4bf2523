//! What a server refuses in the built-in kinds other than Pods and workloads.

use std::collections::BTreeSet;

use kubepatch::{FieldError, PatchType, Preview, Result, WarningCode, Write};
use serde_json::{Value, json};

use crate::support::*;

fn checked() -> Write<'static> {
    Write::by("ci").schema(&RECORDED)
}

fn errors(result: Result<Value>) -> Vec<FieldError> {
    result.map_or_else(
        |error| {
            assert!(!error.causes().is_empty(), "{error}");
            error.causes().to_vec()
        },
        |_| Vec::new(),
    )
}

fn causes(result: Result<Value>) -> BTreeSet<String> {
    let cause = |error: FieldError| format!("{:?} {}", error.reason, error.field);
    errors(result).into_iter().map(cause).collect()
}

fn patched(live: &Value, patch: Value) -> Result<Value> {
    checked().patch(Some(live), &patch, PatchType::Merge)
}

/// The paths of the `unchecked` notes on a write that is not refused.
fn unchecked(live: Option<&Value>, manifest: &Value) -> Result<Vec<String>> {
    let report = Preview::new().field_manager("ci").run(live, manifest)?;
    assert_eq!(report.errors, []);
    let notes = report.warnings.iter().filter(|warning| warning.code == WarningCode::Unchecked);
    Ok(notes.map(|note| note.path.to_string()).collect())
}

#[test]
fn edge_cases_get_the_servers_causes() -> Result<()> {
    let (mut count, mut differences) = (0, Vec::new());
    for group in kubepatch::load_yaml(include_str!("kind_rules.yaml"))? {
        let valid = merged(&object("", "", json!({})), &group["object"]);
        let to_status = checked().subresource("status");
        let mut live = merged(&checked().create(&valid)?, &json!({"metadata": {"uid": "1"}}));
        if let Some(status) = group.get("given_status") {
            live = to_status.patch(Some(&live), status, PatchType::Merge)?;
        }
        for verb in ["create", "update", "status"] {
            for case in group[verb].as_array().into_iter().flatten() {
                let (patch, expected) =
                    case.as_array().and_then(|it| it.split_first()).expect("a case");
                let found = causes(match verb {
                    "create" => checked().create(&merged(&valid, patch)),
                    "update" => patched(&live, patch.clone()),
                    _ => to_status.patch(Some(&live), patch, PatchType::Merge),
                });
                count += 1;
                if !found.iter().eq(expected) {
                    differences.push(format!("{} {verb} {case}: {found:?}", valid["kind"]));
                }
            }
        }
    }
    assert!(count > 150 && differences.is_empty(), "{count} cases:\n{}", differences.join("\n"));
    Ok(())
}

#[test]
fn what_only_a_cluster_would_have_filled_in_causes_no_refusal() -> Result<()> {
    let spec =
        json!({"type": "LoadBalancer", "externalTrafficPolicy": "Local", "ports": [{"port": 80}]});
    let service = object("v1", "Service", json!({"spec": spec}));
    let allocated = json!({"spec": {"clusterIP": "fd00::1", "ipFamilies": ["IPv6"], "healthCheckNodePort": 30000}});
    for live in [&checked().create(&service)?, &service] {
        assert_eq!(errors(patched(live, allocated.clone())), []);
    }
    let by_hand = merged(&service, &allocated);
    assert_eq!(errors(checked().update(Some(&by_hand), &service)), []);

    let sized = |size| {
        let spec =
            json!({"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": size}}});
        object("v1", "PersistentVolumeClaim", json!({"spec": spec}))
    };
    let predicted = checked().apply(None, &sized("1Gi"))?;
    assert_eq!(unchecked(Some(&predicted), &sized("2Gi"))?, [".spec.resources.requests.storage"]);
    Ok(())
}

#[test]
fn an_update_may_keep_what_older_servers_allowed() {
    let hook = json!({"name": "a.b.c", "clientConfig": {"url": "https://a"}, "sideEffects": "Some", "admissionReviewVersions": ["v2"]});
    let ingress = json!({"rules": [{"host": "*.a.io", "http": {}}], "tls": [{"secretName": "A"}]});
    let selector = json!({"matchExpressions": [{"key": "a", "operator": "In", "values": ["-"]}]});
    for old in [
        object(
            "admissionregistration.k8s.io/v1",
            "MutatingWebhookConfiguration",
            json!({"webhooks": [hook]}),
        ),
        object("networking.k8s.io/v1", "Ingress", json!({"spec": ingress})),
        object("networking.k8s.io/v1", "NetworkPolicy", json!({"spec": {"podSelector": selector}})),
        object("v1", "Endpoints", json!({"subsets": [{"addresses": [{"ip": "127.0.0.1"}]}]})),
    ] {
        assert_ne!(errors(checked().create(&old)), []);
        assert_eq!(errors(patched(&old, json!({"metadata": {"labels": {"a": "b"}}}))), []);
    }
}

#[test]
fn a_refused_change_gives_both_values_and_the_cure_but_no_secret() -> Result<()> {
    for (kind, shows_values) in [("ConfigMap", true), ("Secret", false)] {
        let live = object("v1", kind, json!({"immutable": true, "data": {"key": "b2xk"}}));
        let found = errors(patched(&live, json!({"data": {"key": "bmV3"}})));
        let [FieldError { path, message, cure, .. }] = &found[..] else { panic!("{found:?}") };
        assert_eq!(path.to_string(), ".data.key");
        assert_eq!(cure.as_deref(), Some("to change it, delete the object and create it again"));
        assert_eq!(["b2xk", "bmV3"].map(|value| message.contains(value)), [shows_values; 2]);
    }
    Ok(())
}

#[test]
fn data_is_limited_to_one_mebibyte_of_decoded_values() {
    for (kind, key, field) in [("ConfigMap", "data", "[]"), ("Secret", "stringData", "data")] {
        let sized = |bytes| {
            causes(checked().create(&object("v1", kind, json!({key: {"a": "x".repeat(bytes)}}))))
        };
        assert_eq!(sized(1 << 20), [].into());
        assert_eq!(sized((1 << 20) + 1), [format!("TooLong {field}")].into());
    }
}

#[test]
fn what_cannot_be_judged_is_noted() -> Result<()> {
    let selectors = json!({"spec": {"selectors": [{"cel": {"expression": "1 +"}}]}});
    let node_port = json!({"spec": {"type": "NodePort", "ports": [{"port": 80, "nodePort": 80}]}});
    for (api_version, kind, members, notes) in [
        ("resource.k8s.io/v1", "DeviceClass", selectors.clone(), 1),
        ("resource.k8s.io/v1beta1", "DeviceClass", selectors, 1),
        ("coordination.k8s.io/v1beta1", "LeaseCandidate", json!({}), 1),
        ("v1", "Service", node_port, 1),
        ("v1", "ServiceAccount", json!({}), 0),
        ("v1", "ConfigMap", json!({}), 0),
    ] {
        assert_eq!(unchecked(None, &object(api_version, kind, members))?.len(), notes, "{kind}");
    }
    Ok(())
}

/// Anything quadratic would not finish here.
#[test]
fn long_lists_and_maps_are_judged_to_their_end() {
    const MANY: usize = 30_000;
    let list = |item: fn(usize) -> Value| Value::from_iter((1..=MANY).chain([1]).map(item));
    let amounts =
        Value::from_iter((0..MANY).map(|n| (format!("a.io/{n}"), "1")).chain([("z".into(), "1")]));
    let ports = list(|n| json!({"name": format!("p{n}"), "port": n}));
    let taints = list(|n| json!({"key": format!("k{n}"), "effect": "NoSchedule"}));
    let limit = json!({"type": "Container", "min": amounts, "max": amounts});
    for (kind, spec, cause) in [
        ("Service", json!({"ports": ports}), format!("Duplicate spec.ports[{MANY}]")),
        ("Node", json!({"taints": taints}), format!("Duplicate metadata.taints[{MANY}]")),
        ("LimitRange", json!({"limits": [limit]}), "Invalid spec.limits[0].max[z]".into()),
    ] {
        let found = causes(checked().create(&object("v1", kind, json!({"spec": spec}))));
        assert!(found.contains(&cause), "{found:?}");
    }
}

#[test]
fn an_ephemeral_container_may_not_even_have_empty_ports_or_resources() -> Result<()> {
    let spec = json!({"containers": [{"name": "app", "image": "app"}]});
    let live = checked().create(&object("v1", "Pod", json!({"spec": spec})))?;
    for (fields, forbidden) in [
        (json!({"resources": {"requests": {}}}), Some("resources")),
        (json!({"resources": {"claims": []}}), Some("resources")),
        (json!({"ports": []}), Some("ports")),
        (json!({"resizePolicy": []}), Some("resizePolicy")),
        (json!({"resources": {}}), None),
        // Its gate is off in this release.
        (json!({"restartPolicyRules": []}), None),
    ] {
        let container = merged(&json!({"name": "debug", "image": "debug"}), &fields);
        let patch = json!({"spec": {"ephemeralContainers": [container]}});
        let write = checked().subresource("ephemeralcontainers");
        let expected = forbidden.map(|key| format!("Forbidden spec.ephemeralContainers[0].{key}"));
        let found = causes(write.patch(Some(&live), &patch, PatchType::Merge));
        assert_eq!(found, BTreeSet::from_iter(expected), "{fields}");
    }
    Ok(())
}

/// 1.34 fails to drop a `distinctAttribute`, and then takes the feature to be in use.
#[test]
fn a_distinct_attribute_keeps_a_later_capacity_from_being_dropped() -> Result<()> {
    let template = |exactly: Value, constraints: &Value| {
        let exactly = merged(&json!({"deviceClassName": "gpu"}), &exactly);
        let requests = json!([{"name": "a", "exactly": exactly}]);
        let spec = json!({"spec": {"devices": {"requests": requests, "constraints": constraints}}});
        object("resource.k8s.io/v1", "ResourceClaimTemplate", json!({"spec": spec}))
    };
    let capacity = json!({"capacity": {"requests": {"memory": "1Gi"}}});
    for (constraints, expected) in [
        (json!([{"matchAttribute": "a.io/b"}]), None),
        (json!([{"distinctAttribute": "a.io/b"}]), Some("Invalid spec".to_owned())),
    ] {
        let manifest = template(capacity.clone(), &constraints);
        let live = checked().create(&manifest)?;
        assert_eq!(live["spec"], checked().create(&template(json!({}), &constraints))?["spec"]);
        assert_eq!(causes(patched(&live, manifest)), BTreeSet::from_iter(expected));
    }
    Ok(())
}
