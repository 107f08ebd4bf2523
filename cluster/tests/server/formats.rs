//! What Go's clients send and ask for. `cluster/clients` runs the clients themselves.

use kubepatch_cluster::Cluster;
use serde_json::json;

use crate::client::*;
use crate::definitions::definition;

const PROTOBUF: [(&str, &str); 1] = [("content-type", "application/vnd.kubernetes.protobuf")];
const CONFIG_MAP: &[u8] = b"k8s\0\x0a\x0f\x0a\x02v1\x12\x09ConfigMap\x12\x05\x0a\x03\x0a\x01a";
const DEFINITIONS: &str = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions";

#[test]
fn a_protobuf_body_is_stored_and_logged_as_json() {
    let cluster = Cluster::new();
    let send = |path, body: &[u8]| cluster.send("POST", path, &PROTOBUF, body.into());
    send(CONFIG_MAPS, CONFIG_MAP).ok();
    let seen = &cluster.requests()[0];
    assert_eq!(seen.name, "a");
    assert_eq!(
        seen.body,
        json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a"}})
    );

    send(CONFIG_MAPS, &CONFIG_MAP[..25]).refused(400, "BadRequest");
    send(DEPLOYMENTS, CONFIG_MAP).refused(400, "BadRequest");
    cluster.post(DEFINITIONS, &definition("widgets")).ok();
    let widgets = "/apis/example.com/v1/namespaces/default/widgets";
    send(widgets, CONFIG_MAP).refused(415, "UnsupportedMediaType");
    assert_eq!(cluster.names(CONFIG_MAPS), ["a"]);
}

#[test]
fn openapi_follows_the_definitions() {
    let cluster = Cluster::new();
    let url = || {
        cluster.get("/openapi/v3").ok()["paths"]["apis/example.com/v1"]["serverRelativeURL"].take()
    };
    cluster.post(DEFINITIONS, &definition("widgets")).ok();
    let path = url().as_str().unwrap().to_owned();
    let document = cluster.get(&path).ok();
    let [(_, widget)] = Vec::from_iter(
        document["components"]["schemas"]
            .as_object()
            .unwrap()
            .iter()
            .filter(|(name, _)| name.starts_with("com.example.v1.")),
    )[..] else {
        panic!("{document}")
    };
    assert_eq!(widget["properties"]["spec"]["properties"]["size"]["default"], 2);

    cluster.delete(&format!("{DEFINITIONS}/widgets.example.com")).ok();
    assert!(url().is_null());
    cluster.get(&path).refused(404, "NotFound");
    assert_eq!(cluster.get("/openapi/v2").code, 200);
}

#[test]
fn a_table_is_paged_and_holds_what_is_asked_for() {
    let cluster = Cluster::new();
    let accept = [("accept", "application/json;as=Table;v=v1;g=meta.k8s.io")];
    let list =
        |query| cluster.send("GET", &format!("{NAMESPACES}?limit=1&{query}"), &accept, Vec::new());
    let table = list("").ok();
    assert!(table["metadata"]["continue"].is_string());
    assert_eq!(table["rows"][0]["cells"].as_array().unwrap()[..2], ["default", "Active"]);
    assert_eq!(table["rows"][0]["object"]["kind"], "PartialObjectMetadata");
    assert_eq!(list("includeObject=Object").ok()["rows"][0]["object"]["kind"], "Namespace");
    assert!(list("includeObject=None").ok()["rows"][0]["object"].is_null());
    list("includeObject=All").refused(400, "BadRequest");
}
