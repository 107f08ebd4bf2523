//! Admission over the store, and the controllers that go with it.

use kubepatch_cluster::{Cluster, Controllers};
use serde_json::{Value, json};

use crate::client::{Client, MERGE};

const PODS: &str = "/api/v1/namespaces/default/pods";
const CLAIMS: &str = "/api/v1/namespaces/default/persistentvolumeclaims";
const QUOTAS: &str = "/api/v1/namespaces/default/resourcequotas";

fn pod(name: &str, account: &str) -> Value {
    let container =
        json!({"name": "app", "image": "app", "resources": {"requests": {"cpu": "400m"}}});
    let spec = json!({"serviceAccountName": account, "containers": [container]});
    json!({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": name}, "spec": spec})
}

#[test]
fn a_pod_needs_its_account_and_gets_its_token() {
    let cluster = Cluster::new();
    let refusal = cluster.post(PODS, &pod("a", "web")).refused(403, "Forbidden");
    assert!(refusal.ends_with(r#"serviceaccount "web" not found"#), "{refusal}");
    let stored = cluster.post(PODS, &pod("a", "")).ok();
    let volume = stored["spec"]["volumes"][0]["name"].as_str().unwrap();
    assert!(volume.starts_with("kube-api-access-") && !volume.ends_with("xxxxx"), "{volume}");
}

#[test]
fn a_quota_follows_what_is_created_and_deleted() {
    let cluster = Cluster::builder().controllers(Controllers::Workloads).build();
    cluster.post(PODS, &pod("a", "")).ok();
    let hard = json!({"requests.cpu": "1", "services": "3"});
    cluster.post(QUOTAS, &json!({"metadata": {"name": "budget"}, "spec": {"hard": hard}})).ok();
    cluster.post(PODS, &pod("b", "")).ok();
    let status = &cluster.get(&format!("{QUOTAS}/budget")).ok()["status"];
    assert_eq!(*status, json!({"hard": hard, "used": {"requests.cpu": "800m", "services": "1"}}));

    let refusal = cluster.post(PODS, &pod("c", "")).refused(403, "Forbidden");
    assert!(refusal.contains("exceeded quota: budget"), "{refusal}");
    cluster
        .patch(&format!("{PODS}/a/status"), MERGE, &json!({"status": {"phase": "Succeeded"}}))
        .ok();
    cluster.post(PODS, &pod("c", "")).ok();
    cluster.delete(&format!("{PODS}/b")).ok();
    cluster.post(PODS, &pod("d", "")).ok();
}

#[test]
fn a_status_that_a_test_wrote_only_grows() {
    let cluster = Cluster::builder().controllers(Controllers::Workloads).build();
    cluster
        .post(QUOTAS, &json!({"metadata": {"name": "budget"}, "spec": {"hard": {"pods": "5"}}}))
        .ok();
    let status = json!({"status": {"hard": {"pods": "5"}, "used": {"pods": "4"}}});
    cluster.patch(&format!("{QUOTAS}/budget/status?fieldManager=test"), MERGE, &status).ok();
    cluster.post(&format!("{PODS}?dryRun=All"), &pod("a", "")).ok();
    cluster.post(PODS, &pod("a", "")).ok();
    cluster.delete(&format!("{PODS}/a")).ok();
    cluster.post(PODS, &pod("b", "")).refused(403, "Forbidden");
}

#[test]
fn a_protected_claim_goes_when_it_is_deleted() {
    let cluster = Cluster::new();
    let spec =
        json!({"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}});
    let stored = cluster.post(CLAIMS, &json!({"metadata": {"name": "a"}, "spec": spec})).ok();
    assert_eq!(stored["metadata"]["finalizers"], json!(["kubernetes.io/pvc-protection"]));
    let dropping = json!({"metadata": {"finalizers": null}});
    let answered = cluster.patch(&format!("{CLAIMS}/a"), MERGE, &dropping).ok();
    assert_eq!(answered["metadata"]["finalizers"], Value::Null);
    let restored = cluster.get(&format!("{CLAIMS}/a")).ok();
    assert_eq!(restored["metadata"]["finalizers"], stored["metadata"]["finalizers"]);
    cluster.delete(&format!("{CLAIMS}/a")).ok();
    assert_eq!(cluster.names(CLAIMS), [""; 0]);
}

#[test]
fn a_seed_may_name_what_it_lacks_and_a_dump_is_not_admitted_again() {
    let cluster = Cluster::new();
    let mut dumped = pod("dumped", "web");
    dumped["metadata"]["uid"] = "1".into();
    cluster.seed(json!([pod("written", "web"), dumped]).to_string()).unwrap();
    let priority = |name| cluster.get(&format!("{PODS}/{name}")).ok()["spec"]["priority"].clone();
    assert_eq!((priority("written"), priority("dumped")), (json!(0), Value::Null));
}
