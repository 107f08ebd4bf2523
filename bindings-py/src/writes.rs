//! Predicting writes: a server's answers, field ownership and previews.

use kubepatch::{Ownership, Preview, Via, Write};
use pyo3::prelude::*;
use pyo3::types::PyString;

use crate::answer::Answer;
use crate::call::{Any, Documents, call, items_of};
use crate::error::{Failure, Outcome, invalid_value};
use crate::schema::{SchemaArgument, engine_schema};
use crate::{package, with_options};

/// RFC 3339 text from text or from a `datetime`.
fn time_text(now: Option<&Any<'_>>) -> kubepatch::Result<Option<String>> {
    let Some(now) = now else { return Ok(None) };
    let text = if now.is_instance_of::<PyString>() { Ok(now.clone()) } else { package::plain(now) };
    let not_a_time = |_| invalid_value("`now` must be RFC 3339 text or a datetime");
    text.and_then(|text| text.extract()).map(Some).map_err(not_a_time)
}

/// The options that all writes share.
struct Request<'a, 'py> {
    field_manager: &'a str,
    subresource: Option<&'a str>,
    now: Option<&'a Any<'py>>,
    schema: SchemaArgument<'a, 'py>,
}

impl Request<'_, '_> {
    /// Runs `send`. A failure to read its inputs gets a `Status`, as the engine's own errors have.
    fn send<T>(self, send: impl FnOnce(Write<'_>) -> Outcome<T>) -> Outcome<T> {
        let sent = time_text(self.now).map_err(Failure::from).and_then(|now| {
            send(with_options!(
                Write::by(self.field_manager),
                schema: engine_schema(self.schema),
                subresource: self.subresource,
                now: now.as_deref(),
            ))
        });
        sent.map_err(|failure| match failure {
            Failure::Refused(error) => Write::with_status(error).into(),
            exception => exception,
        })
    }
}

fn ownership<'a>(schema: SchemaArgument<'a, '_>) -> Ownership<'a> {
    with_options!(Ownership::new(), schema: engine_schema(schema))
}

/// The object that a server would store after a server-side apply of `manifest`.
#[pyfunction]
#[pyo3(signature = (
    live, manifest, *, field_manager, force=false, subresource=None, now=None, schema=None
))]
pub(crate) fn server_side_apply<'py>(
    live: &Any<'py>,
    manifest: &Any<'py>,
    field_manager: &str,
    force: bool,
    subresource: Option<&str>,
    now: Option<&Any<'py>>,
    schema: SchemaArgument<'_, 'py>,
) -> Outcome<Any<'py>> {
    Request { field_manager, subresource, now, schema }.send(|write| {
        let write = write.force(force);
        call(live.py(), Documents::Objects, &[live, manifest], |trees| {
            write.apply_nodes(trees.arena, trees.live(), trees.nodes[1]).map(Answer::Object)
        })
    })
}

/// The object that a server would store after a PUT of `obj`.
#[pyfunction]
#[pyo3(signature = (live, obj, *, field_manager, subresource=None, now=None, schema=None))]
pub(crate) fn server_update<'py>(
    live: &Any<'py>,
    obj: &Any<'py>,
    field_manager: &str,
    subresource: Option<&str>,
    now: Option<&Any<'py>>,
    schema: SchemaArgument<'_, 'py>,
) -> Outcome<Any<'py>> {
    Request { field_manager, subresource, now, schema }.send(|write| {
        call(live.py(), Documents::Objects, &[live, obj], |trees| {
            write.update_nodes(trees.arena, trees.live(), trees.nodes[1]).map(Answer::Object)
        })
    })
}

/// The object that a server would store after a PATCH.
#[pyfunction]
#[pyo3(signature = (
    live, patch, *, r#type, field_manager, subresource=None, now=None, schema=None
))]
pub(crate) fn server_patch<'py>(
    live: &Any<'py>,
    patch: &Any<'py>,
    r#type: &str,
    field_manager: &str,
    subresource: Option<&str>,
    now: Option<&Any<'py>>,
    schema: SchemaArgument<'_, 'py>,
) -> Outcome<Any<'py>> {
    Request { field_manager, subresource, now, schema }.send(|write| {
        let patch_type = r#type.parse()?;
        call(live.py(), Documents::LiveAndPatch, &[live, patch], |trees| {
            write
                .patch_nodes(trees.arena, trees.live(), trees.nodes[1], patch_type)
                .map(Answer::Object)
        })
    })
}

/// Each owned field of `live`, once for each of its managers.
#[pyfunction]
#[pyo3(signature = (live, *, schema=None))]
pub(crate) fn owners<'py>(live: &Any<'py>, schema: SchemaArgument<'_, 'py>) -> Outcome<Any<'py>> {
    let ownership = ownership(schema);
    call(live.py(), Documents::Objects, &[live], |trees| {
        let records = ownership.owners_nodes(trees.arena, trees.nodes[0])?.into_iter().map(|it| {
            let fields = [it.manager.into(), it.operation.as_str().into(), it.subresource.into()];
            Answer::at("Owner", &it.path, fields)
        });
        Ok(Answer::List(records.collect()))
    })
}

/// The fields that `field_manager` applied, as a manifest that it can apply again.
#[pyfunction]
#[pyo3(signature = (live, *, field_manager, schema=None))]
pub(crate) fn extract<'py>(
    live: &Any<'py>,
    field_manager: &str,
    schema: SchemaArgument<'_, 'py>,
) -> Outcome<Any<'py>> {
    let ownership = ownership(schema);
    call(live.py(), Documents::Objects, &[live], |trees| {
        ownership.extract_nodes(trees.arena, trees.nodes[0], field_manager).map(Answer::Patch)
    })
}

/// The JSON patch that turns client-side ownership into server-side ownership.
#[pyfunction]
#[pyo3(signature = (live, *, from_managers, to_manager, schema=None))]
pub(crate) fn migrate<'py>(
    live: &Any<'py>,
    from_managers: &Any<'py>,
    to_manager: &str,
    schema: SchemaArgument<'_, 'py>,
) -> Outcome<Any<'py>> {
    let names = items_of(from_managers)?.unwrap_or_else(|| vec![from_managers.clone()]);
    let names = names.iter().map(|name| name.extract()).collect::<PyResult<Vec<&str>>>()?;
    let ownership = ownership(schema);
    call(live.py(), Documents::Objects, &[live], |trees| {
        ownership.migrate_nodes(trees.arena, trees.nodes[0], &names, to_manager).map(Answer::Patch)
    })
}

/// What a write would do: `.changed`, `.object`, `.changes`, `.conflicts` and `.warnings`.
#[pyfunction]
#[pyo3(signature = (
    live, body, *, via="server-side", field_manager=None, force=false, subresource=None, now=None,
    show_secrets=false, schema=None
))]
pub(crate) fn preview<'py>(
    live: &Any<'py>,
    body: &Any<'py>,
    via: &str,
    field_manager: Option<&str>,
    force: bool,
    subresource: Option<&str>,
    now: Option<&Any<'py>>,
    show_secrets: bool,
    schema: SchemaArgument<'_, 'py>,
) -> Outcome<Any<'py>> {
    let py = live.py();
    let via: Via = via.parse()?;
    let now = time_text(now)?;
    let preview = with_options!(
        Preview::new().via(via).force(force).show_secrets(show_secrets),
        schema: engine_schema(schema),
        field_manager: field_manager,
        subresource: subresource,
        now: now.as_deref(),
    );
    let whole_body = matches!(via, Via::ServerSide | Via::ClientSide | Via::Update);
    let roles = if whole_body { Documents::Objects } else { Documents::LiveAndPatch };
    call(py, roles, &[live, body], |trees| {
        let report = preview.run_nodes(trees.arena, trees.live(), trees.nodes[1])?;
        let text = report.to_string();
        let changes = (report.changes.into_iter())
            .map(|it| Answer::at("Change", &it.path, [it.before.into(), it.after.into()]));
        let warnings = report.warnings.into_iter().map(|it| {
            Answer::at("WriteWarning", &it.path, [it.code.as_str().into(), it.message.into()])
        });
        let fields = vec![
            report.changed.into(),
            Answer::Object(report.object),
            Answer::List(changes.collect()),
            Answer::conflicts(&report.conflicts),
            Answer::List(warnings.collect()),
            text.into(),
        ];
        Ok(Answer::Record("Report", fields))
    })
}
