//! What the bindings start: a listening cluster, with its kubeconfig in a temporary folder.

use std::{io, mem, process};

use kubepatch::Release;
use serde_json::json;
use tempfile::TempDir;

use super::Server;
use crate::Cluster;

/// Dropping it stops the server and removes the kubeconfig.
pub struct TestServer {
    /// What it serves.
    pub cluster: Cluster,
    /// `{"url": ..., "kubeconfig": path}`, as JSON.
    pub address: String,
    resources: Option<(Server, TempDir)>,
    process: u32,
}

impl TestServer {
    /// It is ready for requests on return.
    pub fn start(release: &Release) -> io::Result<Self> {
        let cluster = Cluster::for_release(release);
        let (server, folder) = (cluster.listen(0)?, TempDir::with_prefix("kubepatch-")?);
        let kubeconfig = folder.path().join("kubeconfig");
        server.write_kubeconfig(&kubeconfig)?;
        let address = json!({"url": server.url(), "kubeconfig": kubeconfig.to_string_lossy()});
        let resources = Some((server, folder));
        Ok(Self { cluster, address: address.to_string(), resources, process: process::id() })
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
