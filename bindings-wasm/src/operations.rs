//! Each function of the package, as a call of the engine.

use kubepatch::internal::{Arena, Node};
use kubepatch::{
    ClientSideApply, Diff, Error, ErrorKind, Ownership, Patch, PatchType, Preview, Result, Via,
    Write,
};

use crate::reply::{lines, place, text};
use crate::request::Request;

pub(crate) fn run(operation: &str, request: &Request<'_>) -> Result<String> {
    let Request { arena, schema, .. } = *request;
    let ownership = Ownership::new().schema(schema);
    let result = match (operation, &request.documents[..]) {
        ("diff", &[original, modified]) => {
            diff(request)?.two_way_nodes(arena, original, modified)?
        }
        ("diff3", &[original, modified, current]) => {
            diff(request)?.three_way_nodes(arena, original, modified, current)?
        }
        ("patch", &[object, body]) => patch(request)?.apply_nodes(arena, object, body)?,
        ("combine", patches) => patch(request)?.combine_nodes(arena, patches)?,
        ("patchType", &[object]) => schema.patch_type_nodes(object)?.as_str().into(),
        ("contentType", []) => kubepatch::content_type(request.required("type")?.parse()?).into(),
        ("clientSideApply", &[live, manifest]) => {
            return client_side_apply(request, live, manifest);
        }
        ("serverSideApply", &[live, manifest]) => {
            write(request)?.apply_nodes(arena, existing(live), manifest)?
        }
        ("serverUpdate", &[live, object]) => {
            write(request)?.update_nodes(arena, existing(live), object)?
        }
        ("serverPatch", &[live, body]) => {
            let patch_type = request.required("type")?.parse()?;
            write(request)?.patch_nodes(arena, existing(live), body, patch_type)?
        }
        ("owners", &[live]) => owners(arena, &ownership, live)?,
        ("extract", &[live]) => {
            ownership.extract_nodes(arena, live, request.required("fieldManager")?)?
        }
        ("migrate", &[live]) => {
            let from = request.required_list("fromManagers")?;
            ownership.migrate_nodes(arena, live, &from, request.required("toManager")?)?
        }
        ("preview", &[live, body]) => return preview(request, live, body),
        _ => return Err(Error::new(ErrorKind::InvalidValue, "there is no such operation")),
    };
    Ok(lines(&[result]))
}

pub(crate) fn load_yaml(arena: &Arena, bytes: &[u8]) -> Result<String> {
    let not_text =
        |_| Error::new(ErrorKind::Syntax, "the text is not UTF-8; save the file as UTF-8");
    let documents = kubepatch::load_yaml_nodes(arena, str::from_utf8(bytes).map_err(not_text)?)?;
    Ok(lines(&[arena.list(documents).into()]))
}

fn existing(live: Node<'_>) -> Option<Node<'_>> {
    (!live.is_null()).then_some(live)
}

fn diff<'a>(request: &Request<'a>) -> Result<Diff<'a>> {
    let diff = Diff::new()
        .schema(request.schema)
        .patch_type(request.choice("type", PatchType::Strategic)?)
        .lock(request.is_set("lock"))
        .faithful(request.is_set("faithful"))
        .overwrite(request.flag("overwrite").unwrap_or(true));
    Ok(request.text("kind").into_iter().fold(diff, Diff::kind))
}

fn patch<'a>(request: &Request<'a>) -> Result<Patch<'a>> {
    let patch_type = request.choice("type", PatchType::Strategic)?;
    let patch = Patch::new().schema(request.schema).patch_type(patch_type);
    Ok(request.text("kind").into_iter().fold(patch, Patch::kind))
}

/// The type of the patch, the patch or null, and the manifest.
fn client_side_apply<'a>(
    request: &Request<'a>,
    live: Node<'a>,
    manifest: Node<'a>,
) -> Result<String> {
    let apply = ClientSideApply::new().schema(request.schema).faithful(request.is_set("faithful"));
    let plan = apply.plan_nodes(request.arena, existing(live), manifest)?;
    Ok(lines(&[plan.patch_type.as_str().into(), plan.patch.unwrap_or(Node::Null), plan.manifest]))
}

fn write<'a>(request: &Request<'a>) -> Result<Write<'a>> {
    Ok(Write::by(request.required("fieldManager")?)
        .schema(request.schema)
        .force(request.is_set("force"))
        .subresource(request.text("subresource").unwrap_or_default())
        .now(request.required("now")?))
}

fn owners<'a>(arena: &'a Arena, ownership: &Ownership<'a>, live: Node<'a>) -> Result<Node<'a>> {
    let owners = ownership.owners_nodes(arena, live)?;
    let rows = owners.iter().map(|owner| {
        let members = [
            ("manager", text(arena, Some(&owner.manager))),
            ("operation", owner.operation.as_str().into()),
            ("subresource", text(arena, owner.subresource.as_deref())),
        ];
        place(arena, &owner.path, &members)
    });
    Ok(arena.finish_list(arena.try_collect(rows)?).into())
}

/// The stored object, the findings, and the readable diff.
fn preview<'a>(request: &Request<'a>, live: Node<'a>, body: Node<'a>) -> Result<String> {
    let arena = request.arena;
    let preview = Preview::new()
        .schema(request.schema)
        .via(request.choice("via", Via::ServerSide)?)
        .force(request.is_set("force"))
        .subresource(request.text("subresource").unwrap_or_default())
        .now(request.required("now")?)
        .show_secrets(request.is_set("showSecrets"));
    let preview = request.text("fieldManager").into_iter().fold(preview, Preview::field_manager);
    let report = preview.run_nodes(arena, existing(live), body)?;
    Ok(lines(&[report.object, report.to_node(arena), text(arena, Some(&report.to_string()))]))
}
