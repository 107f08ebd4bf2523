//! Sizes at which anything quadratic would not finish, and the deepest input.

use kubepatch::limits::MAX_DEPTH;
use kubepatch::{ErrorKind, Preview, Schema, Via};
use serde_json::{Value, json};

use crate::support::{applied, cases, deployment, preview};

const COUNT: usize = 20_000;

fn with_lists(names: impl Iterator<Item = usize> + Clone, value: &str) -> Value {
    let mut manifest = deployment("", "");
    let container = &mut manifest["spec"]["template"]["spec"]["containers"][0];
    container["env"] =
        names.clone().map(|n| json!({"name": format!("V{n}"), "value": value})).collect();
    container["args"] = names.map(|n| n.to_string()).collect();
    manifest
}

#[test]
fn a_reversed_list_of_foreign_items() {
    let live = applied("other", None, &with_lists(0..COUNT, "old"));
    let report = preview(Via::ServerSide, &live, &with_lists((0..COUNT).rev(), "new"));
    assert_eq!((report.changes.len(), report.warnings.len()), (COUNT + 2, COUNT));
    assert!(report.to_string().lines().count() > 5 * COUNT);
}

#[test]
fn a_list_of_one_repeated_key() {
    let manifest = |value| with_lists(std::iter::repeat_n(0, COUNT), value);
    assert_eq!(preview(Via::Update, &manifest("old"), &manifest("new")).changes.len(), COUNT);
}

#[test]
fn a_long_name_in_every_path_is_past_the_limit() {
    let named = |mut manifest: Value| {
        manifest["spec"]["template"]["spec"]["containers"][0]["name"] = "n".repeat(500_000).into();
        manifest
    };
    let live = named(with_lists(0..200, "old"));
    let mut misspelt = live.clone();
    for n in 0..200 {
        misspelt["spec"]["template"]["spec"]["containers"][0][format!("unknown{n}")] = 1.into();
    }
    for body in [named(with_lists(0..200, "new")), misspelt] {
        let error = Preview::new().via(Via::Update).run(Some(&live), &body).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Limit);
    }
}

#[test]
fn the_deepest_object_fits_a_small_stack() {
    let reports = cases("reports.jsonl");
    let case = reports.into_iter().find(|case| case["name"] == "null-in-custom-resource").unwrap();
    let widget = |leaf: &str| {
        let spec = (1..MAX_DEPTH).fold(Value::from(leaf), |inner, _| json!({"a": inner}));
        json!({"apiVersion": "example.test/v1", "kind": "Widget", "metadata": {"name": "a"}, "spec": spec})
    };
    let (live, patch) = (widget("x"), widget("z"));
    let run = move || {
        let schema = Schema::builtin().with_crds(&case["crd"]).unwrap();
        let report = Preview::new().schema(&schema).via(Via::Merge).run(Some(&live), &patch);
        assert!(report.unwrap().to_string().ends_with(".a.a\n- x\n+ z"));
    };
    std::thread::Builder::new().stack_size(512 << 10).spawn(run).unwrap().join().unwrap();
}
