//! `kubepatch serve`

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Context as _, Result};
use kubepatch_cluster::Cluster;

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
    #[arg(long, value_name = "FILE")]
    kubeconfig: PathBuf,
    /// The port on 127.0.0.1 [default: a free one]
    #[arg(long, value_name = "N")]
    port: Option<u16>,
}

pub fn run(Arguments { paths, kubeconfig, port }: &Arguments, context: &Context<'_>) -> Result<()> {
    let (release, mut objects) = context.schema.for_server(&context.files)?;
    objects.extend(context.files.objects_of_all(paths)?.items);
    let cluster = Cluster::for_release(&release);
    seed(&cluster, &objects)?;

    let port = port.unwrap_or(0);
    let server = cluster.listen(port).with_context(|| format!("cannot listen on port {port}"))?;
    // Whoever sees the kubeconfig may send a signal at once, so the handlers come first.
    let runtime = tokio::runtime::Builder::new_current_thread().enable_io().build()?;
    let stop = runtime.block_on(async { stop_signal() })?;
    let name = printable(&kubeconfig.to_string_lossy());
    server.write_kubeconfig(kubeconfig).with_context(|| format!("--kubeconfig {name}"))?;
    // The server is of use even when nobody reads this.
    let _ = writeln!(io::stdout(), "Serving {} with the kubeconfig {name}", server.url());
    runtime.block_on(stop);

    // Left in place, it would tell the next run's script that a server is ready.
    server.remove_kubeconfig(kubeconfig).with_context(|| format!("cannot remove {name}"))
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

#[cfg(unix)]
fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    use std::task::Poll;
    use tokio::signal::unix::{SignalKind, signal};

    let mut signals = [signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?];
    Ok(std::future::poll_fn(move |context| {
        let has_come = signals.iter_mut().any(|signal| signal.poll_recv(context).is_ready());
        if has_come { Poll::Ready(()) } else { Poll::Pending }
    }))
}

#[cfg(windows)]
fn stop_signal() -> io::Result<impl Future<Output = Option<()>>> {
    let mut signal = tokio::signal::windows::ctrl_c()?;
    Ok(async move { signal.recv().await })
}
