//! JSON text in and out.

use kubepatch::{Diff, ErrorKind, Patch, PatchType, Result};
use serde_json::{Value, json};

fn rewritten(text: &str) -> Result<String> {
    Patch::new().patch_type(PatchType::Merge).apply(text, "{}")
}

#[test]
fn values_are_read_as_kubernetes_reads_them() {
    for (text, expected) in [
        ("\u{feff} {\r\n \"b\" : [ 1 , {} ],\t\"a\":null}", r#"{"b":[1,{}],"a":null}"#),
        (r#"{"a":{"k":1,"j":2,"k":3}}"#, r#"{"a":{"k":3,"j":2}}"#),
        (
            r#"{"n":[9223372036854775807,-9223372036854775808,-0]}"#,
            r#"{"n":[9223372036854775807,-9223372036854775808,0]}"#,
        ),
        (
            r#"{"n":[9223372036854775809,1.0,1e3,1e21,1e-7,0.1]}"#,
            r#"{"n":[9223372036854776000,1,1000,1e+21,1e-7,0.1]}"#,
        ),
        (
            r#"{"s":["\u003c\/\ud83d\ude00\ud83d!\u0001\n"]}"#,
            "{\"s\":[\"</😀\u{fffd}!\\u0001\\n\"]}",
        ),
    ] {
        assert_eq!(rewritten(text).as_deref(), Ok(expected));
    }
}

#[test]
fn syntax_errors_have_a_line_and_a_column() {
    for (text, place) in [
        ("{\n \"é\": tru}", "line 2, column 7"),
        ("{\"a\":1,}", "line 1, column 8"),
        ("{\"a\":01}", "line 1, column 7"),
        ("{\"a\":1e999}", "line 1, column 6"),
        ("{\"a\":\"\t\"}", "line 1, column 7"),
        ("{} {}", "line 1, column 4"),
        ("{\"a\":[", "ends too early"),
        ("", "ends too early"),
    ] {
        let error = rewritten(text).unwrap_err();
        assert!(
            error.kind() == ErrorKind::Syntax && error.to_string().contains(place),
            "{text}: {error}"
        );
    }
    let error = kubepatch::patch(b"\xff\xfe{\0}\0", "{}").unwrap_err();
    assert!(error.to_string().contains("UTF-16"), "{error}");
}

#[test]
fn text_that_repeats_the_other_document_is_still_checked() {
    let original = r#"{"a":{"x":1},"b":[{"y":2}],"c":3}"#;
    let diff =
        |modified: &str| Diff::new().patch_type(PatchType::Merge).two_way(original, modified);
    assert_eq!(diff(r#"{"a":{"x":1},"b":[{"y":2}],"c":34}"#).as_deref(), Ok(r#"{"c":34}"#));
    assert_eq!(diff(r#"{"a":{"x":1},"b":[{"y":2}],"c":3,"a":4}"#).as_deref(), Ok(r#"{"a":4}"#));
    assert_eq!(diff(r#"{"c":4,"a":{"x":1},"b":[{"y":2}],"c":3}"#).as_deref(), Ok("{}"));
    for broken in [
        r#"{"a":{"x":1},}"#,
        r#"{"a":{"x":1},"b":[{"y":2}"#,
        r#"{"a":{"x":1},"b":[{"y":2}],"c":3}}"#,
    ] {
        assert_eq!(diff(broken).map_err(|error| error.kind()), Err(ErrorKind::Syntax), "{broken}");
    }
}

#[test]
fn a_list_that_repeats_runs_of_the_other_keeps_its_own_items() {
    let items = [r#"{"a":1}"#, "7", r#"{ "b":[{}]}"#, r#"{"a":1}"#, r#""s""#, r#"{"c":"\u0041"}"#];
    let document = |items: &[&str]| format!(r#"{{"l":[{}]}}"#, items.join(","));
    let original = document(&items);
    for at in 0..items.len() {
        for (removed, inserted) in [(1, &[][..]), (0, &["{}"]), (1, &["70"]), (1, &["{}", "{}"])] {
            let modified = document(&[&items[..at], inserted, &items[at + removed..]].concat());
            let patch = Diff::new().patch_type(PatchType::Merge).two_way(&original, &modified);
            assert_eq!(patch, rewritten(&modified), "{modified}");
        }
    }
}

#[test]
fn an_order_names_items_by_their_key_however_they_are_spelled() {
    let env = r#"{"name":"A","value":"1"},{"value":"2","name":"B\n"},{"name":"C"},
        { "name" : "D" },{"name":"E","\"":1},{"n\u0061me":"F"},{"name":"X","name":"G"}"#;
    let container = |first| format!(r#"{{"env":[{{"name":"0","value":"{first}"}},{env}]}}"#);
    let patch = Diff::new().kind("Container").two_way(&container(1), &container(2)).unwrap();
    let order = ["0", "A", r"B\n", "C", "D", "E", "F", "G"].map(|n| format!(r#"{{"name":"{n}"}}"#));
    let changed = r#"{"name":"0","value":"2"}"#;
    let expected = format!(r#"{{"$setElementOrder/env":[{}],"env":[{changed}]}}"#, order.join(","));
    assert_eq!(patch, expected);
}

/// Long objects and lists take another way through the parser, also when they lie inside each other.
#[test]
fn long_objects_and_lists_are_read_whole() {
    let document = |length: usize, changed: usize| {
        let value = |at: usize| json!({"at": at, "changed": at == changed});
        let list: Vec<_> = (0..length).map(value).collect();
        let mut map: Value = (0..length).map(|at| (at.to_string(), value(at))).collect();
        map["5000"] = json!([list, list, map]);
        map
    };
    let merge = PatchType::Merge;
    for (before, after) in [(1023, 1024), (1025, 3000), (9000, 9000), (3000, 7)] {
        let (before, after) = (document(before, 3), document(after, 2500));
        let texts = [&before, &after].map(ToString::to_string);
        let diff = Diff::new().patch_type(merge);
        let patch = diff.two_way(&texts[0], &texts[1]).expect("a patch");
        let expected = diff.two_way(&before, &after).expect("a patch");
        assert_eq!(serde_json::from_str::<Value>(&patch).ok(), Some(expected));
        // From a `Value`, the result is built from the parsed nodes and not copied from the text.
        let read = Patch::new().patch_type(merge).apply(&json!({}), &texts[1]);
        assert_eq!(read.ok(), Some(after));
    }
}
