//! A diff passes over what two texts share. It must answer as it does for trees, which share nothing.

use kubepatch::Diff;
use serde_json::{Value, json};

/// Parts on which Kubernetes' diff speaks or fails though they have not changed.
fn pod_specs() -> [Value; 6] {
    let claim = json!({"volumeClaimTemplate": {"metadata": {"finalizers": ["b", "a"]}}});
    [
        json!({"volumes": [{"name": "cache"}, {"name": "data", "ephemeral": claim}]}),
        json!({"containers": [{"name": "app", "env": [{"value": "no name"}]}]}),
        json!({"containers": [{"name": "app", "env": [{"name": "A"}, {"name": "A"}]}]}),
        json!({"containers": [{"name": "app"}, "a scalar"]}),
        json!({"containers": [{"name": "app", "ports": [[80]]}]}),
        json!({"unknown": {"list": [1]}}),
    ]
}

fn objects() -> impl Iterator<Item = Value> {
    let deployment = |spec: Value| json!({"apiVersion": "apps/v1", "kind": "Deployment", "spec": {"template": {"spec": spec}}});
    let spec = json!({"selector": {"matchLabels": {"app": "web"}}});
    let budget = json!({"apiVersion": "policy/v1", "kind": "PodDisruptionBudget", "spec": spec});
    pod_specs().into_iter().map(deployment).chain([budget])
}

fn labelled(object: &Value) -> Value {
    let mut object = object.clone();
    object["metadata"] = json!({"labels": {"team": "shop"}});
    object
}

#[test]
fn texts_and_trees_give_one_patch() {
    for (old, faithful) in objects().flat_map(|it| [(it.clone(), false), (it, true)]) {
        let (diff, new) = (Diff::new().faithful(faithful), labelled(&old));
        let bare = json!({"apiVersion": old["apiVersion"], "kind": old["kind"]});
        let read = |patch: String| serde_json::from_str::<Value>(&patch).unwrap();
        let [old_text, new_text] = [&old, &new].map(Value::to_string);
        assert_eq!(diff.two_way(&old_text, &new_text).map(read), diff.two_way(&old, &new));
        for current in [&old, &bare] {
            let from_texts = diff.three_way(&old_text, &new_text, &current.to_string()).map(read);
            assert_eq!(from_texts, diff.three_way(&old, &new, current), "{old}");
        }
    }
}

#[test]
fn what_kubernetes_always_sends_is_still_sent() {
    let sends_spec = |old: Value| {
        kubepatch::diff(&old.to_string(), &labelled(&old).to_string()).unwrap().contains("spec")
    };
    let sent = Vec::from_iter(objects().map(sends_spec));
    assert_eq!(sent, [true, false, false, false, false, false, true]);
}
