//! The files of a directory, and which of them hold Kubernetes objects.

use std::collections::HashSet;
use std::path::{self, Path, PathBuf};

use anyhow::{Context, Result};
use ignore::WalkBuilder;
use kubepatch::internal::Node;

use crate::input::source_name;
use crate::text::is_standard_input;

/// The ones that kubectl reads from a directory.
const EXTENSIONS: [&str; 3] = ["yaml", "yml", "json"];

/// The YAML and JSON files below `folder`.
pub fn files_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut walk = WalkBuilder::new(folder);
    walk.standard_filters(false).filter_entry(|entry| entry.file_name() != ".git");
    let files = files_of(walk);
    for file in &files {
        file.metadata().with_context(|| source_name(file))?;
    }
    Ok(files)
}

/// The YAML and JSON files of a walk in the order of their names, and whatever it cannot enter or
/// open. Links are followed, and a file that several of them lead to comes once.
pub fn files_of(mut walk: WalkBuilder) -> Vec<PathBuf> {
    let mut seen = HashSet::new();
    let mut files = Vec::new();
    for entry in walk.follow_links(true).sort_by_file_name(Ord::cmp).build() {
        let path = match entry {
            Ok(entry) if entry.file_type().is_some_and(|it| it.is_file()) => entry.into_path(),
            Ok(_) => continue,
            Err(error) => {
                files
                    .extend(unreachable_path(&error).filter(|it| has_extension(it) || it.is_dir()));
                continue;
            }
        };
        if has_extension(&path) && seen.insert(path.canonicalize().unwrap_or(path.clone())) {
            files.push(path);
        }
    }
    files
}

/// `None` for a link to a folder above it, whose files come anyway.
fn unreachable_path(error: &ignore::Error) -> Option<PathBuf> {
    match error {
        ignore::Error::WithPath { path, err } if err.is_io() => Some(path.clone()),
        ignore::Error::WithDepth { err, .. } => unreachable_path(err),
        _ => None,
    }
}

/// The top of the git repository that holds an absolute path.
pub fn repository_of(path: &Path) -> Option<&Path> {
    path.ancestors().find(|folder| folder.join(".git").exists())
}

fn has_extension(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    EXTENSIONS.iter().any(|known| extension.eq_ignore_ascii_case(known))
}

/// The folder that holds a file, from the root, with a `/` after each part.
pub fn folder_of(file: &Path) -> String {
    let file = path::absolute(file).unwrap_or_else(|_| file.to_owned());
    let parts = file.parent().into_iter().flat_map(Path::components);
    parts.map(|part| format!("{}/", part.as_os_str().to_string_lossy())).collect()
}

/// The deepest folder that holds all of `paths`, in the form of [`folder_of`].
pub fn top_of(paths: &[PathBuf]) -> String {
    let mut folders = paths.iter().map(|path| {
        // It may be a folder that only an earlier revision has.
        let is_folder =
            path.is_dir() || !(path.exists() || has_extension(path) || is_standard_input(path));
        if is_folder { folder_of(&path.join("file")) } else { folder_of(path) }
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
