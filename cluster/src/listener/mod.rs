//! A cluster behind HTTPS on loopback, served by a thread of its own.

mod client_certificates;
mod connection;
mod credentials;
mod kubeconfig;
mod test_server;
mod websocket;

use std::net::{Ipv4Addr, SocketAddr};
use std::path::Path;
use std::sync::{Arc, mpsc};
use std::thread::{self, JoinHandle};
use std::time::Duration;
use std::{fmt, io};

use connection::Endpoint;
pub use credentials::Certificates;
use credentials::Credentials;
pub use test_server::TestServer;
use tokio::net::TcpListener;
use tokio::runtime::Runtime;
use tokio::sync::oneshot;

use crate::{Cluster, STACK_BYTES, Status};

/// How long to wait for a file descriptor, when the process has none left.
const ACCEPT_PAUSE: Duration = Duration::from_millis(20);

/// A listening [`Cluster`]. Dropping it closes its port and every connection.
#[must_use = "the server stops when it is dropped"]
pub struct Server {
    cluster: Cluster,
    url: String,
    /// The certificate that clients trust, as PEM.
    authority: String,
    kubeconfig: String,
    /// The thread runs until the sender is dropped.
    running: Option<(oneshot::Sender<()>, JoinHandle<()>)>,
}

impl Cluster {
    /// Serves this cluster over HTTPS on `127.0.0.1`, to clients that have its kubeconfig.
    ///
    /// Port 0 picks a free one. Each server has a certificate and a token of its own.
    ///
    /// # Errors
    ///
    /// Those of the system, such as a port that is taken.
    pub fn listen(&self, port: u16) -> io::Result<Server> {
        self.serve((Ipv4Addr::LOCALHOST, port).into(), Credentials::generate()?)
    }

    /// As [`Cluster::listen`], with the certificates of envtest.
    #[doc(hidden)]
    pub fn listen_with(
        &self,
        address: SocketAddr,
        certificates: &Certificates,
    ) -> io::Result<Server> {
        self.serve(address, Credentials::given(certificates)?)
    }

    fn serve(&self, address: SocketAddr, credentials: Credentials) -> io::Result<Server> {
        let Credentials { authority, tls, token, client_authority } = credentials;
        let listener = std::net::TcpListener::bind(address)?;
        let url = format!("https://{}", listener.local_addr()?);
        let kubeconfig = kubeconfig::text(&url, &authority, &token);
        let endpoint = Endpoint { cluster: self.clone(), tls, token, client_authority };
        let (stop, stopped) = oneshot::channel();
        let (report, started) = mpsc::channel();
        // The runtime is made and dropped on its thread, as the caller may be inside another one.
        let thread = thread::Builder::new().name("kubepatch-cluster".into());
        let thread =
            thread.stack_size(STACK_BYTES).spawn(move || match start(listener, endpoint) {
                Ok(runtime) => {
                    let _ = report.send(Ok(()));
                    let _ = runtime.block_on(stopped);
                }
                Err(error) => drop(report.send(Err(error))),
            })?;
        started.recv().map_err(io::Error::other)??;
        Ok(Server {
            cluster: self.clone(),
            url,
            authority,
            kubeconfig,
            running: Some((stop, thread)),
        })
    }
}

impl Server {
    /// As `https://127.0.0.1:40123`.
    pub fn url(&self) -> &str {
        &self.url
    }

    /// The YAML of a kubeconfig with this server's address, certificate authority and token.
    pub fn kubeconfig(&self) -> &str {
        &self.kubeconfig
    }

    /// As [`kubeconfig`](Self::kubeconfig), for a user who may do only what the roles grant.
    ///
    /// A name like `system:serviceaccount:shop:web` also gets the groups of a ServiceAccount.
    ///
    /// # Errors
    ///
    /// A 400 for an empty name.
    pub fn kubeconfig_for(&self, user: &str, groups: &[&str]) -> Result<String, Status> {
        Ok(self.kubeconfig_with(&self.cluster.state().token_for(user, groups)?))
    }

    fn kubeconfig_with(&self, token: &str) -> String {
        kubeconfig::text(&self.url, &self.authority, token)
    }

    /// Writes the kubeconfig in one step, to a file that only its owner can read.
    ///
    /// # Errors
    ///
    /// Those of the system, and [`io::ErrorKind::AlreadyExists`] when `path` names anything but an
    /// empty file or the kubeconfig of another such server.
    pub fn write_kubeconfig(&self, path: impl AsRef<Path>) -> io::Result<()> {
        kubeconfig::write(path.as_ref(), &self.kubeconfig)
    }

    /// Removes the file, if it is still a kubeconfig of this server alone.
    #[doc(hidden)]
    pub fn remove_kubeconfig(&self, path: &Path) -> io::Result<()> {
        kubeconfig::remove(path, &self.url)
    }

    /// Removes the file, if it is the kubeconfig of such a server that has ended.
    #[doc(hidden)]
    pub fn remove_stale_kubeconfig(path: &Path) -> io::Result<()> {
        kubeconfig::remove_stale(path)
    }
}

impl fmt::Debug for Server {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Server").field("url", &self.url).finish_non_exhaustive()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        if let Some((stop, thread)) = self.running.take() {
            drop(stop);
            let _ = thread.join();
        }
    }
}

fn start(listener: std::net::TcpListener, endpoint: Endpoint) -> io::Result<Runtime> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let _inside = runtime.enter();
    listener.set_nonblocking(true)?;
    runtime.spawn(accept(TcpListener::from_std(listener)?, Arc::new(endpoint)));
    Ok(runtime)
}

async fn accept(listener: TcpListener, endpoint: Arc<Endpoint>) {
    loop {
        match listener.accept().await {
            Ok((socket, _)) => drop(tokio::spawn(connection::serve(socket, endpoint.clone()))),
            Err(_) => tokio::time::sleep(ACCEPT_PAUSE).await,
        }
    }
}
