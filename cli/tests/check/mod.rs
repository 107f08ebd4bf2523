//! `kubepatch check`: its verdicts. `conformance/kubectl/check.py` holds them against kubectl.

mod catalogue;
mod config;
mod deploys;
mod files;
mod filled_in;
mod formats;
mod helm;
mod repositories;

use super::*;

const WEB: &str = "\
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  replicas: 2
  selector:
    matchLabels: {app: web}
  template:
    metadata:
      labels: {app: web}
    spec:
      containers:
      - name: app
        image: web:1
";

const CRD: &str = "\
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Widget, plural: widgets}
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec: {type: object, properties: {size: {type: integer, maximum: 5}}}
";
const WIDGET: &str =
    "apiVersion: example.com/v1\nkind: Widget\nmetadata: {name: w}\nspec: {size: 3}\n";

impl Folder {
    /// The exit code of a check, and the verdicts, with a space between them.
    #[track_caller]
    fn verdicts(&self, arguments: &str) -> (i32, String) {
        let run = self.run(&format!("check {arguments} -o json"));
        let entries = run.json().as_array().cloned().unwrap_or_default();
        let verdicts = Vec::from_iter(entries.iter().filter_map(|it| it["verdict"].as_str()));
        (run.code, verdicts.join(" "))
    }

    #[track_caller]
    fn assert_verdicts(&self, arguments: &str, code: i32, verdicts: &str) {
        assert_eq!(self.verdicts(arguments), (code, verdicts.to_owned()), "{arguments}");
    }

    #[track_caller]
    fn assert_prints(&self, arguments: &str, text: &str) {
        let Run { out, err, .. } = self.run(arguments);
        assert!(out.contains(text), "{arguments}: {out}{err}");
    }
}

#[test]
fn each_object_gets_a_verdict() {
    let base = WEB.to_owned() + &config_maps(&[("same", "1"), ("edited", "1"), ("gone", "1")]);
    let maps = config_maps(&[("edited", "2"), ("same", "1"), ("new", "1")]);
    let broken = WEB.replace("app: web", "app: shop") + &maps + &config_map("Bad_Name", "1");
    let folder =
        Folder::with(&[("base", &base), ("good", &(WEB.to_owned() + &maps)), ("bad", &broken)]);
    for way in ["", " --server-side"] {
        let verdicts = "unchanged changed unchanged created removed";
        folder.assert_verdicts(&format!("good --base base{way}"), 0, verdicts);
        folder.assert_verdicts(&format!("good --base base --fail-on change{way}"), 1, verdicts);
        let verdicts = "needs-replace changed unchanged created refused removed";
        folder.assert_verdicts(&format!("bad --base base{way}"), 1, verdicts);
        let strict = "--fail-on change --fail-on warning --fail-on unchecked";
        assert_eq!(folder.verdicts(&format!("base --base base {strict}{way}")).0, 0);
    }
}

#[test]
fn a_removal_alone_is_a_change() {
    let folder = Folder::with(&[("base", &(WEB.to_owned() + &config_map("a", "1"))), ("new", WEB)]);
    folder.assert_verdicts("new --base base --fail-on change", 1, "unchanged removed");
}

#[test]
fn a_mistake_refuses_its_object_and_names_its_line_and_cure() {
    for (right, wrong, line, words) in [
        ("replicas: 2", "replcas: 2", 6, "replicas"),
        ("replicas: 2", "replicas: two", 6, "a string"),
        ("replicas: 2", "replicas: -1", 6, "correct the value"),
        ("        image: web:1\n", "", 14, "set it"),
        ("        image", "      image", 15, "indent it under"),
        ("kind: Deployment", "kind: Deploymnet", 2, "did you mean \"Deployment\"?"),
        ("apps/v1", "extensions/v1beta1", 1, "use apps/v1"),
        ("apps/v1", "apps/v1beta2", 1, "use apps/v1"),
        ("kind: Deployment\n", "", 1, "needs its apiVersion and kind"),
    ] {
        let folder = Folder::with(&[("a", &(WEB.replace(right, wrong) + &config_map("a", "1")))]);
        for arguments in ["a", "a --server-side"] {
            folder.assert_verdicts(arguments, 1, "refused created");
            let out = folder.run(&format!("check {arguments}")).out;
            let is_finding = |it: &&str| it.starts_with(&format!("a:{line}: error["));
            assert!(out.lines().filter(is_finding).any(|it| it.contains(words)), "{wrong}: {out}");
        }
    }
}

#[test]
fn a_pull_request_can_repair_its_base() {
    let mismatched = WEB.replace("matchLabels: {app: web}", "matchLabels: {app: wbe}");
    let (negative, mistyped) = (WEB.replace(": 2", ": -2"), WEB.replace(": 2", ": two"));
    let folder =
        Folder::with(&[("new", WEB), ("a", &mismatched), ("b", &negative), ("c", &mistyped)]);
    folder.assert_verdicts("new --base a", 0, "created");
    folder.assert_verdicts("new --base b", 0, "changed");
    folder.assert_verdicts("new --base c", 0, "created");
    folder.assert_prints("check b --base b", "b:6: warning[cannot-be-created]");
}

#[test]
fn custom_resources_are_checked_by_the_newest_definition() {
    let stricter = CRD.replace("maximum: 5", "maximum: 3");
    let with_default = CRD.replace("{size:", "{colour: {type: string, default: red}, size:");
    let folder = Folder::with(&[
        ("crd", CRD),
        ("stricter", &stricter),
        ("defaults", &with_default),
        ("w3", WIDGET),
        ("w4", &WIDGET.replace('3', "4")),
        ("v2", &WIDGET.replace("v1", "v2")),
    ]);
    folder.assert_verdicts("w4 crd", 0, "created created");
    folder.assert_verdicts("w4 stricter", 1, "refused created");
    folder.assert_verdicts("w4 stricter --crd crd", 1, "refused created");
    folder.assert_verdicts("v2 crd", 1, "refused created");
    for way in ["", " --server-side"] {
        let base = format!("--base crd --base w3{way}");
        folder.assert_verdicts(&format!("w4 stricter {base}"), 1, "refused changed");
        folder.assert_verdicts(&format!("w3 defaults {base}"), 0, "unchanged changed");
        folder.assert_verdicts(&format!("w4 {base}"), 0, "changed removed");
    }
}

#[test]
fn a_custom_resource_with_no_definition_is_counted() {
    let folder = Folder::with(&[("w", WIDGET), ("empty", &WIDGET.replace("size: 3", ""))]);
    folder.assert_verdicts("w --fail-on warning", 0, "unchecked");
    folder.assert_verdicts("w --fail-on unchecked --ignore unchecked", 1, "unchecked");
    folder.assert_prints("check w", "name it with --crd\n\n1 object: 1 unchecked");
    folder.assert_verdicts("w --base w --fail-on change", 0, "unchecked");
    folder.assert_verdicts("empty --base w --fail-on change", 1, "unchecked");
}

#[test]
fn twins_draw_a_warning_that_can_be_muted() {
    let folder = Folder::with(&[("a", WEB), ("b", WEB)]);
    folder.assert_prints("check a b", "a:4: warning[duplicate-object]: .metadata.name: b:1 has");
    for (flags, code) in
        [("", 0), (" --fail-on warning", 1), (" --fail-on warning --ignore duplicate-object", 0)]
    {
        folder.assert_verdicts(&format!("a b{flags}"), code, "created unchanged");
    }
    folder.run("check a --ignore duplicates").assert_fails("duplicate-object");
}

#[test]
fn only_a_create_can_generate_a_name_and_only_a_server_side_apply_has_no_size_limit() {
    let generated = WEB.replace("name: web", "generateName: web-");
    let large = config_map("large", &"x".repeat(300_000));
    let folder = Folder::with(&[("named", &generated), ("large", &large), ("none", "")]);
    folder.assert_verdicts("named named --fail-on warning", 0, "created created");
    folder.assert_verdicts("named --server-side", 0, "created");
    folder.assert_verdicts("named --base named", 1, "refused");
    folder.assert_verdicts("large", 1, "refused");
    folder.assert_prints("check large", "--server-side");
    folder.assert_verdicts("large --server-side", 0, "created");
    folder.assert_verdicts("large --base none", 1, "refused");
    folder.assert_verdicts("large --base none --server-side", 0, "created");
}

#[test]
fn namespaces_pair_as_kubectl_would_place_them() {
    let role = "apiVersion: rbac.authorization.k8s.io/v1\nkind: ClusterRole\nmetadata: {name: r, namespace: a}\n";
    let folder = Folder::with(&[
        ("bare", &config_map("x", "1")),
        ("one", &config_map("a/x", "1")),
        ("two", &config_maps(&[("a/x", "1"), ("b/x", "2")])),
        ("default", &config_maps(&[("a/x", "2"), ("default/x", "1")])),
        ("role-a", role),
        ("role-b", &role.replace(": a", ": b")),
    ]);
    folder.assert_verdicts("bare --live one", 0, "unchanged");
    folder.assert_verdicts("bare --live default", 0, "unchanged");
    folder.assert_verdicts("bare --live two -n b", 0, "changed");
    folder.assert_verdicts("bare --live two -n c", 0, "created");
    folder.assert_verdicts("bare one --live one", 0, "created unchanged");
    folder.run("check bare --live two").assert_fails("name one with --namespace");
    folder.assert_verdicts("one --base bare", 0, "created removed");
    folder.assert_verdicts("bare --base one", 0, "created removed");
    folder.assert_verdicts("bare --base one -n a", 0, "unchanged");
    folder.assert_verdicts("bare --base default", 0, "unchanged removed");
    folder.assert_verdicts("one --base bare -n b", 1, "refused removed");
    folder.assert_verdicts("role-b --base role-a", 0, "unchanged");
}

/// A folder with `live`, in which each of four writers has made one object.
fn folder_with_a_dump() -> Folder {
    let folder = Folder::with(&[("none", ""), ("web", WEB), ("more", &WEB.replace(": 2", ": 3"))]);
    let mut live = folder.run("apply none web --server-side --field-manager ci -o yaml").out;
    for (name, flags) in
        [("a", ""), ("b", " --server-side"), ("c", " --server-side --field-manager helm")]
    {
        folder.write("one", config_map(name, "1"));
        live += &format!("---\n{}", folder.run(&format!("apply none one -o yaml{flags}")).out);
    }
    folder.write("live", live);
    folder
}

#[test]
fn a_dump_gives_conflicts_and_what_to_prune() {
    let folder = folder_with_a_dump();
    folder.assert_verdicts("more --live live --server-side", 1, "refused");
    let conflict = "more:6: error[conflict]: .spec.replicas: owned by \"ci\"; drop the field";
    folder.assert_prints("check more --live live --server-side", conflict);
    folder.assert_verdicts("more --live live --server-side --force-conflicts", 0, "changed");
    let flags = "--live live --server-side --prune --field-manager";
    folder.assert_verdicts(&format!("web {flags} ci"), 0, "unchanged removed removed");
    folder.assert_verdicts(&format!("web {flags} helm"), 0, "unchanged removed removed removed");
    folder.write("failed", "error: You must be logged in to the server");
    folder.run("check web --live failed").assert_fails("a live object needs its apiVersion");
    folder.run("check web --prune").assert_fails("--live");
}

#[test]
fn a_dump_that_hides_its_owners_gives_no_false_conflict() {
    let folder = Folder::with(&[("live", WEB), ("new", &WEB.replace(": 2", ": 3"))]);
    folder.assert_verdicts("new --live live --server-side", 0, "changed");
    folder.assert_verdicts("new --live live --server-side --fail-on unchecked", 1, "changed");
    assert!(
        folder.run("check new --live live --server-side").err.contains("--show-managed-fields")
    );
}

#[test]
fn migrate_and_extract_mend_ownership() {
    let folder = folder_with_a_dump();
    let manifest = folder.run("extract live --field-manager ci");
    assert_eq!(manifest.json()["items"][0]["spec"]["replicas"], 2);
    assert!(manifest.err.contains("ConfigMap a has no field that ci applied"));

    folder.write("updated", folder.run("apply none web").out);
    let migrate = "--from helm kubectl-client-side-apply --to ci";
    let patch = folder.run(&format!("migrate updated {migrate}"));
    assert_eq!(patch.json()[0]["path"], "/metadata/managedFields");
    folder.write("patch", patch.out);
    folder.write("migrated", folder.run("patch updated patch --type json").out);
    folder.assert_verdicts("more --live updated --server-side --field-manager ci", 1, "refused");
    folder.assert_verdicts("more --live migrated --server-side --field-manager ci", 0, "changed");

    assert_eq!(folder.run(&format!("migrate live {migrate}")).json()[0]["name"], "a");
    folder.run(&format!("migrate web {migrate}")).assert_fails("--show-managed-fields");
}
