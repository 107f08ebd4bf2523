//! What a report says has changed, and how it prints.

use kubepatch::{ErrorKind, Preview, Via};
use serde_json::json;

use crate::support::{applied, config_map, deployment, object, preview, yaml};

#[test]
fn spelling_defaults_and_ownership_are_no_change() {
    let manifest = deployment("paused: false", "resources: {limits: {cpu: '0.5'}}");
    let live = applied("ci", None, &manifest);
    for via in [Via::ServerSide, Via::ClientSide, Via::Update, Via::Strategic, Via::Merge] {
        assert_eq!(preview(via, &live, &manifest).to_string(), "no change", "{via}");
        assert!(!preview(via, &manifest, &manifest).changed, "{via} over a live written by hand");
    }
    let plain = config_map("data: {a: '1'}");
    let shared = preview(Via::ServerSide, &applied("other", None, &plain), &plain);
    assert!(!shared.changed);
    assert_eq!(shared.object["metadata"]["managedFields"].as_array().unwrap().len(), 2);
}

#[test]
fn items_are_named_by_key_and_a_new_order_is_a_change() {
    let before = "args: [a, b], ports: [{containerPort: 53}], env: [{name: A}, {name: B}]";
    let after = "args: [a, c], ports: [{containerPort: 53, name: dns}], env: [{name: B}, {name: A}, {name: C}]";
    let live = applied("ci", None, &deployment("", before));
    let printed = preview(Via::ServerSide, &live, &deployment("", after)).to_string();
    let expected = r#"
.args
  - a
- - b
+ - c
.env (order)
- [name="A"]
  [name="B"]
+ [name="A"]
.env[name="C"]
+ name: C
.ports[containerPort=53,protocol="TCP"].name
+ dns"#;
    let printed = printed.replace(r#".spec.template.spec.containers[name="web"]"#, "");
    let blocks = |text: &str| {
        let mut blocks: Vec<_> = text.split("\n.").skip(1).map(str::to_owned).collect();
        blocks.sort();
        blocks
    };
    assert_eq!(blocks(&format!("\n{printed}")), blocks(expected));
}

#[test]
fn long_text_shows_only_the_lines_around_a_change() {
    let text = |middle| json!({"data": {"f": format!("1\n2\n3\n4\n5\n{middle}\n6\n")}});
    let live = preview(Via::Merge, &config_map("{}"), &text("old")).object;
    let expected = ".data.f\n  ...\n    3\n    4\n    5\n-   old\n+   new\\x1b[2J\n    6";
    assert_eq!(preview(Via::Merge, &live, &text("new\x1b[2J")).to_string(), expected);
}

#[test]
fn a_large_value_shows_only_the_lines_that_changed() {
    // As in a CRD, most lines come again and again.
    let field = |n| format!("field{n}:\n  items:\n    type: string\n  type: array\n");
    let text = |new: &str| {
        let fields = (0..2000).map(|n| field(n) + if n % 100 == 50 { new } else { "" });
        json!({"data": {"f": String::from_iter(fields)}})
    };
    let live = preview(Via::Merge, &config_map("{}"), &text("")).object;
    let printed = preview(Via::Merge, &live, &text(&"  type: array\n    type: string\n".repeat(5)));
    let printed = printed.to_string();
    let count = |mark| printed.lines().filter(|line| line.starts_with(mark)).count();
    assert_eq!((count('-'), count('+')), (0, 200));
    assert!(printed.lines().count() < 400);

    let lines = |text: String| json!({"data": {"f": text}});
    let live = preview(Via::Merge, &config_map("{}"), &lines((0..500).map(field).collect())).object;
    let moved = preview(Via::Merge, &live, &lines((1..500).chain([0]).map(field).collect()));
    assert_eq!(moved.to_string().lines().filter(|line| line.starts_with('-')).count(), 4);
}

#[test]
fn every_annotation_of_a_secret_is_masked() {
    let secret = |own: &str| {
        object("v1", "Secret", &format!("metadata: {{annotations: {{same: hunter0, {own}}}}}"))
    };
    let (first, second) =
        (secret("token: hunter1, a: hunter"), secret("token: hunter2, b: hunter"));
    let live = applied("other", None, &first);
    for via in [Via::ServerSide, Via::ClientSide, Via::Update, Via::Merge] {
        let report = preview(via, &live, &second);
        let printed = format!("{report} {}", report.to_dict());
        assert!(printed.contains(".token\n- \"*** (before)\"\n+ \"*** (after)\""), "{printed}");
        assert!(!report.warnings.is_empty() && !printed.contains("hunter"), "{printed}");
    }
}

#[test]
fn conflicts_are_reported_with_what_force_would_store() {
    let live = applied("other", None, &config_map("data: {a.b: '1'}"));
    let manifest = config_map("data: {a.b: '2'}");
    let report = preview(Via::ServerSide, &live, &manifest);
    assert_eq!(report.object["data"], json!({"a.b": "2"}));
    let (path, segments) = (".data.a.b", ["data", "a.b"]);
    let expected = json!({
        "changed": true,
        "needsWrite": true,
        "needsReplace": false,
        "errors": [],
        "changes": [{"path": path, "segments": segments, "before": "1", "after": "2"}],
        "conflicts": [{"path": path, "segments": segments, "manager": "other"}],
        "warnings": [{"path": path, "segments": segments, "code": "foreign-field-lost", "message": report.warnings[0].message}],
    });
    assert_eq!(report.to_dict(), expected);
    let forced =
        Preview::new().field_manager("ci").force(true).run(Some(&live), &manifest).unwrap();
    assert_eq!((forced.conflicts.len(), forced.warnings.len()), (0, 1));
}

#[test]
fn a_server_side_apply_needs_a_manager() {
    let error = Preview::new().create(&config_map("{}")).unwrap_err();
    assert!(error.to_string().contains("fieldManager"), "{error}");
    assert_eq!("apply".parse::<Via>().unwrap_err().kind(), ErrorKind::InvalidValue);
}

#[test]
fn secret_values_stay_hidden() {
    let secret = |rest: &str| object("v1", "Secret", rest);
    let leaks =
        |text: String| ["hunter", "aHVudGVy", "31337"].iter().any(|value| text.contains(value));
    let copy = r#"metadata: {annotations: {copy: '{"stringData":{"a":"hunter1"}}'}}"#;
    let first = secret(&format!("stringData: {{a: hunter1, b: hunter1, c: hunter1}}\n{copy}"));
    let created = Preview::new().via(Via::ClientSide).create(&first).unwrap();
    assert!(!leaks(created.to_dict().to_string()) && leaks(created.object.to_string()));

    let (live, second) =
        (created.object, secret("stringData: {a: hunter2, b: hunter1, d: hunter2}"));
    for via in [Via::ServerSide, Via::ClientSide, Via::Update, Via::Strategic, Via::Merge] {
        let report = preview(via, &live, &second);
        assert!(!leaks(format!("{report} {}", report.to_dict())), "{report}");
        assert!(
            report.to_string().contains(".data.a\n- \"*** (before)\"\n+ \"*** (after)\""),
            "{report}"
        );
        assert!(!report.to_string().contains(".data.b"), "{report}");
        let preview = Preview::new().via(via).field_manager("ci");
        assert!(leaks(preview.show_secrets(true).run(Some(&live), &second).unwrap().to_string()));

        for bad in [
            "data: {a: hunter2!}",
            "stringData: {a: 31337}",
            "data: hunter2",
            "stringData: [hunter2]",
        ] {
            let error = preview.run(Some(&live), &secret(bad)).unwrap_err();
            assert!(!leaks(format!("{error} {:?}", error.status())), "{via}: {error}");
        }
    }
    let test = yaml("[{op: test, path: /data/a, value: hunter2}]");
    assert!(!leaks(Preview::new().via(Via::Json).run(Some(&live), &test).unwrap_err().to_string()));
}
