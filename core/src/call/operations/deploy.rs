//! The steps of checking a whole deploy. Only the command has them.

use super::{KUBECTL_APPLY, KUBECTL_APPLY_SERVER_SIDE, preview};
use crate::apiserver::last_applied::LAST_APPLIED;
use crate::apiserver::object;
use crate::call::options::*;
use crate::call::{Call, Inputs, OperationSpec, Returns};
use crate::document::{Decoded, Member, Node, json::write};
use crate::error::Result;
use crate::kubectl;
use crate::preview::{Deploy, Verdict, Via, json, print};

/// Nothing is known of the cluster, so the manifest is judged as a create.
pub const AS_CREATE: &OptionSpec = &OptionSpec { name: "asCreate", takes: Takes::Flag };
/// The answer has the printed changes as `lines`, each with its `kind` and `text`.
pub const WITH_LINES: &OptionSpec = &OptionSpec { name: "withLines", takes: Takes::Flag };

/// The code of the warning for an object that can be created, but not applied client-side.
pub const NEEDS_SERVER_SIDE: &str = "needs-server-side";

/// The `verdict` on one manifest, and the members of a report, with a `message` for each conflict.
/// The `object` is left out if it is a masked Secret, or if it could not be predicted.
pub static CHECK: OperationSpec = OperationSpec {
    name: "check",
    documents: &["live", "manifest"],
    inputs: Inputs::Objects,
    options: &[VIA, FIELD_MANAGER, FORCE, SUBRESOURCE, NOW, SHOW_SECRETS, AS_CREATE, WITH_LINES],
    returns: Returns::Data,
    is_request: false,
    run: check,
};

/// What an empty cluster holds after a manifest is applied to it, with no validation.
pub static FIRST_APPLY: OperationSpec = OperationSpec {
    name: "firstApply",
    documents: &["manifest"],
    inputs: Inputs::Objects,
    options: &[VIA, FIELD_MANAGER, NOW],
    returns: Returns::Object,
    is_request: false,
    run: first_apply,
};

/// Whether objects of this one's kind have a namespace. It is null for an unknown kind.
pub static IS_NAMESPACED: OperationSpec = OperationSpec {
    name: "isNamespaced",
    documents: &["obj"],
    inputs: Inputs::Objects,
    options: &[],
    returns: Returns::Data,
    is_request: false,
    run: |call| {
        let object = object(call.documents[0], "the object")?;
        let kind = call.schema.find_kind(object.text("apiVersion"), object.text("kind"));
        Ok(kind.map_or(Node::Null, |kind| kind.namespaced.into()))
    },
};

/// Whether kubectl or the field manager applied a live object, so that pruning would delete it.
pub static WAS_APPLIED: OperationSpec = OperationSpec {
    name: "wasApplied",
    documents: &["live"],
    inputs: Inputs::Objects,
    options: &[FIELD_MANAGER],
    returns: Returns::Data,
    is_request: false,
    run: |call| {
        let live = object(call.documents[0], "the live object")?;
        Ok(kubectl::was_applied(call.arena, live, call.text(FIELD_MANAGER)).into())
    },
};

fn check(call: Call<'_>) -> Result<Node<'_>> {
    let Call { arena, schema, .. } = call;
    let options = preview::options(call)?;
    let live = call.live().map(|live| object(live, "the live object")).transpose()?;
    let manifest = object(call.documents[1], "the manifest")?;
    let deploy = Deploy { arena, schema, options, is_create: call.is_set(AS_CREATE) };
    let Verdict { name, report, too_large_to_apply } = deploy.verdict(live, manifest);

    let mut members = json::report(arena, &report);
    if let Some(error) = too_large_to_apply {
        let warning = [("code", NEEDS_SERVER_SIDE), ("message", arena.str(error.message()))];
        let warning = json::at(arena, error.path(), warning).into();
        let warnings = members.items("warnings").iter().copied().chain([warning]);
        members = members.with(arena, "warnings", arena.list(warnings));
    }
    let conflicts = members.items("conflicts").iter().zip(&report.conflicts);
    let conflicts = conflicts.filter_map(|(entry, conflict)| {
        let message = print::conflict_message(conflict, options.manager());
        Some(entry.as_map()?.with(arena, "message", arena.str(&message)))
    });
    let members = members.with(arena, "conflicts", arena.list(conflicts));

    let is_masked = !options.show_secrets && manifest.text("kind") == "Secret";
    let object = (!is_masked && !report.object.is_null()).then_some(("object", report.object));
    let lines = call.is_set(WITH_LINES).then(|| {
        ("lines", preview::lines(arena, report.changes.iter().flat_map(print::change_lines)))
    });
    let rest = object.into_iter().chain(lines).map(Member::from);
    Ok(arena.map([Member::from(("verdict", name))].into_iter().chain(members).chain(rest)).into())
}

fn first_apply(call: Call<'_>) -> Result<Node<'_>> {
    let Call { arena, schema, .. } = call;
    let manifest = object(call.documents[0], "the manifest")?;
    if schema.kind_of(manifest).is_err() {
        // The annotation lets a later manifest show which fields it drops.
        let recorded = arena.str(&write(manifest.into()));
        return Ok(manifest
            .with_at(arena, &["metadata", "annotations", LAST_APPLIED], recorded)
            .into());
    }
    let apply = match call.choice(VIA)? {
        Some(Via::ClientSide) => &KUBECTL_APPLY,
        _ => &KUBECTL_APPLY_SERVER_SIDE,
    };
    apply.run(Call { documents: arena.list([Node::Null, manifest.into()]).items(), ..call })
}
