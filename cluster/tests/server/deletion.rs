use kubepatch_cluster::Cluster;
use serde_json::{Value, json};

use crate::client::*;
use crate::definitions::{DEFINITIONS, WIDGETS, definition};

fn reference(owner: &Value) -> Value {
    let (name, uid) = (&owner["metadata"]["name"], &owner["metadata"]["uid"]);
    json!({"apiVersion": "v1", "kind": "ConfigMap", "name": name, "uid": uid, "blockOwnerDeletion": true})
}

fn create(cluster: &Cluster, name: &str, owners: &[&Value], finalizers: &[&str]) -> Value {
    let owners: Vec<_> = owners.iter().copied().map(reference).collect();
    let metadata = json!({"name": name, "ownerReferences": owners, "finalizers": finalizers});
    cluster.post(CONFIG_MAPS, &json!({"metadata": metadata})).ok()
}

fn release(cluster: &Cluster, path: &str) {
    cluster.patch(path, MERGE, &json!({"metadata": {"finalizers": null}})).ok();
}

#[test]
fn preconditions_dry_runs_and_finalizers_keep_an_object() {
    let (cluster, path) = (Cluster::new(), &format!("{CONFIG_MAPS}/a"));
    create(&cluster, "a", &[], &["example.com/hold"]);
    let delete = |options: Value| cluster.send("DELETE", path, &[], options.to_string().into());
    delete(json!({"preconditions": {"uid": "other"}})).refused(409, "Conflict");
    delete(json!({"propagationPolicy": "Never"})).refused(422, "Invalid");
    delete(json!({"dryRun": "All"})).refused(400, "BadRequest");
    delete(json!({"dryRun": ["All"]})).ok();
    assert!(cluster.get(path).ok()["metadata"]["deletionTimestamp"].is_null());
    assert!(cluster.delete(path).ok()["metadata"]["deletionTimestamp"].is_string());
    assert_eq!(cluster.names(CONFIG_MAPS), ["a"]);
    release(&cluster, path);
    cluster.delete(path).refused(404, "NotFound");
}

#[test]
fn in_the_background_dependents_follow_their_last_owner() {
    let cluster = Cluster::new();
    let (a, b) = (create(&cluster, "a", &[], &[]), create(&cluster, "b", &[], &[]));
    let shared = create(&cluster, "shared", &[&a, &b], &[]);
    create(&cluster, "leaf", &[&shared], &[]);
    assert_eq!(cluster.delete(&format!("{CONFIG_MAPS}/a")).ok()["status"], "Success");
    let shared = cluster.get(&format!("{CONFIG_MAPS}/shared")).ok();
    assert_eq!(shared["metadata"]["ownerReferences"], json!([reference(&b)]));
    cluster.delete(&format!("{CONFIG_MAPS}/b")).ok();
    create(&cluster, "late", &[&a], &[]);
    assert_eq!(cluster.names(CONFIG_MAPS), [""; 0]);
}

#[test]
fn orphans_stay() {
    let cluster = Cluster::new();
    create(&cluster, "b", &[&create(&cluster, "a", &[], &[])], &[]);
    cluster.delete(&format!("{CONFIG_MAPS}/a?propagationPolicy=Orphan")).ok();
    let list = cluster.get(CONFIG_MAPS).ok();
    assert_eq!(names(&list), ["b"]);
    assert!(list["items"][0]["metadata"]["ownerReferences"].is_null());
}

#[test]
fn in_the_foreground_an_owner_waits_for_its_dependents() {
    let cluster = Cluster::new();
    let b = create(&cluster, "b", &[&create(&cluster, "a", &[], &[])], &[]);
    create(&cluster, "c", &[&b], &["example.com/hold"]);
    cluster.delete(&format!("{CONFIG_MAPS}/a?propagationPolicy=Foreground")).ok();
    let mut watch =
        cluster.watch(&format!("{CONFIG_MAPS}?watch=1&resourceVersion={}", cluster.version()));
    release(&cluster, &format!("{CONFIG_MAPS}/c"));
    assert_eq!(summary(&mut watch), ["DELETED c", "DELETED b", "DELETED a"]);
}

#[test]
fn a_cycle_of_owners_is_collected() {
    let (cluster, path) = (Cluster::new(), &format!("{CONFIG_MAPS}/a"));
    let b = create(&cluster, "b", &[&create(&cluster, "a", &[], &[])], &[]);
    cluster.patch(path, MERGE, &json!({"metadata": {"ownerReferences": [reference(&b)]}})).ok();
    cluster.delete(&format!("{path}?propagationPolicy=Foreground")).ok();
    assert_eq!(cluster.names(CONFIG_MAPS), [""; 0]);
}

#[test]
fn an_owner_that_a_cycle_has_unblocked_goes_first() {
    let (cluster, path) = (Cluster::new(), &format!("{CONFIG_MAPS}/a"));
    let a = create(&cluster, "a", &[], &[]);
    let c = create(&cluster, "c", &[&create(&cluster, "b", &[&a], &[])], &[]);
    let owners = json!({"metadata": {"ownerReferences": [reference(&a), reference(&c)]}});
    cluster.patch(path, MERGE, &owners).ok();
    cluster.delete(&format!("{path}?propagationPolicy=Foreground")).ok();
    // With `b` gone, `c` is deleted in the background, and does not wait for `a`, which blocks itself.
    assert_eq!(cluster.names(CONFIG_MAPS), ["a"]);
}

#[test]
fn a_cycle_unblocks_even_the_references_of_a_custom_resource_that_did_not_block() {
    let (cluster, path) = (Cluster::new(), &format!("{CONFIG_MAPS}/a"));
    cluster.post(DEFINITIONS, &definition("widgets")).ok();
    let a = create(&cluster, "a", &[], &[]);
    let mut to_a = reference(&a);
    to_a.as_object_mut().unwrap().remove("blockOwnerDeletion");
    let metadata = json!({"name": "w", "ownerReferences": [to_a]});
    let widget = json!({"apiVersion": "example.com/v1", "kind": "Widget", "metadata": metadata});
    let mut to_widget = reference(&cluster.post(WIDGETS, &widget).ok());
    (to_widget["apiVersion"], to_widget["kind"]) = ("example.com/v1".into(), "Widget".into());
    let owners = json!({"metadata": {"ownerReferences": [reference(&a), to_widget]}});
    cluster.patch(path, MERGE, &owners).ok();
    cluster.delete(&format!("{path}?propagationPolicy=Foreground")).ok();
    let widget = cluster.get(&format!("{WIDGETS}/w")).ok();
    assert_eq!(widget["metadata"]["ownerReferences"][0]["blockOwnerDeletion"], false);
}

#[test]
fn a_collection_is_deleted_by_its_selector() {
    let cluster = Cluster::new();
    for name in ["a", "b", "c"] {
        create(&cluster, name, &[], &[]);
    }
    let deleted = cluster.delete(&format!("{CONFIG_MAPS}?fieldSelector=metadata.name!=b")).ok();
    assert_eq!(names(&deleted), ["a", "c"]);
    assert_eq!(cluster.names(CONFIG_MAPS), ["b"]);
}

#[test]
fn a_namespace_goes_after_its_contents() {
    let (cluster, shop) = (Cluster::new(), &format!("{NAMESPACES}/shop"));
    let maps = &format!("{shop}/configmaps");
    cluster.post(NAMESPACES, &named("shop")).ok();
    cluster.delete(&format!("{shop}/serviceaccounts/default")).ok();
    assert_eq!(cluster.names(&format!("{shop}/serviceaccounts")), ["default"]);
    cluster.post(maps, &named("a")).ok();
    cluster
        .post(maps, &json!({"metadata": {"name": "b", "finalizers": ["example.com/hold"]}}))
        .ok();
    assert_eq!(cluster.delete(shop).ok()["status"]["phase"], "Terminating");
    assert_eq!(cluster.names(maps), ["b"]);
    let waiting = &cluster.get(shop).ok()["status"]["conditions"][3];
    assert_eq!(
        waiting["message"],
        "Some resources are remaining: configmaps. has 1 resource instances"
    );
    cluster.post(maps, &named("c")).refused(403, "Forbidden");
    release(&cluster, &format!("{maps}/b"));
    cluster.get(shop).refused(404, "NotFound");
    cluster.delete(&format!("{NAMESPACES}/default")).refused(403, "Forbidden");
}

#[test]
fn only_a_pod_on_a_node_has_a_grace_period() {
    let (cluster, pods) = (Cluster::new(), "/api/v1/namespaces/default/pods");
    for (name, node) in [("pending", ""), ("running", "node-1")] {
        let spec = json!({"nodeName": node, "containers": [{"name": "a", "image": "a"}]});
        cluster.post(pods, &json!({"metadata": {"name": name}, "spec": spec})).ok();
    }
    cluster.delete(pods).ok();
    let list = cluster.get(pods).ok();
    assert_eq!(names(&list), ["running"]);
    assert_eq!(list["items"][0]["metadata"]["deletionGracePeriodSeconds"], 30);
    cluster.delete(&format!("{pods}/running?gracePeriodSeconds=0")).ok();
    assert_eq!(cluster.names(pods), [""; 0]);
}

#[test]
fn a_namespaces_pods_go_before_all_else() {
    let (cluster, shop) = (Cluster::new(), &format!("{NAMESPACES}/shop"));
    cluster.post(NAMESPACES, &named("shop")).ok();
    cluster.post(&format!("{shop}/configmaps"), &named("a")).ok();
    let metadata = json!({"name": "a", "finalizers": ["example.com/hold"]});
    let spec = json!({"containers": [{"name": "a", "image": "a"}]});
    cluster.post(&format!("{shop}/pods"), &json!({"metadata": metadata, "spec": spec})).ok();
    cluster.delete(shop).ok();
    assert_eq!(cluster.names(&format!("{shop}/configmaps")), ["a"]);
    release(&cluster, &format!("{shop}/pods/a"));
    cluster.get(shop).refused(404, "NotFound");
}

#[test]
fn a_deleted_namespace_keeps_its_contents_until_somebody_looks() {
    let (namespace, maps) = ("/api/v1/namespaces/shop", "/api/v1/namespaces/shop/configmaps");
    let deleted = || {
        let cluster = Cluster::new();
        cluster.post("/api/v1/namespaces", &named("shop")).ok();
        cluster.post(maps, &named("a")).ok();
        cluster.delete(namespace).ok();
        cluster
    };
    let cluster = deleted();
    cluster.get("/apis").ok();
    cluster.post(maps, &named("b")).refused(403, "Forbidden");
    cluster.delete(&format!("{maps}/a")).ok();
    cluster.get(namespace).refused(404, "NotFound");
    // A client that only tries again must not wait for ever.
    deleted().delete(namespace).refused(404, "NotFound");
    deleted().post("/api/v1/namespaces", &named("shop")).ok();

    let cluster = Cluster::new();
    cluster.post("/api/v1/namespaces", &named("shop")).ok();
    let mut watch = cluster.watch("/api/v1/namespaces?watch=1");
    cluster.delete(namespace).ok();
    assert_eq!(summary(&mut watch).pop().unwrap(), "DELETED shop");
}

#[test]
fn an_events_failed_precondition_names_no_group() {
    let cluster = Cluster::new();
    let event = json!({"metadata": {"name": "a"}, "involvedObject": {"namespace": "default"}});
    cluster.post("/api/v1/namespaces/default/events", &event).ok();
    let path = "/apis/events.k8s.io/v1/namespaces/default/events/a";
    let options = json!({"preconditions": {"uid": "other"}}).to_string();
    let refusal = cluster.send("DELETE", path, &[], options.into()).refused(409, "Conflict");
    assert!(refusal.starts_with(r#"Operation cannot be fulfilled on Event "a""#));
}

#[test]
fn with_no_controllers_nothing_is_collected_or_emptied() {
    let cluster = Cluster::builder().controllers(kubepatch_cluster::Controllers::None).build();
    let owner = json!({"apiVersion": "v1", "kind": "Secret", "name": "absent", "uid": "1"});
    let dependent = json!({"metadata": {"name": "a", "ownerReferences": [owner]}});
    cluster.post(NAMESPACES, &named("shop")).ok();
    cluster.post("/api/v1/namespaces/shop/configmaps", &dependent).ok();
    cluster.delete("/api/v1/namespaces/shop").ok();
    assert_eq!(cluster.names("/api/v1/namespaces/shop/configmaps"), ["a"]);
    assert_eq!(cluster.names("/api/v1/serviceaccounts"), [""; 0]);
}

#[test]
fn a_deleted_claim_stays_while_a_scheduled_pod_mounts_it() {
    const CLAIMS: &str = "/api/v1/namespaces/default/persistentvolumeclaims";
    let cluster = Cluster::new();
    cluster
        .seed(
            "
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: data, finalizers: [kubernetes.io/pvc-protection]}
spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
---
apiVersion: v1
kind: Pod
metadata: {name: web}
spec:
  nodeName: node
  containers: [{name: web, image: web}]
  volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]
",
        )
        .unwrap();
    cluster.delete(&format!("{CLAIMS}/data")).ok();
    assert_eq!(cluster.names(CLAIMS), ["data"]);
    cluster.delete("/api/v1/namespaces/default/pods/web?gracePeriodSeconds=0").ok();
    assert_eq!(cluster.names(CLAIMS), [""; 0]);
}
