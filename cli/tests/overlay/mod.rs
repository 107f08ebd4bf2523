//! `kubepatch overlay`

mod printing;

use super::*;

const BUNDLE: &str = "\
apiVersion: apps/v1
kind: Deployment
metadata: {name: web, labels: {tier: front}}
spec:
  template:
    spec:
      containers:
      - {name: app, image: app, args: [serve], ports: [{containerPort: 443}]}
---
apiVersion: v1
kind: Service
metadata: {name: web, namespace: a, labels: {tier: front}}
---
apiVersion: v1
kind: Service
metadata: {name: web, namespace: b}
";

const PATCH: &str = "\
kind: Deployment
metadata: {name: web, namespace: any}
spec:
  template:
    spec:
      containers:
      - name: app
        $append/args: ['yes']
        ports: [{containerPort: 443, protocol: UDP}]
";

fn overlay(patch: &str, flags: &str) -> Run {
    let folder = Folder::with(&[("all.yaml", BUNDLE), ("p.yaml", patch)]);
    folder.run(format!("overlay all.yaml --patch p.yaml {flags}").trim_end())
}

#[track_caller]
fn objects(run: &Run) -> Vec<Value> {
    assert_eq!((run.code, run.err.as_str()), (0, ""));
    kubepatch::load_yaml(&run.out).expect("the output is YAML")
}

#[test]
fn a_patch_finds_its_object_and_the_bundle_is_printed_as_yaml() {
    let mut expected = kubepatch::load_yaml(BUNDLE).expect("it is YAML");
    let app = &mut expected[0]["spec"]["template"]["spec"]["containers"][0];
    app["args"] = json!(["serve", "yes"]);
    app["ports"] = json!([{"containerPort": 443}, {"containerPort": 443, "protocol": "UDP"}]);
    let run = overlay(PATCH, "");
    assert!(run.out.starts_with("apiVersion: apps/v1\n"), "{}", run.out);
    assert_eq!(objects(&run), expected);
    assert_eq!(overlay(PATCH, "-o json").json()["items"], json!(expected));
}

#[test]
fn targets_and_labels_choose_objects() {
    let marked = "metadata: {annotations: {a: b}}";
    let operations = "- {op: add, path: /metadata/annotations, value: {a: b}}";
    let named = "{kind: Service, metadata: {name: any, annotations: {a: b}}}";
    for (patch, flags, expected) in [
        (marked, "--target name=web", [true, true, true]),
        (marked, "--target kind=service,namespace=b", [false, false, true]),
        (operations, "-l tier=front", [true, true, false]),
        (operations, "--target kind=Service -l !tier", [false, false, true]),
        (named, "-l tier", [false, true, false]),
        (&format!("kind: Service\n{marked}"), "", [false, true, true]),
        (&named.replace("any", "web, namespace: a"), "", [false, true, false]),
    ] {
        let objects = objects(&overlay(patch, flags));
        let is_marked = |object: &Value| object["metadata"]["annotations"] == json!({"a": "b"});
        assert_eq!(Vec::from_iter(objects.iter().map(is_marked)), expected, "{patch} {flags}");
        assert!(objects.iter().all(|object| object["metadata"]["name"] == "web"));
    }
}

#[test]
fn a_patch_that_matches_nothing_lists_what_is_there() {
    overlay("kind: Service\nmetadata: {name: wbe}", "").assert_fails(
        "p.yaml:1: nothing in all.yaml matches Service wbe; it has\n  Service a/web (v1)\n  Service b/web (v1)\n",
    );
    overlay("{}", "-l tier=back").assert_fails("it has\n  Deployment web (apps/v1)\n  Service");
    overlay(PATCH, "--target kind=Service").assert_fails("the patch's kind, Deployment");
    overlay("{apiVersion: example.com/v1, kind: Service}", "").assert_fails("nothing in");
    overlay("{kind: Service, metadata: {name: web}}", "").assert_fails("several namespaces");
    overlay("spec: {}", "").assert_fails("use --target or -l");
    overlay("# nothing", "").assert_fails("holds no patch");
    overlay("{}", "--target app=web").assert_fails("labels go in -l");
    overlay("{}", "-l a=b,").assert_fails("in the label selector");
}

#[test]
fn a_mistake_names_its_line() {
    overlay(&PATCH.replace("name: app", "name: apq"), "").assert_fails(
        r#"p.yaml:7: Deployment web: .spec.template.spec.containers[name="apq"]: this would be a new container with no image; did you mean "app"?"#,
    );
    overlay(&PATCH.replace("ports", "prots"), "").assert_fails("p.yaml:9: ");
}

#[test]
fn patches_apply_in_order_and_may_delete() {
    let deletion = |namespace| {
        format!(
            "---\n{{kind: Service, metadata: {{name: web, namespace: {namespace}}}, $patch: delete}}\n"
        )
    };
    let deletion = &["a", "b"].map(deletion).concat();
    let folder = Folder::with(&[("all.yaml", BUNDLE), ("p.yaml", PATCH), ("d.yaml", deletion)]);
    let [web] = &objects(&folder.run("overlay all.yaml --patch p.yaml d.yaml --patch p.yaml"))[..]
    else {
        panic!("one object stays")
    };
    assert_eq!(web["spec"]["template"]["spec"]["containers"][0]["args"], json!(["serve", "yes"]));
    overlay(&format!("{deletion}---\nkind: Service\n"), "")
        .assert_fails("an earlier patch deletes");
}

#[test]
fn each_of_many_patches_counts() {
    let patches = Vec::from_iter((0..40).map(|count| PATCH.replace("yes", &count.to_string())));
    let objects = objects(&overlay(&patches.join("---\n"), ""));
    let args = &objects[0]["spec"]["template"]["spec"]["containers"][0]["args"];
    assert_eq!(args.as_array().map(Vec::len), Some(41));
}

#[test]
fn files_as_people_save_them_give_the_same_result() {
    let utf16 = |text: &str, bytes: fn(u16) -> [u8; 2]| {
        Vec::from_iter(format!("\u{feff}{text}").encode_utf16().flat_map(bytes))
    };
    type Save<'a> = &'a dyn Fn(&str) -> Vec<u8>;
    let variants: [Save<'_>; 5] = [
        &|text| format!("\u{feff}{text}").into(),
        &|text| text.replace('\n', "\r\n").into(),
        &|text| utf16(&text.replace('\n', "\r\n"), u16::to_le_bytes),
        &|text| utf16(text, u16::to_be_bytes),
        &|text| format!("# a comment\n---\n---\n{text}---\n# nothing\n---").into(),
    ];
    let (folder, clean) = (Folder::with(&[]), overlay(PATCH, "").out);
    for saved in variants {
        folder.write("all.yaml", saved(BUNDLE));
        folder.write("p.yaml", saved(PATCH));
        let run = folder.run("overlay all.yaml --patch p.yaml");
        assert_eq!((run.code, &run.out), (0, &clean), "{}", run.err);
    }
}

#[test]
fn a_faulty_address_is_refused() {
    for (address, problem) in [
        ("metadata: {name: ''}", "`metadata.name` is empty"),
        ("metadata: {name: }", "`metadata.name` is empty"),
        ("metadata: {name: 123}", "must be a string, not an integer; quote it"),
        ("metadata: {name: web, namespace: ''}", "`metadata.namespace` is empty"),
        ("metadata:\nname: web", "indent it under `metadata`"),
        ("metadata: {name: web}\nnamespace: a", "indent it under `metadata`"),
        ("metadata: web", "`metadata` must be an object"),
        ("metdata: {name: web}", "metdata"),
        ("metadata: {nmae: web}", "nmae"),
    ] {
        for body in ["$patch: delete", "spec: {paused: true}"] {
            overlay(&format!("kind: Deployment\n{address}\n{body}"), "").assert_fails(problem);
        }
    }
    overlay("$patch: delete", "--selector=").assert_fails("an empty selector");
    let labelled = "{kind: Deployment, metadata: {labels: {tier: back}}, $patch: delete}";
    overlay(labelled, "").assert_fails("`labels` does not choose what to delete");
}

#[test]
fn deleting_from_several_objects_must_be_asked_for() {
    for body in
        ["$patch: delete", "metadata: {labels: null}", "$patch: replace", "$retainKeys: [kind]"]
    {
        overlay(&format!("kind: Service\n{body}"), "").assert_fails("would reach 2 objects");
    }
    let deletion = "kind: Service\n$patch: delete";
    assert_eq!(objects(&overlay(deletion, "--target kind=Service")).len(), 1);
    assert_eq!(objects(&overlay(deletion, "-l tier")).len(), 2);
    assert_eq!(objects(&overlay("kind: Deployment\n$patch: delete", "")).len(), 2);
}

#[test]
fn a_replaced_object_keeps_its_identity() {
    let patch = "{kind: Service, metadata: {name: web, namespace: a}, $patch: replace, spec: {}}";
    let metadata = json!({"name": "web", "namespace": "a"});
    let expected = json!({"apiVersion": "v1", "kind": "Service", "metadata": metadata, "spec": {}});
    assert_eq!(objects(&overlay(patch, ""))[1], expected);
}

#[test]
fn a_list_without_keys_follows_the_flag() {
    let patch = |key| {
        format!(
            "---\n{{kind: Deployment, spec: {{template: {{spec: {{tolerations: [key: {key}]}}}}}}}}\n"
        )
    };
    let patches = ["a", "b"].map(patch).concat();
    overlay(&patches, "").assert_fails("--unkeyed-lists");
    let tolerations = |flags| {
        objects(&overlay(&patches, flags))[0]["spec"]["template"]["spec"]["tolerations"].take()
    };
    assert_eq!(tolerations("--unkeyed-lists append"), json!([{"key": "a"}, {"key": "b"}]));
    assert_eq!(tolerations("--unkeyed-lists replace"), json!([{"key": "b"}]));
}

#[test]
fn only_a_diff_that_replaces_a_list_is_locked_by_default() {
    let service = |ports| {
        format!(
            "{{apiVersion: v1, kind: Service, metadata: {{name: a, resourceVersion: '7'}}, spec: {{ports: [{ports}]}}}}"
        )
    };
    let old = service("{port: 53}");
    let new = service("{port: 53}, {port: 53, protocol: UDP}");
    let folder = Folder::with(&[("old.yaml", &old), ("new.yaml", &new)]);
    let lock_of = |command| folder.run(command).json()["metadata"]["resourceVersion"].take();
    assert_eq!(lock_of("diff old.yaml new.yaml"), "7");
    assert_eq!(lock_of("diff old.yaml new.yaml --lock=false"), Value::Null);
    assert_eq!(lock_of("diff old.yaml old.yaml"), Value::Null);
    assert_eq!(lock_of("diff --lock old.yaml old.yaml"), "7");
}

#[test]
fn one_name_in_thousands_of_namespaces() {
    let each = |rest: fn(usize) -> String| -> String {
        let object = |at| {
            format!("---\nkind: ConfigMap\nmetadata: {{name: a, namespace: n{at}}}\n{}\n", rest(at))
        };
        Vec::from_iter((0..5000).map(object)).concat()
    };
    let bundle = each(|_| "apiVersion: v1".into());
    let patches = each(|at| format!("data: {{at: n{at}}}"));
    let folder = Folder::with(&[("all.yaml", &bundle), ("p.yaml", &patches)]);
    let objects = objects(&folder.run("overlay all.yaml --patch p.yaml"));
    assert_eq!(objects.len(), 5000);
    assert!(objects.iter().all(|it| it["data"]["at"] == it["metadata"]["namespace"]));
}
