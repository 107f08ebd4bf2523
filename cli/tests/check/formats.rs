//! What `check` prints.

use super::*;

const FORMATS: [&str; 7] = ["text", "json", "yaml", "markdown", "github", "sarif", "junit"];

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

#[test]
fn a_comment_leads_with_failures_and_workloads_and_counts_the_rest() {
    let long = |text: &str| {
        let lines: String = (0..500).map(|at| format!("    {text} {at}\n")).collect();
        format!(
            "---\napiVersion: v1\nkind: ConfigMap\nmetadata: {{name: long}}\ndata:\n  k: |\n{lines}"
        )
    };
    let wide = |end| config_map("wide", &("x".repeat(5000) + end));
    let widgets: String =
        (0..300).map(|at| format!("---\n{}", WIDGET.replace(": w", &format!(": w{at}")))).collect();
    let old = [long("old"), wide("before"), widgets.clone(), format!("---\n{WEB}")].concat();
    let web = format!("---\n{}", WEB.replace("web:1", "web:2"));
    let new = [long("new"), wide("after"), widgets, web, config_map("Bad", "1")].concat();
    let folder = Folder::with(&[("old", &old), ("new", &new)]);
    let out = folder.run("check new --base old -o markdown").out;
    let line_of = |text| out.lines().position(|line| line.contains(text)).expect(text);
    let lines = ["error[", "+ web:2", "new 0", "xafter", "(300 objects)"].map(line_of);
    assert!(lines.is_sorted() && out.lines().count() < 100, "{out}");
    assert_eq!(folder.run("check new --base old").out.matches("Widget").count(), 1);
}

#[test]
fn a_definitions_change_is_a_summary() {
    let new = CRD.replace(
        "maximum: 5}",
        "maximum: 6}, shape: {type: object, properties: {a: {type: string}}}",
    ) + "  - {name: v2, served: true, storage: false, schema: {openAPIV3Schema: {type: object}}}\n";
    let summary = ".spec.versions\n+ v1: .spec.shape\n  v1: other rules for .spec.size\n+ version v2, with 1 field\n";
    Folder::with(&[("old", CRD), ("new", &new)]).assert_prints("check new --base old", summary);
}

#[test]
fn annotations_keep_to_ten_of_a_level() {
    let many: String = (0..13).map(|at| config_map(&format!("C{at}"), "1")).collect();
    let out = Folder::with(&[("a", &many)]).run("check a -o github").out;
    assert_eq!(out.matches("::error ").count(), 10);
    assert!(out.contains("\n3 more errors left out"), "{out}");
}

#[test]
fn sarif_and_junit_keep_users_text_as_text() {
    let objects =
        config_map(r#""<a>&\"\e[x](y)""#, "1") + &config_map("fine", "1") + "---\n" + WIDGET;
    let folder = Folder::with(&[("a#b", &objects)]);
    let log = folder.run("check a#b -o sarif").json();
    let result = &log["runs"][0]["results"][0];
    let place = &result["locations"][0]["physicalLocation"];
    let found =
        json!([result["level"], place["artifactLocation"]["uri"], place["region"]["startLine"]]);
    assert_eq!(found, json!(["error", "a%23b", 4]));
    assert!(!log.to_string().contains("]("));

    let xml = folder.run("check a#b -o junit").out;
    assert!(xml.contains(r#"tests="3" failures="1" errors="0" skipped="1""#), "{xml}");
    assert!(
        xml.contains(r#"name="ConfigMap &lt;a&gt;&amp;&quot;\x1b"#) && !xml.contains('\x1b'),
        "{xml}"
    );
}
