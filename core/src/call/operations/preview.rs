//! Previewing a write.

use crate::call::options::*;
use crate::call::{Call, Inputs, OperationSpec, Returns};
use crate::document::{Identity, Member, Node};
use crate::error::Result;
use crate::preview::{PreviewOptions, print};

/// The answer has the object's identity, whether it `exists`, the report's members, the `object`,
/// and the printed report as `text`. With `masked`, the object is a Secret that must stay out of logs.
pub static PREVIEW: OperationSpec = OperationSpec {
    name: "preview",
    documents: &["live", "body"],
    inputs: Inputs::Objects,
    options: &[VIA, TYPE, FIELD_MANAGER, FORCE, SUBRESOURCE, NOW, SHOW_SECRETS],
    returns: Returns::Record(&[("object", Returns::Object)]),
    is_request: false,
    run: preview,
};

/// Only a preview's `needsWrite`, for a front end that works out the rest when it is first read.
pub static NEEDS_WRITE: OperationSpec =
    OperationSpec { name: "needsWrite", returns: Returns::Data, run: needs_write, ..PREVIEW };

/// The same, followed by the two documents. The caller may change its own before the rest is read.
pub static NEEDS_WRITE_AND_COPIES: OperationSpec =
    OperationSpec { name: "needsWriteAndCopies", run: needs_write_and_copies, ..NEEDS_WRITE };

/// `needsWrite`, followed by `masked`.
pub static NEEDS_WRITE_AND_MASKED: OperationSpec =
    OperationSpec { name: "needsWriteAndMasked", run: needs_write_and_masked, ..NEEDS_WRITE };

fn needs_write(call: Call<'_>) -> Result<Node<'_>> {
    options(call)?.needs_write(call.arena, call.live(), call.documents[1]).map(Node::Bool)
}

fn needs_write_and_copies(call: Call<'_>) -> Result<Node<'_>> {
    Ok(call.arena.list([needs_write(call)?, call.documents[0], call.documents[1]]).into())
}

fn needs_write_and_masked(call: Call<'_>) -> Result<Node<'_>> {
    Ok(call.arena.list([needs_write(call)?, is_masked(call).into()]).into())
}

/// A write cannot change an object's kind, so its documents tell. Only one of them may name it.
fn is_masked(call: Call<'_>) -> bool {
    let is_secret =
        |document: &Node<'_>| document.as_map().is_some_and(|it| Identity::of(it).is_secret());
    !call.is_set(SHOW_SECRETS) && call.documents.iter().any(is_secret)
}

fn preview(call: Call<'_>) -> Result<Node<'_>> {
    let arena = call.arena;
    let report = options(call)?.run(arena, call.live(), call.documents[1])?;
    let rest = [
        ("object", report.object),
        ("masked", is_masked(call).into()),
        ("text", arena.str(&print::joined(print::lines(&report))).into()),
    ];
    let entry = report.entry(arena, call.live()).into_iter();
    Ok(arena.map(entry.chain(rest.map(Member::from))).into())
}

fn options(call: Call<'_>) -> Result<PreviewOptions<'_>> {
    Ok(PreviewOptions {
        schema: Some(call.schema),
        objects: call.objects(),
        // `type` names the via of a patch, as it does for the command.
        via: call.text(VIA).or(call.text(TYPE)).map(str::parse).transpose()?.unwrap_or_default(),
        field_manager: call.text(FIELD_MANAGER),
        creates: false,
        force: call.is_set(FORCE),
        subresource: call.text(SUBRESOURCE).unwrap_or_default(),
        now: call.text(NOW).map(Into::into),
        show_secrets: call.is_set(SHOW_SECRETS),
        ..PreviewOptions::default()
    })
}
