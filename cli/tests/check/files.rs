//! Directories, and files as tools and people write them.

use super::*;

pub fn tree(files: &[(&str, &str)]) -> Folder {
    let folder = Folder::with(&[]);
    for (name, text) in files {
        let path = folder.0.path().join(name);
        std::fs::create_dir_all(path.with_file_name("")).expect("the folder is writable");
        folder.write(name, text);
    }
    folder
}

#[test]
fn a_directory_is_read_recursively_and_other_files_are_named() {
    let kustomization = "apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization\n";
    let folder = tree(&[
        ("new/b/web.YML", WEB),
        ("new/a.yaml", &config_map("a", "2")),
        ("new/kustomization.yaml", kustomization),
        ("new/Chart.yaml", "apiVersion: v2\nname: web\n"),
        ("new/values.yaml", "kind: DaemonSet\nreplicas: 2\n"),
        ("new/README.md", "{{"),
        ("old/a.json", r#"{"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":"a"}}"#),
        ("kindless/a.yaml", &WEB.replace("kind: Deployment\n", "")),
    ]);
    folder.assert_verdicts("new --base old", 0, "changed created");
    let notes = ["Chart", "kustomization", "values"]
        .map(|name| format!("note: new/{name}.yaml is skipped: it holds no Kubernetes object\n"));
    assert_eq!(folder.run("check new").err.replace('\\', "/"), notes.concat());
    folder.assert_verdicts("kindless", 1, "refused");
    assert_eq!(folder.run("diff old new").json()[0]["patch"], json!({"data": {"k": "2"}}));
}

#[test]
#[cfg(unix)]
fn links_are_followed_once() {
    let folder = tree(&[("app/web.yaml", WEB), ("shared/a.yaml", &config_map("a", "1"))]);
    let link = |target, name| std::os::unix::fs::symlink(target, folder.0.path().join(name));
    for (target, name) in [(".", "app/loop"), ("../shared", "app/x"), ("../shared", "app/y")] {
        link(target, name).unwrap();
    }
    folder.assert_verdicts("app --fail-on warning", 0, "created created");
    link("z.yaml", "app/z.yaml").unwrap();
    folder.assert_verdicts("app", 2, "refused created created");
    folder.run("diff app app").assert_fails("app/z.yaml");
}

#[test]
fn an_empty_file_is_skipped_but_a_missing_one_or_a_template_cannot_be_read() {
    let folder =
        tree(&[("empty", "---\n# nothing\n"), ("chart/a.yaml", "{{- if .Values.a }}\na: b\n")]);
    folder.assert_verdicts("empty", 0, "");
    folder.run("check missing").assert_fails("missing");
    folder.run("check chart").assert_fails("render it first");
}

#[test]
fn lines_are_the_same_however_a_file_is_saved() {
    let text =
        format!("---\n# Source: a.yaml\n---\n# Source: b.yaml\n{}", WEB.replace(": 2", ": -2"));
    let utf16 = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let saved = [text.replace('\n', "\r\n").into_bytes(), format!("\u{feff}{text}").into(), utf16];
    let folder = Folder::with(&[("a", &text)]);
    let clean = folder.run("check a").out;
    assert!(clean.starts_with("Deployment web: refused (a:5)\na:10: error["), "{clean}");
    for bytes in saved {
        folder.write("a", bytes);
        assert_eq!(folder.run("check a").out, clean);
    }
}
