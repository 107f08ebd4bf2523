//! Bindings, evictions and token requests.

use kubepatch_cluster::Cluster;
use serde_json::{Value, json};

use crate::client::{Answer, Client, MERGE, named};

const PODS: &str = "/api/v1/namespaces/default/pods";
const BUDGETS: &str = "/apis/policy/v1/namespaces/default/poddisruptionbudgets";
const TOKEN: &str = "/api/v1/namespaces/default/serviceaccounts/default/token";

fn create_pod(cluster: &Cluster, name: &str) {
    let metadata = json!({"name": name, "labels": {"app": "web"}});
    let spec = json!({"serviceAccountName": "default", "containers": [{"name": "main", "image": "nginx:1"}]});
    cluster.post(PODS, &json!({"metadata": metadata, "spec": spec})).ok();
}

fn bind(cluster: &Cluster, name: &str) -> Answer {
    let binding = json!({"metadata": {"name": name}, "target": {"name": "node-1"}});
    cluster.post(&format!("{PODS}/{name}/binding"), &binding)
}

fn run_pod(cluster: &Cluster, name: &str) {
    create_pod(cluster, name);
    bind(cluster, name).ok();
    let status = json!({"status": {"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]}});
    cluster.patch(&format!("{PODS}/{name}/status"), MERGE, &status).ok();
}

#[test]
fn a_pod_is_bound_once() {
    let cluster = Cluster::new();
    bind(&cluster, "a").refused(404, "NotFound");
    create_pod(&cluster, "a");
    let zone = json!({"topology.kubernetes.io/zone": "north"});
    cluster.post("/api/v1/nodes", &json!({"metadata": {"name": "node-1", "labels": zone}})).ok();
    assert_eq!(bind(&cluster, "a").code, 201);
    let pod = cluster.get(&format!("{PODS}/a")).ok();
    assert_eq!(pod["spec"]["nodeName"], "node-1");
    assert_eq!(pod["metadata"]["labels"]["topology.kubernetes.io/zone"], "north");
    assert_eq!(pod["status"]["conditions"][0]["type"], "PodScheduled");
    assert!(
        bind(&cluster, "a")
            .refused(409, "Conflict")
            .ends_with(r#"already assigned to node "node-1""#)
    );
    cluster.get(&format!("{PODS}/a/binding")).refused(405, "MethodNotAllowed");
}

#[test]
fn an_eviction_takes_one_disruption_from_the_budget() {
    let cluster = Cluster::new();
    run_pod(&cluster, "a");
    run_pod(&cluster, "b");
    create_pod(&cluster, "pending");
    let spec = json!({"minAvailable": 1, "selector": {"matchLabels": {"app": "web"}}});
    cluster.post(BUDGETS, &json!({"metadata": {"name": "web"}, "spec": spec})).ok();
    let evict = |name, query| cluster.post(&format!("{PODS}/{name}/eviction{query}"), &named(name));
    evict("a", "").refused(429, "TooManyRequests");

    let counts = json!({"observedGeneration": 1, "disruptionsAllowed": 1, "currentHealthy": 2, "desiredHealthy": 1});
    cluster.patch(&format!("{BUDGETS}/web/status"), MERGE, &json!({"status": counts})).ok();
    evict("b", "?dryRun=All").ok();
    evict("a", "").ok();
    let evicted = cluster.get(&format!("{PODS}/a")).ok();
    assert!(evicted["metadata"]["deletionTimestamp"].is_string());
    assert_eq!(evicted["status"]["conditions"][1]["reason"], "EvictionByEvictionAPI");
    let status = &cluster.get(&format!("{BUDGETS}/web")).ok()["status"];
    assert!(status["disruptionsAllowed"] == 0 && status["disruptedPods"]["a"].is_string());

    let refusal = evict("b", "");
    assert_eq!(refusal.body["details"]["causes"][0]["reason"], "DisruptionBudget");
    refusal.refused(429, "TooManyRequests");
    evict("pending", "").ok();
    assert_eq!(cluster.names(PODS), ["a", "b"]);
}

fn review(cluster: &Cluster, token: &Value, audiences: &[&str]) -> Value {
    let review = json!({"spec": {"token": token, "audiences": audiences}});
    cluster.post("/apis/authentication.k8s.io/v1/tokenreviews", &review).ok()["status"].clone()
}

#[test]
fn a_token_is_good_for_its_audience_while_its_object_exists() {
    let cluster = Cluster::new();
    create_pod(&cluster, "a");
    let spec = json!({"audiences": ["vault"], "boundObjectRef": {"kind": "Pod", "apiVersion": "v1", "name": "a"}});
    let token = &cluster.post(TOKEN, &json!({"spec": spec})).ok()["status"]["token"];

    let user = &review(&cluster, token, &["vault"])["user"];
    assert_eq!(user["username"], "system:serviceaccount:default:default");
    assert_eq!(user["extra"]["authentication.kubernetes.io/pod-name"], json!(["a"]));
    assert_eq!(review(&cluster, token, &[])["authenticated"], Value::Null);
    let forged = json!(format!("{}A", token.as_str().unwrap()));
    assert_eq!(review(&cluster, &forged, &["vault"])["authenticated"], Value::Null);
    cluster.delete(&format!("{PODS}/a")).ok();
    assert_eq!(review(&cluster, token, &["vault"])["authenticated"], Value::Null);

    cluster.post(TOKEN, &json!({"spec": {"expirationSeconds": 1}})).refused(422, "Invalid");
    cluster.post(TOKEN, &json!({"spec": spec})).refused(404, "NotFound");
}
