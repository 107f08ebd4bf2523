//! No refusal holds a Secret's value, whether it is in the request or in the live object.

use kubepatch::{Diff, Error, PatchType, Preview, Via, Write};
use serde_json::{Value, json};

use crate::support::*;

const PLAIN: &str = "765432100";
const ENCODED: &str = "NzY1NDMyMTAw";
const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";

fn secret(members: Value) -> Value {
    object("v1", "Secret", members)
}

fn live() -> Value {
    let stored = Write::by("owner").apply(None, &secret(json!({"data": {"a": ENCODED}})));
    merged(&stored.expect("a valid Secret"), &json!({"metadata": {"resourceVersion": "2"}}))
}

#[track_caller]
fn assert_discreet(error: Option<Error>) {
    let error = error.expect("a refusal");
    let everything = format!("{error} {error:?} {:?}", error.status());
    assert!(!everything.contains(PLAIN) && !everything.contains(ENCODED), "{everything}");
}

#[test]
fn bad_bodies() {
    let texts = [
        json!({"stringData": {"a": 765_432_100}}),
        json!({"stringData": {"a": {"b": PLAIN}}}),
        json!({"stringData": PLAIN}),
        json!({"data": {"a": format!("!{PLAIN}")}}),
        json!({"data": [ENCODED]}),
        json!({"data": {"b": ENCODED}, "metadata": {"resourceVersion": "1"}}),
        json!({"data": {"b": ENCODED}, "metadata": {"name": "other"}}),
    ]
    .map(|members| secret(members).to_string());
    let unreadable = format!(r#"{{"stringData": {{"a": "{PLAIN}\q"}}}}"#);
    let (live, write) = (live().to_string(), Write::by("ci"));
    for body in texts.iter().chain([&unreadable]) {
        assert_discreet(write.apply(Some(&live), body).err());
        assert_discreet(write.update(Some(&live), body).err());
        for patch_type in [PatchType::Strategic, PatchType::Merge, PatchType::Json] {
            assert_discreet(write.patch(Some(&live), body, patch_type).err());
        }
        for via in [Via::ServerSide, Via::ClientSide, Via::Update, Via::Strategic, Via::Merge] {
            let preview = Preview::new().via(via).field_manager("ci");
            assert_discreet(preview.run(Some(&live), body).err());
        }
    }
}

#[test]
fn conflicts_and_failed_tests() {
    let (live, write) = (live(), Write::by("ci"));
    let changed = secret(json!({"data": {"a": format!("{ENCODED}YQ==")}}));
    assert_discreet(write.apply(Some(&live), &changed).err());
    let original = secret(json!({"data": {"a": "YQ=="}}));
    assert_discreet(Diff::new().overwrite(false).three_way(&original, &changed, &live).err());
    let test = json!([{"op": "test", "path": "/data/a", "value": PLAIN}]);
    assert_discreet(write.patch(Some(&live), &test, PatchType::Json).err());
}

#[test]
fn damaged_and_oversized_annotations() {
    let cut_short = format!(r#"{{"stringData":{{"a":"{PLAIN}"#);
    let damaged = merged(&live(), &json!({"metadata": {"annotations": {LAST_APPLIED: cut_short}}}));
    assert_discreet(kubepatch::client_side_apply(Some(&damaged), &secret(json!({}))).err());
    let large = secret(json!({"stringData": {"a": PLAIN.repeat(30_000)}}));
    assert_discreet(kubepatch::client_side_apply(Some(&live()), &large).err());
}

#[test]
fn unreadable_yaml() {
    for value in ["[@", "\"@", "*@", "!!int @x", "!!binary '!@'", "{<<: @}", "a: @: b"] {
        let text = format!("stringData:\n  a: {}\n", value.replace('@', PLAIN));
        assert_discreet(kubepatch::load_yaml(&text).err());
    }
}

#[test]
fn debug_output() {
    let changed = secret(json!({"stringData": {"b": PLAIN}}));
    let report = Preview::new().via(Via::ClientSide).run(Some(&live()), &changed);
    let plan = kubepatch::client_side_apply(Some(&live()), &changed);
    let everything = format!("{:?} {:#?}", report.expect("a report"), plan.expect("a plan"));
    assert!(!everything.contains(PLAIN) && !everything.contains(ENCODED), "{everything}");
}
