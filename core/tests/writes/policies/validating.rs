use kubepatch::{Snapshot, WarningCode};
use serde_json::{Value, json};

use super::{World, binding, config_map, deployment, namespace, pod, policy, rule, with_spec};
use crate::support::merged;

const KIND: &str = "ValidatingAdmissionPolicy";
const DENIED: &str = "ValidatingAdmissionPolicy 'p' with binding 'b' denied request: ";

/// A policy for every write, and a binding that denies, after merge patches of their specs.
fn bound(policy_spec: Value, binding_spec: Value) -> Vec<Value> {
    let denies = merged(&json!({"validationActions": ["Deny"]}), &binding_spec);
    vec![policy(KIND, policy_spec), binding(KIND, denies)]
}

fn requiring(expression: &str) -> Value {
    json!({"validations": [{"expression": expression}]})
}

fn world(mut objects: Vec<Value>) -> World {
    objects.push(namespace(json!({"tier": "prod"})));
    World::new(&objects)
}

/// The policy's own words. Empty if the object is accepted.
fn denial(world: &World, object: &Value) -> String {
    let Err(error) = world.create(object) else { return String::new() };
    error.message().split_once(DENIED).unwrap_or_else(|| panic!("{error}")).1.to_owned()
}

fn unchecked(world: &World, object: &Value) -> Vec<String> {
    assert_eq!(denial(world, object), "");
    world.notes(WarningCode::Unchecked, None, object)
}

#[test]
fn a_denial_has_the_status_of_its_reason() {
    for (reason, code) in [(None, 422), (Some("Forbidden"), 403), (Some("Unauthorized"), 401)] {
        let spec =
            json!({"validations": [{"expression": "false", "message": "no", "reason": reason}]});
        let error = world(bound(spec, json!({}))).create(&config_map()).unwrap_err();
        let status = error.status().unwrap();
        assert_eq!(status["code"], code);
        assert_eq!(status["reason"], reason.unwrap_or("Invalid"));
        assert_eq!(status["message"], format!(r#"configmaps "a" is forbidden: {DENIED}no"#));
        assert_eq!(status["details"]["causes"], json!([{"message": format!("{DENIED}no")}]));
    }
}

#[test]
fn a_message_is_the_computed_one_or_the_fixed_one_or_the_expression() {
    for (fields, expected) in [
        (json!({"messageExpression": "' not ' + variables.name", "message": "fixed"}), "not a"),
        (json!({"messageExpression": "string(object.nothing)", "message": "fixed"}), "fixed"),
        (json!({"messageExpression": r"'two\nlines'"}), "failed expression: 1 > 2"),
    ] {
        let spec = json!({
            "variables": [{"name": "name", "expression": "string(object.metadata.name)"}],
            "validations": [merged(&json!({"expression": "1 > 2"}), &fields)],
        });
        assert_eq!(denial(&world(bound(spec, json!({}))), &config_map()), expected);
    }
}

#[test]
fn conditions_that_fail_alike_are_reported_once() {
    let condition = |name| json!({"name": name, "expression": "object.nothing == 1"});
    let conditions = json!({"matchConditions": [condition("a"), condition("b")]});
    let policy = merged(&requiring("true"), &conditions);
    let message = denial(&world(bound(policy, json!({}))), &config_map());
    assert_eq!(message.matches("no such key").count(), 1, "{message}");
}

#[test]
fn the_actions_and_the_failure_policy_say_what_follows() {
    let broken = requiring("object.nothing == 1");
    assert!(
        denial(&world(bound(broken.clone(), json!({}))), &config_map()).contains("no such key")
    );
    let lenient = merged(&broken, &json!({"failurePolicy": "Ignore"}));
    assert_eq!(unchecked(&world(bound(lenient, json!({}))), &config_map()), [""; 0]);

    let acting = |action| world(bound(requiring("false"), json!({"validationActions": [action]})));
    assert_eq!(
        acting("Warn").warnings(&config_map()),
        [
            "Validation failed for ValidatingAdmissionPolicy 'p' with binding 'b': failed expression: false"
        ]
    );
    assert_eq!(denial(&acting("Audit"), &config_map()), "");

    let annotating =
        json!({"auditAnnotations": [{"key": "k", "valueExpression": "string(object.x)"}]});
    let audited = world(bound(annotating, json!({"validationActions": ["Audit"]})));
    assert!(denial(&audited, &config_map()).contains("no such key"));
}

#[test]
fn rules_selectors_and_conditions_choose_the_writes() {
    let rules = |edit: Value| json!({"resourceRules": [merged(&rule(), &edit)]});
    let tier = |tier| json!({"namespaceSelector": {"matchLabels": {"tier": tier}}});
    for (resources, matches) in [
        (rules(json!({"resources": ["configmaps"], "scope": "Namespaced"})), true),
        (rules(json!({"resources": ["configmaps/*"]})), true),
        (rules(json!({"resources": ["configmaps/status", "pods"]})), false),
        (rules(json!({"operations": ["UPDATE"]})), false),
        (rules(json!({"scope": "Cluster"})), false),
        (rules(json!({"resourceNames": ["other"]})), false),
        (json!({"excludeResourceRules": [rule()]}), false),
        (json!({"objectSelector": {"matchLabels": {"a": "b"}}}), false),
        (tier("prod"), true),
        (tier("test"), false),
    ] {
        let by_policy = merged(&requiring("false"), &json!({"matchConstraints": resources}));
        let by_binding = json!({"matchResources": resources});
        for objects in [bound(by_policy, json!({})), bound(requiring("false"), by_binding)] {
            assert_eq!(world(objects).create(&config_map()).is_err(), matches, "{resources}");
        }
    }
    let conditions =
        json!([{"name": "a", "expression": "object.x == 1"}, {"name": "b", "expression": "false"}]);
    let spec = merged(&requiring("false"), &json!({"matchConditions": conditions}));
    assert_eq!(denial(&world(bound(spec, json!({}))), &config_map()), "");
}

#[test]
fn a_policy_sees_the_object_at_the_version_of_its_rule() {
    let old = json!({"apiVersion": "autoscaling/v1", "kind": "HorizontalPodAutoscaler",
        "metadata": {"name": "a", "namespace": "shop"},
        "spec": {"maxReplicas": 2, "targetCPUUtilizationPercentage": 70, "scaleTargetRef": {"apiVersion": "apps/v1", "kind": "Deployment", "name": "a"}}});
    let shown =
        "request.requestKind.version + request.kind.version + string(object.spec.metrics[0].type)";
    let seen = |match_policy| {
        let rules = [merged(&rule(), &json!({"apiVersions": ["v2"]}))];
        let spec = json!({
            "matchConstraints": {"matchPolicy": match_policy, "resourceRules": rules},
            "validations": [{"expression": "false", "messageExpression": shown}],
        });
        denial(&world(bound(spec, json!({}))), &old)
    };
    assert_eq!([seen("Equivalent"), seen("Exact")], ["v1v2Resource", ""]);
}

#[test]
fn a_policy_sees_a_scale_and_the_old_object() {
    let live = World::new(&[]).create(&deployment(&pod(json!({})))).unwrap();
    let world = world(bound(
        json!({
            "matchConstraints": {"resourceRules": [merged(&rule(), &json!({"resources": ["deployments/scale"]}))]},
            "validations": [{"expression": "object.kind == 'Scale' && object.spec.replicas <= 2 * oldObject.spec.replicas"}],
        }),
        json!({}),
    ));
    let scale = |replicas| {
        let patch = json!({"spec": {"replicas": replicas}});
        world.write().subresource("scale").patch(Some(&live), &patch, kubepatch::PatchType::Merge)
    };
    assert!(scale(2).is_ok() && scale(3).is_err());
}

fn with_params(reference: Value, params: &[Value]) -> Vec<Value> {
    let spec = json!({
        "paramKind": {"apiVersion": "v1", "kind": "ConfigMap"},
        "validations": [{"expression": "params.data.allow == 'yes'", "messageExpression": "string(params.metadata.name)"}],
    });
    let reference = merged(&json!({"parameterNotFoundAction": "Deny"}), &reference);
    [&bound(spec, json!({"paramRef": reference})), params].concat()
}

fn param(name: &str, allow: &str) -> Value {
    merged(
        &config_map(),
        &json!({"metadata": {"name": name, "labels": {"for": "p"}}, "data": {"allow": allow}}),
    )
}

#[test]
fn a_policy_runs_once_for_each_parameter() {
    let params = [param("lax", "yes"), param("strict", "no")];
    let verdict = |reference| denial(&world(with_params(reference, &params)), &config_map());
    assert_eq!(verdict(json!({"name": "lax"})), "");
    assert_eq!(verdict(json!({"selector": {"matchLabels": {"for": "p"}}})), "strict");
}

#[test]
fn a_missing_parameter_refuses_only_if_it_is_known_to_be_absent() {
    for reference in [json!({"name": "gone"}), json!({"selector": {}})] {
        let mut world = world(with_params(reference.clone(), &[]));
        assert_eq!(unchecked(&world, &config_map()).len(), 1);
        world.snapshot = world.snapshot.complete(true);
        assert!(
            denial(&world, &config_map()).starts_with("failed to configure binding: no params")
        );

        let optional = merged(&reference, &json!({"parameterNotFoundAction": "Allow"}));
        let objects = [with_params(optional, &[]), vec![namespace(json!({}))]].concat();
        world.snapshot = Snapshot::new(&objects[..]).unwrap().complete(true);
        assert_eq!(unchecked(&world, &config_map()), [""; 0]);
    }
}

#[test]
fn what_only_a_cluster_knows_is_unchecked() {
    let slow = "[1,2,3,4,5,6,7,8,9,10]";
    let slow = format!("{}false{}", format!("{slow}.exists(x, ").repeat(8), ")".repeat(8));
    for expression in [
        "request.userInfo.username == 'admin'",
        "authorizer.requestResource.check('get').allowed()",
        "namespaceObject.metadata.labels.tier == 'test'",
        "object.metadata.managedFields.size() == 7",
        "this is no expression",
        &slow,
    ] {
        let notes = unchecked(&World::new(&bound(requiring(expression), json!({}))), &config_map());
        assert!(
            matches!(&notes[..], [note] if note.contains("'p' with binding 'b'")),
            "{expression}: {notes:?}"
        );
    }
    let decided =
        World::new(&bound(requiring("request.userInfo.username == 'a' || true"), json!({})));
    assert_eq!(unchecked(&decided, &config_map()), [""; 0]);
}

#[test]
fn of_an_unknown_namespace_only_the_name_is_known() {
    let selecting = |labels| {
        let resources = json!({"matchResources": {"namespaceSelector": {"matchLabels": labels}}});
        World::new(&bound(requiring("false"), resources))
    };
    let name = "kubernetes.io/metadata.name";
    assert_ne!(denial(&selecting(json!({name: "shop"})), &config_map()), "");
    assert_eq!(unchecked(&selecting(json!({name: "other", "a": "b"})), &config_map()).len(), 0);
    assert_eq!(unchecked(&selecting(json!({name: "shop", "a": "b"})), &config_map()).len(), 1);
}

#[test]
fn no_message_holds_the_value_of_a_secret() {
    let secret = json!({"apiVersion": "v1", "kind": "Secret",
        "metadata": {"name": "s", "namespace": "shop"}, "data": {"key": "aHVudGVyMg=="}});
    let showing = |source: &str| json!({"expression": "false", "messageExpression": source, "message": "fixed"});
    for (validation, expected) in [
        (showing("string(object.data.key)"), "fixed"),
        (showing("variables.key"), "fixed"),
        (showing("string(params.data.key)"), "fixed"),
        (showing("'%s'.format([object])"), "fixed"),
        (showing("string(object.metadata.name)"), "s"),
        (json!({"expression": "{'a': true}[variables.key]"}), "expression"),
    ] {
        let spec = json!({
            "paramKind": {"apiVersion": "v1", "kind": "Secret"},
            "variables": [{"name": "key", "expression": "string(object.data.key)"}],
            "validations": [{"expression": "variables.key != ''"}, validation],
        });
        let reference = json!({"paramRef": {"name": "s", "parameterNotFoundAction": "Deny"}});
        let message =
            denial(&world([bound(spec, reference), vec![secret.clone()]].concat()), &secret);
        assert!(message.starts_with(expected) && !message.contains("aHVudGVy"), "{message}");
    }
}

#[test]
fn a_policy_cannot_guard_policies_and_an_unreadable_one_leaves_the_rest() {
    let mut objects = bound(requiring("false"), json!({}));
    let unreadable =
        with_spec("ValidatingAdmissionPolicyBinding", "other", json!({"policyName": 1}));
    objects.push(unreadable);
    let world = world(objects.clone());
    assert!(world.create(&objects[1]).is_ok());
    for _ in 0..2 {
        assert_ne!(denial(&world, &config_map()), "");
        let notes = world.notes(WarningCode::Unchecked, None, &config_map());
        assert!(
            matches!(&notes[..], [note] if note.contains(r#""other" is left out"#)),
            "{notes:?}"
        );
    }
}
