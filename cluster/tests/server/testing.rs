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
    for never in
        [Failure::new(200), Failure::new(500).verb("post"), Failure::new(500).resource("Pod")]
    {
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
