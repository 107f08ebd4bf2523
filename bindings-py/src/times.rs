//! The times that a client has read, of which a live object holds several.

use kubepatch::internal::Arena;
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::PyType;

/// The RFC 3339 text of a `datetime` in UTC and whole seconds. `_plain.py` has every other time.
/// Leaving these to it too adds a sixth to a three-way diff of models.
pub(crate) fn usual_time<'a>(
    arena: &'a Arena,
    value: &Bound<'_, PyAny>,
) -> PyResult<Option<&'a str>> {
    static DATETIME: PyOnceLock<Py<PyType>> = PyOnceLock::new();
    let py = value.py();
    let part = |name| value.getattr(name)?.extract::<u32>();
    if !value.is_exact_instance(DATETIME.import(py, "datetime", "datetime")?)
        || part(intern!(py, "microsecond"))? != 0
        || value.call_method0(intern!(py, "utcoffset"))?.is_truthy()?
    {
        return Ok(None);
    }
    let (year, month, day) =
        (part(intern!(py, "year"))?, part(intern!(py, "month"))?, part(intern!(py, "day"))?);
    let (hour, minute, second) =
        (part(intern!(py, "hour"))?, part(intern!(py, "minute"))?, part(intern!(py, "second"))?);
    Ok(Some(
        arena.str(&format!("{year:04}-{month:02}-{day:02}T{hour:02}:{minute:02}:{second:02}Z")),
    ))
}
