//! Validation against writes recorded from kube-apiserver: the verdict, and each reason and field.

use std::collections::BTreeSet;
use std::path::Path;

use serde_json::Value;

use crate::support::{assert_none_differs, send, writes_in};

/// Runs the cases of these files that `is_wanted`.
fn compare(files: &[&str], least: usize, is_wanted: fn(&Value) -> bool) {
    let folder = Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../conformance/cases"));
    let paths = files.iter().map(|name| folder.join(name).with_extension("jsonl"));
    let cases = paths.flat_map(|path| writes_in(&path.to_string_lossy()));
    let cases: Vec<_> = cases.filter(is_wanted).collect();
    assert!(cases.len() >= least, "only {} cases", cases.len());
    assert_none_differs(&cases, difference);
}

/// The code, and for a 422 the kind that is refused and the causes. An accepted write has none.
fn verdict(status: &Value) -> (Option<u64>, Option<&str>, BTreeSet<String>) {
    let details = if status["code"] == 422 { &status["details"] } else { &Value::Null };
    let causes = details["causes"].as_array().into_iter().flatten();
    let causes =
        causes.map(|cause| format!("{} {}", cause["reason"], cause["field"]).replace('"', ""));
    (status["code"].as_u64(), details["kind"].as_str(), causes.collect())
}

pub fn difference(case: &Value) -> Option<String> {
    let error = send(case, true).err();
    let ours = verdict(error.as_ref().and_then(|error| error.status()).unwrap_or(&Value::Null));
    let theirs = verdict(&case["error"]);
    (ours != theirs).then(|| format!("\n  server {theirs:?}\n  we     {ours:?}"))
}

#[test]
fn seeded_mistakes_get_the_servers_verdict() {
    compare(&["validation/refusals"], 500, |_| true);
}

#[test]
fn what_changed_after_1_34_gets_the_verdict_of_1_37() {
    compare(&["validation/newest"], 60, |_| true);
}

#[test]
fn rare_rules_of_workloads_get_the_servers_verdict() {
    compare(&["validation/workloads"], 100, |_| true);
}

#[test]
fn reported_refusals_have_the_servers_causes() {
    compare(&["server", "more-reports"], 10, |case| {
        case["beyond_schema"].as_array().is_some_and(|needs| needs.contains(&"validation".into()))
    });
}

#[test]
fn no_accepted_write_is_refused() {
    compare(&["server", "reports", "more-reports", "stored"], 150, |case| {
        let converts =
            case["beyond_schema"].as_array().is_some_and(|it| it.contains(&"conversion".into()));
        case.get("expect").is_some() && !converts
    });
}
