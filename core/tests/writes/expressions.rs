//! CEL rules, patterns and formats, against what `conformance/expressions` recorded.

use kubepatch::{Preview, WarningCode};
use serde_json::{Value, json};

use crate::definitions::with_spec;
use crate::support::{NOW, schema_of, widget};

const CASES: &str = include_str!("../../../conformance/cases/validation/expressions.jsonl");
const SUBJECT: &str =
    include_str!("../../../conformance/cases/validation/expressions-subject.json");

/// The recorded cases that get the warning `unchecked`: a rule, or a pattern or format and its text.
const UNCHECKED: &[&str] = &[
    "self.t.getHours('Europe/Paris') == 0",
    "quantity('1e40').isGreaterThan(quantity('1'))",
    "email A <a@example.com>",
    "hostname é.example.com",
    "(?i)^ab[^c]$ ÀB",
];

/// In the recording's words.
fn outcome(schema: &Value, value: &Value) -> &'static str {
    let schema = schema_of(&json!({"crd": with_spec(schema.clone())}));
    let mut object = widget(json!({}));
    object["spec"] = value.clone();
    let preview = Preview::new().field_manager("ci").schema(&schema).now(NOW);
    // An apply refuses a set of objects, which has nothing unchecked.
    let warnings = || preview.create(&object).map(|report| report.warnings).unwrap_or_default();
    match schema.validate(&object).expect("readable").first() {
        Some(error) if error.message.contains("evaluating rule") => "error",
        Some(_) => "false",
        None if warnings().iter().any(|it| it.code == WarningCode::Unchecked) => "unchecked",
        None => "true",
    }
}

fn with_rule(schema: &Value, rule: &str) -> Value {
    let mut schema = schema.clone();
    schema["x-kubernetes-validations"] = json!([{"rule": rule, "message": "no"}]);
    schema
}

fn rule_outcome(rule: &str) -> &'static str {
    let subject: Value = serde_json::from_str(SUBJECT).expect("JSON");
    outcome(&with_rule(&subject["schema"], rule), &subject["value"])
}

#[test]
fn recorded_expressions_get_the_servers_answer() {
    let subject: Value = serde_json::from_str(SUBJECT).expect("JSON");
    let mut differences = Vec::new();
    for line in CASES.lines() {
        let case: Value = serde_json::from_str(line).expect("a case");
        let (name, schema, value) = match (case["rule"].as_str(), &case["schema"]) {
            (Some(rule), _) => {
                (rule.to_owned(), with_rule(&subject["schema"], rule), &subject["value"])
            }
            (None, schema) => {
                let keyword =
                    schema["pattern"].as_str().or(schema["format"].as_str()).unwrap_or("");
                (
                    format!("{keyword} {}", case["value"].as_str().unwrap_or("")),
                    schema.clone(),
                    &case["value"],
                )
            }
        };
        let errors = schema_of(&case).validate(&with_spec(schema.clone())).expect(line);
        let actual = match case["expect"].as_str() {
            Some("untyped") if !errors.is_empty() => "untyped",
            _ if !errors.is_empty() => "syntax",
            _ => outcome(&schema, value),
        };
        let expected =
            if UNCHECKED.contains(&&*name) { &json!("unchecked") } else { &case["expect"] };
        if expected != actual {
            differences.push(format!("{name:?} is {actual}: {line}"));
        }
    }
    assert!(CASES.lines().count() > 700);
    assert!(differences.is_empty(), "{}", differences.join("\n"));
}

/// A server of 1.34 evaluates these, but does not yet take them in a new definition.
#[test]
fn the_list_extension_follows_its_documentation() {
    let rules = [
        "self.ints.sort() == [1, 2, 3] && self.ints.reverse() == [2, 1, 3]",
        "self.ints.sortBy(i, -i) == [3, 2, 1] && self.ints.slice(1, 3) == [1, 2]",
        "[[1], [2, 1]].flatten().distinct() == [1, 2] && lists.range(3) == [0, 1, 2]",
    ];
    for rule in rules {
        assert_eq!(rule_outcome(rule), "true", "{rule}");
    }
    assert_eq!(rule_outcome("self.ints.slice(2, 1) == []"), "error");
}

#[test]
fn what_cannot_be_finished_is_unchecked() {
    let loops =
        (0..12).fold("true".to_owned(), |body, _| format!("lists.range(20).all(i, {body})"));
    let rules = [
        loops,
        format!("['ab']{}[0] == ''", ".map(s, s + s)".repeat(60)),
        format!("[[1]]{}.size() == 0", ".map(l, l + l)".repeat(60)),
        format!("[[1]{}].all(l, l != l)", ".map(l, [l])".repeat(5000)),
        format!("{}false{}", "(".repeat(50_000), ")".repeat(50_000)),
        "lists.range(9223372036854775807) == []".to_owned(),
        "'a'.matches('((a{1000}){1000}){1000}')".to_owned(),
        "self.s.soundsLike('a')".to_owned(),
        "self.n ==".to_owned(),
    ];
    on_small_stack(move || {
        for rule in rules {
            assert_eq!(rule_outcome(&rule), "unchecked", "{rule:.60}");
        }
    });
}

#[test]
fn long_and_deep_rules_fit_a_small_stack() {
    let deep = (0..31)
        .fold("false".to_owned(), |body, _| format!("false || true && true == [1].all(i, {body})"));
    let long = format!("0{} == 0", " + 1".repeat(20_000));
    on_small_stack(move || assert_eq!([deep, long].map(|rule| rule_outcome(&rule)), ["false"; 2]));
}

pub fn on_small_stack(test: impl FnOnce() + Send + 'static) {
    let thread = std::thread::Builder::new().stack_size(512 << 10).spawn(test);
    thread.expect("a thread").join().expect("no panic");
}
