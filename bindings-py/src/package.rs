//! The parts of the package that are written in Python. Each loads when it is first needed.

use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyString, PyType};

type Import = PyOnceLock<Py<PyAny>>;

/// A class that the package exports.
pub(crate) fn class<'py>(py: Python<'py>, name: &str) -> PyResult<Bound<'py, PyAny>> {
    static PACKAGE: Import = Import::new();
    let import = || py.import("kubepatch").map(|package| package.into_any().unbind());
    // Python's cache of attributes would keep each new copy of the name.
    PACKAGE.get_or_try_init(py, import)?.bind(py).getattr(PyString::intern(py, name))
}

/// The exception for an error of the call layer.
pub(crate) fn error_from(data: Bound<'_, PyAny>) -> PyResult<Bound<'_, PyAny>> {
    static ERROR_FROM: Import = Import::new();
    ERROR_FROM.import(data.py(), "kubepatch._errors", "error_from")?.call1((data,))
}

/// A dict, list or scalar that means the same as `value`.
pub(crate) fn plain<'py>(value: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyAny>> {
    static PLAIN: Import = Import::new();
    PLAIN.import(value.py(), "kubepatch._plain", "plain")?.call1((value,))
}

/// Whether `value` holds several documents, as a tuple or a generator does.
pub(crate) fn is_collection(value: &Bound<'_, PyAny>) -> PyResult<bool> {
    static IS_COLLECTION: Import = Import::new();
    IS_COLLECTION
        .import(value.py(), "kubepatch._plain", "is_collection")?
        .call1((value,))?
        .extract()
}

/// The group, version and name that an official model's class stands for.
pub(crate) fn definition_of(class: &Bound<'_, PyType>) -> PyResult<Option<[String; 3]>> {
    static DEFINITION_OF: Import = Import::new();
    DEFINITION_OF
        .import(class.py(), "kubepatch._models", "definition_of")?
        .call1((class,))?
        .extract()
}

/// For each field of an official model's class, its key in an instance's `__dict__` and in JSON.
pub(crate) fn stored_fields(class: &Bound<'_, PyType>) -> PyResult<Option<Vec<(String, String)>>> {
    static STORED_FIELDS: Import = Import::new();
    STORED_FIELDS
        .import(class.py(), "kubepatch._models", "stored_fields")?
        .call1((class,))?
        .extract()
}

/// `data` as an official model of the same type as `like`.
pub(crate) fn rebuild<'py>(
    like: &Bound<'py, PyAny>,
    data: Bound<'py, PyAny>,
) -> PyResult<Bound<'py, PyAny>> {
    static REBUILD: Import = Import::new();
    REBUILD.import(like.py(), "kubepatch._models", "rebuild")?.call1((like, data))
}
