//! What kubectl sends, and the ownership of fields.

use super::writes::write_options;
use crate::apiserver::Verb;
use crate::call::options::*;
use crate::call::{Call, Inputs, OperationSpec, Returns};
use crate::document::Node;
use crate::error::Result;
use crate::kubectl::{
    self, CLIENT_SIDE_MANAGER, ClientSideOptions, ClientSidePlan, Owner, SERVER_SIDE_MANAGER,
};
use crate::preview::json;

pub static CLIENT_SIDE_APPLY: OperationSpec = OperationSpec {
    name: "clientSideApply",
    documents: &["live", "manifest"],
    inputs: Inputs::Objects,
    options: &[FAITHFUL, LOCK],
    returns: Returns::Record(&[("patch", Returns::Patch), ("manifest", Returns::Patch)]),
    is_request: false,
    run: |call| {
        let ClientSidePlan { patch_type, patch, manifest, masked } = plan(call)?;
        let members = [
            ("patchType", patch_type.as_str().into()),
            ("patch", patch.unwrap_or(Node::Null)),
            ("manifest", manifest),
        ];
        let masked = masked.then_some(("masked", Node::Bool(true)));
        Ok(call.arena.map(members.into_iter().chain(masked)).into())
    },
};

/// What a server stores after `kubectl apply`. Only the command has it.
pub static KUBECTL_APPLY: OperationSpec = OperationSpec {
    name: "kubectlApply",
    documents: &["live", "manifest"],
    inputs: Inputs::Objects,
    options: &[FIELD_MANAGER, FAITHFUL, SUBRESOURCE, NOW, VALIDATE],
    returns: Returns::Object,
    is_request: true,
    run: |call| {
        let manager = call.text(FIELD_MANAGER).unwrap_or(CLIENT_SIDE_MANAGER);
        let request = write_options(call, manager).request(call.arena, Verb::Create)?;
        Ok(plan(call)?.send(request, call.live())?.object.into())
    },
};

/// What a server stores after `kubectl apply --server-side`. Only the command has it.
pub static KUBECTL_APPLY_SERVER_SIDE: OperationSpec = OperationSpec {
    name: "kubectlApplyServerSide",
    documents: &["live", "manifest"],
    inputs: Inputs::Objects,
    options: &[FIELD_MANAGER, FORCE, SUBRESOURCE, NOW, VALIDATE],
    returns: Returns::Object,
    is_request: true,
    run: |call| {
        let manager = call.text(FIELD_MANAGER).unwrap_or(SERVER_SIDE_MANAGER);
        let request = write_options(call, manager).request(call.arena, Verb::Apply)?;
        Ok(kubectl::apply_server_side(request, call.live(), call.documents[1])?.object.into())
    },
};

pub static OWNERS: OperationSpec = OperationSpec {
    name: "owners",
    documents: &["live"],
    inputs: Inputs::Objects,
    options: &[],
    returns: Returns::Data,
    is_request: false,
    run: owners,
};

pub static EXTRACT: OperationSpec = OperationSpec {
    name: "extract",
    documents: &["live"],
    inputs: Inputs::Objects,
    options: &[FIELD_MANAGER],
    returns: Returns::Patch,
    is_request: false,
    run: |call| {
        kubectl::extract(call.arena, call.schema, call.documents[0], call.required(FIELD_MANAGER)?)
    },
};

pub static MIGRATE: OperationSpec = OperationSpec {
    name: "migrate",
    documents: &["live"],
    inputs: Inputs::Objects,
    options: &[FROM_MANAGERS, TO_MANAGER],
    returns: Returns::Patch,
    is_request: false,
    run: |call| {
        let (from, to) = (call.required_list(FROM_MANAGERS)?, call.required(TO_MANAGER)?);
        kubectl::migrate(call.arena, call.schema, call.documents[0], &from, to)
    },
};

fn plan(call: Call<'_>) -> Result<ClientSidePlan<Node<'_>, Node<'_>>> {
    let options = ClientSideOptions {
        schema: Some(call.schema),
        faithful: call.is_set(FAITHFUL),
        lock: call.flag(LOCK),
    };
    options.plan(call.arena, call.live(), call.documents[1])
}

fn owners(call: Call<'_>) -> Result<Node<'_>> {
    let arena = call.arena;
    let rows = kubectl::owners(arena, call.documents[0])?.into_iter().map(|owner| {
        let Owner { path, manager, operation, subresource } = owner;
        json::at(
            arena,
            &path,
            [
                ("manager", json::text(arena, Some(&manager))),
                ("operation", operation.as_str().into()),
                ("subresource", json::text(arena, subresource.as_deref())),
            ],
        )
    });
    Ok(arena.list(rows).into())
}
