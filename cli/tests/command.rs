//! The command, run as a user runs it.

mod check;
mod envtest;
mod overlay;
mod serve;
#[path = "../../core/tests/support/shared.rs"]
mod shared;

use std::io::Write;
use std::process::{Command, Stdio};

use serde_json::{Value, json};
use tempfile::TempDir;

const BINARY: &str = env!("CARGO_BIN_EXE_kubepatch");
const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/..");

struct Folder(TempDir);

struct Run {
    code: i32,
    out: String,
    err: String,
}

impl Folder {
    fn with(files: &[(&str, &str)]) -> Self {
        let folder = Self(TempDir::new().expect("a temporary folder"));
        files.iter().for_each(|(name, text)| folder.write(name, text));
        folder
    }

    fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        std::fs::write(self.0.path().join(name), content).expect("the folder is writable");
    }

    fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(BINARY);
        command.args(arguments.split(' ')).current_dir(&self.0);
        command.env_remove("NO_COLOR").env_remove("CLICOLOR_FORCE");
        command
    }

    fn run(&self, arguments: &str) -> Run {
        Run::of(&mut self.command(arguments))
    }
}

impl Run {
    fn of(command: &mut Command) -> Self {
        let output = command.output().expect("the command starts");
        let text = |bytes| String::from_utf8(bytes).expect("the output is UTF-8");
        let code = output.status.code().expect("the command exits");
        Self { code, out: text(output.stdout), err: text(output.stderr) }
    }

    #[track_caller]
    fn json(&self) -> Value {
        self.out.parse().unwrap_or_else(|_| panic!("no JSON; {}", self.err))
    }

    #[track_caller]
    fn assert_fails(&self, message: &str) {
        assert_eq!((self.code, self.out.as_str()), (2, ""), "{}", self.err);
        assert!(self.err.contains(message), "{}", self.err);
    }
}

/// One document; `name` may be `namespace/name`.
fn config_map(name: &str, value: &str) -> String {
    let names =
        name.split_once('/').map_or(name.into(), |(ns, name)| format!("{name}, namespace: {ns}"));
    format!(
        "---\napiVersion: v1\nkind: ConfigMap\nmetadata: {{name: {names}}}\ndata: {{k: '{value}'}}\n"
    )
}

fn config_maps(objects: &[(&str, &str)]) -> String {
    objects.iter().map(|(name, value)| config_map(name, value)).collect()
}

#[test]
fn objects_are_paired_and_the_rest_named() {
    let old = config_maps(&[("a/x", "1"), ("b/x", "1"), ("same", "1"), ("gone", "1")]);
    let new = config_maps(&[("fresh", "1"), ("same", "1"), ("b/x", "2"), ("a/x", "1")]);
    let folder = Folder::with(&[("old", &old), ("new", &new)]);
    let diff = folder.run("diff old new");
    let entry = json!({
        "apiVersion": "v1", "kind": "ConfigMap", "namespace": "b", "name": "x",
        "type": "strategic", "patch": {"data": {"k": "2"}},
    });
    assert_eq!((diff.code, diff.json()), (0, json!([entry])));
    let notes = "note: ConfigMap gone has no partner: it is only in old\n\
                 note: ConfigMap fresh has no partner: it is only in new\n";
    assert_eq!(diff.err, notes);
}

#[test]
fn patch_takes_back_what_diff_prints() {
    let new = config_maps(&[("a", "on"), ("b", "0644")]);
    let folder = Folder::with(&[("old", &config_maps(&[("a", "1"), ("b", "1")])), ("new", &new)]);
    for (target, expected) in [("new", new), ("old", config_maps(&[("a", "1"), ("b", "1")]))] {
        for flags in ["--type strategic", "--type merge -o yaml", "--type json"] {
            folder.write("patch", folder.run(&format!("diff old {target} {flags}")).out);
            let patched = folder.run("patch old patch -o yaml").out;
            assert_eq!(kubepatch::load_yaml(patched), kubepatch::load_yaml(&expected), "{flags}");
        }
    }
    folder.write("one", config_map("a", "1"));
    folder.write("patch", folder.run("diff one one --type json").out);
    assert_eq!(folder.run("patch one patch --type json").json()["data"], json!({"k": "1"}));
}

#[test]
fn a_patch_must_say_which_object_it_is_for() {
    let folder = Folder::with(&[
        ("two", &config_maps(&[("a", "1"), ("b", "1")])),
        ("one", &config_map("a", "1")),
        ("anonymous", "data: {k: '2'}"),
        ("b", &config_map("b", "2")),
        ("operations", "- {op: remove, path: /data}"),
    ]);
    let patched = folder.run("patch two b").json();
    assert_eq!([0, 1].map(|at| patched["items"][at]["data"]["k"].clone()), ["1", "2"]);
    folder.run("patch two anonymous").assert_fails("each patch needs");
    folder.run("patch one b").assert_fails("the patch for ConfigMap b has no partner");
    folder.run("patch one operations").assert_fails("use --type json");
}

#[test]
fn a_missing_namespace_matches_when_there_is_one_choice() {
    let folder = Folder::with(&[
        ("one", &config_maps(&[("prod/x", "1"), ("prod/z", "1")])),
        ("two", &config_maps(&[("prod/x", "1"), ("dev/x", "2")])),
        ("manifest", &config_map("x", "1")),
    ]);
    assert_eq!(folder.run("preview one manifest").code, 0);
    folder.run("preview two manifest").assert_fails("2 namespaces");
    assert_eq!(
        ["prod", "dev"].map(|ns| folder.run(&format!("preview two manifest -n {ns}")).code),
        [0, 1]
    );
}

#[test]
fn lists_streams_and_utf_16_hold_the_same_object() {
    let item = r#""metadata": {"name": "a"}, "data": {"k": "é"}"#;
    let object = format!(r#"{{"apiVersion": "v1", "kind": "ConfigMap", {item}}}"#);
    let folder = Folder::with(&[("new", &config_map("a", "é"))]);
    for text in [
        format!(r#"{{"apiVersion": "v1", "kind": "List", "items": [{object}]}}"#).into_bytes(),
        format!(r#"{{"apiVersion": "v1", "kind": "ConfigMapList", "items": [{{{item}}}]}}"#)
            .into_bytes(),
        format!("[{object}]").into_bytes(),
        format!("\u{feff}{object}\r\n").encode_utf16().flat_map(u16::to_le_bytes).collect(),
    ] {
        folder.write("old", text);
        let stdin = std::fs::File::open(folder.0.path().join("old")).unwrap();
        assert_eq!(Run::of(folder.command("diff - new").stdin(stdin)).json(), json!({}));
    }
}

#[test]
fn bad_files_are_named_with_the_cause() {
    let good = config_map("a", "1");
    let folder =
        Folder::with(&[("good", &good), ("tab", "a:\n\tb: 1"), ("prose", "hello"), ("empty", "")]);
    folder.run("diff good tab").assert_fails("tab: invalid YAML at line 2, column 2");
    folder.run("diff good prose").assert_fails("prose: document 1: expected a Kubernetes object");
    folder.run("diff good empty").assert_fails("empty holds no objects");
    folder.run("diff good absent").assert_fails("absent: ");
    folder.run("apply - -").assert_fails("only one file can be `-`");
    folder.run("diff good good --crd good").assert_fails("no CustomResourceDefinition");
    folder.run("apply good good --force-conflicts").assert_fails("needs --server-side");
}

#[test]
fn custom_resources_need_their_schema() {
    let parts = json!({
        "type": "array", "x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": ["id"],
        "x-kubernetes-patch-strategy": "merge", "x-kubernetes-patch-merge-key": "id",
        "items": {"type": "object", "properties": {"id": {"type": "integer"}}},
    });
    let mut schema = json!({"type": "object", "properties": {"parts": parts}});
    let crd = json!({"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition", "spec": {
        "group": "example.com", "scope": "Cluster", "names": {"kind": "Widget", "plural": "widgets"},
        "versions": [{"name": "v1", "served": true, "schema": {"openAPIV3Schema": schema}}],
    }});
    schema["x-kubernetes-group-version-kind"] =
        json!([{"group": "example.com", "version": "v1", "kind": "Widget"}]);
    let folder = Folder::with(&[
        (
            "widget",
            "{apiVersion: example.com/v1, kind: Widget, metadata: {name: a}, parts: [{id: 1}]}",
        ),
        ("patch", "parts: [{id: 2}]"),
        ("crd", &format!("{crd}\n{}", config_map("other", "1"))),
        ("openapi", &json!({"swagger": "2.0", "definitions": {"Widget": schema}}).to_string()),
    ]);
    folder.run("patch widget patch").assert_fails("load its CRD with --crd, or use --type merge");
    for flags in ["--crd crd", "--openapi openapi"] {
        let patched = folder.run(&format!("patch widget patch {flags}")).json();
        assert_eq!(patched["parts"], json!([{"id": 2}, {"id": 1}]));
    }
}

#[test]
fn apply_follows_kubectls_flags() {
    let folder = Folder::with(&[
        ("none", ""),
        ("old", &config_map("a", "1")),
        ("new", &config_map("a", "2")),
    ]);
    folder.write("live", folder.run("apply none old --field-manager ci --server-side").out);
    folder.run("apply live new --server-side").assert_fails("conflict with \"ci\": .data.k");
    for (flags, manager) in
        [(" --server-side --force-conflicts", "kubectl"), ("", "kubectl-client-side-apply")]
    {
        folder.write("stored", folder.run(&format!("apply live new{flags}")).out);
        let owners = folder.run("owners stored -o json").json();
        let mut owners = owners[0]["owners"].as_array().unwrap().iter();
        assert_eq!(owners.find(|owner| owner["path"] == ".data.k").unwrap()["manager"], manager);
    }
    assert!(folder.run("owners old").err.contains("kubectl get --show-managed-fields"));
    folder.write("other", config_map("b", "1"));
    folder.run("apply live other --server-side").assert_fails("does not match the name");
}

#[test]
fn preview_exits_as_kubectl_diff_does() {
    let broken = config_map("b", "1").replace("'1'", "1");
    let folder = Folder::with(&[
        ("live", &config_maps(&[("a", "1"), ("b", "1")])),
        ("changed", &config_maps(&[("a", "2"), ("c", "1")])),
        ("broken", &(config_map("a", "2") + &broken)),
    ]);
    assert_eq!(folder.run("preview live live").code, 0);
    let changed = folder.run("preview live changed -o json");
    let entries = changed.json();
    assert_eq!((changed.code, &entries[0]["changes"][0]["after"]), (1, &json!("2")));
    assert_eq!(
        (&entries[1]["exists"], &entries[1]["object"]["data"]),
        (&json!(false), &json!({"k": "1"}))
    );
    let broken = folder.run("preview live broken");
    assert!(broken.out.contains("+ \"2\"") && broken.err.contains("error: ConfigMap b: .data.k"));
    assert_eq!(broken.code, 2);

    let coloured = |variables: &[&str]| {
        let variables = variables.iter().map(|name| (name, "1"));
        Run::of(folder.command("preview live changed").envs(variables)).out.contains('\x1b')
    };
    assert!(
        coloured(&["CLICOLOR_FORCE"])
            && !coloured(&[])
            && !coloured(&["CLICOLOR_FORCE", "NO_COLOR"])
    );
}

#[test]
fn secrets_and_control_characters_do_not_reach_the_terminal() {
    let secret =
        "{apiVersion: v1, kind: Secret, metadata: {name: \"a\\e[2J\"}, data: {k: aHVudGVy}}";
    let folder = Folder::with(&[("none", ""), ("secret", secret)]);
    for flags in ["", " -o json", " -o yaml"] {
        let hidden = Run::of(
            folder.command(&format!("preview none secret{flags}")).env("CLICOLOR_FORCE", "1"),
        );
        assert!(hidden.out.contains("***") && !hidden.out.contains("aHVudGVy"), "{}", hidden.out);
        assert!(!hidden.out.contains("\x1b[2J"));
        assert!(
            folder
                .run(&format!("preview none secret --show-secrets{flags}"))
                .out
                .contains("aHVudGVy")
        );
    }
}

#[test]
fn a_closed_pipe_is_no_error() {
    let folder = Folder::with(&[("patch", "{}")]);
    let mut command = folder.command("patch - patch");
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    drop(child.stdout.take());
    child.stdin.take().unwrap().write_all(config_map("a", "1").as_bytes()).unwrap();
    assert!(child.wait().unwrap().success());
}

#[test]
#[cfg(unix)]
fn the_manual_shows_what_the_command_prints() {
    let folder = Folder::with(&[]);
    std::os::unix::fs::symlink(format!("{ROOT}/examples"), folder.0.path().join("examples"))
        .unwrap();
    let read = |page| std::fs::read_to_string(format!("{ROOT}/{page}")).unwrap();
    let manual =
        ["README.md", "docs/command.md", "docs/check.md", "docs/overlay.md"].map(read).concat();
    let manual = manual.replace("$ cargo run -q -p kubepatch-cli --", "$ kubepatch");
    let blocks =
        manual.split("```console").skip(1).map(|block| block.split("\n```").next().unwrap());
    let examples: Vec<_> = blocks.flat_map(|block| block.split("\n$ ").skip(1)).collect();
    assert!(examples.len() > 5);
    for example in examples {
        let (line, expected) = example.split_once('\n').unwrap_or((example, ""));
        let script = format!("exec 2>&1; kubepatch() {{ \"$0\" \"$@\"; }}; {line}");
        let mut shell = Command::new("sh");
        shell.args(["-c", &script, BINARY]).current_dir(&folder.0).env("NO_COLOR", "1");
        assert_eq!(Run::of(&mut shell).out.trim_end(), expected, "{line}");
    }
}

#[test]
fn each_shell_gets_its_completions() {
    let folder = Folder::with(&[]);
    for shell in ["bash", "elvish", "fish", "powershell", "zsh"] {
        let run = folder.run(&format!("completions {shell}"));
        assert!(run.code == 0 && run.out.contains("base-ref"), "{shell}: {}", run.err);
    }
    folder.run("completions dos").assert_fails("possible values: bash");
}

#[test]
#[cfg(unix)]
fn bash_completes_a_flag() {
    let script = r#"eval "$("$0" completions bash)"
        COMP_WORDS=(kubepatch check --base-r) COMP_CWORD=2
        _kubepatch kubepatch --base-r check
        echo "${COMPREPLY[@]}""#;
    assert_eq!(Run::of(Command::new("bash").args(["-c", script, BINARY])).out, "--base-ref\n");
}

#[test]
fn real_releases_go_from_old_to_new() {
    let Some(projects) = shared::folder("manifests") else { return };
    for project in projects.read_dir().unwrap() {
        let read =
            |name| std::fs::read_to_string(project.as_ref().unwrap().path().join(name)).unwrap();
        let folder = Folder::with(&[("old", &read("old.yaml")), ("new", &read("new.yaml"))]);
        folder.write("patch", folder.run("diff old new").out);
        folder.write("patched", folder.run("patch old patch -o yaml").out);
        // The Jobs of ingress-nginx have a new template, which a server refuses.
        let code = if read("new.yaml").contains("kind: Job") { 2 } else { 1 };
        assert_eq!(
            ["old", "patched"]
                .map(|live| folder.run(&format!("preview {live} new --via merge")).code),
            [code, 0]
        );
    }
}

#[test]
fn a_patch_that_deletes_an_object_drops_it() {
    let deletion = |name| config_map(name, "") + "$patch: delete\n";
    let folder = Folder::with(&[
        ("two", &config_maps(&[("a", "1"), ("b", "1")])),
        ("one", &config_map("a", "1")),
        ("deletion", &deletion("a")),
        ("late", &(deletion("a") + &config_map("a", "2"))),
        ("fragment", "$patch: delete"),
    ]);
    let names = |run: Run| -> Vec<_> {
        run.json()["items"]
            .as_array()
            .unwrap()
            .iter()
            .map(|o| o["metadata"]["name"].clone())
            .collect()
    };
    assert_eq!(names(folder.run("patch two deletion")), ["b"]);
    assert_eq!(names(folder.run("patch one deletion")), [""; 0]);
    let kept = folder.run("patch two deletion -o yaml").out;
    assert_eq!(kubepatch::load_yaml(kept), kubepatch::load_yaml(config_map("b", "1")));
    assert_eq!(folder.run("patch one fragment -o yaml").out, "");
    folder.run("patch two late").assert_fails("an earlier patch deletes this object");
    folder
        .run("patch one fragment --kind ConfigMap")
        .assert_fails("patch the object that holds it");
    for command in
        ["apply one deletion", "preview one deletion", "preview one deletion --via strategic"]
    {
        folder.run(command).assert_fails("use `kubectl delete`");
    }
}

fn definition(kind: &str, versions: Value) -> String {
    let crd = json!({
        "apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition",
        "metadata": {"name": format!("{}s.example.com", kind.to_lowercase())},
        "spec": {"group": "example.com", "names": {"kind": kind}, "versions": versions},
    });
    format!("---\n{crd}\n")
}

#[test]
fn an_unreadable_definition_is_named_and_the_others_are_kept() {
    let schema = json!({"type": "object", "properties": {"size": {"type": "integer"}}});
    let versions = json!([{"name": "v1", "schema": {"openAPIV3Schema": schema}}]);
    let widget = "---\n{apiVersion: example.com/v1, kind: Widget, metadata: {name: a}, size: 1}\n";
    let bundle = definition("Broken", json!([])) + &definition("Widget", versions) + widget;
    let folder = Folder::with(&[("bundle", &bundle), ("patch", &widget.replace("1}", "2}"))]);
    let patched = folder.run("patch bundle patch");
    assert_eq!(patched.json()["items"][2]["size"], 2);
    let problem =
        "bundle: document 1: CustomResourceDefinition brokens.example.com: .spec.versions";
    assert!(patched.err.starts_with(&format!("note: {problem}")), "{}", patched.err);
    folder.run("patch patch patch --crd bundle").assert_fails(problem);
}

#[test]
fn an_error_in_a_bundle_names_its_file_and_document() {
    let pod = |members: &str| {
        config_map("a", "1") + &format!("---\n{{apiVersion: v1, kind: Pod, {members}}}")
    };
    let bad = "metadata: {name: p, managedFields: 1}, spec: {containers: [{image: x}]}";
    let list = format!("{{kind: List, items: [{{kind: ConfigMap}}, {{kind: Pod, {bad}}}]}}");
    let folder = Folder::with(&[
        ("good", &pod("metadata: {name: p}, spec: {containers: [{name: c}]}")),
        ("bad", &pod(bad)),
        ("list", &list),
    ]);
    for command in ["diff good bad", "patch good bad", "apply good bad", "owners bad"] {
        folder.run(command).assert_fails("\n  in bad: document 2\n");
    }
    folder.run("owners list").assert_fails("\n  in list: document 1, item 2\n");
    for flags in ["", " --via strategic", " -o json"] {
        let error = folder.run(&format!("preview good bad{flags}")).err;
        assert!(error.ends_with("\n  in bad: document 2\n"), "{error}");
    }
}

#[test]
fn owners_masks_a_secret() {
    let secret = "{apiVersion: v1, kind: Secret, metadata: {name: a, annotations: {t: aHVudGVy}}, data: {k: aHVudGVy}}";
    let folder = Folder::with(&[("none", ""), ("secret", secret)]);
    folder.write("live", folder.run("apply none secret").out);
    let masked = folder.run("owners live").out;
    assert!(!masked.contains("aHVudGVy"), "{masked}");
    assert!(masked.lines().any(|line| line.contains("k: \"***\"") && line.ends_with("(Update)")));
    assert!(!folder.run("owners live -o json").out.contains("aHVudGVy"));
    assert_eq!(folder.run("owners live --show-secrets").out.matches("aHVudGVy").count(), 4);
}

#[test]
fn owners_finds_items_by_their_defaulted_keys_and_without_a_schema() {
    let live = |object: &str, item: &str| {
        let fields = json!({"f:spec": {"f:ports": {format!("k:{item}"): {"f:name": {}}}}});
        let entry = json!({"manager": "ci", "operation": "Apply", "apiVersion": "v1", "fieldsType": "FieldsV1", "fieldsV1": fields});
        format!(
            "{{{object}, metadata: {{name: a, managedFields: [{entry}]}}, spec: {{ports: [{{port: 53, name: dns}}]}}}}"
        )
    };
    for live in [
        live("apiVersion: v1, kind: Service", r#"{"port":53,"protocol":"TCP"}"#),
        live("apiVersion: example.com/v1, kind: Widget", r#"{"port":53}"#),
    ] {
        let printed = Folder::with(&[("live", &live)]).run("owners live").out;
        assert!(printed.ends_with("# ci (Apply)\n"), "{printed}");
    }
}

#[test]
fn controls_are_escaped_in_every_format() {
    let text = "\u{9b}2J \u{85} \u{7f} \u{202e} \u{2066} \u{61c} \u{200f} é";
    let object = json!({"apiVersion": "v1", "kind": "ConfigMap", "data": {text: text}});
    let folder = Folder::with(&[("object", &object.to_string()), ("patch", "{}")]);
    for format in ["json", "yaml"] {
        let printed = folder.run(&format!("patch object patch -o {format}")).out;
        assert!(printed.chars().all(|c| matches!(c, '\n' | ' '..='~' | 'é')), "{printed:?}");
        assert_eq!(kubepatch::load_yaml(printed).unwrap()[0], object);
    }
}

/// The shell limits the address space, which stops a command that keeps each object's work.
#[test]
#[cfg(target_os = "linux")]
fn memory_does_not_grow_with_the_work_that_is_done() {
    let pod = |name: &str, env: &str| {
        let spec = format!("{{containers: [{{name: c, image: i, env: [{{name: {env}}}]}}]}}");
        format!("---\n{{apiVersion: v1, kind: Pod, metadata: {{name: {name}}}, spec: {spec}}}\n")
    };
    let folder = Folder::with(&[
        ("none", ""),
        ("pod", &pod("a", "A")),
        ("patches", &String::from_iter((0..3000).map(|n| pod("a", &format!("V{n}"))))),
        ("pods", &String::from_iter((0..4000).map(|n| pod(&format!("p{n}"), "A")))),
    ]);
    for (arguments, code) in [("patch pod patches", 0), ("preview none pods -o json", 1)] {
        let script = format!("ulimit -v 65536; exec \"$0\" {arguments} >/dev/null");
        let run = Run::of(Command::new("sh").args(["-c", &script, BINARY]).current_dir(&folder.0));
        assert_eq!((run.code, run.err.as_str()), (code, ""), "{arguments}");
    }
}

fn deployment(spec: &str, container: &str) -> String {
    let pod = format!("{{containers: [{{name: web, image: web, {container}}}]}}");
    let template = format!("{{metadata: {{labels: {{a: b}}}}, spec: {pod}}}");
    let spec = format!("{{selector: {{matchLabels: {{a: b}}}}, template: {template}, {spec}}}");
    format!("{{apiVersion: apps/v1, kind: Deployment, metadata: {{name: web}}, spec: {spec}}}")
}

#[test]
fn server_side_flags_mean_all_of_kubectls_requests() {
    let folder = Folder::with(&[
        ("none", ""),
        ("old", &deployment("replicas: 5", "env: [{name: KEEP}, {name: OLD}]")),
        ("new", &deployment("", "env: [{name: KEEP}]")),
    ]);
    folder.write("live", folder.run("apply none old").out);
    for flags in ["--server-side", "--field-manager ci", "--force-conflicts"] {
        let preview = folder.run(&format!("preview live new {flags}"));
        assert!(preview.out.contains(".spec.replicas\n- 5\n+ 1\n"), "{}", preview.out);
        assert!(preview.code == 1 && preview.out.ends_with("would change (server-side)\n"));
    }
    assert_eq!(folder.run("apply live new --server-side").json()["spec"]["replicas"], 1);
    let request = folder.run("preview live new --via server-side");
    assert!(
        request.code == 0 && request.out.contains("warning[client-side-leftover]: .spec.replicas")
    );
}

#[test]
fn conflicts_with_a_scaler_and_with_ones_own_name_are_explained() {
    let folder = Folder::with(&[
        ("none", ""),
        ("old", &deployment("replicas: 5", "")),
        ("new", &deployment("replicas: 2", "")),
        ("scale", "spec: {replicas: 9}"),
    ]);
    let stored = |flags: &str| {
        folder.run(&format!("preview {flags} -o json")).json()[0]["object"].to_string()
    };
    folder.write("live", stored("none old --via client-side --field-manager ci"));
    let own = folder.run("apply live new --server-side --field-manager ci");
    own.assert_fails("Update and Apply as two managers, so force the apply once");
    folder.write("live", stored("live scale --via merge --subresource scale --field-manager hpa"));
    folder
        .run("apply live new --server-side")
        .assert_fails("how autoscalers and `kubectl scale` set");
}

#[test]
fn invalid_objects_would_fail_and_give_exit_code_2() {
    let bad = config_map("a", "1").replace("name: a", "name: a, labels: {team: 'a b'}");
    let folder = Folder::with(&[("live", &config_map("a", "1")), ("bad", &bad)]);
    let preview = folder.run("preview live bad");
    assert!(
        preview.out.contains("\nerror[FieldValueInvalid]: .metadata.labels"),
        "{}",
        preview.out
    );
    assert!(preview.out.ends_with("and 1 would fail (client-side)\n"), "{}", preview.out);
    assert_eq!((preview.code, folder.run("preview bad bad").code), (2, 2));
    let entry = &folder.run("preview live bad -o json").json()[0];
    assert_eq!(entry["errors"][0]["field"], "metadata.labels");
    assert_eq!([&entry["needsWrite"], &entry["needsReplace"]], [true, false]);
}

#[test]
fn changes_keep_the_order_of_their_keys() {
    let variable = "env: [{value: b, name: A}]";
    let folder = Folder::with(&[("old", &deployment("", "")), ("new", &deployment("", variable))]);
    assert!(folder.run("preview old new").out.contains("+ - value: b\n+   name: A\n"));
    assert!(folder.run("preview old new -o yaml").out.contains("after:\n    - value: b\n"));
}

#[test]
fn apply_refuses_what_a_server_would_unless_it_is_a_sketch() {
    let folder = Folder::with(&[("none", ""), ("manifest", &config_map("Not_A_Name", "1"))]);
    for apply in ["apply none manifest -o json", "apply none manifest -o json --server-side"] {
        folder.run(apply).assert_fails("metadata.name");
        let stored = folder.run(&format!("{apply} --validate=false")).json();
        assert_eq!(stored["metadata"]["name"], "Not_A_Name");
    }
    let misspelt = "apply none manifest --disable-admission-plugins Priority,ServiceAcount";
    folder.run(misspelt).assert_fails(r#"did you mean "ServiceAccount"?"#);
}

#[test]
fn owners_under_a_long_name_are_past_the_limit() {
    let variables = String::from_iter((0..200).map(|n| format!("{{name: V{n}}},")));
    let manifest = deployment("", &format!("env: [{variables}]"));
    let manifest =
        manifest.replace("name: web, image", &format!("name: {}, image", "n".repeat(200_000)));
    let folder = Folder::with(&[("none", ""), ("manifest", &manifest)]);
    folder.write("live", folder.run("apply none manifest --server-side --validate=false").out);
    folder.run("owners live").assert_fails("the limit of 64 MiB");
}
