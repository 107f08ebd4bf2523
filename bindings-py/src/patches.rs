//! The calls that are so quick that a Python function around each would add up to a tenth. Their
//! types and full documentation are in `_calls.pyi`.

use kubepatch::internal::call::operations::{DIFF, DIFF3, PATCH, SERVER_SIDE_APPLY};
use pyo3::prelude::*;

use crate::call::{Any, Arguments};
use crate::error::Outcome;
use crate::schema::SchemaArgument;
use crate::snapshot::PySnapshot;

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

/// The object that a server would store after a server-side apply of `manifest`.
#[pyfunction]
#[pyo3(
    signature = (live, manifest, *, field_manager, force=None, subresource=None, now=None, schema=None, validate=None, snapshot=None),
    text_signature = "(live, manifest, *, field_manager, force=False, subresource=None, now=None, schema=None, validate=True, snapshot=None)"
)]
#[expect(clippy::too_many_arguments, reason = "they are Python's keywords")]
pub(crate) fn server_side_apply<'py>(
    live: Any<'py>,
    manifest: Any<'py>,
    field_manager: &Any<'py>,
    force: Given<'_, 'py>,
    subresource: Given<'_, 'py>,
    now: Given<'_, 'py>,
    schema: SchemaArgument<'_, 'py>,
    validate: Given<'_, 'py>,
    snapshot: Option<&Bound<'py, PySnapshot>>,
) -> Outcome<Any<'py>> {
    let (py, documents) = (live.py(), &[live, manifest]);
    let options = &[Some(field_manager), force, subresource, now, validate];
    let snapshot = snapshot.map(|snapshot| &snapshot.get().0);
    Arguments { py, schema, snapshot, documents, options }.run(&SERVER_SIDE_APPLY)
}
