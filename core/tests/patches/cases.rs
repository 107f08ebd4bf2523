//! The recorded cases, and the vectors of Kubernetes' own tests.

use std::path::{Path, PathBuf};

use kubepatch::{ClientSideApply, Diff, ErrorKind, Patch, PatchType, Result, Schema};
use serde_json::{Value, json};

fn from_root(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path)
}

fn read_cases(path: &Path) -> Vec<Value> {
    let text = std::fs::read_to_string(path).expect("a case file");
    text.lines().map(|line| serde_json::from_str(line).expect("a case")).collect()
}

/// Runs a case on JSON text, or `None` if another test has its operation.
fn run(case: &Value, schema: &Schema, kind: Option<&str>) -> Option<Result<Value>> {
    let patch_type: PatchType =
        case["type"].as_str().unwrap_or("strategic").parse().expect("a type");
    let mut diff = Diff::new().schema(schema).patch_type(patch_type).faithful(true);
    let mut patch = Patch::new().schema(schema).patch_type(patch_type);
    if let Some(kind) = kind {
        (diff, patch) = (diff.kind(kind), patch.kind(kind));
    }
    let text = |name: &str| case[name].to_string();
    let result =
        match case["op"].as_str()? {
            "diff" => diff.two_way(&text("original"), &text("modified")),
            "diff3" => diff.overwrite(case["overwrite"] != false).three_way(
                &text("original"),
                &text("modified"),
                &text("current"),
            ),
            "patch" => patch.apply(&text("object"), &text("patch")),
            "client_side_apply" => {
                let plan = ClientSideApply::new()
                    .schema(schema)
                    .faithful(true)
                    .plan(Some(&case["live"]), &case["manifest"]);
                return Some(plan.map(
                    |plan| json!({"patch_type": plan.patch_type.as_str(), "patch": plan.patch}),
                ));
            }
            _ => return None,
        };
    Some(result.map(|text| serde_json::from_str(&text).expect("JSON")))
}

fn check(case: &Value, outcome: Result<Value>) {
    let name = &case["name"];
    match outcome {
        Ok(result) => assert_eq!(result, case["expect"], "{name}"),
        Err(error) => {
            assert!(case.get("error").is_some(), "{name}: {error}");
            assert_eq!(
                error.kind() == ErrorKind::Conflict,
                case["conflict"] == true,
                "{name}: {error}"
            );
        }
    }
}

#[test]
fn upstream_vectors() {
    let Some(folder) = crate::shared::folder("cases/upstream") else { return };
    let load =
        |name: &str| Schema::from_openapi(&std::fs::read(folder.join(name)).unwrap()).unwrap();
    let (merge, precision) = (load("merge-item.json"), load("precision-item.json"));
    let cases = read_cases(&folder.join("strategic.jsonl"));
    assert_eq!(cases.len(), 705);
    for case in &cases {
        let (schema, kind) = if case["schema"] == "merge-item" {
            (&merge, "mergeItem")
        } else {
            (&precision, "precisionItem")
        };
        check(case, run(case, schema, Some(kind)).unwrap());
    }
}

#[test]
fn generated_cases_with_the_answers_of_go() {
    let cases = read_cases(&from_root("conformance/cases/generated.jsonl"));
    assert!(cases.len() > 300);
    for case in &cases {
        check(case, run(case, &Schema::builtin(), case["kind"].as_str()).unwrap());
    }
}

#[test]
fn recorded_patches_and_client_side_applies() {
    let mut count = 0;
    for file in ["server", "reports"] {
        for case in read_cases(&from_root(&format!("conformance/cases/{file}.jsonl"))) {
            // kubectl's local patch knows no CRD, and a client-side apply needs none.
            let Some(outcome) = run(&case, &Schema::builtin(), None) else { continue };
            count += 1;
            match case["name"].as_str().unwrap() {
                // kubectl rounds these integers, or does not see them change.
                "big-integer-custom-resource" | "big-integer-change-unseen" => {
                    let patch = &outcome.unwrap()["patch"];
                    let patched = Patch::new()
                        .patch_type(PatchType::Merge)
                        .apply(&case["live"], patch)
                        .unwrap();
                    assert_eq!(patched["spec"], case["manifest"]["spec"]);
                }
                _ => check(&case, outcome),
            }
        }
    }
    assert_eq!(count, 41);
}
