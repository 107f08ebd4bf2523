//! Entries, times, versions, `owners`, `extract` and `migrate`.

use std::collections::HashSet;
use std::time::{Duration, UNIX_EPOCH};

use kubepatch::{ErrorKind, Operation, Ownership, PatchType, Result, Write};
use serde_json::{Value, json};

use crate::support::*;

fn entries(object: &Value) -> &[Value] {
    object["metadata"]["managedFields"].as_array().map_or(&[], Vec::as_slice)
}

fn managers(object: &Value) -> Vec<&str> {
    entries(object).iter().filter_map(|entry| entry["manager"].as_str()).collect()
}

/// Each recorded object that the server stored, with its schema.
fn stored_objects() -> impl Iterator<Item = (kubepatch::Schema, Value)> {
    let stored = |case: Value| Some((schema_of(&case), case.get("expect")?.clone()));
    recorded_writes().into_iter().filter_map(stored)
}

/// Who owns what. A server stamps, and so reorders, an apply of anything that it does not store.
fn ownership(object: &Value) -> Result<HashSet<String>> {
    Ok(kubepatch::owners(object)?.iter().map(|owner| format!("{owner:?}")).collect())
}

/// A shared empty `data`, pruned keys and a gated volume: owned, but not claimed again.
fn owns_unstored(object: &Value) -> bool {
    let (name, entries) = (&object["metadata"]["name"], &object["metadata"]["managedFields"]);
    let is_gated = entries.to_string().contains(r#""f:image":{"f:reference""#);
    name == "nulls" || name == "emb" || object["kind"] == "Unstored" || is_gated
}

#[test]
fn applying_what_extract_returns_changes_nothing() -> Result<()> {
    let mut checked = 0;
    for (schema, live) in stored_objects() {
        let is_applier =
            |entry: &&Value| entry["operation"] == "Apply" && entry.get("subresource").is_none();
        // An entry moves to the version at which its manager applies.
        let is_applier =
            |entry: &&Value| is_applier(entry) && entry["apiVersion"] == live["apiVersion"];
        let appliers =
            entries(&live).iter().filter(is_applier).filter_map(|entry| entry["manager"].as_str());
        // For the manager kubectl, the server also rewrites the last-applied annotation.
        for manager in appliers.filter(|&manager| manager != "kubectl") {
            let manifest = Ownership::new().schema(&schema).extract(&live, manager)?;
            let stored =
                Write::by(manager).schema(&schema).now(NOW).apply(Some(&live), &manifest)?;
            let content = |object: &Value| with_entries(object.clone(), Value::Null);
            assert_eq!(content(&stored), content(&live), "{manager} applied {manifest}");
            let owners_stay = ownership(&stored)? == ownership(&live)?;
            assert!(owners_stay || owns_unstored(&live), "{manager} applied {manifest}");
            checked += 1;
        }
    }
    assert!(checked > 100, "only {checked}");
    Ok(())
}

#[test]
fn extract_restores_what_is_owned_but_not_stored() -> Result<()> {
    let container = json!({"name": "a", "image": "a:1", "stdin": false, "args": [], "resources": {}, "ports": [{"containerPort": 80}]});
    let pod = object("v1", "Pod", json!({"spec": {"containers": [container]}}));
    let secret = object("v1", "Secret", json!({"stringData": {"a": "one"}, "data": {"b": "dHdv"}}));
    for manifest in [pod, secret] {
        assert_eq!(kubepatch::extract(&Write::by("ci").apply(None, &manifest)?, "ci")?, manifest);
    }
    Ok(())
}

#[test]
fn extract_keeps_an_item_whose_key_a_default_changed() -> Result<()> {
    let service =
        object("v1", "Service", json!({"spec": {"ports": [{"port": 80, "protocol": ""}]}}));
    let live = Write::by("ci").apply(None, &service)?;
    let stored = Write::by("ci").apply(Some(&live), &kubepatch::extract(&live, "ci")?)?;
    assert_eq!(stored["spec"], live["spec"]);
    Ok(())
}

#[test]
fn extract_gives_only_the_identity_to_a_manager_that_never_applied() -> Result<()> {
    let live = Write::by("editor").create(&config_map(json!({"a": "1"})))?;
    assert_eq!(kubepatch::extract(&live, "editor")?, object("v1", "ConfigMap", json!({})));
    Ok(())
}

#[test]
fn after_migrate_a_dropped_field_is_removed() -> Result<()> {
    let client_side = "kubectl-client-side-apply";
    let plan =
        kubepatch::client_side_apply(None, &config_map(json!({"kept": "1", "dropped": "2"})))?;
    let mut live = Write::by(client_side).create(&plan.manifest)?;
    live["metadata"]["resourceVersion"] = json!("7");
    let live = Write::by("other").patch(
        Some(&live),
        &json!({"data": {"foreign": "3"}}),
        PatchType::Merge,
    )?;

    let (ci, manifest) = (Write::by("ci"), config_map(json!({"kept": "1"})));
    let applied = ci.apply(Some(&live), &manifest)?;
    assert_eq!(applied["data"]["dropped"], "2");
    for live in [live, applied] {
        let patch = kubepatch::migrate(&live, &[client_side], "ci")?;
        let migrated = ci.patch(Some(&live), &patch, PatchType::Json)?;
        assert_eq!(managers(&migrated), ["ci", "other"]);
        assert_eq!(
            ci.apply(Some(&migrated), &manifest)?["data"],
            json!({"kept": "1", "foreign": "3"})
        );
        assert_eq!(kubepatch::migrate(&migrated, &[client_side], "ci")?, json!([]));

        let moved_on = merged(&live, &json!({"metadata": {"resourceVersion": "8"}}));
        let refusal = ci.patch(Some(&moved_on), &patch, PatchType::Json).expect_err("stale");
        assert_eq!(refusal.kind(), ErrorKind::Stale);
    }
    Ok(())
}

#[test]
fn migrate_keeps_every_owned_path_of_every_recorded_object() -> Result<()> {
    let paths = |object: &Value| -> Result<HashSet<_>> {
        Ok(kubepatch::owners(object)?.into_iter().map(|owner| owner.path).collect())
    };
    for (schema, live) in stored_objects() {
        let patch = Ownership::new().schema(&schema).migrate(&live, &managers(&live), "ci")?;
        let migrated = kubepatch::Patch::new().patch_type(PatchType::Json).apply(&live, &patch)?;
        assert_eq!(paths(&migrated)?, paths(&live)?);
        let owners = kubepatch::owners(&migrated)?;
        assert!(
            owners
                .iter()
                .all(|owner| owner.operation == Operation::Apply || owner.subresource.is_some())
        );
    }
    Ok(())
}

#[test]
fn only_a_change_is_stamped_and_entries_sort_by_time() -> Result<()> {
    let at = |manager, seconds| Write::by(manager).now(UNIX_EPOCH + Duration::from_secs(seconds));
    let live = at("b", 1).apply(None, &config_map(json!({"b": "1"})))?;
    let live = at("a", 2).apply(Some(&live), &config_map(json!({"a": "1"})))?;
    let live = at("c", 3).apply(Some(&live), &config_map(json!({"a": "1"})))?;
    assert_eq!(at("b", 4).apply(Some(&live), &config_map(json!({"b": "1"})))?, live);
    let live = Write::by("b")
        .now("1970-01-01T01:00:05.9+01:00")
        .apply(Some(&live), &config_map(json!({"b": "2"})))?;
    assert_eq!(managers(&live), ["c", "a", "b"]);
    let times: Value = entries(&live).iter().map(|entry| entry["time"].clone()).collect();
    assert_eq!(times, json!([null, "1970-01-01T00:00:02Z", "1970-01-01T00:00:05Z"]));
    Ok(())
}

#[test]
fn conflicts_list_ports_by_number() -> Result<()> {
    let service = |name: &str| {
        let port = |number: u16| json!({"port": number, "name": format!("{name}{number}")});
        object("v1", "Service", json!({"spec": {"ports": [port(443), port(80)]}}))
    };
    let live = Write::by("a").apply(None, &service("a"))?;
    let refusal = Write::by("b").apply(Some(&live), &service("b")).expect_err("a owns the names");
    let paths: Vec<_> =
        refusal.conflicts().iter().map(|conflict| conflict.path.to_json()).collect();
    let name_of = |port| json!(["spec", "ports", {"port": port, "protocol": "TCP"}, "name"]);
    assert_eq!(paths, [name_of(80), name_of(443)]);
    Ok(())
}

#[test]
fn keys_past_two_to_the_53_stay_apart() -> Result<()> {
    let set =
        json!({"type": "array", "items": {"type": "integer"}, "x-kubernetes-list-type": "set"});
    let schema = widgets(json!({"type": "object", "properties": {"ids": set}}));
    let (ci, big) = (Write::by("ci").schema(&schema), 1_i64 << 53);
    let live = ci.apply(None, &widget(json!({"ids": [big, big + 1]})))?;
    assert_eq!(ci.apply(Some(&live), &widget(json!({"ids": [big]})))?["spec"]["ids"], json!([big]));
    Ok(())
}
