//! The three calls that are so quick that a Python function around each would add about a tenth. Their
//! types and full documentation are in `_calls.pyi`.

use kubepatch::internal::call::operations::{DIFF, DIFF3, PATCH};
use pyo3::prelude::*;

use crate::call::{Any, Arguments};
use crate::error::Outcome;
use crate::schema::SchemaArgument;

type Given<'a, 'py> = Option<&'a Any<'py>>;

/// The patch that turns `original` into `modified`.
#[pyfunction]
#[pyo3(
    signature = (original, modified, *, r#type=None, lock=None, faithful=None, schema=None, kind=None),
    text_signature = "(original, modified, *, type='strategic', lock=None, faithful=False, schema=None, kind=None)"
)]
pub(crate) fn diff<'py>(
    original: Any<'py>,
    modified: Any<'py>,
    r#type: Given<'_, 'py>,
    lock: Given<'_, 'py>,
    faithful: Given<'_, 'py>,
    schema: SchemaArgument<'_, 'py>,
    kind: Given<'_, 'py>,
) -> Outcome<Any<'py>> {
    let (py, documents) = (original.py(), &[original, modified]);
    let options = &[r#type, lock, faithful, kind];
    Arguments { py, schema, snapshot: None, documents, options }.run(&DIFF)
}

/// The patch for `current` that makes the change from `original` to `modified`.
#[pyfunction]
#[pyo3(
    signature = (original, modified, current, *, r#type=None, overwrite=None, lock=None, faithful=None, schema=None, kind=None),
    text_signature = "(original, modified, current, *, type='strategic', overwrite=True, lock=None, faithful=False, schema=None, kind=None)"
)]
#[expect(clippy::too_many_arguments, reason = "they are Python's keywords")]
pub(crate) fn diff3<'py>(
    original: Any<'py>,
    modified: Any<'py>,
    current: Any<'py>,
    r#type: Given<'_, 'py>,
    overwrite: Given<'_, 'py>,
    lock: Given<'_, 'py>,
    faithful: Given<'_, 'py>,
    schema: SchemaArgument<'_, 'py>,
    kind: Given<'_, 'py>,
) -> Outcome<Any<'py>> {
    let (py, documents) = (original.py(), &[original, modified, current]);
    let options = &[r#type, overwrite, lock, faithful, kind];
    Arguments { py, schema, snapshot: None, documents, options }.run(&DIFF3)
}

/// `obj` with `patch` applied, as a server would apply it.
#[pyfunction]
#[pyo3(
    signature = (obj, patch, *, r#type=None, schema=None, kind=None),
    text_signature = "(obj, patch, *, type='strategic', schema=None, kind=None)"
)]
pub(crate) fn patch<'py>(
    obj: Any<'py>,
    patch: Any<'py>,
    r#type: Given<'_, 'py>,
    schema: SchemaArgument<'_, 'py>,
    kind: Given<'_, 'py>,
) -> Outcome<Any<'py>> {
    let (py, documents) = (obj.py(), &[obj, patch]);
    Arguments { py, schema, snapshot: None, documents, options: &[r#type, kind] }.run(&PATCH)
}
