//! The engine's errors as exceptions.

use kubepatch::internal::{Arena, call};
use kubepatch::{Error, ErrorKind, Hint, Segment};
use pyo3::prelude::*;

use crate::answer::Writer;
use crate::package;

#[cold]
pub(crate) fn invalid_value(message: impl Into<String>) -> Error {
    Error::new(ErrorKind::InvalidValue, message)
}

/// Why a call failed.
pub(crate) enum Failure {
    /// It is raised as a `PatchError` or a `ConflictError`.
    Refused(Error),
    /// An exception of Python code, which goes out unchanged.
    Exception(PyErr),
}

pub(crate) type Outcome<T> = Result<T, Failure>;

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Refused(error)
    }
}

impl From<PyErr> for Failure {
    fn from(exception: PyErr) -> Self {
        Self::Exception(exception)
    }
}

impl From<Failure> for PyErr {
    #[cold]
    fn from(failure: Failure) -> Self {
        match failure {
            Failure::Exception(exception) => exception,
            Failure::Refused(error) => Python::attach(|py| {
                exception(py, &error).map_or_else(|failure| failure, Self::from_value)
            }),
        }
    }
}

fn exception<'py>(py: Python<'py>, error: &Error) -> PyResult<Bound<'py, PyAny>> {
    // Rust and Python have the same names, so the library's own words for hints will do.
    let arena = Arena::new();
    let data = Writer::plain(py).node(call::error(&arena, error, Hint::words).into())?;
    package::error_from(data)
}

pub(crate) fn is_patch_error(py: Python<'_>, error: &PyErr) -> bool {
    package::class(py, "PatchError").is_ok_and(|class| error.is_instance(py, &class))
}

#[derive(FromPyObject)]
pub(crate) enum Step {
    Field(String),
    Index(usize),
}

/// An error for the package's Python code to raise, with its path spelled as every other is.
#[pyfunction]
#[pyo3(name = "_error_at", signature = (place, message, *, unknown_field=false))]
pub(crate) fn error_at<'py>(
    py: Python<'py>,
    place: Vec<Step>,
    message: &str,
    unknown_field: bool,
) -> PyResult<Bound<'py, PyAny>> {
    let kind = if unknown_field { ErrorKind::UnknownField } else { ErrorKind::InvalidValue };
    let segments = place.into_iter().map(|step| match step {
        Step::Field(name) => Segment::Field(name),
        Step::Index(index) => Segment::Index(index),
    });
    exception(py, &segments.rfold(Error::new(kind, message), Error::within))
}
