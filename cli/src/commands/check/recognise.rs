//! Which files of a repository are manifests.

use std::path::{Path, PathBuf};

use ignore::{DirEntry, WalkBuilder};
use kubepatch::Schema;
use kubepatch::internal::{Identity, Node, nearest};

use crate::folders;

const VENDORED: [&str; 4] = ["vendor", "node_modules", "third_party", "third-party"];
/// Tools whose own files look like objects, and never reach a cluster.
const TOOL_GROUPS: [&str; 10] = [
    "apiserver.config.k8s.io",
    "backstage.io",
    "builtin",
    "kpt.dev",
    "kubeadm.k8s.io",
    "kubelet.config.k8s.io",
    "kubeproxy.config.k8s.io",
    "kubescheduler.config.k8s.io",
    "skaffold",
    "viaduct.ai",
];
const LOCAL_ANNOTATIONS: [&str; 2] =
    ["config.kubernetes.io/local-config", "config.kubernetes.io/function"];

/// The files below `folder`, less those that are hidden, ignored or vendored.
pub fn files_in(folder: &Path) -> Vec<PathBuf> {
    let files_with = |ignore_files| folders::files_of(walk(folder, ignore_files, |_| true));
    // A folder that is named though all of it is ignored holds what a build has made.
    Some(files_with(true)).filter(|files| !files.is_empty()).unwrap_or_else(|| files_with(false))
}

fn walk(folder: &Path, ignore_files: bool, is_wanted: fn(&DirEntry) -> bool) -> WalkBuilder {
    let mut walk = WalkBuilder::new(folder);
    // The answer must be the same for each user, and for a revision outside its repository.
    walk.git_global(false).git_exclude(false).require_git(false);
    walk.git_ignore(ignore_files).ignore(ignore_files);
    let is_vendored = |entry: &DirEntry| VENDORED.iter().any(|name| entry.file_name() == *name);
    walk.filter_entry(move |entry| !is_vendored(entry) && is_wanted(entry));
    walk
}

/// The chart among whose templates a file is.
pub fn chart_of(file: &Path) -> Option<&Path> {
    let templates = file.ancestors().filter(|folder| folder.ends_with("templates"));
    templates.filter_map(Path::parent).find(|chart| chart.join("Chart.yaml").is_file())
}

pub fn is_manifest(document: Node<'_>) -> bool {
    folders::holds_objects(document) && !is_for_another_tool(document)
}

fn is_for_another_tool(document: Node<'_>) -> bool {
    let Some(object) = document.as_map() else { return false };
    let identity = Identity::of(object);
    let is_local = |key: &&str| {
        let value = object.get_at(&["metadata", "annotations", key]);
        value.is_some_and(|value| value != "false".into())
    };
    // A kubeconfig, or the configuration of kind or Talos, has a kind and little else of an object.
    let is_bare = !identity.kind.is_empty()
        && !identity.api_version.is_empty()
        && ["spec", "items", "data"].iter().all(|key| object.get(key).is_none())
        && object.iter().all(|it| nearest(&it.key.to_lowercase(), ["metadata"]).is_none())
        && object.get("metadata").is_none()
        && Schema::builtin().api_versions(identity.kind).next().is_none();
    is_bare || TOOL_GROUPS.contains(&identity.group()) || LOCAL_ANNOTATIONS.iter().any(is_local)
}

/// Whether a file that cannot be read may be meant as a manifest.
pub fn may_be_manifest(bytes: &[u8]) -> bool {
    // UTF-16 has a NUL beside each letter.
    let text = String::from_utf8_lossy(bytes).replace('\0', "");
    text.contains("apiVersion") || text.lines().any(|line| line.starts_with("kind:"))
}

/// The kustomizations of a file's repository, which may list it from any folder.
pub fn kustomizations_beside(file: &Path) -> Vec<PathBuf> {
    let file = file.canonicalize().unwrap_or_default();
    let Some(repository) = folders::repository_of(&file) else { return Vec::new() };
    folders::files_of(walk(repository, true, |entry| {
        entry.file_type().is_some_and(|it| it.is_dir())
            || entry.path().file_stem().is_some_and(|stem| stem == "kustomization")
    }))
}
