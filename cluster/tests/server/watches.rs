use std::pin::pin;
use std::task::{Context, Waker};

use kubepatch_cluster::Cluster;
use serde_json::json;

use crate::client::*;

/// Changes a ConfigMap of about a megabyte.
fn churn(cluster: &Cluster, times: usize) {
    let large = json!({"metadata": {"name": "large"}, "data": {"a": "x".repeat(1_000_000)}});
    cluster.post(CONFIG_MAPS, &large).ok();
    for count in 0..times {
        let patch = json!({"data": {"count": count.to_string()}}).to_string();
        let request =
            http::Request::patch(format!("{CONFIG_MAPS}/large")).header("content-type", MERGE);
        assert_eq!(cluster.handle(request.body(patch.into()).unwrap()).status(), 200);
    }
}

#[test]
fn a_watch_starts_with_what_exists_or_resumes_where_it_was() {
    let cluster = Cluster::new();
    let first = version(&cluster.post(CONFIG_MAPS, &named("a")).ok());
    cluster.post(CONFIG_MAPS, &named("b")).ok();
    let mut fresh = cluster.watch(&format!("{CONFIG_MAPS}?watch=True"));
    cluster.delete(&format!("{CONFIG_MAPS}/a")).ok();
    cluster.post("/api/v1/namespaces/kube-system/configmaps", &named("elsewhere")).ok();
    assert_eq!(summary(&mut fresh), ["ADDED a", "ADDED b", "DELETED a"]);
    let resumed =
        events(&mut cluster.watch(&format!("/api/v1/watch/configmaps?resourceVersion={first}")));
    let versions: Vec<_> = resumed.iter().map(|event| version(&event["object"])).collect();
    assert_eq!(versions, [first + 1, first + 2, first + 3]);
}

#[test]
fn an_object_comes_and_goes_with_its_label() {
    let (cluster, path) = (Cluster::new(), &format!("{CONFIG_MAPS}/a"));
    let mut watch = cluster.watch(&format!("{CONFIG_MAPS}?watch=true&labelSelector=on"));
    cluster.post(CONFIG_MAPS, &named("a")).ok();
    for label in [json!("1"), json!("2"), json!(null)] {
        cluster.patch(path, MERGE, &json!({"metadata": {"labels": {"on": label}}})).ok();
    }
    assert_eq!(summary(&mut watch), ["ADDED a", "MODIFIED a", "DELETED a"]);
}

#[test]
fn bookmarks_mark_the_initial_events_and_progress() {
    let cluster = Cluster::new();
    cluster.post(CONFIG_MAPS, &named("a")).ok();
    let query = "watch=true&allowWatchBookmarks=true&sendInitialEvents=true&resourceVersionMatch=NotOlderThan";
    let mut watch = cluster.watch(&format!("{CONFIG_MAPS}?{query}&timeoutSeconds=7"));
    assert_eq!(watch.timeout().unwrap().as_secs(), 7);
    let metadata = &events(&mut watch)[1]["object"]["metadata"];
    assert_eq!(metadata["annotations"], json!({"k8s.io/initial-events-end": "true"}));
    cluster.post(NAMESPACES, &named("b")).ok();
    watch.end();
    let last = events(&mut watch);
    assert_eq!((&last[0]["type"], &last[1]["type"]), (&json!("BOOKMARK"), &json!("END")));
    assert_eq!(version(&last[0]["object"]), cluster.version());
}

#[test]
fn history_is_bounded_and_a_watcher_that_never_reads_is_dropped() {
    let cluster = Cluster::new();
    let start = cluster.version();
    let mut idle = cluster.watch(&format!("{CONFIG_MAPS}?watch=true"));
    let mut abandoned = pin!(idle.abandoned());
    let context = &mut Context::from_waker(Waker::noop());
    assert!(abandoned.as_mut().poll(context).is_pending());
    churn(&cluster, 35);
    assert!(abandoned.poll(context).is_ready());
    assert_eq!(summary(&mut idle), ["END"]);

    let late =
        events(&mut cluster.watch(&format!("{CONFIG_MAPS}?watch=true&resourceVersion={start}")));
    assert_eq!((&late[0]["type"], &late[0]["object"]["code"]), (&json!("ERROR"), &json!(410)));
    assert_eq!(late[1]["type"], "END");
    cluster.get(&format!("{CONFIG_MAPS}?limit=1&resourceVersion={start}")).refused(410, "Expired");
    let mut quiet = cluster.watch(&format!("{DEPLOYMENTS}?watch=true&resourceVersion={start}"));
    assert_eq!(summary(&mut quiet), [""; 0]);
    drop(cluster);
    assert_eq!(summary(&mut quiet), ["END"]);
}

#[test]
fn a_watch_from_no_version_marks_the_end_of_the_state() {
    let cluster = Cluster::new();
    cluster.post(CONFIG_MAPS, &named("a")).ok();
    let mut watch = cluster.watch(&format!("{CONFIG_MAPS}?watch=1&allowWatchBookmarks=true"));
    assert_eq!(summary(&mut watch), ["ADDED a", "BOOKMARK"]);
}
