//! Inputs at the limits. Anything quadratic would not finish here.

use kubepatch::{Ownership, PatchType, Result, Write, limits};
use serde_json::{Value, json};

use crate::support::*;

const MANY: usize = 100_000;

fn pod(names: impl Iterator<Item = usize>, value: &str) -> String {
    let env: Vec<_> =
        names.map(|name| format!(r#"{{"name":"{name}","value":"{value}"}}"#)).collect();
    let template =
        object("v1", "Pod", json!({"spec": {"containers": [{"name": "a", "env": "ENV"}]}}));
    template.to_string().replace(r#""ENV""#, &format!("[{}]", env.join(",")))
}

#[test]
fn a_long_list_is_reversed_halved_and_disputed() -> Result<()> {
    let live = Write::by("a").validate(false).apply(None, &pod(0..MANY, "x"))?;
    let halved =
        Write::by("a").validate(false).apply(Some(&live), &pod((0..MANY).rev().step_by(2), "x"))?;
    assert_eq!(halved.matches(r#""value":"x""#).count(), MANY / 2);
    let refusal = Write::by("b")
        .validate(false)
        .apply(Some(&halved), &pod(0..MANY, "y"))
        .expect_err("a owns half");
    assert_eq!(refusal.conflicts().len(), MANY / 2);
    Ok(())
}

#[test]
fn a_list_of_duplicates_collapses() -> Result<()> {
    let live = Write::by("a").validate(false).create(&pod(std::iter::repeat_n(1, MANY), "x"))?;
    let stored = Write::by("b").validate(false).force(true).apply(Some(&live), &pod(1..2, "y"))?;
    assert!(stored.contains(r#""env":[{"name":"1","value":"y"}]"#));
    Ok(())
}

#[test]
fn very_many_updaters_fold_into_ten() -> Result<()> {
    let owner = |key: usize| {
        entry(&key.to_string(), "Update", "v1", json!({"f:data": {format!("f:{key}"): {}}}))
    };
    let data = (0..MANY).map(|key| (key.to_string(), Value::from("x"))).collect();
    let live = with_entries(config_map(Value::Object(data)), (0..MANY).map(owner).collect());
    let stored =
        Write::by("b").patch(Some(&live), &json!({"data": {"new": "x"}}), PatchType::Merge)?;
    assert_eq!(stored["metadata"]["managedFields"].as_array().map(Vec::len), Some(10));
    assert_eq!(kubepatch::owners(&stored)?.len(), MANY + 1);
    Ok(())
}

#[test]
fn the_deepest_object_fits_a_small_stack() -> Result<()> {
    let run = || {
        let schema =
            widgets(json!({"type": "object", "x-kubernetes-preserve-unknown-fields": true}));
        // FieldsV1 lies five levels deeper than the object.
        let depth = limits::MAX_DEPTH - 6;
        let nested = |leaf: &str| {
            let spec = format!("{}{leaf}{}", r#"{"a":"#.repeat(depth - 1), "}".repeat(depth - 1));
            widget(json!("SPEC")).to_string().replace(r#""SPEC""#, &spec)
        };
        let (a, b) = (Write::by("a").schema(&schema), Write::by("b").schema(&schema));
        let live = a.apply(None, &nested(r#"{"x":1}"#))?;
        assert_eq!(
            b.apply(Some(&live), &nested(r#"{"x":2}"#)).expect_err("a owns x").conflicts().len(),
            1
        );
        let live = b.patch(Some(&live), &nested(r#"{"y":1}"#), PatchType::Merge)?;
        let live = a.apply(Some(&live), &nested(r#"{"z":1}"#))?;
        assert!(live.contains(r#"{"y":1,"z":1}"#));
        assert!(Ownership::new().schema(&schema).extract(&live, "a")?.contains(r#"{"z":1}"#));
        Ok(())
    };
    let thread = std::thread::Builder::new().stack_size(512 << 10).spawn(run);
    thread.expect("a thread").join().expect("no panic")
}
