//! The `Snapshot` class.

use kubepatch::Snapshot;
use kubepatch::internal::call::{Inputs, snapshots};
use kubepatch::internal::{Arena, Node};
use pyo3::prelude::*;
use pyo3::types::{IntoPyDict, PyDict};

use crate::call::{Any, items_of, read, run};
use crate::error::Outcome;
use crate::held::Held;
use crate::read::Reader;

/// The other objects of a cluster, which admission reads. It is immutable, and it pickles.
#[pyclass(name = "Snapshot", module = "kubepatch", frozen, weakref)]
pub(crate) struct PySnapshot(pub(crate) Snapshot);

#[pymethods]
impl PySnapshot {
    #[new]
    #[pyo3(signature = (objects, *, complete=false))]
    fn new(objects: &Any<'_>, complete: bool) -> Outcome<Self> {
        let py = objects.py();
        let documents = items_of(objects)?.unwrap_or_else(|| vec![objects.clone()]);
        let arena = Arena::new();
        let mut held = Held::default();
        let mut spare = None;
        let mut reader = Reader::new(py, &arena, &mut held);
        let given = read(&arena, &mut reader, Inputs::Objects, &documents)?;
        let inputs = given.inputs;
        let snapshot = run(py, given.bytes, &arena, &mut spare, |arena| {
            let nodes = arena.try_collect(inputs.iter().map(|it| it.parse(arena, Node::Null)))?;
            snapshots::build(&nodes, Node::Null)
        })?;
        Ok(Self(snapshot.complete(complete)))
    }

    /// A message for each object that was left out.
    #[getter]
    fn unreadable(&self) -> Vec<String> {
        self.0.unreadable().to_vec()
    }

    #[allow(clippy::type_complexity, reason = "pickle's protocol")]
    fn __getnewargs_ex__<'py>(
        &self,
        py: Python<'py>,
    ) -> PyResult<((Vec<&str>,), Bound<'py, PyDict>)> {
        let options = [("complete", self.0.is_complete())].into_py_dict(py)?;
        Ok(((snapshots::texts(&self.0).collect(),), options))
    }

    fn __repr__(&self) -> String {
        format!("<kubepatch.{:?}>", self.0)
    }
}
