//! What the bindings start: a listening cluster, with its kubeconfig in a temporary folder.

use std::{io, mem, process};

use kubepatch::{Error, ErrorKind};
use serde_json::json;
use tempfile::TempDir;

use super::Server;
use crate::{Cluster, ClusterBuilder};

/// Dropping it stops the server and removes the kubeconfig.
pub struct TestServer {
    cluster: Cluster,
    /// `{"url": ..., "kubeconfig": path}`, as JSON.
    pub address: String,
    resources: Option<(Server, TempDir)>,
    process: u32,
}

impl TestServer {
    /// It is ready for requests on return.
    pub fn start(options: &ClusterBuilder) -> io::Result<Self> {
        let cluster = options.build();
        let server = cluster.listen(0)?;
        let folder = TempDir::with_prefix("kubepatch-")?;
        let kubeconfig = folder.path().join("kubeconfig");
        server.write_kubeconfig(&kubeconfig)?;
        let address = json!({"url": server.url(), "kubeconfig": kubeconfig.to_string_lossy()});
        let resources = Some((server, folder));
        Ok(Self { cluster, address: address.to_string(), resources, process: process::id() })
    }

    /// What it serves. A forked child has only a copy, which no client sees and whose lock may be held.
    pub fn cluster(&self) -> kubepatch::Result<&Cluster> {
        if self.process != process::id() {
            let message = "this cluster was started before a fork, and belongs to the parent \
                process; reach it through its kubeconfig, or start another in this process";
            return Err(Error::new(ErrorKind::InvalidValue, message));
        }
        Ok(&self.cluster)
    }
}

impl Drop for TestServer {
    fn drop(&mut self) {
        // A forked child has no server thread to wait for, and its parent still needs the file.
        if self.process != process::id() {
            mem::forget(self.resources.take());
        }
    }
}
