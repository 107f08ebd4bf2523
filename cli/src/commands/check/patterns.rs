//! Patterns for files, as in `.gitignore`.

use std::path::{self, Component, Path, PathBuf};

use anyhow::Result;
use ignore::gitignore::{Gitignore, GitignoreBuilder};

#[derive(Clone)]
pub struct Patterns {
    /// The folder from which they count.
    root: PathBuf,
    matcher: Gitignore,
}

impl Patterns {
    pub fn new(root: &Path, patterns: &[String]) -> Result<Self> {
        let root = normal(root);
        let mut builder = GitignoreBuilder::new(".");
        for pattern in patterns {
            // A path from a shell's completion starts with `./`, or is absolute.
            let pattern = match Path::new(pattern).strip_prefix(&root) {
                Ok(inside) => format!("/{}", inside.display()),
                Err(_) => pattern.strip_prefix("./").map_or(pattern.clone(), |it| format!("/{it}")),
            };
            builder.add_line(None, &pattern)?;
        }
        Ok(Self { root, matcher: builder.build()? })
    }

    /// Whether they match `path`, or a folder above it.
    pub fn matches(&self, path: &Path) -> bool {
        !self.matcher.is_empty()
            && normal(path).strip_prefix(&self.root).is_ok_and(|it| self.matches_from_here(it))
    }

    /// The same for a path that counts from another folder.
    pub fn matches_from_here(&self, path: &Path) -> bool {
        self.matcher.matched_path_or_any_parents(path, path.is_dir()).is_ignore()
    }
}

/// Absolute, and with no `..`.
pub fn normal(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for part in path::absolute(path).unwrap_or(path.to_owned()).components() {
        if part == Component::ParentDir {
            normal.pop();
        } else {
            normal.push(part);
        }
    }
    normal
}
