//! `kubepatch serve`

mod signals;

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context as _, Result};
use kubepatch_cluster::{Cluster, Controllers, Server};
use tempfile::TempDir;

use self::signals::Signals;
use super::Context;
use crate::errors;
use crate::input::Object;
use crate::output::printable;
use crate::pairing::Identity;

#[derive(clap::Args)]
pub struct Arguments {
    /// Manifests of the objects to start with
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Where to write the kubeconfig once the server is ready; it is removed on exit
    #[arg(long, value_name = "FILE", required_unless_present = "command")]
    kubeconfig: Option<PathBuf>,
    /// The port on 127.0.0.1 [default: a free one]
    #[arg(long, value_name = "N")]
    port: Option<u16>,
    /// `basic` collects garbage and empties deleted namespaces; `none` does neither, as under envtest; `workloads` also makes Pods
    #[arg(long, value_name = "WHICH", default_value = "basic")]
    controllers: Controllers,
    /// Run this with KUBECONFIG set, then stop, and exit with its code
    #[arg(last = true, value_name = "COMMAND")]
    command: Vec<OsString>,
}

pub fn run(arguments: &Arguments, context: &Context<'_>) -> Result<u8> {
    let folder;
    let kubeconfig = match &arguments.kubeconfig {
        Some(path) => path,
        None => {
            folder = TempDir::with_prefix("kubepatch-")?;
            &folder.path().join("kubeconfig")
        }
    };
    let name = printable(&kubeconfig.to_string_lossy());
    // That of a server that was killed would tell a waiting script that this one is ready.
    Server::remove_stale_kubeconfig(kubeconfig).with_context(|| format!("cannot remove {name}"))?;

    let server = start(arguments, context)?;
    // Whoever sees the kubeconfig may send a signal at once, so the handlers come first.
    let signals = Signals::catch()?;
    server.write_kubeconfig(kubeconfig).with_context(|| format!("--kubeconfig {name}"))?;
    let outcome = match arguments.command.split_first() {
        Some((program, rest)) => run_command(program, rest, kubeconfig, signals),
        None => {
            // The server is of use even when nobody reads this.
            let _ = writeln!(io::stdout(), "Serving {} with the kubeconfig {name}", server.url());
            signals.wait_for_stop();
            Ok(crate::SUCCESS)
        }
    };
    server.remove_kubeconfig(kubeconfig).with_context(|| format!("cannot remove {name}"))?;
    outcome
}

fn start(arguments: &Arguments, context: &Context<'_>) -> Result<Server> {
    let (release, mut objects) = context.schema.for_server(&context.files)?;
    objects.extend(context.files.objects_of_all(&arguments.paths)?.items);
    let cluster = Cluster::builder().release(&release).controllers(arguments.controllers).build();
    seed(&cluster, &objects)?;
    let port = arguments.port.unwrap_or(0);
    cluster.listen(port).with_context(|| format!("cannot listen on port {port}"))
}

fn run_command(
    program: &OsString,
    arguments: &[OsString],
    kubeconfig: &Path,
    signals: Signals,
) -> Result<u8> {
    let child = Command::new(program)
        .args(arguments)
        // The command may change its directory.
        .env("KUBECONFIG", std::path::absolute(kubeconfig)?)
        // In a Pod, clients prefer the cluster that these name.
        .env_remove("KUBERNETES_SERVICE_HOST")
        .env_remove("KUBERNETES_SERVICE_PORT")
        .spawn()
        .with_context(|| format!("cannot run {}", printable(&program.to_string_lossy())))?;
    Ok(signals::exit_code(signals.wait_for(child)?))
}

fn seed(cluster: &Cluster, objects: &[Object<'_>]) -> Result<()> {
    let maps = Vec::from_iter(objects.iter().map(|object| object.map));
    cluster.seed_objects(&maps).map_err(|(index, status)| {
        let Object { map, mut origin } = objects[index];
        // Several files may be given, so even one with a single object is named.
        origin.is_alone = false;
        errors::about(Identity::of(map), &[origin], printable(status.message()))
    })
}
