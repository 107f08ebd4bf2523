//! `.kubepatch.yaml`.

use super::files::tree;
use super::*;

const FILE: &str = ".kubepatch.yaml";

fn repository() -> Folder {
    let renamed = WEB.replace("app: web", "app: shop");
    let folder = tree(&[
        ("old/web.yaml", WEB),
        ("new/web.yaml", &renamed),
        ("new/a.yaml", &config_map("A", "1")),
    ]);
    folder.git("init -q");
    folder
}

#[test]
fn options_count_from_the_file_and_the_command_line_wins() {
    let folder = repository();
    folder.write(FILE, "version: 1\nbase: old\nserverSide: true\nkubernetesVersion: '1.33'\nexclude: [new/a.yaml]\n");
    folder.assert_verdicts("new", 1, "needs-replace");
    folder.assert_prints("check new", "(server-side) on Kubernetes 1.33");
    folder.assert_prints("check new --kubernetes-version 1.32", "on Kubernetes 1.32");
    folder.assert_verdicts("new --base new", 0, "unchanged");
    let below = Run::of(folder.command("check .").current_dir(folder.0.path().join("new")));
    assert!(below.out.contains("1 object: 1 in need of replacing"), "{}{}", below.out, below.err);
    folder.write("other", "");
    folder.assert_verdicts("new --config other", 1, "refused created");
}

#[test]
fn a_waiver_passes_only_what_it_names() {
    let folder = repository();
    for (waiver, code) in [
        ("code: needs-replace", 0),
        ("code: FieldValueInvalid, kind: Deployment, name: web", 0),
        ("path: .spec.selector", 0),
        ("path: new/*.yaml", 0),
        ("code: refused", 1),
        ("kind: Deployment, name: other", 1),
        ("path: .spec.sel", 1),
        ("path: old/", 1),
    ] {
        folder.write(FILE, format!("exclude: a.yaml\nwaivers:\n- {{{waiver}, reason: planned}}\n"));
        let run = folder.run("check new --base old");
        assert_eq!(run.code, code, "{waiver}: {}", run.err);
        assert_eq!(run.out.contains("; waived: planned"), code == 0, "{waiver}");
        assert_eq!(run.err.contains(":3: this waiver matches nothing"), code == 1, "{waiver}");
    }
}

#[test]
fn a_faulty_or_dangerous_file_is_refused() {
    let folder = repository();
    #[cfg(unix)]
    std::os::unix::fs::symlink("..", folder.0.path().join("link")).unwrap();
    #[cfg(unix)]
    {
        let outside = Folder::with(&[("web.yaml", WEB)]);
        std::os::unix::fs::symlink(outside.0.path(), folder.0.path().join("old/link")).unwrap();
        folder.write(FILE, "base: old");
        folder.run("check new").assert_fails("a link in old leads outside the repository");
    }
    for (text, message) in [
        (
            "\nserverside: true",
            ".kubepatch.yaml:2: serverside: unknown key; did you mean serverSide?",
        ),
        ("render: touch it", "give this option on the command line"),
        ("showSecrets: true", "give this option on the command line"),
        ("base: ..", "outside the repository"),
        ("crd: [/]", "outside the repository"),
        ("snapshot: link", "outside the repository"),
        ("live: '-'", "outside the repository"),
        ("version: 2", "only version 1"),
        ("kubernetesVersion: 1.30", "put a number in quotes"),
        ("failOn: [warnings]", ".kubepatch.yaml: invalid value 'warnings'"),
        ("prune: 'no'", "expected true or false"),
        ("waivers: [{code: conflict}]", "needs a reason"),
        ("waivers: [{reason: all}]", "needs a code, a kind, a name or a path"),
        ("waivers: [{knd: Job, reason: a}]", "did you mean kind?"),
        ("waivers: [{code: data-los, reason: a}]", "did you mean data-loss?"),
        ("- a", "expected one document"),
    ] {
        folder.write(FILE, text);
        folder.run("check new").assert_fails(message);
    }
}
