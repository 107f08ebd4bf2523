use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use kubepatch::{Release, Schema};
use serde_json::{Value, json};

use super::*;

const RECORDED: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../conformance/protobuf/cases.jsonl");

fn schema(release: &str) -> Schema {
    Schema::for_release(&Release::new(release).expect("a known release"))
}

/// The schema, body and JSON of each case whose kind its release has.
fn cases(file: &str) -> Vec<(Schema, Vec<u8>, Value)> {
    let case = |line| {
        let mut case: Value = serde_json::from_str(line).expect("JSON");
        let word = |pointer| case.pointer(pointer).and_then(Value::as_str).expect(pointer);
        let (schema, kind) = (schema(word("/release")), word("/json/kind"));
        let is_known = kind == "DeleteOptions"
            || schema.api_versions(kind).any(|version| version == word("/json/apiVersion"));
        let body = STANDARD.decode(word("/body")).expect("base64");
        is_known.then(|| (schema, body, case["json"].take()))
    };
    std::fs::read_to_string(file).expect("the cases").lines().filter_map(case).collect()
}

const POD: TypeMeta<'_> = TypeMeta { api_version: "v1", kind: "Pod" };

fn read(body: &[u8], schema: &Schema) -> std::result::Result<Value, Status> {
    let text = to_json(body, schema, POD)?;
    Ok(serde_json::from_str(&text).expect("JSON"))
}

fn delimited(number: u64, bytes: impl AsRef<[u8]>) -> Vec<u8> {
    let mut out = Vec::new();
    for mut integer in [number << 3 | 2, bytes.as_ref().len() as u64] {
        while integer >= 0x80 {
            out.push(integer as u8 | 0x80);
            integer >>= 7;
        }
        out.push(integer as u8);
    }
    out.extend(bytes.as_ref());
    out
}

/// `bytes` inside each of these fields, the outermost first.
fn inside(numbers: &[u64], bytes: impl AsRef<[u8]>) -> Vec<u8> {
    numbers.iter().rfold(bytes.as_ref().to_vec(), |inner, &number| delimited(number, inner))
}

fn envelope(api_version: &str, kind: &str, object: &[u8]) -> Vec<u8> {
    let type_meta = [delimited(1, api_version), delimited(2, kind)].concat();
    [b"k8s\0".to_vec(), delimited(1, type_meta), delimited(2, object)].concat()
}

fn pod(object: &[u8]) -> Vec<u8> {
    envelope("v1", "Pod", object)
}

fn refusal(body: &[u8]) -> Status {
    to_json(body, &Schema::builtin(), POD).expect_err("a refusal")
}

/// `make conformance-protobuf-1.37` names a larger file.
#[test]
fn objects_of_every_kind_read_as_in_go() {
    let cases = cases(&std::env::var("KUBEPATCH_BODIES").unwrap_or(RECORDED.into()));
    assert!(cases.len() > 80, "only {} cases", cases.len());
    for (schema, body, expected) in &cases {
        assert_eq!(&read(body, schema).expect("a valid body"), expected);
    }
    println!("{} objects are the same", cases.len());
}

#[test]
fn a_damaged_body_gives_json_or_a_bad_request() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut refused = 0;
    for (schema, body, _) in cases(RECORDED) {
        for _ in 0..40 {
            let (mut body, at) = (body.clone(), random.usize(..body.len()));
            if random.u8(..8) == 0 {
                body.truncate(at)
            } else {
                body[at] = random.u8(..)
            }
            if let Err(status) = read(&body, &schema) {
                assert_eq!(status.code(), 400);
                refused += 1;
            }
        }
    }
    assert!(refused > 500, "only {refused} were refused");
}

#[test]
fn a_refusal_names_the_place_and_the_cause() {
    let huge_seconds = [&[8][..], &[0xff; 8], &[0x7f]].concat();
    let cases = [
        (b"{}".to_vec(), r#": expected "k8s\0" and an envelope"#),
        (envelope("v1", "Widget", b""), r#": no kind "Widget" is registered for version "v1""#),
        (pod(&[0x0a, 9, 1]), ": unexpected end of the message"),
        (pod(&[0xff; 11]), ": integer overflow"),
        (pod(&[0, 0]), ": illegal field number"),
        (pod(&inside(&[2, 2], [8, 1])), " at spec.containers[0].name: wrong wire type"),
        (
            pod(&inside(&[1, 8], huge_seconds)),
            " at metadata.creationTimestamp: the year is outside",
        ),
        (pod(&inside(&[1, 17, 7, 1], r#"{},"a":1"#)), " at metadata.managedFields[0].fieldsV1: "),
    ];
    for (body, words) in cases {
        let status = refusal(&body);
        assert_eq!(status.code(), 400);
        let start = format!("the protobuf body cannot be read{words}");
        assert!(status.message().starts_with(&start), "{}", status.message());
    }
}

#[test]
fn other_encoders_may_reorder_repeat_and_pack_fields() {
    let label = |value| inside(&[1, 11], [delimited(2, value), delimited(1, "app")].concat());
    let parts = [
        inside(&[2, 14, 4], [1, 2]),
        inside(&[1, 1], "old"),
        label("a"),
        inside(&[1, 1], "new"),
        label("b"),
    ];
    let object = read(&envelope("", "", &parts.concat()), &Schema::builtin()).expect("a Pod");
    let expected = json!({
        "apiVersion": "v1",
        "kind": "Pod",
        "metadata": {"name": "new", "labels": {"app": "b"}},
        "spec": {"containers": null, "securityContext": {"supplementalGroups": [1, 2]}},
        "status": {},
    });
    assert_eq!(object, expected);
}

#[test]
fn a_release_drops_the_fields_that_it_lacks() {
    let body = pod(&inside(&[2, 41], "web"));
    let has = |schema| read(&body, &schema).expect("a Pod")["spec"]["hostnameOverride"] == "web";
    assert_eq!([schema("1.33"), schema("1.34"), Schema::builtin()].map(has), [false, true, true]);
}

#[test]
fn depth_is_bounded_within_a_small_stack() {
    let schemas = inside(&[&[2, 7, 4, 1][..], &[28, 24, 1, 29, 2].repeat(500)].concat(), "");
    let body = envelope("apiextensions.k8s.io/v1", "CustomResourceDefinition", &schemas);
    let thread = std::thread::Builder::new().stack_size(512 << 10).spawn(move || refusal(&body));
    let status = thread.expect("a thread").join().expect("no panic");
    assert!(status.message().ends_with("limit of 128 levels"), "{}", status.message());
}

#[test]
fn empty_messages_cannot_fill_the_memory() {
    let conditions = delimited(3, delimited(2, "").repeat(MAX_BODY_BYTES / 4));
    assert_eq!(refusal(&pod(&conditions)).code(), 413);
}
