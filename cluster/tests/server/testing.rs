use kubepatch_cluster::{Cluster, Failure};
use serde_json::json;

use crate::client::*;
use crate::definitions::{WIDGETS, definition, widget};

#[test]
fn a_seed_needs_no_order_and_keeps_uids_and_status() {
    let cluster = Cluster::new();
    let mut owner = widget("a", json!({}));
    owner["metadata"] = json!({"name": "a", "uid": "given", "resourceVersion": "99"});
    owner["status"] = json!({"ready": true});
    let reference =
        json!({"apiVersion": "example.com/v1", "kind": "Widget", "name": "a", "uid": "given"});
    let items = json!([{"metadata": {"name": "owned", "ownerReferences": [reference]}}]);
    let list = json!({"apiVersion": "v1", "kind": "ConfigMapList", "items": items});
    let text = format!(
        "\u{feff}# objects\r\n---\r\n{list}\r\n---\r\n---\r\n{owner}\r\n---\r\n{}",
        definition("widgets")
    );
    cluster.seed(text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>()).unwrap();
    assert_eq!(cluster.names(CONFIG_MAPS), ["owned"]);
    assert_eq!(cluster.get(&format!("{WIDGETS}/a")).ok()["status"], json!({"ready": true}));
    cluster.seed(widget("a", json!({"size": 7})).to_string()).unwrap();
    assert_eq!(cluster.get(&format!("{WIDGETS}/a")).ok()["spec"]["size"], 7);
}

#[test]
fn a_dump_keeps_its_age_its_addresses_and_objects_whose_owners_it_lacks() {
    let cluster = Cluster::new();
    let owner = json!({"apiVersion": "v1", "kind": "Secret", "name": "absent", "uid": "absent"});
    let metadata = json!({
        "name": "web", "generation": 5, "ownerReferences": [owner], "finalizers": ["example.com/a"],
        "creationTimestamp": "2020-01-01T00:00:00Z", "deletionTimestamp": "2021-01-01T00:00:00Z",
    });
    let mut web = deployment("web");
    web["metadata"] = metadata.clone();
    let spec = json!({"type": "NodePort", "clusterIP": "10.43.0.10", "ports": [{"port": 53, "nodePort": 53}]});
    let dns = json!({"name": "dns", "ownerReferences": [owner]});
    let dns = json!({"apiVersion": "v1", "kind": "Service", "metadata": dns, "spec": spec});
    let none = json!({"apiVersion": "v1", "kind": "List", "items": null});
    cluster.seed(json!([web, dns, none]).to_string()).unwrap();

    let stored = cluster.get(&format!("{DEPLOYMENTS}/web")).ok();
    for (key, value) in metadata.as_object().unwrap() {
        assert_eq!(&stored["metadata"][key], value);
    }
    let dns = "/api/v1/namespaces/default/services/dns";
    cluster.patch(dns, MERGE, &json!({"metadata": {"labels": {"a": "b"}}})).ok();
    assert_eq!(cluster.get(dns).ok()["spec"]["clusterIP"], "10.43.0.10");
    // An owner that comes after all is a real one, and takes its dependents along.
    cluster.seed("{apiVersion: v1, kind: Secret, metadata: {name: absent, uid: absent}}").unwrap();
    cluster.delete("/api/v1/namespaces/default/secrets/absent").ok();
    cluster.get(dns).refused(404, "NotFound");
}

#[test]
fn a_seed_replaces_what_it_cannot_update() {
    let cluster = Cluster::new();
    let mut watch = cluster.watch(&format!("{CONFIG_MAPS}?watch=1"));
    let frozen = |uid: &str, mode: &str| {
        let metadata = json!({"name": "a", "uid": uid});
        json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "immutable": true, "data": {"mode": mode}})
    };
    for (uid, mode) in [("", "fast"), ("", "fast"), ("", "safe"), ("given", "safe")] {
        cluster.seed(frozen(uid, mode).to_string()).unwrap();
    }
    assert_eq!(summary(&mut watch), ["ADDED a", "DELETED a", "ADDED a", "DELETED a", "ADDED a"]);
    let mut invalid = frozen("", "fast");
    invalid["data"] = json!({"no spaces": ""});
    assert_eq!(cluster.seed(invalid.to_string()).unwrap_err().code(), 422);
    assert_eq!(cluster.get(&format!("{CONFIG_MAPS}/a")).ok()["metadata"]["uid"], "given");
}

#[test]
fn a_seed_draws_no_node_port_that_it_names_later() {
    let service = |name: &str, node_ports: &[u32]| {
        let port = |(at, node_port)| json!({"name": format!("p{at}"), "port": at + 1, "nodePort": node_port});
        let ports = Vec::from_iter(node_ports.iter().enumerate().map(port));
        json!({"apiVersion": "v1", "kind": "Service", "metadata": {"name": name}, "spec": {"type": "NodePort", "ports": ports}})
    };
    let named = service("named", &Vec::from_iter(31000..31300));
    Cluster::new().seed(json!([service("drawn", &[0; 100]), named]).to_string()).unwrap();
}

#[test]
fn a_refused_seed_stores_nothing() {
    let cluster = Cluster::new();
    let before = cluster.version();
    let mut watch = cluster.watch(&format!("/api/v1/configmaps?watch=1&resourceVersion={before}"));
    let good = json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a"}});
    let manifests = json!([definition("widgets"), good, widget("b", json!({"size": 0}))]);
    let status = cluster.seed(manifests.to_string()).unwrap_err();
    assert_eq!(status.code(), 422);
    assert!(status.message().starts_with(r#"cannot seed Widget "b": "#), "{status}");
    assert_eq!((cluster.version(), summary(&mut watch)), (before, vec![]));
    cluster.get(WIDGETS).refused(404, "NotFound");
    assert_eq!(cluster.seed("a: [").unwrap_err().code(), 400);
}

#[test]
fn chosen_requests_fail_and_all_are_seen() {
    let cluster = Cluster::new();
    cluster
        .fail(Failure::new(503).verb("create").resource("configmaps").name("a").times(2))
        .unwrap();
    let codes = ["a", "b", "a", "a"].map(|name| cluster.post(CONFIG_MAPS, &named(name)).code);
    assert_eq!(codes, [503, 201, 503, 201]);
    let seen = cluster.requests();
    assert_eq!(Vec::from_iter(seen.iter().map(|it| it.code)), codes);
    assert_eq!((&*seen[1].verb, &*seen[1].name, &seen[1].body), ("create", "b", &named("b")));
    cluster.clear_requests();
    assert_eq!(cluster.requests(), []);
    for never in [
        Failure::new(200),
        Failure::new(500).verb("post"),
        Failure::new(500).resource("Pod"),
        Failure::new(500).resource("namespace"),
    ] {
        assert_eq!(cluster.fail(never).unwrap_err().code(), 400);
    }
}

#[test]
fn the_same_controls_have_paths() {
    let cluster = Cluster::new();
    cluster.post("/kubepatch/seed", &deployment("web")).ok();
    cluster
        .post("/kubepatch/failures", &json!({"verb": "list", "code": 403, "message": "no"}))
        .ok();
    cluster.post("/kubepatch/failures", &json!({"kind": "Pod"})).refused(400, "BadRequest");
    assert_eq!(cluster.get(DEPLOYMENTS).refused(403, "Forbidden"), "no");
    cluster.delete("/kubepatch/failures").ok();
    assert_eq!(cluster.names(DEPLOYMENTS), ["web"]);
    let seen = cluster.get("/kubepatch/requests").ok();
    assert_eq!((seen.as_array().unwrap().len(), &seen[0]["apiGroup"]), (2, &json!("apps")));
    cluster.delete("/kubepatch/requests").ok();
    assert_eq!(cluster.get("/kubepatch/requests").ok(), json!([]));
}
