//! The server behind `kubepatch.testing.Cluster`.

use kubepatch::internal::Arena;
use kubepatch::internal::call::schemas;
use kubepatch_cluster::call::{self, TestServer};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::call::Any;
use crate::error::Outcome;
use crate::schema::{read_gates, release_options};

/// Its thread never needs the GIL, so blocking clients work.
#[pyclass(name = "_Server", module = "kubepatch._native")]
pub(crate) struct Server {
    /// `{"url": ..., "kubeconfig": ...}`, as JSON.
    #[pyo3(get)]
    address: String,
    running: Option<TestServer>,
}

#[pymethods]
impl Server {
    #[new]
    fn new(version: Option<&str>, feature_gates: Option<&Any<'_>>) -> Outcome<Self> {
        let (arena, gates) = (Arena::new(), read_gates(feature_gates)?);
        let release = schemas::release(release_options(&arena, version, &gates))?;
        let server = TestServer::start(&release).map_err(PyErr::from)?;
        Ok(Self { address: server.address.clone(), running: Some(server) })
    }

    fn call(&self, operation: &str, text: Option<&str>) -> Outcome<String> {
        let closed = || PyValueError::new_err("the cluster is closed");
        let cluster = &self.running.as_ref().ok_or_else(closed)?.cluster;
        let text = text.map(str::as_bytes);
        Ok(call::run(cluster, operation, text.as_slice()).map_err(|failure| failure.error)?)
    }

    fn close(&mut self) {
        self.running = None;
    }
}
