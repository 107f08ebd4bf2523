//! What only a whole deploy shows: folders, twins, shared addresses, order and lost data.

use super::files::tree;
use super::*;

const CLAIM: &str = "\
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: data}
spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 2Gi}}}
";

fn service(name: &str, node_port: u16) -> String {
    format!(
        "---\napiVersion: v1\nkind: Service\nmetadata: {{name: {name}}}\n\
         spec: {{type: NodePort, ports: [{{port: 80, nodePort: {node_port}}}]}}\n"
    )
}

impl Folder {
    /// Each outcome as its verdict and the codes of its findings.
    #[track_caller]
    pub fn assert_outcomes(&self, arguments: &str, expected: &[&str]) {
        let run = self.run(&format!("check {arguments} -o json"));
        let described = |entry: &Value| {
            let codes = entry["findings"].as_array().into_iter().flatten().map(|it| &it["code"]);
            let words = [&entry["verdict"]].into_iter().chain(codes).filter_map(Value::as_str);
            Vec::from_iter(words).join(" ")
        };
        let found = Vec::from_iter(run.json().as_array().into_iter().flatten().map(described));
        assert_eq!(found, expected, "{arguments}: {}", self.run(&format!("check {arguments}")).out);
    }
}

#[test]
fn namesakes_in_different_folders_pair_by_their_relative_path() {
    let (prod, staging) =
        (WEB.replace("app: web", "app: prod"), WEB.replace("app: web", "app: st"));
    let folder = tree(&[
        ("base/prod/web.yaml", &prod),
        ("base/staging/web.yaml", &staging),
        ("same/prod/renamed.yaml", &prod),
        ("same/staging/web.yaml", &staging),
        ("copied/prod/web.yaml", &staging),
        ("copied/staging/web.yaml", &staging),
        ("fewer/staging/web.yaml", &staging),
        ("other/dev/web.yaml", WEB),
        ("other/prod/web.yaml", &prod),
    ]);
    for paths in
        ["same --base base", "./same/prod same/staging --base base/staging --base base/prod"]
    {
        folder.assert_outcomes(paths, &["unchanged", "unchanged"]);
    }
    assert_eq!(
        folder.run("check same --base base").err.matches("each folder on its own").count(),
        1
    );
    folder.assert_verdicts("copied --base base", 1, "needs-replace unchanged");
    folder.assert_outcomes("fewer --base base", &["unchanged", "removed"]);
    folder.assert_outcomes("other --base base", &["created", "unchanged", "removed"]);
    assert!(folder.run("check other --base base").err.contains("leaves base/staging/web.yaml"));
    assert!(!folder.run("check fewer --base base").err.contains("leaves"));
    // With no namesake, an object may move to another folder.
    folder.assert_outcomes("fewer --base base/staging", &["unchanged"]);
}

#[test]
fn objects_of_different_clusters_never_refuse_each_other() {
    let stricter = CRD.replace("maximum: 5", "maximum: 1");
    let folder = tree(&[
        ("all/a/it.yaml", &format!("{CRD}---\n{WIDGET}{}", service("a", 30080))),
        ("all/b/it.yaml", &format!("{stricter}{}", service("b", 30080))),
        ("one/a/it.yaml", &service("a", 30080)),
        ("one/b/it.yaml", &service("b", 30080)),
    ]);
    folder.assert_verdicts("all", 0, "created created created created created");
    folder.assert_verdicts("one", 1, "created refused");
}

#[test]
fn twins_are_applied_in_turn() {
    let folder = Folder::with(&[
        ("web", WEB),
        ("more", &WEB.replace(": 2", ": 3")),
        ("other", &WEB.replace("app: web", "app: shop")),
    ]);
    folder.assert_verdicts("web more", 0, "created changed");
    folder.assert_verdicts("web other", 1, "created refused");
    folder.assert_verdicts("more --base web --base more", 0, "unchanged");
    folder.assert_verdicts("web --base web --base other", 0, "unchanged");
}

#[test]
fn a_node_port_has_one_holder_at_a_time() {
    let folder = Folder::with(&[
        ("a", &service("a", 30080)),
        ("b", &service("b", 30080)),
        ("a-moved", &service("a", 30081)),
    ]);
    folder.assert_outcomes("a b", &["created", "refused FieldValueInvalid"]);
    folder.assert_outcomes("b a --base a", &["refused FieldValueInvalid", "unchanged"]);
    folder.assert_outcomes("b --base a", &["created apply-order", "removed"]);
    folder.assert_outcomes("b a-moved --base a", &["created apply-order", "changed"]);
    folder.assert_outcomes("a-moved b --base a", &["changed", "created"]);
    for known in ["--live", "--snapshot"] {
        folder.assert_outcomes(&format!("b {known} a"), &["refused FieldValueInvalid"]);
        assert_eq!(folder.verdicts(&format!("a {known} a")).0, 0);
    }
}

#[test]
fn the_base_is_as_controllers_leave_it() {
    let folder = Folder::with(&[
        ("claim", CLAIM),
        ("smaller", &CLAIM.replace("2Gi", "1Gi")),
        ("crd", CRD),
        ("global", &CRD.replace("Namespaced", "Cluster")),
        ("renamed", &CRD.replace("kind: Widget", "kind: Gadget")),
    ]);
    for arguments in ["smaller --base claim", "global --base crd", "renamed --base crd"] {
        folder.assert_verdicts(arguments, 1, "needs-replace");
        folder.assert_prints(&format!("check {arguments}"), "warning[data-loss]");
    }
    folder.assert_prints("check smaller --base claim", "the base's request as its capacity");
    folder.assert_outcomes("claim --base crd", &["created", "removed data-loss"]);
}

#[test]
fn a_preview_that_would_fail_exits_with_2_and_names_the_data() {
    let other = CLAIM.replace("ReadWriteOnce", "ReadWriteMany");
    let folder = Folder::with(&[("claim", CLAIM), ("other", &other)]);
    for format in ["text", "json"] {
        let run = folder.run(&format!("preview claim other -o {format}"));
        assert!(run.code == 2 && run.out.contains("data-loss"), "{}", run.out);
    }
    assert_eq!(folder_with_a_dump().run("preview live more --server-side").code, 2);
}

#[test]
fn a_custom_resource_with_no_definition_still_has_the_rules_of_metadata() {
    for (metadata, verdict) in [
        ("name: Not_Valid", "refused"),
        ("labels: {a: b}", "refused"),
        ("name: w, labels: {a: 1}", "refused"),
        ("name: w, labels: {a: b c}", "refused"),
        ("name: w, lables: {a: b}", "refused"),
        ("name: w, namespace: a.b", "refused"),
        ("name: w.v1, finalizers: [own], labels: null", "unchecked"),
    ] {
        let folder = Folder::with(&[("w", &WIDGET.replace("name: w", metadata))]);
        folder.assert_verdicts("w", i32::from(verdict == "refused"), verdict);
    }
    let large = Folder::with(&[("w", &WIDGET.replace('3', &"x".repeat(300_000)))]);
    large.assert_verdicts("w", 1, "refused");
    large.assert_verdicts("w --server-side", 0, "unchecked");
}

#[test]
fn only_helm_may_name_another_namespace_than_the_flag() {
    let plain = config_map("a/x", "1");
    let folder = Folder::with(&[
        ("plain", &plain),
        ("helm", &plain.replace("---", "---\n# Source: a/b.yaml")),
    ]);
    folder.assert_verdicts("plain -n b", 1, "refused");
    folder.assert_verdicts("plain -n a", 0, "created");
    folder.assert_verdicts("helm -n b", 0, "created");
}

#[test]
fn what_is_known_to_exist_needs_no_order() {
    let folder = Folder::with(&[
        ("namespace", "apiVersion: v1\nkind: Namespace\nmetadata: {name: a}\n"),
        ("maps", &config_maps(&[("a/x", "1"), ("a/z", "1")])),
        ("crd", CRD),
        ("w", WIDGET),
    ]);
    folder.assert_outcomes("maps namespace", &["created apply-order", "created", "created"]);
    folder.assert_outcomes("namespace maps", &["created"; 3]);
    folder.assert_outcomes("maps namespace --snapshot namespace", &["created"; 3]);
    folder.assert_outcomes("crd w", &["created", "created apply-order"]);
    folder.assert_outcomes("crd w --base crd", &["unchanged", "created"]);
    folder.assert_outcomes("w --snapshot crd", &["created"]);
}

#[test]
fn a_comment_promises_no_success_while_objects_are_unchecked() {
    let folder = Folder::with(&[("w", WIDGET), ("web", WEB)]);
    let comment = folder.run("check w web -o markdown").out;
    assert!(comment.starts_with("### No failure found, with 1 object unchecked"), "{comment}");
    folder.assert_prints("check web -o markdown", "would succeed");
}
