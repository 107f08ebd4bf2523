//! The server behind `kubepatch.testing.Cluster`.

use kubepatch_cluster::call::{self, TestServer};
use pyo3::exceptions::{PyRuntimeError, PyValueError};
use pyo3::prelude::*;

use crate::error::Outcome;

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
    fn new(options: &str) -> Outcome<Self> {
        let server = TestServer::start(&call::options(options.as_bytes())?).map_err(PyErr::from)?;
        Ok(Self { address: server.address.clone(), running: Some(server) })
    }

    fn call(&self, operation: &str, text: Option<&str>) -> Outcome<String> {
        let closed = || PyValueError::new_err("the cluster is closed");
        let server = self.running.as_ref().ok_or_else(closed)?;
        server.cluster().map_err(|error| PyRuntimeError::new_err(error.to_string()))?;
        let text = text.map(str::as_bytes);
        Ok(server.run(operation, text.as_slice()).map_err(|failure| failure.error)?)
    }

    fn close(&mut self) {
        self.running = None;
    }
}
