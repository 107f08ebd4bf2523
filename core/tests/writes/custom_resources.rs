//! The validation of custom resources: its order, ratcheting, sources of schemas, and growth.

use kubepatch::{ErrorKind, Preview, Schema, WarningCode, Write};
use serde_json::{Value, json};

use crate::definitions::{summary, with_spec};
use crate::expressions::on_small_stack;
use crate::support::{NOW, merged, widget, widgets};

fn causes(schema: &Schema, old: Option<Value>, new: Value) -> Vec<String> {
    let versioned = |spec| merged(&widget(spec), &json!({"metadata": {"resourceVersion": "1"}}));
    let write = Write::by("ci").schema(schema).now(NOW);
    let result = match old {
        Some(old) => write.update(Some(&versioned(old)), &versioned(new)),
        None => write.create(&widget(new)),
    };
    result.map_or_else(|error| summary(error.causes()), |_| Vec::new())
}

fn object(properties: Value, rules: Value) -> Value {
    json!({"type": "object", "properties": properties, "x-kubernetes-validations": rules})
}

#[test]
fn only_some_failures_keep_rules_from_running() {
    let name = json!({"type": "string", "maxLength": 3, "pattern": "^a"});
    let schema = widgets(object(json!({"name": name}), json!([{"rule": "false"}])));
    assert_eq!(causes(&schema, None, json!({"name": "b"})), ["Invalid spec", "Invalid spec.name"]);
    assert_eq!(
        causes(&schema, None, json!({"name": "aaaa"})),
        ["Invalid <nil>", "TooLong spec.name"]
    );
}

#[test]
fn rules_see_the_live_object_pruned_and_with_its_defaults() {
    let properties =
        json!({"size": {"type": "integer"}, "mode": {"type": "string", "default": "a"}});
    let schema = widgets(object(properties, json!([{"rule": "self == oldSelf"}])));
    for spec in [json!({"size": 1}), json!({"size": null}), json!({"mode": "a", "unknown": 1})] {
        assert_eq!(causes(&schema, Some(spec.clone()), spec), [""; 0]);
    }
    assert_eq!(causes(&schema, Some(json!({})), json!({"mode": "b"})), ["Invalid spec"]);
}

#[test]
fn a_rule_reads_stored_times_that_the_format_would_refuse() {
    let rules = json!([{"rule": "self == timestamp('1970-01-01T00:00:00Z')"}]);
    let until = json!({"type": "string", "format": "date-time", "x-kubernetes-validations": rules});
    let schema = widgets(object(json!({"until": until}), json!([])));
    let unchanged = |text| causes(&schema, Some(json!({"until": text})), json!({"until": text}));
    assert_eq!(unchanged(""), [""; 0]);
    assert_eq!(unchanged("1970-01-01T00:00:00"), [""; 0]);
    assert_eq!(unchanged("soon"), ["Invalid spec.until"]);
}

#[test]
fn a_rule_chooses_its_reason_field_and_message() {
    let limits = json!({"type": "object", "additionalProperties": {"type": "integer"}});
    let rule = json!({"rule": "self.limits['a.b'] < 2", "reason": "FieldValueForbidden", "fieldPath": ".limits['a.b']",
        "message": "too high", "messageExpression": "string(6 / (self.limits['a.b'] - 2)) + ' is left'"});
    let schema = widgets(object(json!({"limits": limits}), json!([rule])));
    for (limit, message) in [(4, "Forbidden: 3 is left"), (2, "Forbidden: too high")] {
        let errors = schema.validate(&widget(json!({"limits": {"a.b": limit}}))).expect("readable");
        assert_eq!(summary(&errors), ["Forbidden spec.limits[a.b]"]);
        assert_eq!(errors[0].message, message);
    }
}

#[test]
fn an_unchanged_bad_value_is_forgiven_only_where_it_has_a_partner() {
    let size = json!({"type": "integer", "maximum": 5, "x-kubernetes-validations": [{"rule": "self != 3"}]});
    let item = object(json!({"name": {"type": "string"}, "size": size}), json!([]));
    let keyed = json!({"type": "array", "items": item, "x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": ["name"]});
    let schema = widgets(object(
        json!({"keyed": keyed, "atomic": {"type": "array", "items": item}}),
        json!([]),
    ));
    let [a, b] = [json!({"name": "a", "size": 9}), json!({"name": "b", "size": 3})];
    let update = |new| causes(&schema, Some(json!({"keyed": [a, b], "atomic": [a, b]})), new);
    assert_eq!(update(json!({"keyed": [{"name": "c"}, b, a], "atomic": [a, b]})), [""; 0]);
    assert_eq!(
        update(json!({"atomic": [b, a]})),
        ["Invalid spec.atomic[0].size", "Invalid spec.atomic[1].size"]
    );
    assert_eq!(
        update(json!({"keyed": [{"name": "a", "size": 8}]})),
        ["Invalid spec.keyed[0].size"]
    );
}

#[test]
fn transition_rules_need_an_old_value_unless_it_is_optional() {
    let with = |rule| json!({"type": "integer", "x-kubernetes-validations": [rule]});
    let grows = with(json!({"rule": "self > oldSelf"}));
    let starts = with(json!({"rule": "oldSelf.hasValue() || self == 0", "optionalOldSelf": true}));
    let schema = widgets(object(json!({"grows": grows, "starts": starts}), json!([])));
    let ones = json!({"grows": 1, "starts": 1});
    assert_eq!(causes(&schema, None, ones.clone()), ["Invalid spec.starts"]);
    assert_eq!(causes(&schema, Some(ones.clone()), ones), ["Invalid spec.grows"]);
}

#[test]
fn an_unvalidated_refusal_keeps_its_kind_and_has_causes() {
    let set =
        json!({"type": "array", "items": {"type": "string"}, "x-kubernetes-list-type": "set"});
    let schema = widgets(object(json!({"name": {"type": "string"}, "tags": set}), json!([])));
    let write = Write::by("ci").validate(false).schema(&schema).now(NOW);
    let null = write
        .apply(None, &widget(json!({"tags": []})).to_string().replace("[]", "null"))
        .expect_err("null");
    assert_eq!(
        (null.kind(), summary(null.causes())),
        (ErrorKind::InvalidValue, vec!["TypeInvalid spec.tags".to_owned()])
    );
    let twice = write.create(&widget(json!({"tags": ["a", "a"]}))).expect_err("a duplicate");
    assert_eq!(summary(twice.causes()), ["Duplicate spec.tags[1]"]);
}

#[test]
fn openapi_v2_cannot_tell_whether_a_default_fills_a_field() {
    let mut spec = object(
        json!({"size": {"type": "integer", "minimum": 1}}),
        json!([{"rule": "self.size != 2"}]),
    );
    spec["required"] = json!(["size"]);
    let types = json!({"test.example.v1.Widget": {
        "type": "object",
        "properties": {"spec": spec},
        "x-kubernetes-group-version-kind": [{"group": "example.test", "version": "v1", "kind": "Widget"}],
    }});
    let v2 = Schema::from_openapi(&json!({"definitions": types})).expect("v2");
    let v3 = Schema::from_openapi(&json!({"components": {"schemas": types}})).expect("v3");
    for schema in [&v2, &v3] {
        assert_eq!(causes(schema, None, json!({"size": 0})), ["Invalid spec.size"]);
        assert_eq!(causes(schema, None, json!({"size": 2})), ["Invalid spec"]);
    }
    assert_eq!(causes(&v3, None, json!({})), ["Invalid <nil>", "Required spec.size"]);
    let report = Preview::new()
        .field_manager("ci")
        .schema(&v2)
        .now(NOW)
        .create(&widget(json!({})))
        .expect("a report");
    let unchecked = report.warnings.iter().filter(|it| it.code == WarningCode::Unchecked);
    assert_eq!((report.errors.len(), unchecked.count()), (0, 2));
}

#[test]
fn the_deepest_schemas_fit_a_small_stack() {
    let list = ("array", "items", "[", "]");
    let map = ("object", "additionalProperties", r#"{"a":"#, "}");
    for (ty, keyword, open, close) in [list, map] {
        on_small_stack(move || {
            let leaf = json!({"type": "integer", "minimum": 1, "x-kubernetes-validations": [{"rule": "self > 0"}]});
            let (mut schema, mut value) = (leaf.to_string(), "0".to_owned());
            for _ in 0..115 {
                (schema, value) = (
                    format!(r#"{{"type":"{ty}","{keyword}":{schema}}}"#),
                    format!("{open}{value}{close}"),
                );
            }
            let definition = with_spec(json!("?")).to_string().replace("\"?\"", &schema);
            assert_eq!(kubepatch::validate(&definition).expect("readable"), []);
            let schema = Schema::builtin().with_crds(&definition).expect("loads");
            let errors = schema.validate(&widget(json!("?")).to_string().replace("\"?\"", &value));
            assert_eq!(errors.expect("readable").len(), 2);
        });
    }
}

#[test]
fn a_search_that_would_take_seconds_is_left_unchecked() -> kubepatch::Result<()> {
    let text = json!({"type": "string", "pattern": "[a-z]{1,1000}b"});
    let schema = widgets(object(json!({"text": text}), json!([])));
    let preview = Preview::new().schema(&schema).field_manager("ci");
    let report = preview.create(&widget(json!({"text": "a".repeat(200_000)})))?;
    assert_eq!(report.errors, []);
    assert_eq!(report.warnings[0].code, WarningCode::Unchecked);
    Ok(())
}

#[test]
fn a_default_counts_each_time_that_it_is_used() {
    let item =
        object(json!({"text": {"type": "string", "default": "x".repeat(30_000)}}), json!([]));
    let schema = widgets(json!({"type": "array", "items": item}));
    let create = |count| {
        Write::by("ci").validate(false).schema(&schema).now(NOW).create(&widget(json!(vec![
            json!(
                {}
            );
            count
        ])))
    };
    assert_eq!(create(3).expect("small")["spec"][2]["text"].as_str().map(str::len), Some(30_000));
    assert_eq!(create(12_000).expect_err("360 MB").kind(), ErrorKind::Limit);
}

/// Were each schema a copy of the one before, together they would hold several gigabytes.
#[test]
fn definitions_added_one_at_a_time_share_what_came_before() {
    let definition = with_spec(json!({"type": "integer", "maximum": 0})).to_string();
    let in_group = |text: &str, at: usize| text.replace("example.test", &format!("g{at:05}.test"));
    let mut schemas = vec![Schema::builtin()];
    for at in 0..10_000 {
        schemas.push(schemas[at].with_crds(&in_group(&definition, at)).expect("loads"));
    }
    let object = widget(json!(1)).to_string();
    for at in [0, 511, 1024, 9999] {
        assert_eq!(
            schemas[at].validate(&in_group(&object, at)).expect_err("too early").kind(),
            ErrorKind::UnknownKind
        );
        for schema in [&schemas[at + 1], &schemas[10_000]] {
            assert_eq!(
                summary(&schema.validate(&in_group(&object, at)).expect("known")),
                ["Invalid spec"]
            );
        }
    }
}
