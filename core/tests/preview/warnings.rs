//! Each warning beyond the recorded reports, beside the nearest write that must not draw it.

use kubepatch::{ErrorKind, PatchType, Preview, Via, Write};
use serde_json::{Value, json};

use crate::support::*;

const NONE: [&str; 0] = [];

#[track_caller]
fn assert_warns<const N: usize>(via: Via, live: &Value, body: &Value, expected: [&str; N]) {
    let report = preview(via, live, body);
    let short = |warning: String| {
        warning.replace(".spec.template.spec", "").replace(r#".containers[name="web"]"#, "")
    };
    assert_eq!(warned(&report).into_iter().map(short).collect::<Vec<_>>(), expected, "{report}");
}

fn container_patch(members: &str) -> Value {
    pod_patch(&format!("containers: [{{name: web, {members}}}]"))
}

#[test]
fn duplicate_merge_key() {
    let ports = "ports: [{containerPort: 53}, {containerPort: 53, protocol: UDP}]";
    let live = applied("ci", None, &deployment("", ports));
    let touch = container_patch("ports: [{containerPort: 80}]");
    assert_warns(Via::Strategic, &live, &touch, ["duplicate-merge-key .ports"]);
    assert_warns(Via::Strategic, &live, &container_patch("image: 'web:2'"), NONE);
    let cure = container_patch(&ports.replace("}]", "}, {$patch: replace}]"));
    assert_warns(Via::Strategic, &live, &cure, NONE);
}

#[test]
fn foreign_field_lost() {
    let manifest = deployment("replicas: 2", "");
    let scale = |live: &Value| {
        let patch = json!({"spec": {"replicas": 9}});
        Write::by("hpa").subresource("scale").patch(Some(live), &patch, PatchType::Merge).unwrap()
    };
    let live = scale(&applied("ci", None, &manifest));
    assert_warns(Via::Update, &live, &manifest, ["foreign-field-lost .spec.replicas"]);
    assert!(preview(Via::ServerSide, &live, &manifest).warnings[0].message.contains("\"hpa\""));
    assert_warns(Via::ServerSide, &live, &deployment("", ""), NONE);
    let anonymous = Preview::new().via(Via::Merge).run(Some(&live), &yaml("spec: {replicas: 3}"));
    assert_eq!(warned(&anonymous.unwrap()), ["foreign-field-lost .spec.replicas"]);

    let untracked = without_managed_fields(scale(
        &Preview::new().via(Via::ClientSide).create(&manifest).unwrap().object,
    ));
    assert_warns(Via::ClientSide, &untracked, &manifest, ["foreign-field-lost .spec.replicas"]);
    assert_warns(Via::Merge, &untracked, &yaml("spec: {revisionHistoryLimit: 1}"), NONE);

    let live = applied("ci", None, &config_map("metadata: {labels: {mine: a}}"));
    let live = applied("other", Some(&live), &config_map("metadata: {labels: {theirs: b}}"));
    let wipe = yaml("metadata: {labels: null}");
    assert_warns(Via::Merge, &live, &wipe, ["foreign-field-lost .metadata.labels.theirs"]);
}

#[test]
fn a_foreign_item_is_one_warning() {
    let manifest = deployment("", "");
    let sidecar = pod_patch("containers: [{name: proxy, image: envoy}]");
    let live = applied("ci", None, &manifest);
    let live = Write::by("mesh").patch(Some(&live), &sidecar, PatchType::Strategic).unwrap();
    let lost = r#"foreign-field-lost .containers[name="proxy"]"#;
    assert_warns(Via::Update, &live, &manifest, [lost]);
    assert_warns(
        Via::Merge,
        &live,
        &container_patch("image: 'web:2'"),
        ["list-replaced .containers", lost],
    );
}

#[test]
fn list_replaced() {
    let live = applied("ci", None, &deployment("", "args: [a, b]"));
    assert_warns(Via::Strategic, &live, &container_patch("args: [c]"), ["list-replaced .args"]);
    for whole in ["args: [a, b, c]", "args: [a, c]", "args: [a]", "args: []"] {
        assert_warns(Via::Strategic, &live, &container_patch(whole), NONE);
    }
    assert_warns(Via::ServerSide, &live, &deployment("", "args: [c]"), NONE);
    let operation =
        |op| json!([{"op": op, "path": "/spec/template/spec/containers/0/args", "value": ["c"]}]);
    assert_warns(Via::Json, &live, &operation("add"), ["list-replaced .args"]);
    assert_warns(Via::Json, &live, &operation("replace"), NONE);
}

#[test]
fn removal_has_no_effect() {
    let both = config_map("metadata: {finalizers: [a/b]}\ndata: {a: '1', b: '2', c: '3'}");
    let live = applied("other", Some(&applied("ci", None, &both)), &config_map("data: {a: '1'}"));
    let dropped = config_map("metadata: {finalizers: []}\ndata: {b: '2', c: '3'}");
    assert_warns(Via::ServerSide, &live, &dropped, ["removal-has-no-effect .data.a"]);
    assert_warns(Via::Merge, &live, &yaml("data: {}"), ["removal-has-no-effect .data"]);
    assert_warns(Via::Merge, &live, &yaml("metadata: {finalizers: []}"), NONE);

    let held = applied("other", None, &both);
    let release = config_map("metadata: {finalizers: []}");
    assert_warns(Via::ServerSide, &held, &release, ["removal-has-no-effect .metadata.finalizers"]);
    let at_default = applied("ci", None, &deployment("replicas: 1", ""));
    assert_warns(Via::ServerSide, &at_default, &deployment("", ""), NONE);
}

#[test]
fn partial_apply_prunes() {
    let resources = "resources: {limits: {cpu: 1, memory: 1}, requests: {cpu: 1, memory: 1}}";
    let live = applied("ci", None, &deployment("", resources));
    let part = object("apps/v1", "Deployment", "spec: {replicas: 3}");
    assert_warns(Via::ServerSide, &live, &part, ["partial-apply-prunes .spec"]);
    assert_warns(Via::ServerSide, &live, &deployment("", ""), NONE);
    assert_eq!(
        Preview::new().field_manager("scaler").run(Some(&live), &part).unwrap().warnings,
        []
    );
}

#[test]
fn null_not_stored() {
    let live = applied("ci", None, &config_map("data: {a: '1'}"));
    let nulls =
        config_map("metadata: {annotations: null, creationTimestamp: null}\ndata: {a: null}");
    assert_warns(Via::ServerSide, &live, &nulls, ["null-not-stored .data.a"]);
    assert_warns(Via::Merge, &live, &yaml("data: {a: null}"), NONE);
}

#[test]
fn env_order() {
    let env =
        |value| deployment("", &format!("env: [{{name: URL, value: '{value}'}}, {{name: HOST}}]"));
    let live = applied("ci", None, &env(""));
    assert_warns(
        Via::ServerSide,
        &live,
        &env("$$$(HOST)/$(HOST)"),
        [r#"env-order .env[name="URL"]"#],
    );
    assert_warns(Via::ServerSide, &live, &env("$$(HOST) $(URL) $(OTHER) $(HOST"), NONE);
    let old_news = applied("ci", None, &env("$(HOST)"));
    assert_warns(Via::Strategic, &old_news, &container_patch("env: [{name: NEW}]"), NONE);
}

#[test]
fn unknown_field() {
    let live = applied("ci", None, &deployment("", ""));
    for (via, patch, cure) in [
        (Via::Strategic, yaml("spec: {revision_history_limit: 1}"), "`revisionHistoryLimit`?"),
        (Via::Merge, yaml("spec: {replcias: 1}"), "`replicas`?"),
        (Via::Json, yaml("[{op: add, path: /spec/Paused, value: true}]"), "`paused`?"),
        (Via::Strategic, container_patch("limits: {cpu: 1}"), ".resources?"),
        (Via::Strategic, container_patch("volumes: []"), "under .spec.template.spec?"),
        (Via::Merge, yaml("containers: []"), "under .spec.template.spec?"),
        (Via::Merge, yaml("spec: {image: a}"), "under an item of .spec.template.spec.containers?"),
        (Via::Merge, yaml("metadata: {replicas: 2}"), "under .spec?"),
        (Via::Merge, yaml("spec: {containers: 2}"), "load a schema that has it"),
        (Via::Merge, yaml("spec: {$patch: replace}"), "directives"),
    ] {
        let warnings = preview(via, &live, &patch).warnings;
        assert!(matches!(&warnings[..], [only] if only.message.ends_with(cure)), "{warnings:?}");
    }
    let refusal =
        Preview::new().field_manager("ci").create(&deployment("replica: 1", "")).unwrap_err();
    assert_eq!(refusal.kind(), ErrorKind::UnknownField);
    assert!(refusal.message().contains("did you mean `replicas`?"), "{refusal}");
}

#[test]
fn one_of() {
    let live = applied("ci", None, &deployment("", "livenessProbe: {tcpSocket: {port: 80}}"));
    let second = "livenessProbe: {httpGet: {port: 80}}";
    assert_warns(Via::Strategic, &live, &container_patch(second), ["one-of .livenessProbe"]);
    assert_warns(Via::ServerSide, &live, &deployment("", second), NONE);
    assert_warns(
        Via::Merge,
        &live,
        &yaml("spec: {strategy: {type: Recreate}}"),
        ["one-of .spec.strategy"],
    );
}

#[test]
fn needs_subresource() {
    let status = ["needs-subresource .status"];
    let live = applied("ci", None, &deployment("", "resources: {limits: {cpu: 500m}}"));
    let to = |subresource, via, body: &Value| {
        let preview = Preview::new().via(via).field_manager("ci").subresource(subresource);
        preview.run(Some(&live), body).unwrap()
    };
    let ready = yaml("status: {replicas: 2}");
    let running = to("status", Via::Merge, &ready).object;
    assert_eq!(to("status", Via::Merge, &ready).warnings, []);
    assert_warns(Via::Merge, &live, &ready, status);
    assert_warns(Via::Update, &live, &running, status);
    assert_warns(Via::Update, &running, &running, NONE);
    assert_warns(Via::Strategic, &running, &yaml("status: {replicas: 0}"), status);
    assert_warns(Via::Merge, &running, &yaml("status: null"), status);
    assert_warns(Via::Json, &running, &yaml("[{op: remove, path: /status/replicas}]"), status);
    let mut generated = deployment("", "resources: {limits: {cpu: '0.5'}}");
    generated["status"] = yaml("{replicas: 0, conditions: []}");
    assert_warns(Via::ServerSide, &running, &generated, NONE);
    let mut reporting = generated.clone();
    reporting["status"] = yaml("replicas: 7");
    assert_warns(Via::ServerSide, &running, &reporting, status);

    assert_eq!(to("status", Via::Update, &generated).warnings, []);
    let misplaced = yaml("{metadata: {labels: {a: b}, annotations: {a: b}}, spec: {replicas: 3}}");
    let ignored = ["needs-subresource .metadata.labels", "needs-subresource .spec"];
    let mut found = warned(&to("status", Via::Merge, &misplaced));
    found.sort();
    assert_eq!(found, ignored);
    let scaled = to("scale", Via::Merge, &yaml("spec: {replicas: 3, paused: true}"));
    assert_eq!(warned(&scaled), ["needs-subresource .spec.paused"]);
}

#[test]
fn pods_and_namespaces_have_subresources_of_their_own() {
    let pod =
        applied("ci", None, &object("v1", "Pod", "spec: {containers: [{name: web, image: a}]}"));
    for (spec, subresource) in [
        ("ephemeralContainers: [{name: debug, image: a}]", "`ephemeralcontainers`"),
        ("containers: [{name: web, resources: {limits: {cpu: 1}}}]", "`resize`"),
        ("nodeName: a", "`binding`"),
    ] {
        let warnings = preview(Via::Strategic, &pod, &json!({"spec": yaml(spec)})).warnings;
        assert!(
            matches!(&warnings[..], [only] if only.message.contains(subresource)),
            "{warnings:?}"
        );
    }
    let namespace = applied("ci", None, &object("v1", "Namespace", "{}"));
    let held = yaml("spec: {finalizers: [kubernetes, a.example/b]}");
    assert_warns(Via::Merge, &namespace, &held, ["needs-subresource .spec.finalizers"]);
}

#[test]
fn a_conflict_with_a_scaler_says_so() {
    let manifest = deployment("replicas: 2", "");
    let (live, patch) = (applied("ci", None, &manifest), yaml("spec: {replicas: 9}"));
    let live = Write::by("hpa").subresource("scale").patch(Some(&live), &patch, PatchType::Merge);
    let printed = preview(Via::ServerSide, &live.unwrap(), &manifest).to_string();
    assert!(
        printed.contains("by \"hpa\", which set it through the `scale` subresource"),
        "{printed}"
    );
}
