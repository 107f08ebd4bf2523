//! A combined patch does what its parts do in turn.

use kubepatch::{ErrorKind, Patch, diff, patch};
use serde_json::{Value, json};

use crate::{env, pod, with_finalizers};

fn assert_combines(object: &Value, patches: &[Value]) {
    let in_turn = patches.iter().try_fold(object.clone(), |object, change| patch(&object, change));
    let combined = Patch::new().kind("Pod").combine(patches).expect("a patch");
    assert_eq!(
        patch(object, &combined),
        Ok(in_turn.expect("patches that apply")),
        "{patches:?} as {combined}"
    );
}

#[test]
fn every_triple_of_edits_to_a_list() {
    let edits = [
        json!({"env": env("A=9")}),
        json!({"env": env("N=1")}),
        json!({"env": [{"name": "A", "$patch": "delete"}]}),
        json!({"env": [{"name": "N", "$patch": "delete"}]}),
        json!({"env": [{"name": "R"}, {"$patch": "replace"}]}),
        json!({"env": null}),
        json!({"args": ["-v"], "image": "b"}),
        json!({"resources": null}),
        json!({"resources": {"limits": {"cpu": "2"}}}),
        json!({"resources": {"$patch": "replace", "requests": {"cpu": "1"}}}),
    ]
    .map(pod);
    let object =
        pod(json!({"image": "a", "env": env("A=1"), "resources": {"limits": {"memory": "1Gi"}}}));
    let by_name = |mut object: Value| {
        if let Some(list) =
            object.pointer_mut("/spec/containers/0/env").and_then(Value::as_array_mut)
        {
            list.sort_by_key(|item| item["name"].to_string());
        }
        object
    };
    for first in &edits {
        for second in &edits {
            for third in &edits {
                // Without `$setElementOrder`, the order depends on which items the object has.
                let patches = [first, second, third];
                let in_turn = patches
                    .iter()
                    .fold(object.clone(), |object, change| patch(&object, change).unwrap());
                let combined = kubepatch::combine(&patches).unwrap();
                assert_eq!(
                    by_name(patch(&object, &combined).unwrap()),
                    by_name(in_turn),
                    "{patches:?}"
                );
            }
        }
    }
}

#[test]
fn the_diffs_of_a_history() {
    let mut with_sidecar = [pod(json!({})), pod(json!({}))];
    for (object, words) in with_sidecar.iter_mut().zip(["X=1 Y=2", "Z=3 X=1"]) {
        object["spec"]["containers"]
            .as_array_mut()
            .unwrap()
            .push(json!({"name": "sidecar", "env": env(words)}));
    }
    let lists =
        ["A=1 B=2 C=3", "C=3 A=2", "D=1 B=5 A=2"].map(|words| pod(json!({"env": env(words)})));
    let finalizers = [&["a", "b"][..], &["c", "b"], &["a", "c"]].map(with_finalizers);
    for history in
        [&[lists[0].clone(), with_sidecar[0].clone(), with_sidecar[1].clone()], &lists, &finalizers]
    {
        let patches: Vec<_> =
            history.windows(2).map(|step| diff(&step[0], &step[1]).unwrap()).collect();
        let combined = Patch::new().kind("Pod").combine(&patches).unwrap();
        assert_eq!(patch(&history[0], &combined).as_ref(), Ok(&history[2]), "{combined}");
    }
}

#[test]
fn retained_keys() {
    let volume = |volume| json!({"apiVersion": "v1", "kind": "Pod", "spec": {"volumes": [volume]}});
    let object = volume(json!({"name": "v", "secret": {"secretName": "a", "optional": true}}));
    let to_empty =
        volume(json!({"name": "v", "$retainKeys": ["name", "emptyDir"], "emptyDir": {}}));
    let back = volume(
        json!({"name": "v", "$retainKeys": ["name", "secret"], "secret": {"secretName": "b"}}),
    );
    assert_combines(&object, &[back.clone(), to_empty.clone()]);
    let mut nulling = to_empty;
    nulling["spec"]["volumes"][0]["secret"] = Value::Null;
    assert_combines(&object, &[nulling, back]);
}

#[test]
fn clearing_and_refilling_a_list_of_scalars_is_refused() {
    let patches =
        [json!({"metadata": {"finalizers": null}}), json!({"metadata": {"finalizers": ["a"]}})];
    let error = Patch::new().kind("Pod").combine(&patches).unwrap_err();
    assert_eq!(
        (error.kind(), error.path().to_string()),
        (ErrorKind::Unrepresentable, ".metadata.finalizers".into())
    );
}

#[test]
fn long_lists_that_name_each_item_once_are_within_the_limit() {
    let patch = |value: &str| {
        let env = (0..100_000).map(|at| format!(r#"{{"name":"V{at}","value":"{value}"}}"#));
        format!(r#"{{"containers":[{{"name":"app","env":[{}]}}]}}"#, Vec::from_iter(env).join(","))
    };
    let combined = kubepatch::Patch::new().kind("PodSpec").combine(&[patch("1"), patch("2")]);
    assert!(combined.unwrap() == patch("2"));
}

#[test]
fn a_patch_with_no_kind_gets_only_the_cures_that_work() {
    let error = kubepatch::combine(&["{}", "{}"]).expect_err("nothing names a kind");
    assert_eq!(error.kind(), kubepatch::ErrorKind::UnknownKind);
    assert!(error.message().contains("kind=") && !error.message().contains("merge"), "{error}");
}

#[test]
fn a_long_series_gives_the_order_and_values_of_its_parts_in_turn() {
    let mut rng = fastrand::Rng::with_seed(1);
    let starts =
        [json!({"env": env("A=0")}), json!({"env": [{"name": "A"}, {"$patch": "replace"}]})];
    for start in starts.iter().cycle().take(100) {
        let mut item = || match (rng.char('B'..='H'), rng.u8(..4)) {
            (name, 0) => json!({"name": name, "$patch": "delete"}),
            (name, value) => json!({"name": name, "value": value.to_string()}),
        };
        let edits = (0..20).map(|n| json!({"env": Vec::from_iter((0..=n % 3).map(|_| item()))}));
        let patches: Vec<_> = [start.clone()].into_iter().chain(edits).map(pod).collect();
        assert_combines(&pod(json!({"env": env("A=1")})), &patches);
    }
}
