//! The files of a directory, and which of them hold Kubernetes objects.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use kubepatch::internal::Node;

use crate::input::source_name;

/// The ones that kubectl reads from a directory.
const EXTENSIONS: [&str; 3] = ["yaml", "yml", "json"];

/// The YAML and JSON files below `folder`, in the order of their names. Links are followed, and
/// what several of them lead to comes once, so a loop ends.
pub fn files_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let (mut files, mut seen) = (Vec::new(), HashSet::new());
    let mut pending = vec![folder.to_owned()];
    while let Some(path) = pending.pop() {
        let extension = path.extension().unwrap_or_default();
        let is_folder = path.is_dir() && !path.ends_with(".git");
        if !is_folder && !EXTENSIONS.iter().any(|known| extension.eq_ignore_ascii_case(known)) {
            continue;
        }
        let named = || source_name(&path);
        if !seen.insert(path.canonicalize().with_context(named)?) {
            continue;
        }
        if is_folder {
            pending.extend(entries(&path).with_context(named)?.into_iter().rev());
        } else if path.is_file() {
            files.push(path);
        }
    }
    Ok(files)
}

fn entries(folder: &Path) -> Result<Vec<PathBuf>> {
    let paths = fs::read_dir(folder)?.map(|entry| Ok(entry?.path()));
    let mut paths = paths.collect::<Result<Vec<_>>>()?;
    paths.sort();
    Ok(paths)
}

/// Whether a document is meant as an object or a list of them. One that lacks its `kind` still is,
/// so that the mistake is reported, but a `Chart.yaml` with its `apiVersion` is not.
pub fn holds_objects(document: Node<'_>) -> bool {
    if let Node::List(items) = document {
        return items.into_iter().any(holds_objects);
    }
    let marks = ["apiVersion", "kind", "metadata"].iter().filter_map(|key| document.get(key));
    marks.count() >= 2 && !is_kustomization(document)
}

pub fn is_kustomization(document: Node<'_>) -> bool {
    let version = document.get("apiVersion").and_then(Node::as_str).unwrap_or_default();
    version.starts_with("kustomize.config.k8s.io/")
}
