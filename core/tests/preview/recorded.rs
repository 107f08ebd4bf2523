//! Situations recorded from a real server.

use std::collections::BTreeSet;

use kubepatch::{ErrorKind, Preview, Release, Result, Schema};
use serde_json::Value;

use crate::support::{Outcome, cases, lines_of, without_managed_fields};

/// The cases were recorded on 1.34.
pub fn schema_of(case: &Value) -> Schema {
    let builtin = Schema::for_release(&Release::new("1.34").expect("a known version"));
    match case.get("crd") {
        Some(crd) => builtin.with_crds(crd).expect("the definition is valid"),
        None => builtin,
    }
}

/// The recorded writes, and those of the file that `KUBEPATCH_WRITES` names.
pub fn writes() -> Vec<Value> {
    let more = std::env::var("KUBEPATCH_WRITES").map_or(Vec::new(), |path| lines_of(&path));
    [cases("server.jsonl"), more].concat()
}

fn replay(case: &Value) -> Result<Outcome> {
    let (via, body) = match case["op"].as_str() {
        Some("server_side_apply") => ("server-side", "manifest"),
        Some("client_side_apply") => ("client-side", "manifest"),
        Some("update") => ("update", "object"),
        _ => (case["type"].as_str().expect("a patch has a type"), "patch"),
    };
    let schema = schema_of(case);
    let preview = Preview::new().schema(&schema).via(via.parse()?).force(case["force"] == true);
    let preview = preview.subresource(case["subresource"].as_str().unwrap_or_default());
    let preview =
        case["field_manager"].as_str().map_or(preview, |name| preview.field_manager(name));
    let live = case.get("live").unwrap_or(&case["object"]);
    preview.run(Some(live).filter(|live| !live.is_null()), &case[body])
}

#[test]
fn bug_reports_draw_their_warning_and_no_other() {
    // The code of each case that its recording does not label, or labels otherwise.
    let exceptions = [
        // Only its author knows that the patch was meant as the whole list.
        ("volume-omitted-is-kept", ""),
        // kubepatch keeps these integers exact, and rightly sees no change in those quantities.
        ("big-integer-custom-resource", ""),
        ("big-integer-change-unseen", ""),
        ("quantity-never-settles", ""),
        // The server's validation refuses these, so they do no silent damage.
        ("env-value-to-valuefrom", "one-of"),
        ("env-valuefrom-patch-delete", "one-of"),
        ("strategy-recreate-server-side", "one-of"),
        ("port-twins-patched-with-itself", "duplicate-merge-key"),
        ("snake-case-field", "unknown-field"),
        ("volume-retain-keys-as-merge", "list-replaced unknown-field"),
    ];
    let mut refused = Vec::new();
    for case in cases("reports.jsonl").iter().filter(|case| case["op"] != "load_yaml") {
        let name = case["name"].as_str().unwrap();
        let Ok(report) = replay(case) else {
            refused.push(name.to_owned());
            continue;
        };
        let exception = exceptions.iter().find(|exception| exception.0 == name);
        let expected =
            exception.map(|found| found.1).or(case["hazard_kind"].as_str()).unwrap_or("");
        let codes: BTreeSet<_> =
            report.warnings.iter().map(|warning| warning.code.as_str()).collect();
        assert_eq!(Vec::from_iter(codes).join(" "), expected, "{name}:\n{report}");
    }
    let expected = "env-duplicate-order-error missing-merge-key pointer-unescaped-slash \
                    strategic-on-custom-resource ssa-duplicate-env ssa-managed-fields-sent-back";
    assert_eq!(refused.join(" "), expected);
}

fn replay_report(name: &str) -> Outcome {
    let case = cases("more-reports.jsonl").into_iter().find(|case| case["name"] == name);
    replay(&case.expect("the case exists")).expect("the write succeeds")
}

#[test]
fn advice_fits_what_was_sent() {
    for (name, advice) in [
        ("account-pull-secrets-replaced", "replaces this list whole, so repeat the live items"),
        ("status-patch-on-main-resource", "warning[needs-subresource]: .status: "),
        ("conflict-with-own-name", "Update and Apply as two managers"),
        ("conflict-with-own-name", "`migrate`"),
        ("containers-at-wrong-depth", "under .spec.template.spec?"),
    ] {
        let printed = replay_report(name).to_string();
        assert!(printed.contains(advice), "{name}: {printed}");
    }
}

#[test]
fn a_refusal_over_a_repeated_key_names_the_cure() {
    let reports = cases("reports.jsonl");
    let case = reports.iter().find(|case| case["name"] == "env-duplicate-order-error").unwrap();
    let error = replay(case).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::InvalidPatch);
    assert!(error.message().contains("`client_side_apply`"), "{error}");
    assert_eq!(error.status().unwrap()["status"], "Failure");
}

#[test]
fn changed_and_conflicts_are_the_servers() {
    let content = |object: &Value| {
        let mut object = without_managed_fields(object.clone());
        let metadata = object["metadata"].as_object_mut().unwrap();
        let mut annotations = metadata.remove("annotations").unwrap_or_default();
        annotations["kubectl.kubernetes.io/last-applied-configuration"] = Value::Null;
        annotations["deprecated.daemonset.template.generation"] = Value::Null;
        metadata.retain(|key, _| key != "resourceVersion" && key != "generation");
        (object, annotations)
    };
    let (mut compared, mut wrong) = (0, Vec::new());
    for case in writes().iter().filter(|case| case["op"] != "client_side_apply") {
        let unmodelled = ["validation", "deletion", "go_decoding"];
        if unmodelled.iter().any(|tag| case["beyond_schema"].to_string().contains(tag)) {
            continue;
        }
        let message = case["error"]["message"].as_str().unwrap_or_default();
        let agrees = match (replay(case), case.get("expect")) {
            (report, Some(stored)) => report.is_ok_and(|report| {
                let changed = case["live"].is_null() || content(&case["live"]) != content(stored);
                report.changed == changed && report.conflicts.is_empty()
            }),
            (Ok(report), None) if message.starts_with("Apply failed with") => message
                .starts_with(&format!("Apply failed with {} conflict", report.conflicts.len())),
            _ => continue,
        };
        compared += 1;
        wrong.extend((!agrees).then(|| case["name"].to_string()));
    }
    println!("compared {compared} writes");
    assert!(compared > 130);
    assert_eq!(wrong, [""; 0]);
}
