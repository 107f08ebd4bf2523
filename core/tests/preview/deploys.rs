//! `Check`, on the deploys that every language shares. `make conformance-deploys` holds them against kubectl.

use kubepatch::{Check, Manifests, Outcome, Release, Schema, Verdict};
use serde_json::{Value, json};

fn files(side: &Value) -> Manifests {
    let text = |file: &Value, key| file[key].as_str().expect("a string").to_owned();
    let files = side.as_array().into_iter().flatten();
    files.fold(Manifests::new(), |all, file| all.file(text(file, "file"), text(file, "text")))
}

fn described(outcome: &Outcome) -> String {
    let findings =
        outcome.findings.iter().map(|it| format!(" {}:{}", it.code, it.line.unwrap_or(0)));
    outcome.verdict.to_string() + &findings.collect::<String>()
}

#[test]
fn the_shared_deploys_get_their_outcomes() -> kubepatch::Result<()> {
    for line in include_str!("../../../conformance/cases/deploys/deploys.jsonl").lines() {
        let case: Value = line.parse().expect("JSON");
        let base = files(&case["base"]);
        let mut check = Check::new().complete(case["options"]["complete"] == true);
        if case["base"].is_array() {
            check = check.base(&base);
        }
        if let Some(namespace) = case["options"]["namespace"].as_str() {
            check = check.namespace(namespace);
        }
        let report = check.run(&files(&case["manifests"]))?;
        let outcomes = Vec::from_iter(report.outcomes.iter().map(described));
        let expected = json!([case["ok"], case["outcomes"]]);
        assert_eq!(json!([report.ok, outcomes]), expected, "{}\n{report}", case["name"]);
    }
    Ok(())
}

#[test]
fn a_report_has_the_changes_of_a_secret_but_not_its_values() -> kubepatch::Result<()> {
    let secret = |value| {
        let metadata = json!({"name": "a"});
        let data = json!({"key": value});
        Manifests::new().objects(
            &json!({"apiVersion": "v1", "kind": "Secret", "metadata": metadata, "data": data}),
        )
    };
    let (base, manifests) = (secret("b25l")?, secret("dHdv")?);
    let check = Check::new().base(&base);
    let report = check.run(&manifests)?;
    assert_eq!(report.outcomes[0].changes()[0].path.to_string(), ".data.key");
    let printed = format!("{check:?} {report} {report:?} {}", report.to_dict());
    assert!(!printed.contains("b25l") && !printed.contains("dHdv"), "{printed}");
    let shown = check.show_secrets(true).run(&manifests)?;
    assert_eq!(shown.outcomes[0].changes()[0].after, Some(json!("dHdv")));
    Ok(())
}

/// Each `live` is all that its cluster had.
#[test]
fn deploys_from_bug_reports_get_the_answers_of_their_servers() -> kubepatch::Result<()> {
    let schema = Schema::for_release(&Release::new("1.34")?);
    for line in include_str!("../../../conformance/cases/deploys/reported.jsonl").lines() {
        let case: Value = line.parse().expect("JSON");
        let live = Manifests::new().objects(&case["live"])?;
        let check = Check::new().schema(&schema).live(&live).complete(true);
        let report = check.run(&Manifests::new().objects(&case["manifests"])?)?;
        let has_webhook = case["name"].as_str().is_some_and(|name| name.starts_with("webhook"));
        for outcome in &report.outcomes {
            let draws = |code| outcome.findings.iter().any(|it| it.code.as_str() == code);
            let answer = match outcome.verdict {
                Verdict::Refused | Verdict::NeedsReplace => "refused",
                Verdict::PodsRefused => "pods-refused",
                _ if draws("missing-reference") => "cannot-start",
                _ if draws("unchecked") => "unchecked",
                _ => "accepted",
            };
            let recorded = &case["expect"][format!("{}/{}", outcome.kind, outcome.name)];
            let expected = if has_webhook { Some("unchecked") } else { recorded.as_str() };
            assert_eq!(Some(answer), expected, "{}\n{report}", case["name"]);
        }
    }
    Ok(())
}
