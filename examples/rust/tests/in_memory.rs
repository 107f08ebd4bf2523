//! kube's client and controller runtime against the in-memory API, with no socket.
#![allow(clippy::unwrap_used)]

use std::sync::Arc;
use std::time::Duration;

use futures_util::{StreamExt, TryStreamExt};
use k8s_openapi::api::core::v1::ConfigMap;
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition;
use kube::api::{DeleteParams, Patch, PatchParams, PostParams, WatchEvent, WatchParams};
use kube::runtime::controller::Action;
use kube::runtime::finalizer::{Error, Event, finalizer};
use kube::runtime::wait::{await_condition, conditions};
use kube::runtime::{Controller, watcher};
use kube::{Api, Client, CustomResource, CustomResourceExt, Resource, ResourceExt};
use kubepatch_cluster::{Cluster, MAX_BODY_BYTES};
use serde::{Deserialize, Serialize};
use serde_json::json;
use tokio::time::{Instant, timeout};

const FINALIZER: &str = "example.com/farewell";

#[derive(CustomResource, Clone, Debug, Serialize, Deserialize, schemars::JsonSchema)]
#[kube(group = "example.com", version = "v1", kind = "Greeting", namespaced)]
#[kube(status = "GreetingStatus")]
struct GreetingSpec {
    text: String,
}

#[derive(Clone, Debug, Serialize, Deserialize, schemars::JsonSchema)]
struct GreetingStatus {
    generation: i64,
}

fn config_map(name: &str, text: &str) -> ConfigMap {
    serde_json::from_value(json!({"metadata": {"name": name}, "data": {"text": text}})).unwrap()
}

/// Keeps a greeting's text in a ConfigMap that it owns, and leaves a farewell when it goes.
async fn reconcile(
    greeting: Arc<Greeting>,
    client: Arc<Client>,
) -> Result<Action, Error<kube::Error>> {
    let greetings: Api<Greeting> = Api::default_namespaced(Client::clone(&client));
    let maps: Api<ConfigMap> = Api::default_namespaced(Client::clone(&client));
    let (name, apply) = (greeting.name_any(), PatchParams::apply("greeter").force());
    finalizer(&greetings, FINALIZER, greeting, async |event| {
        match event {
            Event::Apply(greeting) => {
                let mut map = config_map(&name, &greeting.spec.text);
                map.owner_references_mut().extend(greeting.controller_owner_ref(&()));
                maps.patch(&name, &apply, &Patch::Apply(map)).await?;
                let status = json!({"status": {"generation": greeting.metadata.generation}});
                greetings.patch_status(&name, &Default::default(), &Patch::Merge(status)).await?;
            }
            Event::Cleanup(_) => {
                maps.patch("farewell", &apply, &Patch::Apply(config_map("farewell", &name)))
                    .await?;
            }
        }
        Ok(Action::await_change())
    })
    .await
}

async fn live_through_a_greeting(client: Client, watch: watcher::Config) {
    let definitions: Api<CustomResourceDefinition> = Api::all(client.clone());
    definitions.create(&PostParams::default(), &Greeting::crd()).await.unwrap();
    await_condition(definitions, Greeting::crd_name(), conditions::is_crd_established())
        .await
        .unwrap();
    let greetings: Api<Greeting> = Api::default_namespaced(client.clone());
    let maps: Api<ConfigMap> = Api::default_namespaced(client.clone());
    let hello = Greeting::new("hello", GreetingSpec { text: "hi".into() });
    let uid = greetings.create(&PostParams::default(), &hello).await.unwrap().uid().unwrap();

    let retry = |_, _: &_, _| Action::requeue(Duration::from_millis(10));
    let controller = Controller::new(greetings.clone(), watch.clone()).owns(maps.clone(), watch);
    tokio::spawn(controller.run(reconcile, retry, Arc::new(client)).for_each(async |_| ()));

    let until_seen = async |generation| {
        let is_seen = move |greeting: Option<&Greeting>| {
            greeting.and_then(|it| it.status.as_ref()).is_some_and(|it| it.generation == generation)
        };
        await_condition(greetings.clone(), "hello", is_seen).await.unwrap().unwrap()
    };
    assert_eq!(until_seen(1).await.finalizers(), [FINALIZER]);
    assert_eq!(maps.get("hello").await.unwrap().owner_references()[0].uid, uid);

    let change = Patch::Merge(json!({"spec": {"text": "good day"}}));
    greetings.patch("hello", &PatchParams::default(), &change).await.unwrap();
    assert_eq!(until_seen(2).await.metadata.generation, Some(2));

    // Only the watch of owned objects tells the controller of this.
    maps.delete("hello", &DeleteParams::default()).await.unwrap();
    let exists = |map: Option<&ConfigMap>| map.is_some();
    let restored = await_condition(maps.clone(), "hello", exists).await.unwrap().unwrap();
    assert_eq!(restored.data.unwrap()["text"], "good day");

    let held = greetings.delete("hello", &DeleteParams::default()).await.unwrap().unwrap_left();
    assert!(held.metadata.deletion_timestamp.is_some());
    await_condition(greetings, "hello", conditions::is_deleted(&uid)).await.unwrap();
    assert_eq!(maps.get("farewell").await.unwrap().data.unwrap()["text"], "hello");
    await_condition(maps, "hello", |map: Option<&ConfigMap>| map.is_none()).await.unwrap();
}

#[tokio::test]
async fn a_controller_keeps_a_finalizer_a_status_and_an_owned_object() {
    for watch in [watcher::Config::default(), watcher::Config::default().streaming_lists()] {
        let story = live_through_a_greeting(Cluster::new().client(), watch);
        timeout(Duration::from_secs(120), story).await.unwrap();
    }
}

#[tokio::test(start_paused = true)]
async fn a_watch_has_a_bookmark_each_minute_and_at_its_timeout() {
    let maps: Api<ConfigMap> = Api::default_namespaced(Cluster::new().client());
    let version = maps.list(&Default::default()).await.unwrap().metadata.resource_version.unwrap();
    let start = Instant::now();
    let events = maps.watch(&WatchParams::default().timeout(150), &version).await.unwrap();
    let seconds = events.map_ok(|event| {
        assert!(matches!(event, WatchEvent::Bookmark(_)));
        start.elapsed().as_secs()
    });
    assert_eq!(seconds.try_collect::<Vec<_>>().await.unwrap(), [60, 120, 150]);
}

#[tokio::test]
async fn a_body_past_the_limit_is_refused() {
    let maps: Api<ConfigMap> = Api::default_namespaced(Cluster::new().client());
    let large = config_map("large", &"x".repeat(MAX_BODY_BYTES));
    let error = maps.create(&PostParams::default(), &large).await.unwrap_err();
    assert!(matches!(&error, kube::Error::Api(status) if status.code == 413), "{error}");
}
