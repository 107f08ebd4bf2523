//! What `owners` and `preview` must keep from a terminal.

use super::*;

#[test]
fn owners_hides_a_secrets_values_under_any_key() {
    for place in [
        "metadata: {name: s}\nstringdata: {password: hunter2}",
        "metadata: {name: s}\npassword: hunter2",
        "metadata: {name: s}\nspec: {data: [hunter2]}",
        "metadata: {name: s, stringData: {password: hunter2}}",
        "metadata: {name: s, labels: {data: {password: hunter2}}}",
    ] {
        let folder = Folder::with(&[("s.yaml", &format!("apiVersion: v1\nkind: Secret\n{place}"))]);
        let run = folder.run("owners s.yaml");
        assert!(run.out.contains("name: s") && run.out.contains("***"), "{}", run.out);
        assert!(!run.out.contains("hunter2"), "{}", run.out);
        assert!(folder.run("owners s.yaml --show-secrets").out.contains("hunter2"));
    }
}

#[test]
fn a_rules_message_stays_text() {
    let definition = |rule: &str| {
        let rules = json!([{"rule": rule, "message": "red\u{1b}[31m"}]);
        let schema =
            json!({"openAPIV3Schema": {"type": "object", "x-kubernetes-validations": rules}});
        json!({"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition", "spec": {
            "group": "example.com", "names": {"kind": "Widget", "plural": "widgets"}, "scope": "Cluster",
            "versions": [{"name": "v1", "served": true, "storage": true, "schema": schema}],
        }})
    };
    let widget = "{apiVersion: example.com/v1, kind: Widget, metadata: {name: a}}";
    // The first is refused, and the second is unchecked.
    for rule in ["false", "'red\u{1b}[31m'.noSuchFunction()"] {
        let definition = definition(rule).to_string();
        let folder =
            Folder::with(&[("crd.json", &definition), ("w.yaml", widget), ("none.yaml", "")]);
        let run = folder.run("preview none.yaml w.yaml --crd crd.json --field-manager ci");
        let printed = run.out + &run.err;
        assert!(printed.contains(r"red\x1b[31m") && !printed.contains('\u{1b}'), "{printed}");
    }
}
