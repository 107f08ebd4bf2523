//! The files of a directory, and which of them hold Kubernetes objects.

use std::collections::HashSet;
use std::fs;
use std::path::{self, Path, PathBuf};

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

/// The folder that holds a file, from the root, with a `/` after each part.
pub fn folder_of(file: &Path) -> String {
    let file = path::absolute(file).unwrap_or_else(|_| file.to_owned());
    let parts = file.parent().into_iter().flat_map(Path::components);
    parts.map(|part| format!("{}/", part.as_os_str().to_string_lossy())).collect()
}

/// The deepest folder that holds all of `paths`, in the form of [`folder_of`].
pub fn top_of(paths: &[PathBuf]) -> String {
    let mut folders = paths.iter().map(|path| match path.is_dir() {
        true => folder_of(&path.join("file")),
        false => folder_of(path),
    });
    let first = folders.next().unwrap_or_default();
    folders.fold(first, |top, folder| {
        let parts = top.split_inclusive('/').zip(folder.split_inclusive('/'));
        parts.take_while(|(a, b)| a == b).map(|(part, _)| part).collect()
    })
}

/// Whether a document is meant as an object or a list of them. One that lacks its `kind`, or
/// writes `Kind`, still is, so that the mistake is reported, but a `Chart.yaml` with its `apiVersion` is not.
pub fn holds_objects(document: Node<'_>) -> bool {
    if let Node::List(items) = document {
        return items.into_iter().any(holds_objects);
    }
    let members = || document.as_map().into_iter().flatten();
    let has = |key: &&&str| members().any(|member| member.key.eq_ignore_ascii_case(key));
    let marks = ["apiVersion", "kind", "metadata"].iter().filter(has);
    marks.count() >= 2 && !is_kustomization(document)
}

pub fn is_kustomization(document: Node<'_>) -> bool {
    let version = document.get("apiVersion").and_then(Node::as_str).unwrap_or_default();
    version.starts_with("kustomize.config.k8s.io/")
}
