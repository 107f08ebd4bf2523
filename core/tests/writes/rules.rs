//! The types and the cost of CEL expressions, for which a server refuses a definition or a policy.

use std::collections::BTreeSet;

use kubepatch::{Preview, Reason, WarningCode, Write};
use serde_json::{Value, json};

use crate::definitions::with_spec;
use crate::expressions::on_small_stack;
use crate::support::{NOW, merged, object, schema_of, widget, widgets, writes_in};

const CASES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../conformance/cases/validation");

/// The causes of an error, each as its reason and field.
fn causes(status: &Value) -> BTreeSet<String> {
    let causes = status["details"]["causes"].as_array().into_iter().flatten();
    // We have no reason of our own for a server's internal error.
    let reason = |cause: &Value| match cause["reason"].as_str().expect("a reason") {
        "InternalError" => "FieldValueInvalid".to_owned(),
        reason => reason.to_owned(),
    };
    causes.map(|cause| format!("{} {}", reason(cause), cause["field"])).collect()
}

/// The one known difference. A server finds a bad constant only after it has seen `oldSelf`.
fn is_extra_old_self(case: &Value, ours: &BTreeSet<String>, theirs: &BTreeSet<String>) -> bool {
    case["error"]["message"].as_str().is_some_and(|it| it.contains("program instantiation failed"))
        && ours.iter().filter(|cause| !cause.ends_with(".optionalOldSelf\"")).eq(theirs)
}

/// Prints the counts, and fails on any difference.
fn replay(path: &str) {
    let cases = writes_in(path);
    let mut refused = 0;
    let mut known = 0;
    let mut differences = Vec::new();
    for case in &cases {
        let schema = schema_of(case);
        let result =
            Write::by("ci").schema(&schema).now(NOW).validate(true).create(&case["object"]);
        let ours = result.as_ref().err().map(|error| causes(error.status().expect("a status")));
        let theirs = case.get("error").map(causes);
        refused += usize::from(theirs.is_some());
        let difference = match (&ours, &theirs) {
            _ if ours == theirs => continue,
            (Some(ours), Some(theirs)) if is_extra_old_self(case, ours, theirs) => {
                known += 1;
                continue;
            }
            (Some(_), None) => "false refusal",
            (None, _) => "missed",
            _ => "other causes",
        };
        let said = result.err().map(|error| error.to_string()).unwrap_or_default();
        let heard = &case["error"]["message"];
        differences
            .push(format!("{difference}: {}\n  we: {said}\n  server: {heard}", case["name"]));
    }
    println!(
        "{} writes, {refused} refused, {known} with an extra optionalOldSelf, {} differ",
        cases.len(),
        differences.len()
    );
    assert!(refused > 0 && refused < cases.len());
    assert!(differences.is_empty(), "{}", differences.join("\n"));
}

#[test]
fn recorded_rules_get_the_servers_verdict() {
    replay(&format!("{CASES}/rules.jsonl"));
}

#[test]
#[ignore = "`make conformance-rules` makes the recording"]
fn generated_rules_get_the_servers_verdict() {
    replay(&std::env::var("KUBEPATCH_RULES").expect("the path of a recording"));
}

fn with_rule(schema: Value, rule: &str) -> Value {
    merged(&schema, &json!({"x-kubernetes-validations": [{"rule": rule}]}))
}

fn integers(most: Option<u64>) -> Value {
    merged(&json!({"type": "array", "items": {"type": "integer"}}), &json!({"maxItems": most}))
}

fn messages(version: &str, manifest: &Value) -> Vec<String> {
    let errors = schema_of(&json!({"version": version})).validate(manifest).expect("a known kind");
    errors.into_iter().map(|error| error.message).collect()
}

fn is_unchecked(schema: &kubepatch::Schema, manifest: &Value) -> bool {
    let report = Preview::new().field_manager("ci").schema(schema).now(NOW).create(manifest);
    report.expect("accepted").warnings.iter().any(|it| it.code == WarningCode::Unchecked)
}

#[test]
fn a_mistake_has_its_position_and_a_suggestion() {
    let schema = json!({"type": "object", "properties": {"replicas": {"type": "integer"}}});
    let [message] = &messages("1.37", &with_spec(with_rule(schema, "1 < self.replica")))[..] else {
        panic!("one error");
    };
    assert!(
        message.ends_with("1:9: undefined field 'replica'; the nearest is 'replicas'"),
        "{message}"
    );
}

#[test]
fn a_new_rule_gets_the_previous_releases_libraries() {
    for (rule, last_refusing, first_accepting) in [
        ("self.all(i, v, i < v)", "1.32", "1.33"),
        ("self.first().hasValue()", "1.32", "1.33"),
        ("isSemver('1.0.0')", "1.33", "1.34"),
        ("self.sort() == self", "1.34", "1.35"),
    ] {
        let crd = with_spec(with_rule(integers(Some(5)), rule));
        assert_eq!(messages(last_refusing, &crd).len(), 1, "{rule}");
        assert_eq!(messages(first_accepting, &crd), [""; 0], "{rule}");
    }
}

#[test]
fn an_update_keeps_its_stored_rules_and_their_cost() {
    let schema = schema_of(&json!({"version": "1.34"}));
    let write = || Write::by("ci").schema(&schema).now(NOW);
    let stored = |crd: &Value| write().validate(false).create(crd).expect("stored");
    let takes = |live: &Value, crd: &Value| {
        write().force(true).validate(true).apply(Some(live), crd).is_ok()
    };

    let sorted = |most| with_spec(with_rule(integers(Some(most)), "self.sort() == self"));
    assert!(takes(&stored(&sorted(5)), &sorted(6)));
    assert!(!takes(&stored(&with_spec(integers(Some(5)))), &sorted(5)));

    let costly =
        |most| with_spec(with_rule(integers(Some(most)), "self.all(a, self.all(b, a <= b))"));
    let labelled = merged(&costly(2000), &json!({"metadata": {"labels": {"a": "b"}}}));
    assert!(takes(&stored(&costly(2000)), &labelled));
    assert!(!takes(&stored(&costly(2000)), &costly(2001)));
}

#[test]
fn an_old_release_leaves_a_costly_rule_unchecked() {
    let crd = with_spec(with_rule(integers(None), "self.all(a, self.all(b, a <= b))"));
    let errors = schema_of(&json!({})).validate(&crd).expect("a known kind");
    assert!(errors.iter().all(|error| error.reason == Reason::Forbidden) && !errors.is_empty());
    assert!(is_unchecked(&schema_of(&json!({"version": "1.33"})), &crd));
}

#[test]
fn a_match_condition_is_compiled() {
    let hook = |expression| {
        let hook = json!({
            "name": "a.example.test",
            "sideEffects": "None",
            "admissionReviewVersions": ["v1"],
            "clientConfig": {"url": "https://example.test"},
            "matchConditions": [{"name": "a", "expression": expression}],
        });
        let kind = "ValidatingWebhookConfiguration";
        object("admissionregistration.k8s.io/v1", kind, json!({"webhooks": [hook]}))
    };
    assert_eq!(messages("1.37", &hook("request.namespace != 'a' && has(object.spec)")), [""; 0]);
    for mistake in
        ["object.spec.paused", "params.a == 1", "request.user == 'a'", "request.name == 1"]
    {
        assert_eq!(messages("1.37", &hook(mistake)).len(), 1, "{mistake}");
    }
}

#[test]
fn long_and_deep_rules_are_checked_on_a_small_stack() {
    let deep = (0..31)
        .fold("true".to_owned(), |body, _| format!("false || true && true == [1].all(i, {body})"));
    let doubling = format!("[1]{} == []", ".map(x, {x: x})".repeat(200));
    on_small_stack(move || {
        let crd = |rule| with_spec(with_rule(integers(Some(1)), rule));
        assert_eq!(messages("1.37", &crd(&deep)), [""; 0]);
        assert!(is_unchecked(&schema_of(&json!({})), &crd(&doubling)));
    });
}

#[test]
fn compiling_a_computed_pattern_takes_steps() {
    let texts = json!({"type": "array", "items": {"type": "string"}});
    let schema = widgets(with_rule(texts, r"self.all(s, !'-'.matches('\\pL\\pL\\pL' + s))"));
    let distinct: Vec<_> = (0..1000).map(|number| number.to_string()).collect();
    assert!(is_unchecked(&schema, &widget(json!(distinct))));
    assert!(!is_unchecked(&schema, &widget(json!(vec!["same"; 1000]))));
}

#[test]
fn thousands_of_large_patterns_are_all_checked() {
    let names = || (0..3000).map(|number| format!("p{number}"));
    let text = |name: &str| json!({"type": "string", "pattern": format!("^{name}a{{0,200}}$")});
    let properties = Value::from_iter(names().map(|name| (name.clone(), text(&name))));
    let schema = widgets(json!({"type": "object", "properties": properties}));
    let mut spec = Value::from_iter(names().map(|name| (name.clone(), name)));
    spec["p999"] = json!("other");
    let errors = schema.validate(&widget(spec)).expect("a known kind");
    assert_eq!(Vec::from_iter(errors.iter().map(|error| &error.field)), ["spec.p999"]);
}

#[test]
fn a_custom_resource_is_refused_in_the_servers_short_forms() {
    let rule = json!({"type": "string", "x-kubernetes-validations": [{"rule": "self == 'a'"}]});
    let at_least_0 = json!({"type": "integer", "minimum": 0});
    for (version, schema, value, message) in [
        (
            "1.34",
            &at_least_0,
            json!(-1),
            "Invalid value: -1: spec in body should be greater than or equal to 0",
        ),
        (
            "1.34",
            &at_least_0,
            json!("a"),
            r#"Invalid value: "string": spec in body must be of type integer: "string""#,
        ),
        (
            "1.34",
            &json!({"type": "string", "maxLength": 1}),
            json!("ab"),
            "Too long: may not be more than 1 byte",
        ),
        ("1.34", &rule, json!("b"), r#"Invalid value: "string": failed rule: self == 'a'"#),
        ("1.35", &rule, json!("b"), r#"Invalid value: "b": failed rule: self == 'a'"#),
    ] {
        let schema = schema_of(&json!({"version": version, "crd": with_spec(schema.clone())}));
        assert_eq!(schema.validate(&widget(value)).expect("a known kind")[0].message, message);
    }
}

#[test]
fn numbers_keep_to_their_format_from_1_36() {
    let refuses = |version, format, value: Value| {
        let ty = if format == "int32" { "integer" } else { "number" };
        let crd = with_spec(json!({"type": ty, "format": format}));
        let schema = schema_of(&json!({"version": version, "crd": crd}));
        !schema.validate(&widget(value)).expect("a known kind").is_empty()
    };
    assert!(refuses("1.36", "int32", json!(1_i64 << 31)) && refuses("1.36", "float", json!(1e39)));
    assert!(!refuses("1.35", "int32", json!(1_i64 << 31)) && !refuses("1.36", "int32", json!(-1)));
}
