//! Input past each limit. A test requires its refusal, and the `refusals` command measures the cost.

use kubepatch::limits::{MAX_DEPTH, MAX_TEXT_BYTES};
use kubepatch::{Error, Patch, PatchType, Schema, Write};

/// A text, and the call that must refuse it.
#[derive(Debug)]
pub struct Excess {
    /// What is too much about it.
    pub name: &'static str,
    /// Builds the text.
    pub text: fn() -> String,
    /// Makes the call, and gives its error.
    pub refusal: fn(&str) -> Option<Error>,
}

/// At least one for each limit.
pub const EXCESSES: [Excess; 18] = [
    Excess { name: "JSON of 64 MiB and a byte", text: too_long, refusal: merge_patch },
    Excess { name: "YAML of 64 MiB and a byte", text: too_long, refusal: yaml },
    Excess {
        name: "A schema of 64 MiB and a byte",
        text: too_long,
        refusal: |text| Schema::from_openapi(text).err(),
    },
    Excess { name: "JSON, 1,000,000 levels", text: || "[".repeat(1_000_000), refusal: merge_patch },
    Excess { name: "YAML, 1,000,000 levels", text: || "- ".repeat(1_000_000), refusal: yaml },
    Excess {
        name: "Nesting built by aliases",
        text: || anchors(3000, "x", |alias| format!("[{alias}]")),
        refusal: yaml,
    },
    Excess { name: "Nesting built by `move`", text: wrapping_moves, refusal: json_patch },
    Excess {
        name: "Aliases that double 64 times",
        text: || anchors(64, "x", |alias| format!("[{alias}, {alias}]")),
        refusal: yaml,
    },
    Excess {
        name: "Aliases that double a 100 KB string",
        text: || anchors(64, &"x".repeat(100_000), |alias| format!("[{alias}, {alias}]")),
        refusal: yaml,
    },
    Excess {
        name: "A `copy` that doubles 64 times",
        text: || list(64, |n| format!(r#"{{"op":"copy","from":"/a","path":"/a/{n}"}}"#)),
        refusal: json_patch,
    },
    Excess { name: "A list copied and edited in turn", text: edited_copies, refusal: json_patch },
    Excess {
        name: "One container named 2,000 times",
        text: || list(2000, |_| r#"{"name":"app","env":[{"name":"A"}]}"#.to_owned()),
        refusal: patch_large_container,
    },
    Excess {
        name: "10,001 operations sent to a server",
        text: || list(10_001, |_| r#"{"op":"test","path":"/kind","value":"Pod"}"#.to_owned()),
        refusal: |text| Write::by("ci").patch(Some(POD), text, PatchType::Json).err(),
    },
    Excess {
        name: "A last-applied annotation of 3 MiB",
        text: || POD.replace("node", &"x".repeat(3 << 20)),
        refusal: |text| kubepatch::client_side_apply(None, text).err(),
    },
    Excess {
        name: "JSON, too deep after 1 MiB",
        text: || too_deep_after("[", "0,"),
        refusal: merge_patch,
    },
    Excess {
        name: "YAML, too deep after 1 MiB",
        text: || too_deep_after("a: [", "an item, "),
        refusal: yaml,
    },
    // An error of the kind `syntax` would mean that more was parsed than the refusal needs.
    Excess {
        name: "YAML, too deep before a syntax error",
        text: || "- ".repeat(2 * MAX_DEPTH) + "x\n---\n]",
        refusal: yaml,
    },
    Excess {
        name: "YAML of over 64 MiB that starts with a syntax error",
        text: || "]".to_owned() + &too_long(),
        refusal: yaml,
    },
];

const POD: &str =
    r#"{"apiVersion":"v1","kind":"Pod","metadata":{"name":"a"},"spec":{"hostname":"node"}}"#;

fn too_long() -> String {
    " ".repeat(MAX_TEXT_BYTES + 1)
}

/// A mebibyte of `filling`, and then too many brackets.
fn too_deep_after(opening: &str, filling: &str) -> String {
    [opening, &filling.repeat((1 << 20) / filling.len()), &"[".repeat(2 * MAX_DEPTH)].concat()
}

fn list(count: usize, item: impl Fn(usize) -> String) -> String {
    format!("[{}]", (0..count).map(item).collect::<Vec<_>>().join(","))
}

/// Anchors whose values are each built from the one before.
fn anchors(count: usize, first: &str, next: fn(&str) -> String) -> String {
    let value = |n: usize| if n == 0 { first.to_owned() } else { next(&format!("*a{}", n - 1)) };
    (0..count).map(|n| format!("a{n}: &a{n} {}\n", value(n))).collect()
}

fn wrapping_moves() -> String {
    let wrap = r#"{"op":"add","path":"/b","value":{}},{"op":"move","from":"/a","path":"/b/a"},
        {"op":"move","from":"/b","path":"/a"}"#;
    list(3000, |_| wrap.to_owned())
}

/// Each edit makes a copy take memory of its own, and small items take the most for their text.
fn edited_copies() -> String {
    list(5000, |n| match n {
        0 => format!(r#"{{"op":"add","path":"/a","value":{}}}"#, list(5000, |_| "0".to_owned())),
        _ => format!(
            r#"{{"op":"copy","from":"/a","path":"/{n}"}},{{"op":"add","path":"/{n}/0","value":1}}"#
        ),
    })
}

fn yaml(text: &str) -> Option<Error> {
    kubepatch::load_yaml(text).err()
}

fn merge_patch(text: &str) -> Option<Error> {
    Patch::new().patch_type(PatchType::Merge).apply("{}", text).err()
}

fn json_patch(text: &str) -> Option<Error> {
    Patch::new().patch_type(PatchType::Json).apply(r#"{"a":{}}"#, text).err()
}

fn patch_large_container(containers: &str) -> Option<Error> {
    let env = list(2000, |n| format!(r#"{{"name":"{n}"}}"#));
    let object = format!(r#"{{"containers":[{{"name":"app","env":{env}}}]}}"#);
    Patch::new().kind("PodSpec").apply(&object, &format!(r#"{{"containers":{containers}}}"#)).err()
}
