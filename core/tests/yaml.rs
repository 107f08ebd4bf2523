//! `load_yaml` against what kubectl was seen to do, and the writer against `load_yaml`.

use kubepatch::internal::{Arena, value, yaml};
use kubepatch::limits::MAX_DEPTH;
use kubepatch::{Error, ErrorKind, load_yaml};
use serde_json::{Value, json};

fn load(text: impl AsRef<[u8]>) -> Value {
    load_yaml(text).expect("the text is valid").into()
}

fn refusal(text: impl AsRef<[u8]>) -> Error {
    load_yaml(text).expect_err("the text is refused")
}

/// The recordings spell a float past 2^63 as an integer.
fn with_floats(value: &Value) -> Value {
    match value {
        Value::Number(number) if !number.is_i64() => number.as_f64().into(),
        Value::Array(items) => items.iter().map(with_floats).collect(),
        Value::Object(members) => members.iter().map(|(k, v)| (k, with_floats(v))).collect(),
        _ => value.clone(),
    }
}

#[test]
fn recorded_texts_read_as_in_kubectl() {
    let yaml = include_str!("../../conformance/cases/yaml.jsonl");
    let reports = include_str!("../../conformance/cases/reports.jsonl");
    let cases = yaml.lines().chain(reports.lines()).map(|line| line.parse::<Value>().unwrap());
    let cases: Vec<_> = cases.filter(|case| case["op"] == "load_yaml").collect();
    assert_eq!(cases.len(), 81);
    for case in cases {
        let (name, text) = (&case["name"], case["text"].as_str().unwrap());
        match (case.get("expect"), case.get("differs")) {
            (Some(expected), _) => assert_eq!(load(text), with_floats(expected), "{name}"),
            (None, Some(_)) => assert_eq!(load_yaml(text).unwrap().len(), 1, "{name}"),
            (None, None) => assert_eq!(refusal(text).kind(), ErrorKind::Syntax, "{name}"),
        }
    }
}

#[test]
fn streams_split_as_in_kubectl() {
    for text in [
        "a: 1\n---\nb: 2",
        "---\n---\na: 1\n--- # next\nnull\n---#\n\nb: 2\n...\n---\n",
        "a: 1\r---\rb: 2\r",
        "\u{feff}a: 1\n\u{feff}---\n\u{feff}b: 2\n",
        "{\"a\": 1}{\"b\": 2}",
        "{\n\t\"a\": 1\n}\n---\nb: 2\n",
        "{\"a\": 1,}\n---\n{b: 2}\n",
    ] {
        assert_eq!(load(text), json!([{"a": 1}, {"b": 2}]), "{text:?}");
    }
    assert_eq!(load(" \n# nothing\n"), json!([]));
    assert_eq!(load(r#"[{"path": "\/a"}]"#), json!([[{"path": "/a"}]]));
}

#[test]
fn spellings_that_yaml_1_2_forbids_read_as_in_kubectl() {
    let text = "a: [cat, -]#c\nb: \"it\\'s\"#c\nc: {\n\t\"d\": \"e\"\n}\nf: \"x\u{85}  y\"\n";
    assert_eq!(load(text), json!([{"a": ["cat", "-"], "b": "it's", "c": {"d": "e"}, "f": "x y"}]));
    let keys = load("{1e6: a, 0.1: b, .inf: c, 3.14159265358979: d}");
    assert_eq!(keys, json!([{"1e+06": "a", "0.1": "b", ".inf": "c", "3.1415927": "d"}]));
}

#[test]
fn harmless_text_that_kubectl_refuses_is_read() {
    assert_eq!(load("a:\n-\t\"\\ud83d\\ude00\"\n"), json!([{"a": ["😀"]}]));
}

#[test]
fn utf_16_is_read_after_its_byte_order_mark() {
    let units = || "\u{feff}name: é😀\r\n".encode_utf16();
    for to_bytes in [u16::to_le_bytes, u16::to_be_bytes] {
        assert_eq!(load(units().flat_map(to_bytes).collect::<Vec<_>>()), json!([{"name": "é😀"}]));
    }
}

#[test]
fn errors_give_the_place_and_the_cause_but_no_value() {
    let cases: [(&[u8], &str); 24] = [
        (b"```yaml\na: hunter2\n```", "Markdown"),
        (b"// hunter2\n[\n  {\n    \"a\": 1", "JSON has no comments"),
        (b"%YAML 1.2\n---\na: hunter2", "no `%` directive"),
        (b"a:\xc2\xa0hunter2\nb: 1", "no-break space"),
        (b"a: 1\n---\nb:\n\tc: hunter2\n", "line 4, column 2: a tab"),
        (b"a: 1\r\nb: \"hunter2\r\n", "line 2, column 4: unclosed quote"),
        (b"a: *hunter2", "line 1, column 4: no anchor"),
        (b"a: &hunter2$", "line 1, column 4: a value that starts with `&`"),
        (b"a: !!int hunter2", "does not fit its tag"),
        (b"a: &x [*x]", "inside its own anchor"),
        (b"a: {{ hunter2 }}", "template"),
        (b"a: 1\n--- hunter2\n", "line 2, column 1: only a comment"),
        (b"{\"a\": 1,\n// hunter2\n\"b\": 2}", "invalid JSON at line 2, column 1"),
        (b"a\0:\0 \x001\0", "UTF-16"),
        // kubectl reads the rest, and for most drops or changes text without a word.
        (b"a: caf\xe9", "line 1, column 7: the text is not UTF-8"),
        (b"a: 1\n...\nb: hunter2\n", "line 3, column 1: a second document"),
        (b"  a: 1\nb: hunter2\n", "line 2, column 1"),
        (b"a: !!binary /w==", "not UTF-8"),
        (b"a: [?hunter2]", "quote a value"),
        (b"a: \"x\xe2\x80\xa8 hunter2\"", "line separator"),
        (b"a: &x b\n*x: hunter2", "line 2"),
        (b"a:\n|\n  hunter2", "line 2"),
        (b"a: \xef\xbb\xbfhunter2", "BOM"),
        (b"a: {hunter2:}", "put a space after `:`"),
    ];
    for (text, expected) in cases {
        let error = refusal(text);
        assert_eq!(error.kind(), ErrorKind::Syntax);
        assert!(error.message().contains(expected), "{error}");
        assert!(!error.message().contains("hunter2"), "{error}");
    }
}

#[test]
fn bombs_are_refused() {
    let laughs = |first: &str, levels: usize| {
        let level = |n| format!("a{}: &a{0} [{}]\n", n + 1, format!("*a{n},").repeat(9));
        format!("a0: &a0 {first}\n{}", (0..levels).map(level).collect::<String>())
    };
    let nested = |inner: &str| format!("{}{inner}{}", "[".repeat(100), "]".repeat(100));
    for text in [
        laughs("[]", 30),
        laughs(&"x".repeat(100_000), 3),
        format!("{}---\n", laughs("x", 5)).repeat(100),
        format!("a: &a {}\nb: {}", nested(""), nested("*a")),
        format!("a: {}", "[".repeat(100_000)),
        "- ".repeat(100_000),
    ] {
        assert_eq!(refusal(&text).kind(), ErrorKind::Limit, "{}", &text[..40]);
    }
}

#[test]
fn large_and_deep_texts_are_read() {
    let bundle = "labels: &l {app: shop}\nselector: *l\n---\n".repeat(5000);
    assert_eq!(load_yaml(bundle).unwrap().len(), 5000);
    let read_and_write = || {
        let text = format!("{}x\n", "- ".repeat(MAX_DEPTH));
        assert_eq!(written(&load(&text)[0]), text);
    };
    let thread = std::thread::Builder::new().stack_size(512 << 10).spawn(read_and_write);
    thread.unwrap().join().unwrap();
}

fn written(document: &Value) -> String {
    yaml::write(value::read(&Arena::new(), document).expect("the value is within the limits"))
}

#[test]
fn written_yaml_looks_like_kubectls() {
    let document = json!({
        "a": [{"args": ["--v=2", "on", "0644", "1.10"], "cpu": "100m"}, [], {}],
        "b": {"script": "set -e\n\nrun\n"},
    });
    let expected = "a:\n- args:\n  - --v=2\n  - \"on\"\n  - \"0644\"\n  - \"1.10\"\n  cpu: 100m\n\
                    - []\n- {}\nb:\n  script: |\n    set -e\n\n    run\n";
    assert_eq!(written(&document), expected);
}

#[test]
fn written_yaml_reads_back() {
    let pieces: Vec<String> =
        serde_json::from_str(include_str!("../../conformance/cases/awkward-strings.json")).unwrap();
    let pairs = pieces.iter().flat_map(|a| pieces.iter().map(move |b| format!("{a}{b}")));
    for text in pairs.chain(["k".repeat(2000)]) {
        let document = json!({&text: [&text, {&text: &text}], "n": [1e21, 1e-7, i64::MIN]});
        let yaml = written(&document);
        assert!(!yaml.contains(['\x1b', '\r', '\u{202e}']), "{yaml:?}");
        assert_eq!(load(&yaml)[0], document, "{yaml}");
    }
}
