//! An earlier revision of the repository, in a temporary folder. The work tree and the index stay as they are.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;

use super::patterns::normal;
use crate::input::source_name;
use crate::output::printable;

pub struct Revision {
    temporary: TempDir,
    repository: PathBuf,
    /// The working directory, from the top of the repository.
    prefix: PathBuf,
}

impl Revision {
    pub fn check_out(name: &str) -> Result<Self> {
        let top = output_of(Command::new("git").args(["rev-parse", "--show-toplevel"]))?;
        let repository = Path::new(&top).canonicalize()?;
        let prefix = env::current_dir()?.canonicalize()?.strip_prefix(&repository)?.to_owned();
        let mut resolve = Command::new("git");
        resolve.args(["rev-parse", "--verify", "--quiet", "--end-of-options"]);
        let commit = output_of(resolve.arg(format!("{name}^{{commit}}")))
            .ok()
            .context("git has no such commit; in a shallow clone, fetch it first")?;

        let temporary = TempDir::new()?;
        let revision = Self { temporary, repository, prefix };
        let git = || {
            let mut git = Command::new("git");
            git.current_dir(&revision.repository);
            git.env("GIT_INDEX_FILE", revision.temporary.path().join("index"));
            git.args(["-c", "core.sparseCheckout=false", "-c", "core.splitIndex=false"]);
            git
        };
        output_of(git().args(["read-tree", &commit]))?;
        let target = format!("--prefix={}/", revision.top().display());
        output_of(git().args(["checkout-index", "--all", &target]))?;
        fs::create_dir_all(revision.working_directory())?;
        // It marks the top, as in the work tree.
        fs::create_dir(revision.top().join(".git"))?;
        Ok(revision)
    }

    fn top(&self) -> PathBuf {
        self.temporary.path().join("tree")
    }

    pub fn working_directory(&self) -> PathBuf {
        self.top().join(&self.prefix)
    }

    /// Where a path of the work tree is in this revision, whether or not either has it.
    pub fn locate(&self, path: &Path) -> Result<PathBuf> {
        // A link is not resolved, since it may have led elsewhere then.
        let whole = normal(&self.repository.join(&self.prefix).join(path));
        let is_by_another_way = !whole.starts_with(&self.repository);
        let whole = if is_by_another_way { path.canonicalize().unwrap_or(whole) } else { whole };
        let inside = whole.strip_prefix(&self.repository).ok();
        let inside = inside.filter(|_| !crate::text::is_standard_input(path));
        let problem = || format!("{} is no part of the repository", source_name(path));
        Ok(self.top().join(inside.with_context(problem)?))
    }
}

fn output_of(git: &mut Command) -> Result<String> {
    let output = git.stdin(Stdio::null()).output().context("git cannot be run")?;
    ensure!(output.status.success(), printable(String::from_utf8_lossy(&output.stderr).trim()));
    Ok(String::from_utf8(output.stdout)?.trim_end_matches(['\r', '\n']).to_owned())
}
