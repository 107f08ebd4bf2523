use kubepatch::{Preview, Schema, WarningCode};
use serde_json::{Value, json};

use super::{NOW, refused};
use crate::promises::{Finding, require};

const SUBJECT: &str = include_str!("../../../cases/validation/expressions-subject.json");

#[derive(Clone, Copy, Debug, PartialEq)]
enum Verdict {
    Accepted,
    Refused,
    /// Refused for an error in a rule's evaluation.
    Failed,
    Unchecked,
}

/// Any text as a CEL rule comes to an end, and its negation has the opposite result.
///
/// # Errors
/// The broken promise.
pub fn rule(input: &[u8]) -> Finding {
    let text = String::from_utf8_lossy(input);
    let subject: Value = serde_json::from_str(SUBJECT).map_err(|error| error.to_string())?;
    let with_rule = |rule: &str| {
        let mut schema = subject["schema"].clone();
        schema["x-kubernetes-validations"] =
            json!([{"rule": rule, "message": "no", "messageExpression": rule}]);
        judge(&schema, &subject["value"])
    };
    let verdicts = [with_rule(&text)?, with_rule(&format!("!({text}\n)"))?];
    require(
        verdicts.contains(&Verdict::Unchecked)
            || matches!(
                verdicts,
                [Verdict::Accepted, Verdict::Refused]
                    | [Verdict::Refused, Verdict::Accepted]
                    | [Verdict::Failed, Verdict::Failed]
            ),
        &format!("the rule and its negation give {verdicts:?}"),
    )
}

/// Any pattern comes to an end, and matches alike in a schema and in a rule.
///
/// The first line is the pattern, and the rest the text.
///
/// # Errors
/// The broken promise.
pub fn pattern(input: &[u8]) -> Finding {
    let input = String::from_utf8_lossy(input);
    let (pattern, text) = input.split_once('\n').unwrap_or((&input, ""));
    let in_schema = judge(&json!({"type": "string", "pattern": pattern}), &json!(text))?;
    let rules = json!([{"rule": "self[0].matches(self[1])"}]);
    let list =
        json!({"type": "array", "items": {"type": "string"}, "x-kubernetes-validations": rules});
    let in_rule = judge(&list, &json!([text, pattern]))?;
    require(
        in_schema == in_rule || [in_schema, in_rule].contains(&Verdict::Unchecked),
        &format!("a schema gives {in_schema:?}, and a rule {in_rule:?}"),
    )
}

fn judge(spec_schema: &Value, spec: &Value) -> Result<Verdict, String> {
    let root = json!({"type": "object", "properties": {"spec": spec_schema}});
    let crd = json!({"spec": {
        "group": "example.test",
        "names": {"kind": "Widget"},
        "versions": [{"name": "v1", "schema": {"openAPIV3Schema": root}}],
    }});
    let schema = Schema::builtin().with_crds(&crd).map_err(refused("the definition"))?;
    let object = json!({"apiVersion": "example.test/v1", "kind": "Widget", "metadata": {"name": "a"}, "spec": spec});
    let report = Preview::new()
        .field_manager("ci")
        .schema(&schema)
        .now(NOW)
        .create(&object)
        .map_err(refused("the preview"))?;
    Ok(match report.errors.first() {
        Some(error) if error.message.contains("evaluating rule") => Verdict::Failed,
        Some(_) => Verdict::Refused,
        None if report.warnings.iter().any(|it| it.code == WarningCode::Unchecked) => {
            Verdict::Unchecked
        }
        None => Verdict::Accepted,
    })
}
