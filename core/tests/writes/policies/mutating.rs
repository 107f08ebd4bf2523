use kubepatch::{Result, Schema, WarningCode};
use serde_json::{Value, json};

use super::{World, binding, config_map, namespace, pod, policy, rule};
use crate::support::{merged, widget, widget_definition};

const KIND: &str = "MutatingAdmissionPolicy";

fn applying(expression: &str) -> Value {
    json!({"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": expression}})
}

fn patching(expression: &str) -> Value {
    json!({"patchType": "JSONPatch", "jsonPatch": {"expression": expression}})
}

fn bound(spec: Value) -> Vec<Value> {
    let spec = merged(&json!({"reinvocationPolicy": "Never"}), &spec);
    vec![policy(KIND, spec), binding(KIND, json!({})), namespace(json!({}))]
}

fn mutated(mutation: Value, object: &Value) -> Result<Value> {
    World::new(&bound(json!({"mutations": [mutation]}))).create(object)
}

#[test]
fn an_apply_configuration_merges_by_key_and_nobody_owns_it() {
    let sidecar = "Object{spec: Object.spec{containers: [Object.spec.containers{name: 'proxy', image: 'proxy:1'}]}}";
    let stored = mutated(applying(sidecar), &pod(json!({}))).unwrap();
    let containers = stored["spec"]["containers"].as_array().unwrap();
    assert_eq!(Vec::from_iter(containers.iter().map(|it| &it["name"])), ["app", "proxy"]);
    assert_eq!(containers[1]["imagePullPolicy"], "IfNotPresent");
    assert!(!stored["metadata"]["managedFields"].to_string().contains("proxy"));
}

#[test]
fn a_release_without_the_plugin_changes_nothing() {
    let objects = bound(json!({"mutations": [applying("Object{data: {'a': 'b'}}")]}));
    let data =
        |version| World::at(version, &objects).create(&config_map()).unwrap()["data"].clone();
    assert_eq!([data("1.35"), data("1.36")], [Value::Null, json!({"a": "b"})]);
}

#[test]
fn a_failed_test_skips_a_json_patch() {
    let name_is = |name| {
        let test = format!("JSONPatch{{op: 'test', path: '/metadata/name', value: '{name}'}}");
        let patch = format!("[JSONPatch{{op: 'add', path: '/data', value: {{'a': 'b'}}}}, {test}]");
        mutated(patching(&patch), &config_map()).unwrap()["data"].clone()
    };
    assert_eq!([name_is("a"), name_is("other")], [json!({"a": "b"}), Value::Null]);
}

#[test]
fn a_bad_patch_is_refused_unless_failures_are_ignored() {
    for (mutation, code, can_be_ignored) in [
        (applying("Object{spec: Object.spec{tolerations: []}}"), 403, true),
        (applying("Object{spec: Object.spec{nothing: 1}}"), 403, true),
        (patching("[JSONPatch{op: 'remove', path: '/spec/nothing'}]"), 403, true),
        (patching("[JSONPatch{op: 'add', path: '/spec/nothing', value: 1}]"), 500, false),
        (patching("[JSONPatch{op: 'add', path: '/spec/hostname', value: 1}]"), 500, false),
        (patching("[JSONPatch{op: 'add', path: '/spec/hostname', value: '!'}]"), 422, false),
    ] {
        let error = mutated(mutation.clone(), &pod(json!({}))).unwrap_err();
        assert_eq!(error.status().unwrap()["code"], code, "{error}");
        let lenient =
            World::new(&bound(json!({"mutations": [mutation], "failurePolicy": "Ignore"})));
        assert_eq!(lenient.create(&pod(json!({}))).is_ok(), can_be_ignored, "{mutation}");
    }
}

#[test]
fn a_policy_runs_a_second_time_if_it_asks() {
    let append = applying("Object{data: {'runs': object.?data.runs.orValue('') + 'x'}}");
    let runs = |reinvocation| {
        let objects = bound(json!({"mutations": [append], "reinvocationPolicy": reinvocation}));
        World::new(&objects).create(&config_map()).unwrap()["data"]["runs"].clone()
    };
    assert_eq!([runs("Never"), runs("IfNeeded")], ["x", "xx"]);
}

#[test]
fn a_mutation_that_cannot_be_worked_out_leaves_a_refusal_unchecked() {
    let doubling = "JSONPatch{op: 'copy', from: '/metadata', path: '/metadata/' + string(n)}";
    let numbers = Vec::from_iter((0..40).map(|number| number.to_string())).join(",");
    let invalid = merged(&config_map(), &json!({"data": {"a b": "c"}}));
    for mutation in [
        applying("Object{data: {'by': request.userInfo.username}}"),
        patching(&format!("[{numbers}].map(n, {doubling})")),
    ] {
        let world = World::new(&bound(json!({"mutations": [mutation]})));
        assert_eq!(world.create(&invalid).unwrap()["data"], invalid["data"]);
        let notes = world.notes(WarningCode::Unchecked, None, &invalid);
        assert_eq!(notes.len(), 2, "{notes:?}");
    }
}

#[test]
fn a_built_in_kind_cannot_be_mutated_at_another_version() {
    let event = json!({"apiVersion": "v1", "kind": "Event",
        "metadata": {"name": "a", "namespace": "shop"}, "involvedObject": {"namespace": "shop"}});
    let rules = [merged(&rule(), &json!({"apiGroups": ["events.k8s.io"]}))];
    let create = |failure_policy| {
        let objects = bound(json!({
            "matchConstraints": {"resourceRules": rules},
            "mutations": [applying("Object{metadata: Object.metadata{labels: {'a': 'b'}}}")],
            "failurePolicy": failure_policy,
        }));
        World::new(&objects).create(&event)
    };
    assert!(create("Fail").unwrap_err().message().contains("cannot convert"));
    assert_eq!(create("Ignore").unwrap()["metadata"].get("labels"), None);
}

#[test]
fn an_undeclared_field_stays_in_a_custom_resource_until_it_is_stored() -> Result<()> {
    let spec = json!({"type": "object", "properties": {"size": {"type": "integer"}}});
    let schema = Schema::builtin().with_crds(&widget_definition(spec))?;
    let world = |later: &[Value], others: &[Value]| {
        let add = patching("[JSONPatch{op: 'add', path: '/spec/extra', value: 2}]");
        let objects = bound(json!({"mutations": ([&[add], later].concat())}));
        World { schema: schema.clone(), ..World::new(&[&objects, others].concat()) }
    };
    let given = widget(json!({"size": 1}));

    let moved = patching("[JSONPatch{op: 'move', from: '/spec/extra', path: '/spec/size'}]");
    assert_eq!(world(&[moved], &[]).create(&given)?["spec"], json!({"size": 2}));

    let refused = world(&[applying("Object{spec: Object.spec{size: 3}}")], &[]).create(&given);
    assert_eq!(refused.unwrap_err().status().unwrap()["code"], 403);

    let validating = "ValidatingAdmissionPolicy";
    let needs_it = world(
        &[],
        &[
            policy(validating, json!({"validations": [{"expression": "object.spec.extra == 2"}]})),
            binding(validating, json!({"validationActions": ["Deny"]})),
        ],
    );
    let live = needs_it.write().apply(None, &given)?;
    assert_eq!(live["spec"], json!({"size": 1}));
    assert_eq!(needs_it.write().apply(Some(&live), &given)?["metadata"]["generation"], 2);
    Ok(())
}
