//! A `Value` and its text give the same answers.

use kubepatch::{Diff, Document, Form, Patch, Result};
use serde_json::Value;

/// Runs a case with the default options, on its documents as `write` gives them.
fn run<F: Form<Object = T, Patch = T>, T, D: Document<F>>(
    case: &Value,
    write: impl Fn(&Value) -> D,
) -> Result<T> {
    let patch_type = case["type"].as_str().expect("a type").parse()?;
    let mut diff = Diff::new().patch_type(patch_type).overwrite(case["overwrite"] != false);
    let mut patch = Patch::new().patch_type(patch_type);
    if let Some(kind) = case["kind"].as_str() {
        diff = diff.kind(kind);
        patch = patch.kind(kind);
    }
    let document = |key: &str| write(&case[key]);
    match case["op"].as_str() {
        Some("diff") => diff.two_way(&document("original"), &document("modified")),
        Some("diff3") => {
            diff.three_way(&document("original"), &document("modified"), &document("current"))
        }
        _ => patch.apply(&document("object"), &document("patch")),
    }
}

#[test]
fn the_generated_cases_agree() {
    let cases = std::fs::read_to_string(concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/../conformance/cases/generated.jsonl"
    ))
    .expect("the cases");
    for line in cases.lines() {
        let case: Value = line.parse().expect("a case");
        let from_text = run(&case, Value::to_string).map(|text| text.parse().expect("JSON"));
        assert_eq!(run(&case, Value::clone), from_text, "{}", case["name"]);
    }
}
