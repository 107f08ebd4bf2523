//! `kubepatch overlay`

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
    let deletion = "kind: Service\n$patch: delete\n";
    let folder = Folder::with(&[("all.yaml", BUNDLE), ("p.yaml", PATCH), ("d.yaml", deletion)]);
    let [web] = &objects(&folder.run("overlay all.yaml --patch p.yaml d.yaml --patch p.yaml"))[..]
    else {
        panic!("one object stays")
    };
    assert_eq!(
        web["spec"]["template"]["spec"]["containers"][0]["args"],
        json!(["serve", "yes", "yes"])
    );
    overlay(&format!("{deletion}---\nkind: Service\n"), "")
        .assert_fails("an earlier patch deletes");
}

#[test]
fn each_of_many_patches_counts() {
    let objects = objects(&overlay(&[PATCH; 40].join("---\n"), ""));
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
