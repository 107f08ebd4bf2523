use kubepatch_cluster::Cluster;
use serde_json::json;

use crate::client::*;

fn cluster_with(names: &[&str]) -> Cluster {
    let cluster = Cluster::new();
    for name in names {
        cluster
            .post(CONFIG_MAPS, &json!({"metadata": {"name": name, "labels": {"id": name}}}))
            .ok();
    }
    cluster
}

#[test]
fn it_starts_with_the_usual_namespaces_and_their_accounts() {
    let cluster = Cluster::new();
    assert_eq!(
        cluster.names(NAMESPACES),
        ["default", "kube-node-lease", "kube-public", "kube-system"]
    );
    assert_eq!(cluster.names("/api/v1/serviceaccounts"), ["default"; 4]);
    assert_eq!(cluster.names("/api/v1/services"), ["kubernetes"]);
}

#[test]
fn selectors_choose_by_label_and_by_field() {
    let cluster = cluster_with(&["c", "a", "b"]);
    let select = |query| cluster.names(&format!("{CONFIG_MAPS}?{query}"));
    assert_eq!(select("labelSelector=id+in+(a,c)"), ["a", "c"]);
    assert_eq!(select("fieldSelector=metadata.name!=a,metadata.namespace==default"), ["b", "c"]);
    assert_eq!(cluster.names("/api/v1/services?fieldSelector=spec.type=ClusterIP"), ["kubernetes"]);
    assert_eq!(cluster.names("/api/v1/services?fieldSelector=spec.type=NodePort"), [""; 0]);
    for query in
        ["fieldSelector=data.a=b", "fieldSelector=a", "labelSelector=a+b", "limit=x", "continue=x"]
    {
        cluster.get(&format!("{CONFIG_MAPS}?{query}")).refused(400, "BadRequest");
    }
}

#[test]
fn pages_show_one_moment() {
    let cluster = cluster_with(&["a", "b", "c", "d"]);
    let first = cluster.get(&format!("{CONFIG_MAPS}?limit=2")).ok();
    assert_eq!(names(&first), ["a", "b"]);
    assert_eq!(first["metadata"]["remainingItemCount"], 2);
    assert!(first["items"][0]["kind"].is_null());
    cluster.delete(&format!("{CONFIG_MAPS}/c")).ok();
    cluster.post(CONFIG_MAPS, &named("e")).ok();
    for value in ["1", "2"] {
        cluster.patch(&format!("{CONFIG_MAPS}/d"), MERGE, &json!({"data": {"a": value}})).ok();
    }
    let token = first["metadata"]["continue"].as_str().unwrap();
    let second = cluster.get(&format!("{CONFIG_MAPS}?limit=2&continue={token}")).ok();
    assert_eq!(names(&second), ["c", "d"]);
    assert!(second["items"][1]["data"].is_null());
    assert_eq!(
        second["metadata"],
        json!({"resourceVersion": first["metadata"]["resourceVersion"]})
    );
    cluster.get(&format!("{CONFIG_MAPS}?resourceVersion=999")).refused(504, "Timeout");
    cluster.get(&format!("{CONFIG_MAPS}?resourceVersionMatch=Exact")).refused(422, "Invalid");
}

#[test]
fn a_limit_makes_a_version_exact_unless_the_list_names_one_object() {
    let cluster = cluster_with(&["a"]);
    let earlier = format!("{CONFIG_MAPS}?limit=5&resourceVersion={}", cluster.version());
    cluster.delete(&format!("{CONFIG_MAPS}/a")).ok();
    assert_eq!(cluster.names(&earlier), ["a"]);
    assert!(cluster.names(&format!("{earlier}&fieldSelector=metadata.name%3Da")).is_empty());
}

#[test]
fn metadata_alone_can_be_asked_for() {
    let cluster = cluster_with(&["a"]);
    let list = |accept| cluster.send("GET", CONFIG_MAPS, &[("accept", accept)], Vec::new());
    let partial = list("application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1").ok();
    assert_eq!(partial["items"][0]["kind"], "PartialObjectMetadata");
    assert_eq!(names(&partial), ["a"]);
    list("text/html").refused(406, "NotAcceptable");
}

#[test]
fn both_groups_have_the_same_events() {
    let cluster = Cluster::new();
    let about = json!({"kind": "Pod", "name": "p", "namespace": "default"});
    let event = json!({"metadata": {"name": "a"}, "involvedObject": about, "message": "hello"});
    cluster.post("/api/v1/namespaces/default/events", &event).ok();
    let list = cluster.get("/apis/events.k8s.io/v1/events?fieldSelector=regarding.name=p").ok();
    assert_eq!(
        (&list["items"][0]["note"], &list["items"][0]["regarding"]),
        (&json!("hello"), &about)
    );
}

#[test]
fn a_list_of_one_name_has_no_next_page() {
    let path = &format!("{NAMESPACES}?fieldSelector=metadata.name=default&limit=1");
    assert!(Cluster::new().get(path).ok()["metadata"]["continue"].is_null());
}

#[test]
fn a_list_refuses_what_its_kind_or_its_shape_does_not_have() {
    let cluster = Cluster::new();
    let refusal = |path: &str| cluster.get(path).refused(400, "BadRequest");
    assert!(refusal("/apis/apps/v1/replicasets?fieldSelector=status.replicas=1").contains("only"));
    assert_eq!(
        refusal("/api/v1/nodes?fieldSelector=metadata.namespace=a"),
        "field label not supported: metadata.namespace"
    );
    assert_eq!(refusal("/api/v1/nodes?fieldSelector=b=1,a=1"), "field label not supported: a");
    refusal("/api/v1/nodes?timeoutSeconds=soon");
    let list_as = |kind| {
        let accept = &format!("application/json;as={kind};g=meta.k8s.io;v=v1");
        cluster.send("GET", CONFIG_MAPS, &[("accept", accept)], Vec::new())
    };
    list_as("PartialObjectMetadata").refused(406, "NotAcceptable");
    assert_eq!(list_as("PartialObjectMetadataList").ok().get("items"), Some(&json!(null)));
}

#[test]
fn a_daemon_sets_metadata_alone_has_no_template_generation() {
    let (cluster, sets) = (Cluster::new(), "/apis/apps/v1/namespaces/default/daemonsets");
    let mut set = deployment("a");
    set["kind"] = "DaemonSet".into();
    assert!(cluster.post(sets, &set).ok()["metadata"]["annotations"].is_object());
    let accept = ("accept", "application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1");
    let partial = cluster.send("GET", &format!("{sets}/a"), &[accept], Vec::new()).ok();
    assert!(partial["metadata"]["annotations"].is_null());
}
