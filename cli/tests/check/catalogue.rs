//! `--schemas`.

use super::files::tree;
use super::*;

/// It has the spellings of both datreeio/CRDs-catalog and flux-schema.
const SCHEMA: &str = r#"{"type": "object", "properties": {
    "metadata": {"type": "object", "properties": {}, "additionalProperties": false},
    "spec": {
        "type": ["object", "null"], "additionalProperties": false, "required": ["size"],
        "x-kubernetes-validations": [{"rule": "!has(self.most) || self.size <= self.most"}],
        "properties": {
            "size": {"type": "integer", "maximum": 9},
            "most": {"type": ["integer", "null"]},
            "port": {"oneOf": [{"type": "string"}, {"type": "integer"}]},
            "mode": {"const": "fast"},
            "values": {"type": "object"},
            "additionalProperties": false
        }
    }
}}"#;

#[test]
fn a_catalogue_checks_custom_resources() {
    let folder =
        tree(&[("c/example.com/widget_v1.json", SCHEMA), ("c/example.com/other_v1.json", "{")]);
    for (spec, expected) in [
        ("size: 3, port: http, mode: fast, values: {a: {b: 1}}", "created"),
        ("size: 10", "refused FieldValueInvalid"),
        ("size: 3, most: 2", "refused FieldValueInvalid"),
        // After these two a server adds that it has not run the rules.
        ("size: 3, mode: slow", "refused FieldValueInvalid FieldValueNotSupported"),
        ("most: 1", "refused FieldValueInvalid FieldValueRequired"),
        ("size: 3, newer: 1", "created unknown-field"),
    ] {
        folder.write("a", WIDGET.replace("size: 3", spec));
        for flags in ["", " --server-side"] {
            folder.assert_outcomes(&format!("a --schemas c{flags}"), &[expected]);
        }
    }
    assert_eq!(folder.run("check a --schemas c").err, "");
    folder.write("b", WIDGET.replace("size: 3", "size: 3, newer: 2"));
    folder.assert_prints("check b --base a --schemas c", ".spec.newer\n- 1\n+ 2\n");
    folder.write("c/example.com/widget_v1.json", SCHEMA.replace(": 9", r#": "9""#));
    assert!(folder.run("check a --schemas c").err.contains("size.maximum: expected a number"));
    folder.run("check a --schemas typo").assert_fails("typo is no directory");
}

#[test]
fn a_definition_wins_and_what_a_catalogue_lacks_is_unchecked() {
    let large = WIDGET.replace(": 3", ": 7");
    let others = [
        WIDGET.replace("/v1", "/v2").replace("name: w", "name: x"),
        WIDGET.replace("Widget", "Other"),
    ];
    let folder = tree(&[
        ("c/example.com/widget_v1.json", SCHEMA),
        ("c/example.com/other_v1.json", "{"),
        ("large", &large),
        ("crd", CRD),
        ("others", &others.join("---\n")),
    ]);
    folder.assert_verdicts("large others --schemas c", 0, "created unchecked unchecked");
    assert!(folder.run("check others --schemas c").err.contains("other_v1.json is not used"));
    folder.assert_verdicts("large --crd crd --schemas c", 1, "refused");
    folder.assert_verdicts("crd large --schemas c", 1, "created refused");
}
