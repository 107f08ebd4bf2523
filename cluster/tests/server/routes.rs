use kubepatch::Release;
use kubepatch_cluster::Cluster;
use serde_json::json;

use crate::client::*;

#[test]
fn every_resource_that_discovery_lists_can_be_listed_on_every_release() {
    for minor in 31..=37 {
        let cluster = Cluster::for_release(&Release::new(&format!("1.{minor}")).unwrap());
        assert_eq!(cluster.get("/version").ok()["gitVersion"], format!("v1.{minor}.0"));
        let groups = cluster.get("/apis").ok();
        let versions = groups["groups"]
            .as_array()
            .unwrap()
            .iter()
            .flat_map(|it| it["versions"].as_array().unwrap());
        let paths = versions.map(|it| format!("/apis/{}", it["groupVersion"].as_str().unwrap()));
        let mut count = 0;
        for path in paths.chain(["/api/v1".to_owned()]) {
            for resource in cluster.get(&path).ok()["resources"].as_array().unwrap() {
                let [name, kind] = ["name", "kind"].map(|key| resource[key].as_str().unwrap());
                if !name.contains('/') {
                    assert_eq!(
                        cluster.get(&format!("{path}/{name}")).ok()["kind"],
                        format!("{kind}List")
                    );
                    count += 1;
                }
            }
        }
        assert!(count > 45, "{count}");
    }
}

#[test]
fn discovery_prefers_the_highest_version_and_gives_short_names() {
    let cluster = Cluster::new();
    assert_eq!(cluster.get("/apis/autoscaling").ok()["preferredVersion"]["version"], "v2");
    let apps = cluster.get("/apis/apps/v1/").ok();
    let find = |name: &str| {
        apps["resources"].as_array().unwrap().iter().find(|it| it["name"] == name).unwrap()
    };
    assert_eq!(find("deployments")["shortNames"], json!(["deploy"]));
    assert_eq!(find("deployments/scale")["kind"], "Scale");
}

#[test]
fn what_is_not_there_is_never_a_success() {
    let cluster = Cluster::new();
    for (method, path, code) in [
        ("GET", "/apis/example.com/v1", 404),
        ("GET", "/api/v1/widgets", 404),
        ("GET", "/api/v1/configmaps/a", 404),
        ("GET", "/api/v1/namespaces/default/nodes", 404),
        ("GET", "/api/v1/namespaces/default/configmaps/a/status", 404),
        ("GET", "/api/v1/namespaces/default/services/kubernetes/status/a", 404),
        ("POST", "/api/v1/configmaps", 405),
        ("POST", "/api/v1/namespaces/default/configmaps/a", 405),
        ("PUT", CONFIG_MAPS, 405),
        ("DELETE", NAMESPACES, 405),
        ("POST", "/version", 405),
        ("GET", "/api/v1/namespaces/default/pods/a/log", 501),
        ("POST", "/api/v1/namespaces/default/pods/a/exec", 501),
        ("POST", "/apis/authorization.k8s.io/v1/selfsubjectaccessreviews", 501),
    ] {
        let answer = cluster.send(method, path, &[], Vec::new());
        assert_eq!(
            (answer.code, &answer.body["kind"]),
            (code, &json!("Status")),
            "{method} {path}"
        );
    }
}

#[test]
fn discovery_describes_the_release() {
    let cluster = Cluster::new();
    assert_eq!(cluster.get("/version").ok()["emulationMinor"], "34");
    assert!(!cluster.get("/apis/storage.k8s.io/v1").ok().to_string().contains("csinodes/status"));
}
