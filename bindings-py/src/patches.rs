//! Computing and applying patches, and reading YAML.

use kubepatch::internal::{Arena, yaml};
use kubepatch::{ClientSideApply, Diff, Patch, PatchType};
use pyo3::prelude::*;

use crate::answer::{Answer, Form, Writer};
use crate::call::{Any, Documents, Input, call, items_of, run};
use crate::error::{Outcome, invalid_value};
use crate::schema::{SchemaArgument, engine_schema};
use crate::with_options;

/// The patch that turns `original` into `modified`.
#[pyfunction]
#[pyo3(signature = (
    original, modified, *, r#type="strategic", lock=false, faithful=false, schema=None, kind=None
))]
pub(crate) fn diff<'py>(
    original: &Any<'py>,
    modified: &Any<'py>,
    r#type: &str,
    lock: bool,
    faithful: bool,
    schema: SchemaArgument<'_, 'py>,
    kind: Option<&str>,
) -> Outcome<Any<'py>> {
    let py = original.py();
    let (patch_type, schema) = (r#type.parse()?, engine_schema(schema));
    call(py, Documents::Versions, &[original, modified], |trees| {
        let diff = Diff::new().patch_type(patch_type).lock(lock).faithful(faithful);
        with_options!(diff, schema: schema, kind: trees.kind(kind, patch_type))
            .two_way_nodes(trees.arena, trees.nodes[0], trees.nodes[1])
            .map(Answer::Patch)
    })
}

/// The patch for `current` that makes the change from `original` to `modified`.
#[pyfunction]
#[pyo3(signature = (
    original, modified, current, *, r#type="strategic", overwrite=true, lock=false, faithful=false,
    schema=None, kind=None
))]
pub(crate) fn diff3<'py>(
    original: &Any<'py>,
    modified: &Any<'py>,
    current: &Any<'py>,
    r#type: &str,
    overwrite: bool,
    lock: bool,
    faithful: bool,
    schema: SchemaArgument<'_, 'py>,
    kind: Option<&str>,
) -> Outcome<Any<'py>> {
    let py = original.py();
    let (patch_type, schema) = (r#type.parse()?, engine_schema(schema));
    call(py, Documents::Versions, &[original, modified, current], |trees| {
        let diff = Diff::new().patch_type(patch_type).lock(lock).faithful(faithful);
        with_options!(diff.overwrite(overwrite), schema: schema, kind: trees.kind(kind, patch_type))
            .three_way_nodes(trees.arena, trees.nodes[0], trees.nodes[1], trees.nodes[2])
            .map(Answer::Patch)
    })
}

/// `obj` with `patch` applied, as a server would apply it.
#[pyfunction]
#[pyo3(signature = (obj, patch, *, r#type="strategic", schema=None, kind=None))]
pub(crate) fn patch<'py>(
    obj: &Any<'py>,
    patch: &Any<'py>,
    r#type: &str,
    schema: SchemaArgument<'_, 'py>,
    kind: Option<&str>,
) -> Outcome<Any<'py>> {
    let py = obj.py();
    let (patch_type, schema) = (r#type.parse()?, engine_schema(schema));
    call(py, Documents::ObjectAndPatch, &[obj, patch], |trees| {
        let patch = Patch::new().patch_type(patch_type);
        with_options!(patch, schema: schema, kind: trees.kind(kind, patch_type))
            .apply_nodes(trees.arena, trees.nodes[0], trees.nodes[1])
            .map(Answer::Object)
    })
}

/// Several strategic patches as one.
#[pyfunction]
#[pyo3(signature = (patches, *, schema=None, kind=None))]
pub(crate) fn combine<'py>(
    patches: &Any<'py>,
    schema: SchemaArgument<'_, 'py>,
    kind: Option<&str>,
) -> Outcome<Any<'py>> {
    let (py, schema) = (patches.py(), engine_schema(schema));
    let not_a_list = || invalid_value("combine takes a list of patches");
    let patches = items_of(patches)?.ok_or_else(not_a_list)?;
    call(py, Documents::Patches, &patches.iter().collect::<Vec<_>>(), |trees| {
        with_options!(Patch::new(), schema: schema, kind: trees.kind(kind, PatchType::Strategic))
            .combine_nodes(trees.arena, trees.nodes)
            .map(Answer::Patch)
    })
}

/// What `kubectl apply` would send: `.patch_type`, `.patch` and `.manifest`.
#[pyfunction]
#[pyo3(signature = (live, manifest, *, faithful=false, schema=None))]
pub(crate) fn client_side_apply<'py>(
    live: &Any<'py>,
    manifest: &Any<'py>,
    faithful: bool,
    schema: SchemaArgument<'_, 'py>,
) -> Outcome<Any<'py>> {
    let apply = ClientSideApply::new().faithful(faithful);
    let apply = with_options!(apply, schema: engine_schema(schema));
    call(live.py(), Documents::Objects, &[live, manifest], |trees| {
        let plan = apply.plan_nodes(trees.arena, trees.live(), trees.nodes[1])?;
        let patch = plan.patch.map_or(().into(), Answer::Patch);
        let fields = vec![plan.patch_type.as_str().into(), patch, Answer::Patch(plan.manifest)];
        Ok(Answer::Record("ApplyPlan", fields))
    })
}

/// "strategic" or "merge": what a server accepts for the kind of `obj`.
#[pyfunction]
#[pyo3(signature = (obj, *, schema=None))]
pub(crate) fn patch_type<'py>(
    obj: &Any<'py>,
    schema: SchemaArgument<'_, 'py>,
) -> Outcome<Any<'py>> {
    let schema = engine_schema(schema);
    call(obj.py(), Documents::Objects, &[obj], |trees| {
        let accepted = schema.cloned().unwrap_or_default().patch_type_nodes(trees.nodes[0])?;
        Ok(accepted.as_str().into())
    })
}

/// The HTTP Content-Type for "strategic", "merge", "json" or "apply".
#[pyfunction]
pub(crate) fn content_type(r#type: &str) -> Outcome<&'static str> {
    Ok(kubepatch::content_type(r#type.parse()?))
}

/// The documents of a YAML or JSON text, read as kubectl reads them.
#[pyfunction]
pub(crate) fn load_yaml<'py>(text: &Any<'py>) -> Outcome<Any<'py>> {
    let (py, arena, mut spare) = (text.py(), Arena::new(), None);
    let not_text = || invalid_value("load_yaml takes a str or bytes; read the file first");
    let input = Input::text(&arena, text)?.ok_or_else(not_text)?;
    let documents = run(py, input.text_length(), &arena, &mut spare, |arena| match input {
        Input::Text(text) => kubepatch::load_yaml_nodes(arena, text),
        Input::Bytes(bytes) => kubepatch::load_yaml_nodes(arena, yaml::decode_text(arena, bytes)?),
        Input::Tree(node) => Ok(vec![node]),
    })?;
    Ok(Writer { py, form: Form::Yaml }.node(arena.list(documents).into())?)
}
