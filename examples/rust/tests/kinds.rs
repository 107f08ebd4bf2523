//! The built-in table against `k8s-openapi`, which is generated from each release's own OpenAPI.
//!
//! That crate has no list of its types and compiles one release at a time, so this reads its source.
#![allow(clippy::unwrap_used)]

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use kubepatch::{ErrorKind, Patch, PatchType};
use serde_json::{Value, json};

/// The source files of every release from 1.34 to the crate's latest.
fn sources() -> Vec<(PathBuf, String)> {
    let arguments = ["metadata", "--locked", "--format-version=1", "--filter-platform=host-tuple"];
    let output = Command::new(env!("CARGO")).args(arguments).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let metadata: Value = serde_json::from_slice(&output.stdout).unwrap();
    let packages = metadata["packages"].as_array().unwrap();
    let package = packages.iter().find(|package| package["name"] == "k8s-openapi").unwrap();
    let source = Path::new(package["manifest_path"].as_str().unwrap()).with_file_name("src");

    let features = package["features"].as_object().unwrap().keys();
    let releases = features.filter(|name| name.starts_with("v1_") && name.as_str() >= "v1_34");
    let mut pending: Vec<_> = releases.map(|release| source.join(release)).collect();
    let mut files = Vec::new();
    while let Some(path) = pending.pop() {
        match fs::read_dir(&path) {
            Ok(entries) => pending.extend(entries.map(|entry| entry.unwrap().path())),
            Err(_) => files.push((path.clone(), fs::read_to_string(path).unwrap())),
        }
    }
    files
}

/// Each piece of `text` that lies between `start` and `end`.
fn between<'t>(text: &'t str, start: &'t str, end: char) -> impl Iterator<Item = &'t str> {
    text.split(start).skip(1).filter_map(move |rest| rest.split(end).next())
}

#[test]
fn every_kind_is_built_in() {
    let mut count = 0;
    for (_, text) in sources() {
        let constant = |start| between(&text, start, '"').next();
        let Some(api_version) = constant("const API_VERSION: &'static str = \"") else { continue };
        let kinds = ["const KIND: &'static str = \"", "const LIST_KIND: &'static str = \""];
        for kind in kinds.into_iter().filter_map(constant) {
            let object = json!({"apiVersion": api_version, "kind": kind});
            assert_eq!(kubepatch::patch_type(&object), Ok(PatchType::Strategic), "{object}");
            count += 1;
        }
    }
    assert!(count > 600, "only {count} kinds were found");
}

#[test]
fn every_field_is_built_in() {
    // Two objects in one field make a patch look that field up.
    let look_up = |definition: &str, field: &str| {
        let object = json!({field: {}});
        Patch::new()
            .kind(definition)
            .apply(&object, &object)
            .map(drop)
            .map_err(|error| error.kind())
    };
    assert_eq!(look_up("PodSpec", "container"), Err(ErrorKind::UnknownField));

    let mut count = 0;
    for (path, text) in sources() {
        let folders: Vec<_> =
            path.iter().rev().skip(1).map(|name| name.to_str().unwrap()).collect();
        // Outside the versioned packages lie only helpers of the crate, and `/version`.
        if !folders[0].starts_with('v') || folders[0].starts_with("v1_") || folders[0] == "version"
        {
            continue;
        }
        let Some(name) = between(&text, "pub struct ", ' ').next() else { continue };
        let definition = format!("{}.{}.{name}", folders[1], folders[0]);
        for field in between(&text, "serialize_field(&mut state, \"", '"') {
            assert_eq!(look_up(&definition, field), Ok(()), "{definition}.{field}");
            count += 1;
        }
    }
    assert!(count > 10_000, "only {count} fields were found");
}
