//! What `check` prints.

use super::*;

const FORMATS: [&str; 5] = ["text", "json", "yaml", "markdown", "github"];

#[test]
fn an_entry_has_the_members_of_a_preview_and_its_places() {
    let folder = Folder::with(&[("old", WEB), ("new", &WEB.replace(": 2", ": -2"))]);
    let (entry, preview) =
        (folder.run("check new --live old -o json"), folder.run("preview old new -o json"));
    let (entry, preview) = (&entry.json()[0], &preview.json()[0]);
    assert!(preview.as_object().unwrap().keys().all(|key| entry.get(key).is_some()), "{entry}");
    assert_eq!(entry["changes"], preview["changes"]);
    let error = &entry["errors"][0];
    let places = json!([entry["file"], entry["line"], error["file"], error["line"], error["cure"]]);
    assert_eq!(places, json!(["new", 1, "new", 6, "correct the value"]));
}

#[test]
fn secrets_stay_masked() {
    let secret = |version, value| {
        format!(
            "apiVersion: {version}\nkind: Secret\nmetadata: {{name: s}}\nimmutable: true\ndata: {{k: {value}}}\n"
        )
    };
    let pairs =
        [("v1", "dHdv"), ("v1", "dHdv!"), ("v1", "[dHdv]"), ("v2", "dHdv"), ("a.b/v1", "dHdv")];
    for (version, value) in pairs {
        let folder =
            Folder::with(&[("old", &secret(version, "b25l")), ("new", &secret(version, value))]);
        for format in FORMATS {
            for flags in ["--base old", "--live old --server-side"] {
                let Run { out, err, .. } = folder.run(&format!("check new {flags} -o {format}"));
                let all = out + &err;
                assert!(
                    all.contains("Secret") && !all.contains("dHdv") && !all.contains("b25l"),
                    "{all}"
                );
            }
        }
    }
}

#[test]
fn annotations_cannot_be_forged() {
    let name = r#""a\n::error::b,c%""#;
    let folder = Folder::with(&[("a,b", &config_map(name, "1"))]);
    let out = folder.run("check ./a,b -o github --kubernetes-version 1.33").out;
    let start = r"::error file=a%2Cb,line=4,title=ConfigMap a\n%3A%3Aerror%3A%3Ab%2Cc%25%3A FieldValueInvalid::";
    let (summary, annotations) =
        Vec::from_iter(out.lines()).split_last().map(|(a, b)| (*a, b.to_vec())).unwrap();
    assert!(!annotations.is_empty() && annotations.iter().all(|it| it.starts_with(start)), "{out}");
    assert_eq!(summary, "1 object: 1 refused (client-side) on Kubernetes 1.33");
}

#[test]
fn users_text_is_no_markup() {
    let object = config_map("'<b>|`@all'", "1") + &config_map("b", "````</details>");
    let out =
        Folder::with(&[("a", &object), ("none", "")]).run("check a --base none -o markdown").out;
    assert!(out.contains("| `` ConfigMap <b>\\|`@all `` | refused |"), "{out}");
    assert!(out.contains("<code>ConfigMap &lt;b&gt;|&#96;@all</code>"), "{out}");
    assert!(out.contains("\n`````diff\n") && out.ends_with("\n`````\n\n</details>\n"), "{out}");
}

#[test]
fn a_long_comment_is_cut_and_keeps_the_failures() {
    let many: String = (0..600).map(|at| config_map(&format!("c{at}"), &"é".repeat(100))).collect();
    let huge = config_map("huge", &"x".repeat(100_000));
    let folder = Folder::with(&[("a", &(huge + &many + &config_map("Last", "1"))), ("none", "")]);
    let out = folder.run("check a --base none -o markdown").out;
    assert!(out.len() <= 65_536 && out.len() > 60_000, "{}", out.len());
    assert!(out.contains("\"Last\"") && out.contains("x…") && out.contains("was cut to fit"));
    assert_eq!(out.matches("<details").count(), out.matches("</details>").count());
}

#[test]
fn the_output_does_not_depend_on_the_threads() {
    let many: String = (0..200).map(|at| config_map(&format!("c_{}", at % 150), "1")).collect();
    let folder = Folder::with(&[("a", &many)]);
    let with_threads =
        |count| Run::of(folder.command("check a -o json").env("RAYON_NUM_THREADS", count)).out;
    assert_eq!(with_threads("1"), with_threads("8"));
}

#[test]
fn other_commands_refuse_the_formats_of_check() {
    Folder::with(&[("a", WEB)]).run("diff a a -o markdown").assert_fails("use -o json");
}
