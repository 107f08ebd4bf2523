//! Finding the manifests of a repository, and its earlier revision.

use super::files::tree;
use super::*;

const PATCH: &str =
    "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: web}\nspec: {replicas: 3}\n";
const BROKEN: &str = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: [\n";

impl Folder {
    pub fn git(&self, arguments: &str) -> String {
        let mut git = Command::new("git");
        git.args(["-c", "user.name=test", "-c", "user.email=test@example.com"]);
        let run = Run::of(git.args(arguments.split(' ')).current_dir(&self.0));
        assert_eq!(run.code, 0, "{}", run.err);
        run.out
    }

    pub fn committed(self) -> Self {
        for arguments in ["init -q", "add -A", "-c commit.gpgSign=false commit -q -m first"] {
            self.git(arguments);
        }
        self
    }

    fn rendering(&self, command: &str, arguments: &str) -> Run {
        Run::of(self.command(&format!("check {arguments} --render")).arg(command))
    }
}

#[test]
fn what_is_no_manifest_is_skipped() {
    let folder = tree(&[
        ("web.yaml", WEB),
        (".gitignore", "out/*\n"),
        (".github/a.yaml", BROKEN),
        ("out/web.yaml", WEB),
        ("vendor/a.yaml", BROKEN),
        ("tsconfig.json", "{\n// a comment\n\"a\": 1}"),
        ("playbook.yml", "- name: {{ a }} b\n"),
        ("chart/Chart.yaml", "apiVersion: v2\nname: c\n"),
        ("chart/templates/deep/a.yaml", "apiVersion: v1\n{{- if .a }}\n"),
        ("skaffold.yaml", "apiVersion: skaffold/v4beta6\nkind: Config\nmetadata: {name: a}\n"),
        ("kubeconfig.yaml", "apiVersion: v1\nkind: Config\nclusters: []\n"),
        (
            "kustomization.yaml",
            "resources: [web.yaml]\npatches: [{path: patches/p.yaml}]\npatchesStrategicMerge: [q.yaml]\n",
        ),
        ("patches/p.yaml", PATCH),
        ("q.yaml", PATCH),
    ]);
    folder.assert_verdicts(".", 0, "created");
    let notes = folder.run("check .").err;
    assert!(
        notes.contains("--render 'kustomize build {}'") && notes.contains("'helm template {}'")
    );
    // pre-commit names each file that has changed.
    let skipped = "patches/p.yaml chart/templates/deep/a.yaml chart/Chart.yaml tsconfig.json";
    folder.assert_verdicts(skipped, 0, "");
    folder.assert_verdicts(&format!("web.yaml {skipped}"), 0, "created");
    folder.assert_verdicts("out", 0, "created");
    folder.run("check playbook.yml").assert_fails("invalid YAML at line 1");
    Run::of(folder.command("check -").stdin(Stdio::null())).assert_fails("holds no objects");
}

#[test]
fn output_that_is_no_object_names_its_source_once() {
    let error = tree(&[("web.yaml", WEB)]).rendering("echo prose", "web.yaml").err;
    assert!(error.starts_with("error: web.yaml: document 1: expected a Kubernetes"), "{error}");
}

#[test]
fn a_workload_among_the_manifests_can_be_the_parameter_of_a_policy() {
    let policy = r#"
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: named}
spec:
  paramKind: {apiVersion: apps/v1, kind: Deployment}
  matchConstraints:
    resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [configmaps]}]
  validations: [{expression: object.metadata.name != params.metadata.name}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: named}
spec:
  policyName: named
  paramRef: {selector: {}, parameterNotFoundAction: Allow}
  validationActions: [Deny]
"#;
    let namesake = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: web}\n";
    let folder = tree(&[("policy.yaml", policy), ("web.yaml", WEB), ("map.yaml", namesake)]);
    folder.assert_verdicts("policy.yaml web.yaml map.yaml", 1, "created created created refused");
    folder.assert_verdicts("web.yaml map.yaml --snapshot policy.yaml", 1, "created refused");
}

#[test]
fn a_broken_manifest_is_a_finding_and_removes_nothing() {
    let folder = tree(&[
        ("new/a.yaml", BROKEN),
        ("new/web.yaml", WEB),
        ("old/a.yaml", &config_map("a", "1")),
        ("old/gone.yaml", &config_map("gone", "1")),
        ("old/web.yaml", WEB),
    ]);
    folder.assert_outcomes("new --base old", &["refused unreadable", "unchanged", "removed"]);
    let run = folder.run("check new --base old");
    assert!(run.code == 2 && run.out.contains("a.yaml:3: error[unreadable]: "), "{}", run.out);
    assert!(
        run.out.contains("2 objects: 1 removed, 1 unchanged; 1 unreadable file"),
        "{}",
        run.out
    );
    folder.assert_verdicts("new --base old --exclude new/a.yaml", 0, "unchanged removed");
    folder.assert_verdicts("new --base old --exclude a.* --exclude gone.yaml", 0, "unchanged");
    // A pull request may mend its base.
    folder.assert_verdicts("old --base new", 0, "created created unchanged");
}

#[test]
fn the_base_comes_from_git_and_the_work_tree_stays() {
    let folder = tree(&[
        ("prod/web.yaml", WEB),
        ("prod/a.yaml", &config_map("a", "1")),
        ("staging/web.yaml", WEB),
    ]);
    let folder = folder.committed();
    folder.write("prod/web.yaml", WEB.replace("app: web", "app: shop"));
    folder.git("add -A");
    folder.write("prod/a.yaml", config_map("b", "1"));
    std::fs::remove_dir_all(folder.0.path().join("staging")).unwrap();
    let status = folder.git("status --porcelain");

    folder.assert_verdicts("prod --base-ref HEAD", 1, "created needs-replace removed");
    folder.assert_verdicts("staging --base-ref HEAD", 0, "removed");
    folder.assert_verdicts(
        "prod staging --base-ref HEAD",
        1,
        "created needs-replace removed removed",
    );
    folder.assert_prints("check prod --base-ref HEAD", "ConfigMap a: removed (prod");
    let mut below = folder.command("check web.yaml --base-ref HEAD");
    assert_eq!(Run::of(below.current_dir(folder.0.path().join("prod"))).code, 1);
    assert_eq!(folder.git("status --porcelain"), status);

    folder.run("check prod --base-ref=--all").assert_fails("no such commit");
    folder.run("check typo --base-ref HEAD").assert_fails("typo");
    folder.run("check .. --base-ref HEAD --exclude *").assert_fails("no part of the repository");
}

#[test]
#[cfg(unix)]
fn a_renderer_runs_in_both_revisions() {
    let odd = "a'$(touch_it);b";
    let folder = tree(&[("app/web.txt", WEB), (&format!("{odd}/web.txt"), WEB)]).committed();
    folder.write("app/web.txt", WEB.replace("web:1", "web:2"));
    let run = folder.rendering("cat {}/web.txt", "app --base-ref HEAD");
    assert!(run.code == 0 && run.out.contains("- web:1\n+ web:2\n"), "{}{}", run.out, run.err);
    for command in ["cat {}/web.txt", "cat '{}/web.txt'", r#"cat "{}/web.txt""#] {
        let run = folder.rendering(command, odd);
        assert_eq!((run.code, &*run.err), (0, ""));
    }
    folder.rendering("cat {}/web.txt; false", "app").assert_fails("app: the renderer failed");
    folder.rendering("true", "app").assert_fails("printed no objects");
    folder.rendering("yes", "app").assert_fails("past the limit");
}

#[test]
#[cfg(unix)]
fn a_finding_in_helms_output_names_its_template() {
    let output = format!("---\n# Source: shop/templates/web.yaml\n{}", WEB.replace(": 2", ": -2"));
    let folder = tree(&[("chart/Chart.yaml", "name: shop"), ("chart/out", &output)]);
    folder.assert_prints("check chart/out", "(from shop/templates/web.yaml)");
    let rendered = folder.rendering("cat {}/out", "chart -o github").out;
    assert!(rendered.starts_with("::error file=chart/templates/web.yaml,title="), "{rendered}");
}

#[test]
fn a_dump_may_be_longer_than_a_manifest() {
    let padding = format!("  # {}\n", "x".repeat(1 << 20)).repeat(65);
    let item =
        |name| format!("- {{apiVersion: v1, kind: ConfigMap, metadata: {{name: {name}}}}}\n");
    let dump = format!("apiVersion: v1\nitems:\n{}{padding}{}kind: List\n", item("b"), item("a"));
    let folder = Folder::with(&[("dump", &dump), ("a", &config_map("a", "1"))]);
    folder.assert_verdicts("a --live dump", 0, "changed");
    folder.run("check dump").assert_fails("past the limit of 64 MiB");
}

#[test]
fn a_misspelt_manifest_is_not_taken_for_another_tools_file() {
    let folder = tree(&[("a/a.yaml", "{apiVersion: v1, kind: Secrett, metdata: {name: a}}")]);
    folder.write("a/notes.yaml", b"author: Andr\xe9");
    folder.assert_verdicts("a", 1, "refused");
}

#[test]
fn a_named_patch_is_known_from_any_folder_of_its_repository() {
    let kustomization = "patches: [{path: ../patches/p.yaml}]";
    let folder = tree(&[("patches/p.yaml", PATCH), ("prod/kustomization.yaml", kustomization)]);
    folder.committed().assert_verdicts("patches/p.yaml --base-ref HEAD", 0, "");
}

#[test]
fn a_folder_of_patches_is_skipped_unless_it_is_named_or_holds_resources() {
    let folder = tree(&[("kind/patches/p.yaml", PATCH), ("kind/web.yaml", WEB)]);
    folder.assert_verdicts("kind", 0, "created");
    assert!(
        folder.run("check kind").err.contains("p.yaml is skipped: it is in a folder of patches")
    );
    folder.assert_verdicts("kind/patches", 1, "refused");
    folder.write("kind/kustomization.yaml", b"resources: [patches/p.yaml]");
    folder.assert_verdicts("kind", 1, "refused created");
}

#[test]
#[cfg(unix)]
fn a_link_leads_where_it_led_in_each_revision() {
    let folder = tree(&[("v1/web.yaml", WEB), ("v2/web.yaml", &WEB.replace("app: web", "app: b"))]);
    let link = folder.0.path().join("current");
    std::os::unix::fs::symlink("v1", &link).unwrap();
    let folder = folder.committed();
    std::fs::remove_file(&link).unwrap();
    std::os::unix::fs::symlink("v2", &link).unwrap();
    folder.assert_verdicts("current --base-ref HEAD", 1, "needs-replace");
}
