//! What the bindings start: a listening cluster, with its kubeconfig in a temporary folder.

use std::io::{self, Write};
use std::{mem, process};

use kubepatch::internal::call::framing::Failure;
use kubepatch::{Error, ErrorKind};
use serde_json::json;
use tempfile::{NamedTempFile, TempDir};

use super::Server;
use crate::{Cluster, ClusterBuilder, call};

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

    /// As [`call::run`], with `kubeconfigFor` too, which answers with the path of a new file.
    pub fn run(&self, operation: &str, texts: &[&[u8]]) -> Result<String, Failure> {
        let cluster = self.cluster()?;
        let ("kubeconfigFor", [user], Some((server, folder))) = (operation, texts, &self.resources)
        else {
            return call::run(cluster, operation, texts);
        };
        let token = cluster.state().token_from_json(user).map_err(Error::from)?;
        let write = || {
            let mut file = NamedTempFile::with_prefix_in("kubeconfig-", folder)?;
            file.write_all(server.kubeconfig_with(&token).as_bytes())?;
            io::Result::Ok(file.keep()?.1)
        };
        let path = write().map_err(|error| {
            Error::new(ErrorKind::InvalidValue, format!("cannot write the kubeconfig: {error}"))
        })?;
        Ok(json!(path.to_string_lossy()).to_string())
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
