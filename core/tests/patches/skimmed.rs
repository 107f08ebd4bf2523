//! `managedFields` that are only checked and copied give the answers of those that are parsed.

use kubepatch::{Diff, Patch, PatchType, Result};

const ENTRIES: &str = r#"[{"manager":"ci","operation":"Apply","fieldsV1":{"f:metadata":{"f:labels":{"f:a":{},"f:b":{},"f:é":{}}},"f:spec":{"f:ports":{"k:{\"port\":80}":{".":{},"f:port":{}},"k:{\"port\":81}":{}}}}},{"manager":"other"}]"#;

/// With a space before the entries, nothing is skimmed. Errors have the same column in both texts.
fn objects(entries: &str, label: &str) -> [String; 2] {
    [r#""web","managedFields":"#, r#""we","managedFields": "#].map(|start| {
        let metadata =
            format!(r#"{{"name":{start}{entries},"name":"web","labels":{{"a":"{label}"}}}}"#);
        format!(r#"{{"apiVersion":"v1","kind":"Service","metadata":{metadata}}}"#)
    })
}

fn assert_same_answers(entries: &str) {
    let (live, edited, usual) =
        (objects(entries, "x"), objects(entries, "y"), objects(ENTRIES, "y"));
    let bare = r#"{"apiVersion":"v1","kind":"Service","metadata":{"name":"web"}}"#;
    let [skimmed, parsed] = [0, 1].map(|at| {
        let (live, mut answers) = (&live[at], Vec::<Result<String>>::new());
        for patch_type in [PatchType::Strategic, PatchType::Merge, PatchType::Json] {
            let (diff, patch) =
                (Diff::new().patch_type(patch_type), Patch::new().patch_type(patch_type));
            for other in [&edited[at], &usual[at], bare] {
                answers.push(diff.two_way(live, other));
                answers
                    .extend([diff.three_way(bare, other, live), diff.three_way(other, bare, live)]);
            }
            answers.extend(
                [
                    r#"{"metadata":{"labels":{"b":"z"}}}"#,
                    r#"{"metadata":{"$setElementOrder/managedFields":[]}}"#,
                    r#"[{"op":"remove","path":"/metadata/managedFields/0/manager"}]"#,
                ]
                .map(|text| patch.apply(live, text)),
            );
        }
        answers
    });
    assert_eq!(skimmed, parsed, "{entries}");
}

#[test]
fn any_one_character_may_be_lost_or_changed() {
    assert_same_answers(ENTRIES);
    for (at, old) in ENTRIES.char_indices() {
        for new in ["", "a", "0", "\"", "\\", "{", "}", "[", "]", ",", ":", " ", "\t"] {
            assert_same_answers(&[&ENTRIES[..at], new, &ENTRIES[at + old.len_utf8()..]].concat());
        }
    }
}

#[test]
fn the_limit_on_nesting_holds() {
    for levels in (28..36).chain(120..130) {
        assert_same_answers(&format!(
            "[{}{{}}{}]",
            r#"{"f:a":"#.repeat(levels),
            "}".repeat(levels)
        ));
    }
}
