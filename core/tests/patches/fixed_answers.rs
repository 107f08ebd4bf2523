//! One answer, where Kubernetes' is random, an accident of its memory or its sort, or a panic.

use kubepatch::{Diff, ErrorKind, patch};
use serde_json::{Value, json};

use crate::{env, pod, with_finalizers};

#[test]
fn scalars_are_deleted_last() {
    let change =
        json!({"metadata": {"$deleteFromPrimitiveList/finalizers": ["a"], "finalizers": ["a"]}});
    assert_eq!(patch(&with_finalizers(&["a"]), &change), Ok(with_finalizers(&[])));
}

#[test]
fn repeated_scalars_are_ordered_as_with_no_spare_capacity() {
    let change = json!({"metadata": {"finalizers": ["z"]}});
    let result = patch(&with_finalizers(&["a", "a", "b"]), &change);
    assert_eq!(result, Ok(with_finalizers(&["z", "a", "b"])));
}

fn numbered(count: usize) -> String {
    (0..count).map(|n| format!("V{n}=1")).collect::<Vec<_>>().join(" ")
}

#[test]
fn duplicates_pair_last_to_last_in_a_list_of_any_length() {
    for others in [2, 50].map(numbered) {
        let [original, modified] = [format!("A=1 {others} A=2"), format!("A=1 {others} A=3")]
            .map(|words| pod(json!({"env": env(&words)})));
        let change = Diff::new().faithful(true).two_way(&original, &modified).unwrap();
        assert_eq!(change["spec"]["containers"][0]["env"], env("A=3"));
    }
}

#[test]
fn an_empty_order_puts_additions_last_and_reversed_in_a_long_list() {
    let change = pod(json!({"$setElementOrder/env": [], "env": env("X=1 Y=1")}));
    let result = patch(&pod(json!({"env": env(&numbered(50))})), &change);
    assert_eq!(result, Ok(pod(json!({"env": env(&(numbered(50) + " Y=1 X=1"))}))));
}

#[test]
fn atomic_lists_on_which_kubernetes_panics_conflict() {
    let [original, modified, current]: [Value; 3] =
        [&["a"][..], &["b", "c"], &["b", "b"]].map(|args| pod(json!({"args": args})));
    let careful = Diff::new().faithful(true).overwrite(false);
    let error = careful.three_way(&original, &modified, &current).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Conflict);
}
