//! `kubepatch envtest`, and the two programs that it leaves for controller-runtime's envtest to run.
//!
//! Both are this same program under another name. They find their Kubernetes release in a file beside them.

mod apiserver;
mod etcd;
mod flags;

use std::env::consts::EXE_SUFFIX;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context as _, Result, ensure};
use kubepatch::internal::{Arena, json};
use tempfile::{NamedTempFile, TempDir};

use self::flags::Flags;
use super::Context;
use crate::output::printable;
use crate::{Invocation, Program};

const APISERVER: &str = "kube-apiserver";
const ETCD: &str = "etcd";
/// The options of a built-in schema, as JSON. It also marks the programs beside it as ours.
const SETTINGS: &str = "kubepatch-envtest.json";

#[derive(clap::Args)]
pub struct Arguments {
    /// The folder for kube-apiserver and etcd; give what is printed to KUBEBUILDER_ASSETS
    #[arg(value_name = "DIR")]
    folder: PathBuf,
}

pub fn run(
    Arguments { folder }: &Arguments,
    context: &Context<'_>,
    invocation: &Invocation,
) -> Result<()> {
    let (_, definitions) = context.schema.for_server(&context.files)?;
    ensure!(definitions.is_empty(), "envtest installs a suite's CRDs itself; leave out --crd");
    let settings = json::write(context.schema.release(&Arena::new())?);
    let name = printable(&folder.to_string_lossy());
    let folder =
        install(folder, &settings, invocation).with_context(|| format!("cannot fill {name}"))?;
    Ok(writeln!(io::stdout(), "{}", folder.display())?)
}

/// Gives the absolute path, since Go runs each package's tests in that package's folder.
fn install(folder: &Path, settings: &str, invocation: &Invocation) -> Result<PathBuf> {
    fs::create_dir_all(folder)?;
    let folder = std::path::absolute(folder)?;
    let programs = [APISERVER, ETCD].map(|name| folder.join(format!("{name}{EXE_SUFFIX}")));
    // The programs are looked at first, as another run may be between its two steps.
    let is_occupied = programs.iter().any(|program| program.symlink_metadata().is_ok());
    ensure!(
        !is_occupied || folder.join(SETTINGS).exists(),
        "it has a kube-apiserver or an etcd that kubepatch did not put there; choose another folder"
    );
    // Each file is replaced in one step, as a suite may be starting from this folder.
    let mut file = NamedTempFile::new_in(&folder)?;
    file.write_all(settings.as_bytes())?;
    file.persist(folder.join(SETTINGS))?;
    let scratch = TempDir::new_in(&folder)?;
    let mut source = match &invocation.program {
        Program::Executable => invocation.file()?,
        Program::Script(text) => write_script(scratch.path(), text)?,
    };
    for program in programs {
        let staging = TempDir::new_in(&folder)?;
        let staged = staging.path().join("program");
        // Unlike a symbolic link, either outlives the removal of this file.
        fs::hard_link(&source, &staged).or_else(|_| fs::copy(&source, &staged).map(drop))?;
        fs::rename(&staged, &program)?;
        source = program;
    }
    link_kubectl(&folder);
    Ok(folder)
}

#[cfg(unix)]
fn write_script(folder: &Path, text: &[u8]) -> Result<PathBuf> {
    use std::os::unix::fs::PermissionsExt;

    let path = folder.join("script");
    fs::write(&path, text)?;
    fs::set_permissions(&path, fs::Permissions::from_mode(0o755))?;
    Ok(path)
}

#[cfg(not(unix))]
fn write_script(_: &Path, _: &[u8]) -> Result<PathBuf> {
    anyhow::bail!("envtest runs only executables here, so use kubepatch.exe from a release's files")
}

/// envtest looks for kubectl in the same folder, if a test asks for it. Most never do.
fn link_kubectl(folder: &Path) {
    let name = format!("kubectl{EXE_SUFFIX}");
    let search_path = env::var_os("PATH").unwrap_or_default();
    let mut candidates = env::split_paths(&search_path).map(|place| place.join(&name));
    let Some(kubectl) = candidates.find(|it| it.is_absolute() && it.is_file()) else { return };
    #[cfg(unix)]
    let _ = std::os::unix::fs::symlink(kubectl, folder.join(name));
    #[cfg(not(unix))]
    let _ = fs::hard_link(kubectl, folder.join(name));
}

/// Runs as kube-apiserver or etcd, if this file has one of those names.
pub fn stand_in(invocation: &Invocation) -> Option<Result<()>> {
    let name = invocation.started_path().file_stem()?;
    if name != APISERVER && name != ETCD {
        return None;
    }
    let run = || {
        let arguments = invocation.words.iter().skip(1).map(|it| it.to_string_lossy().into_owned());
        let flags = Flags::parse(arguments)?;
        // envtest reads this text for flags to add, so it names none.
        if flags.has("help") || flags.has("version") {
            let version = env!("CARGO_PKG_VERSION");
            return Ok(writeln!(io::stdout(), "kubepatch {version}, standing in for envtest")?);
        }
        exit_with_parent();
        if name == ETCD { etcd::run(flags) } else { apiserver::run(flags, &invocation.file()?) }
    };
    Some(run())
}

/// A test that is killed cannot stop its servers, and envtest gives them a process group of their own.
#[cfg(unix)]
fn exit_with_parent() {
    use std::os::unix::process::parent_id;
    use std::time::Duration;

    let parent = parent_id();
    std::thread::spawn(move || {
        while parent_id() == parent {
            std::thread::sleep(Duration::from_millis(200));
        }
        std::process::exit(0);
    });
}

#[cfg(not(unix))]
fn exit_with_parent() {}
