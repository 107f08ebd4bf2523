use kubepatch_cluster::Cluster;
use serde_json::{Value, json};

use crate::client::*;

const SERVICES: &str = "/api/v1/namespaces/default/services";

fn service(name: &str, spec: Value) -> Value {
    json!({"metadata": {"name": name}, "spec": spec})
}

fn two_protocols(kind: &str) -> Value {
    let ports =
        ["TCP", "UDP"].map(|it| json!({"name": it.to_lowercase(), "port": 53, "protocol": it}));
    service("a", json!({"type": kind, "ports": ports}))
}

fn node_ports(service: &Value) -> [&Value; 2] {
    [0, 1].map(|index| &service["spec"]["ports"][index]["nodePort"])
}

fn blamed(answer: Answer) -> Vec<Value> {
    let causes = answer.body["details"]["causes"].as_array().unwrap();
    causes.iter().map(|cause| cause["field"].clone()).collect()
}

#[test]
fn protocols_share_a_node_port_only_in_a_new_service() {
    let (cluster, path) = (Cluster::new(), &format!("{SERVICES}/a"));
    let created = cluster.post(SERVICES, &two_protocols("NodePort")).ok();
    assert_eq!(node_ports(&created)[0], node_ports(&created)[1]);
    cluster.put(path, &two_protocols("ClusterIP")).ok();
    let updated = cluster.put(path, &two_protocols("NodePort")).ok();
    assert_ne!(node_ports(&updated)[0], node_ports(&updated)[1]);
}

#[test]
fn a_dry_run_gets_placeholders() {
    let answer =
        Cluster::new().post(&format!("{SERVICES}?dryRun=All"), &two_protocols("NodePort")).ok();
    assert_eq!(answer["spec"]["clusterIP"], "10.96.0.0");
    assert_eq!(node_ports(&answer)[0], 32769);
}

#[test]
fn what_is_unavailable_is_blamed_as_by_a_real_server() {
    let cluster = Cluster::new();
    let post = |mut spec: Value| {
        spec["ports"] = json!([{"port": 80}]);
        cluster.post(SERVICES, &service("a", spec))
    };
    assert_eq!(blamed(post(json!({"clusterIP": "fd00::1"}))), ["spec.clusterIPs[0]"]);
    assert_eq!(
        blamed(post(json!({"clusterIP": "10.96.0.9", "ipFamilies": ["IPv6"]}))),
        ["spec.clusterIPs[0]"]
    );
    assert_eq!(
        blamed(post(json!({"ipFamilyPolicy": "RequireDualStack", "ipFamilies": ["IPv6"]}))),
        ["spec.ipFamilyPolicy", "spec.ipFamilies[0]"]
    );
    post(json!({"type": "LoadBalancer", "externalTrafficPolicy": "Local", "healthCheckNodePort": 80}))
        .refused(500, "InternalError");
    post(json!({})).ok();
    let taken = json!({"spec": {"clusterIP": "10.96.0.1"}});
    assert_eq!(
        blamed(cluster.patch(&format!("{SERVICES}/a"), MERGE, &taken)),
        ["spec.clusterIPs[0]"]
    );
}

#[test]
fn an_ignored_field_draws_a_warning() {
    let spec = json!({"externalName": "example.com", "ports": [{"port": 80}]});
    assert_eq!(
        Cluster::new().post(SERVICES, &service("a", spec)).warnings,
        [r#"299 - "spec.externalName is ignored when spec.type is not \"ExternalName\"""#]
    );
}

#[test]
fn endpoints_go_with_their_service() {
    let (cluster, endpoints) = (Cluster::new(), "/api/v1/namespaces/default/endpoints");
    cluster.post(SERVICES, &two_protocols("ClusterIP")).ok();
    for name in ["a", "b"] {
        cluster.post(endpoints, &named(name)).ok();
    }
    cluster.delete(&format!("{SERVICES}/a")).ok();
    assert_eq!(cluster.names(endpoints), ["b"]);
}
