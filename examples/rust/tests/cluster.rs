//! Against a real kube-apiserver: `make conformance-rust`.
#![allow(clippy::unwrap_used)]

use std::process::Command;
use std::time::Duration;

use k8s_openapi::api::apps::v1::Deployment;
use kube::api::PostParams;
use kube::config::Kubeconfig;
use kube::{Api, Client};
use kubepatch::{Diff, PatchType, Release, Schema, Write};
use kubepatch_examples::reconcile;
use serde_json::{Value, json};

fn kubeconfig() -> String {
    std::env::var("TEST_KUBECONFIG").expect("run this with `make conformance-rust`")
}

fn client() -> Client {
    Client::try_from(Kubeconfig::read_from(kubeconfig()).unwrap()).unwrap()
}

async fn get(client: &Client, path: &str) -> Value {
    client.request(http::Request::get(path).body(Vec::new()).unwrap()).await.unwrap()
}

async fn apply(client: &Client, path: &str, manifest: &Value) -> Value {
    let request = http::Request::patch(format!("{path}?fieldManager=test"))
        .header("Content-Type", kubepatch::content_type(PatchType::Apply));
    client.request(request.body(manifest.to_string().into_bytes()).unwrap()).await.unwrap()
}

fn deployment(name: &str, image: &str) -> Value {
    let labels = json!({"app": name});
    json!({"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": name, "namespace": "default"},
        "spec": {"paused": false, "replicas": 0, "selector": {"matchLabels": labels}, "template": {
            "metadata": {"labels": labels},
            "spec": {"containers": [
                {"name": "app", "image": image, "ports": [{"containerPort": 80}], "resources": {"limits": {"cpu": "0.5"}}},
                {"name": "proxy", "image": "envoy:1"},
            ]},
        }},
    })
}

#[tokio::test]
#[ignore = "needs a server"]
async fn the_example_changes_one_image() {
    let deployments: Api<Deployment> = Api::default_namespaced(client());
    let manifest = serde_json::from_value(deployment("web", "app:1")).unwrap();
    let mut expected = deployments.create(&PostParams::default(), &manifest).await.unwrap().spec;
    expected.template.spec.as_mut().unwrap().containers[0].image = Some("app:2".into());

    let mut example = Command::new(env!("CARGO_BIN_EXE_set_image"));
    let output = example.args([&kubeconfig(), "web", "app", "app:2"]).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let patch: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(
        patch["spec"]["template"]["spec"]["containers"],
        json!([{"name": "app", "image": "app:2"}])
    );
    assert_eq!(deployments.get("web").await.unwrap().spec, expected);
}

/// That of the server which `make kube` installs.
fn release() -> Release {
    Release::new("1.34").unwrap()
}

/// The server's OpenAPI v2 and v3, once both have the `Widget` kind.
async fn published_schemas(client: &Client) -> [Schema; 2] {
    for _ in 0..100 {
        let (v2, index) = (get(client, "/openapi/v2").await, get(client, "/openapi/v3").await);
        let paths = index["paths"].as_object().unwrap();
        if paths.contains_key("apis/example.com/v1")
            && v2["definitions"]["com.example.v1.Widget"].is_object()
        {
            let mut v3 = Vec::new();
            for entry in paths.values() {
                v3.push(get(client, entry["serverRelativeURL"].as_str().unwrap()).await);
            }
            return [
                Schema::from_openapi_for_release(&v2, &release()).unwrap(),
                Schema::from_openapi_for_release(&v3, &release()).unwrap(),
            ];
        }
        tokio::time::sleep(Duration::from_millis(500)).await;
    }
    panic!("the server did not publish the CustomResourceDefinition");
}

#[tokio::test]
#[ignore = "needs a server"]
async fn a_clusters_own_schema_predicts_that_cluster() {
    let client = client();
    let crd = json!({"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition",
        "metadata": {"name": "widgetries.example.com"},
        "spec": {"group": "example.com", "scope": "Cluster", "names": {"kind": "Widget", "plural": "widgetries"},
            "versions": [{"name": "v1", "served": true, "storage": true, "subresources": {"status": {}},
                "schema": {"openAPIV3Schema": {"type": "object", "properties": {
                    "status": {"type": "object", "properties": {"ready": {"type": "boolean"}}},
                    "spec": {"type": "object", "properties": {
                        "bare": {"type": "object"},
                        "free": {"type": "object", "x-kubernetes-preserve-unknown-fields": true},
                        "loose": {"type": "object", "additionalProperties": true},
                        "port": {"x-kubernetes-int-or-string": true},
                        "parts": {"type": "array", "x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": ["name"],
                            "items": {"type": "object", "required": ["name"], "properties": {"name": {"type": "string"}}}},
                    }},
                }}},
            }],
        },
    });
    let crd_path = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions/widgetries.example.com";
    apply(&client, crd_path, &crd).await;
    let [v2, v3] = published_schemas(&client).await;
    let schemas = [Schema::for_release(&release()).with_crds(&crd).unwrap(), v2, v3];

    let widget = json!({"apiVersion": "example.com/v1", "kind": "Widget", "metadata": {"name": "a", "finalizers": ["example.com/a"]},
        "spec": {"bare": {"a": 1}, "free": {"a": {"b": [1]}}, "port": "http",
            "loose": {"a": 1, "b": {"c": 2}, "d": [{"e": 3}, 4]}, "parts": [{"name": "a"}]},
        "status": {"ready": true},
    });
    for (path, manifest, patch_type) in [
        (
            "/apis/apps/v1/namespaces/default/deployments/api",
            deployment("api", "app:1"),
            PatchType::Strategic,
        ),
        ("/apis/example.com/v1/widgetries/a", widget, PatchType::Merge),
    ] {
        let stored = apply(&client, path, &manifest).await;
        let facts = |object: &Value| {
            let places = ["/spec", "/status", "/metadata/managedFields/0/fieldsV1"];
            places.map(|place| object.pointer(place).cloned())
        };
        for schema in &schemas {
            let predicted = Write::by("test").schema(schema).apply(None, &manifest).unwrap();
            assert_eq!(facts(&predicted), facts(&stored), "{schema:?}");
            assert_eq!(schema.patch_type(&manifest), Ok(patch_type));
            let diff = |schema| Diff::new().schema(schema).two_way(&manifest, &stored).unwrap();
            assert_eq!(diff(schema), diff(&schemas[0]));
        }
    }
}

#[tokio::test]
#[ignore = "needs a server"]
async fn the_reconciler_writes_only_when_it_must() {
    let (api, schema): (Api<Deployment>, _) =
        (Api::default_namespaced(client()), Schema::for_release(&release()));
    for (image, must_write) in
        [("app:1", true), ("app:1", false), ("app:2", true), ("app:2", false)]
    {
        let wanted = serde_json::from_value(deployment("child", image)).unwrap();
        let live = api.get_opt("child").await.unwrap();
        let wrote = reconcile(&api, &schema, live.as_ref(), &wanted).await.unwrap();
        assert_eq!(wrote, must_write, "{image}");
        let stored = api.get("child").await.unwrap().spec.template.spec.unwrap();
        assert_eq!(stored.containers[0].image.as_deref(), Some(image));
    }
}
