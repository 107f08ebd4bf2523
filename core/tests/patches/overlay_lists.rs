//! Lists without keys in an overlay.

use kubepatch::{ErrorKind, Hint, Overlay, Result, UnkeyedLists, overlay};
use serde_json::{Value, json};

/// The `spec` of a kind with no schema, after an overlay that must change nothing a second time.
fn edited(unkeyed_lists: UnkeyedLists, spec: Value, patch: Value) -> Result<Value> {
    let overlay = Overlay::new().unkeyed_lists(unkeyed_lists);
    let object = json!({"apiVersion": "argoproj.io/v1alpha1", "kind": "Rollout", "spec": spec});
    let patch = json!({"spec": patch});
    let once = overlay.apply(&object, &patch)?.expect("it stays");
    assert_eq!(overlay.apply(&once, &patch), Ok(Some(once.clone())), "a second time");
    Ok(once["spec"].clone())
}

fn list(unkeyed_lists: UnkeyedLists, items: Value, patch: Value) -> Result<Value> {
    Ok(edited(unkeyed_lists, json!({"items": items}), json!({"items": patch}))?["items"].take())
}

#[test]
fn named_items_merge_whatever_the_option() {
    let sidecar = json!({"name": "proxy", "image": "envoy"});
    let containers = json!([{"name": "app", "image": "app:1", "env": [{"name": "A"}]}, sidecar]);
    let patch = json!([{"name": "new"}, {"name": "app", "image": "app:2", "env": [{"name": "B"}]}]);
    let app = json!({"name": "app", "image": "app:2", "env": [{"name": "A"}, {"name": "B"}]});
    for choice in [UnkeyedLists::Refuse, UnkeyedLists::Append, UnkeyedLists::Replace] {
        let merged = list(choice, containers.clone(), patch.clone());
        assert_eq!(merged, Ok(json!([app, sidecar, {"name": "new"}])));
    }
}

#[test]
fn directives_find_items_by_name() {
    let items = json!([{"name": "a", "x": 1}, {"name": "b", "x": 1}]);
    let after = |patch| list(UnkeyedLists::Refuse, items.clone(), patch);
    let deletion = json!({"name": "a", "$patch": "delete"});
    assert_eq!(after(json!([deletion])), Ok(json!([items[1]])));
    assert_eq!(after(json!([deletion, {"name": "a"}])), Ok(json!([items[1], {"name": "a"}])));
    let replacement = json!([{"name": "a", "$patch": "replace"}]);
    assert_eq!(after(replacement), Ok(json!([{"name": "a"}, items[1]])));
    assert_eq!(after(json!([{"$patch": "replace"}, {"name": "c"}])), Ok(json!([{"name": "c"}])));
    let order = json!({"$setElementOrder/items": [{"name": "b"}, {"name": "a"}]});
    let reordered = edited(UnkeyedLists::Refuse, json!({"items": items}), order);
    assert_eq!(reordered, Ok(json!({"items": [items[1], items[0]]})));
}

#[test]
fn a_claim_template_keeps_what_the_patch_does_not_name() {
    let claim = |size| json!({"metadata": {"name": "data"}, "spec": {"resources": {"requests": {"storage": size}}}});
    let set = |size| {
        let mut claim = claim(size);
        claim["spec"]["accessModes"] = json!(["ReadWriteOnce"]);
        let claims = json!([claim, {"metadata": {"name": "logs"}}]);
        json!({"apiVersion": "apps/v1", "kind": "StatefulSet", "spec": {"volumeClaimTemplates": claims}})
    };
    let patch = json!({"spec": {"volumeClaimTemplates": [claim("2Gi")]}});
    assert_eq!(overlay(&set("1Gi"), &patch), Ok(Some(set("2Gi"))));
    let typed = json!([{"kind": "PersistentVolumeClaim", "metadata": {"name": "logs"}}]);
    assert_eq!(
        list(UnkeyedLists::Refuse, json!([{"metadata": {"name": "logs"}}]), typed.clone()),
        Ok(typed)
    );
}

#[test]
fn a_name_is_no_key_where_it_does_not_tell_items_apart() {
    for (live, patch) in [
        (json!([{"name": "a", "kind": "User"}]), json!({"name": "a", "kind": "Group"})),
        (json!([{"name": "a", "namespace": "x"}]), json!({"name": "a", "namespace": "y"})),
        (json!([{"name": "a"}]), json!({"name": "a", "sectionName": "https"})),
        (json!([{"name": "a", "x": 1}, {"name": "a", "x": 2}]), json!({"name": "a"})),
        (json!([{"name": "a"}, {"x": 1}]), json!({"name": "b"})),
        (json!([{"name": "a"}]), json!({"x": 1})),
    ] {
        let error = list(UnkeyedLists::Refuse, live.clone(), json!([patch])).expect_err("lossy");
        assert_eq!(error.kind(), ErrorKind::InvalidPatch, "{error}");
        let mut both = live.as_array().cloned().unwrap_or_default();
        both.push(patch.clone());
        assert_eq!(list(UnkeyedLists::Append, live, json!([patch])), Ok(both.into()));
    }
    let live = json!([{"name": "a", "kind": "Service"}]);
    let weighted = list(UnkeyedLists::Refuse, live, json!([{"name": "a", "weight": 2}]));
    assert_eq!(weighted, Ok(json!([{"name": "a", "kind": "Service", "weight": 2}])));
}

#[test]
fn other_objects_follow_the_option() {
    let live = json!({"tolerations": [{"key": "a", "value": null}]});
    let after = |choice, items: Value| {
        let overlay = Overlay::new().kind("PodSpec").unkeyed_lists(choice);
        let edited = overlay.apply(&live, &json!({"tolerations": items}));
        edited.map(|spec| spec.expect("it stays")["tolerations"].clone())
    };
    let new = json!({"key": "b"});
    let error = after(UnkeyedLists::Refuse, json!([new])).expect_err("it would drop one");
    assert_eq!(error.path().to_string(), ".tolerations");
    assert_eq!(error.hints(), [Hint::ChooseUnkeyedLists]);
    for cure in ["$append/tolerations", r#"{"$patch": "replace"}"#, "unkeyed_lists"] {
        assert!(error.message().contains(cure), "{error}");
    }
    assert!(after(UnkeyedLists::Refuse, json!([])).is_err());
    assert_eq!(after(UnkeyedLists::Append, json!([new])), Ok(json!([live["tolerations"][0], new])));
    assert_eq!(after(UnkeyedLists::Replace, json!([new])), Ok(json!([new])));
    assert_eq!(after(UnkeyedLists::Refuse, json!([new, {"$patch": "replace"}])), Ok(json!([new])));
    let all = json!([new, {"key": "a"}]);
    assert_eq!(after(UnkeyedLists::Refuse, all.clone()), Ok(all));
}

#[test]
fn scalars_are_one_value() {
    let after = |choice| list(choice, json!(["a", "b"]), json!(["b", "c"]));
    assert_eq!(after(UnkeyedLists::Refuse), Ok(json!(["b", "c"])));
    assert_eq!(after(UnkeyedLists::Replace), Ok(json!(["b", "c"])));
    assert_eq!(after(UnkeyedLists::Append), Ok(json!(["a", "b", "b", "c"])));
}

#[test]
fn append_skips_what_the_list_holds() {
    for (live, additions, expected) in [
        (json!(["--set", "a", "-v"]), json!(["--set", "a"]), json!(["--set", "a", "-v"])),
        (json!(["--set", "a"]), json!(["--set", "b"]), json!(["--set", "a", "--set", "b"])),
        (json!(["b", "a"]), json!(["a", "b"]), json!(["b", "a", "a", "b"])),
        (json!([11]), json!([1]), json!([11, 1])),
        (
            json!([{"a": 1, "b": 2}]),
            json!([{"b": 2, "a": 1}, {"a": 1}]),
            json!([{"a": 1, "b": 2}, {"a": 1}]),
        ),
        (
            json!([{"name": "v", "at": "/a"}]),
            json!([{"name": "v"}]),
            json!([{"name": "v", "at": "/a"}, {"name": "v"}]),
        ),
    ] {
        let after =
            edited(UnkeyedLists::Refuse, json!({"x": live}), json!({"$append/x": additions}));
        assert_eq!(after, Ok(json!({"x": expected})));
    }
}

#[test]
fn a_budgets_selector_merges_like_any_other() {
    let selector = |labels| json!({"selector": {"matchLabels": labels}});
    let overlay = Overlay::new().kind("policy.v1.PodDisruptionBudgetSpec");
    let edited = overlay.apply(&selector(json!({"a": "1"})), &selector(json!({"b": "2"})));
    assert_eq!(edited, Ok(Some(selector(json!({"a": "1", "b": "2"})))));
}
