//! `--helm`. `conformance/helm` holds it against real upgrades.

use super::*;

const MARKS: &str = "labels: {app.kubernetes.io/managed-by: Helm}, \
    annotations: {meta.helm.sh/release-name: r, meta.helm.sh/release-namespace: shop}";

fn service(metadata: &str, port: u16) -> String {
    format!(
        "---\napiVersion: v1\nkind: Service\nmetadata: {{name: web, {metadata}}}\n\
         spec: {{ports: [{{name: http, port: {port}}}]}}\n"
    )
}

#[test]
fn helm_3_patches_from_the_releases_manifest() {
    let folder = Folder::with(&[
        ("base", &service("", 80)),
        ("new", &service("", 8080)),
        ("live", &service(&format!("namespace: shop, {MARKS}"), 80)),
        ("foreign", &service("namespace: shop", 80)),
    ]);
    folder.assert_verdicts("new --live live", 1, "needs-replace");
    for flags in ["--base base --live live", "--base base", "--base base --server-side"] {
        folder.assert_outcomes(&format!("new --helm r {flags}"), &["changed"]);
        folder.assert_outcomes(&format!("base --helm r {flags}"), &["unchanged"]);
    }
    folder.assert_prints("check new --helm r --live foreign", "Helm refuses to adopt it");
    folder.assert_prints("check new --helm other --live live --server-side", "refuses to adopt it");
    folder.run("check new --helm r --live live").assert_fails("helm get manifest");
    folder.run("check new --base base --live live").assert_fails("cannot be used with");
}

#[test]
fn helm_removes_what_the_chart_drops_but_for_hooks_and_what_is_kept() {
    let annotated = |name, annotation| {
        config_map("it", "1")
            .replace("name: it", &format!("name: {name}, annotations: {{{annotation}}}"))
    };
    let dropped = config_map("gone", "1")
        + &annotated("kept", "helm.sh/resource-policy: keep")
        + &annotated("hook", "helm.sh/hook: pre-upgrade");
    let folder = Folder::with(&[
        ("base", &(dropped + &config_map("stays", "1"))),
        ("new", &(config_map("stays", "1") + &annotated("Bad", "helm.sh/hook: test"))),
    ]);
    folder.assert_verdicts("new --helm r --base base", 0, "unchanged unchanged removed");
}
