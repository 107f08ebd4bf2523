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
                if resource["verbs"] != json!(["create"]) && !name.contains('/') {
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
        ("GET", "/api/v1/componentstatuses", 501),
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
    assert_eq!(cluster.get("/version").ok()["emulationMinor"], "37");
    assert!(cluster.get("/apis/storage.k8s.io/v1").ok().to_string().contains("csinodes/status"));
}

#[test]
fn aggregated_discovery_has_every_group_in_one_answer() {
    let aggregated = "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList";
    let cluster = Cluster::new();
    let get = |path, accept| cluster.send("GET", path, &[("accept", accept)], Vec::new()).ok();
    let find = |list: &serde_json::Value, pointer: &str, name: &str| {
        let mut items = list.as_array().unwrap().iter();
        items.find(|it| it.pointer(pointer).is_some_and(|it| it == name)).unwrap().clone()
    };
    let groups = get("/apis", aggregated)["items"].take();
    let listed = cluster.get("/apis").ok()["groups"].take();
    assert_eq!(groups.as_array().unwrap().len(), listed.as_array().unwrap().len());
    let apps = find(&groups, "/metadata/name", "apps");
    let deployments = find(&apps["versions"][0]["resources"], "/resource", "deployments");
    assert_eq!(deployments["scope"], "Namespaced");
    assert_eq!(deployments["shortNames"], json!(["deploy"]));
    let scale = find(&deployments["subresources"], "/subresource", "scale");
    assert_eq!(
        scale["responseKind"],
        json!({"group": "autoscaling", "version": "v1", "kind": "Scale"})
    );
    assert_eq!(get("/api", aggregated)["items"][0]["versions"][0]["version"], "v1");
    let older = "application/json;g=apidiscovery.k8s.io;v=v2beta1;as=APIGroupDiscoveryList,application/json";
    assert_eq!(get("/apis", older)["kind"], "APIGroupList");
}

#[test]
fn a_client_that_asks_for_yaml_gets_it_except_in_a_watch() {
    let cluster = Cluster::new();
    let get = |path| cluster.send("GET", path, &[("accept", "application/yaml")], Vec::new());
    for path in ["/api/v1/namespaces/default", NAMESPACES, "/api/v1/namespaces/absent", "/version"]
    {
        let text = get(path).body.as_str().unwrap().to_owned();
        assert_eq!(kubepatch::load_yaml(text).unwrap(), [cluster.get(path).body]);
    }
    assert_eq!(get("/api/v1/namespaces?watch=true").code, 406);
}

#[test]
fn openapi_v2_has_the_types_and_no_broken_reference() {
    let definitions = Cluster::new().get("/openapi/v2").ok()["definitions"].take();
    let spec = &definitions["io.k8s.api.apps.v1.Deployment"]["properties"]["spec"]["$ref"];
    assert_eq!(spec, "#/definitions/io.k8s.api.apps.v1.DeploymentSpec");
    assert!(!definitions.to_string().contains("#/components/"));
}

#[test]
fn envtests_flags_choose_the_versions_and_the_service_range() {
    let builder = Cluster::builder().release(&Release::new("1.34").unwrap());
    let builder = builder.runtime_config("api/beta=true").unwrap();
    let builder = builder.runtime_config("resource.k8s.io/v1beta1=false").unwrap();
    let cluster = builder.service_range("10.0.0.0/29").unwrap().build();
    assert_eq!(cluster.get("/apis/resource.k8s.io/v1beta2").code, 200);
    assert_eq!(cluster.get("/apis/resource.k8s.io/v1beta1").code, 404);
    assert_eq!(cluster.get("/apis/resource.k8s.io/v1alpha3").code, 404);

    let service = json!({"metadata": {"generateName": "s"}, "spec": {"ports": [{"port": 80}]}});
    let create = || cluster.post("/api/v1/namespaces/default/services", &service);
    let mut ips: Vec<_> = (0..5).map(|_| create().ok()["spec"]["clusterIP"].to_string()).collect();
    ips.sort();
    assert_eq!(ips, Vec::from_iter((2..=6).map(|last| format!("\"10.0.0.{last}\""))));
    assert!(create().refused(500, "InternalError").ends_with("range is full"));
}
