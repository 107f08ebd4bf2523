//! `Check`, on the deploys that every language shares. `make conformance-deploys` holds them against kubectl.

use kubepatch::{Check, Manifests, Outcome};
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
