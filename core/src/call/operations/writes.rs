//! Predicting a server's answer.

use crate::apiserver::{Verb, WriteOptions};
use crate::call::options::*;
use crate::call::{Call, Inputs, OperationSpec, Returns};
use crate::document::Node;
use crate::error::Result;
use crate::kubectl;
use crate::preview::json;

pub static SERVER_SIDE_APPLY: OperationSpec = OperationSpec {
    name: "serverSideApply",
    documents: &["live", "manifest"],
    inputs: Inputs::Objects,
    options: &[FIELD_MANAGER, FORCE, SUBRESOURCE, NOW, VALIDATE],
    returns: Returns::Object,
    is_request: true,
    run: |call| send(call, Verb::Apply, call.live(), call.documents[1]),
};

pub static SERVER_CREATE: OperationSpec = OperationSpec {
    name: "serverCreate",
    documents: &["obj"],
    inputs: Inputs::Objects,
    options: &[FIELD_MANAGER, NOW, VALIDATE],
    returns: Returns::Object,
    is_request: true,
    run: |call| send(call, Verb::Create, None, call.documents[0]),
};

pub static SERVER_UPDATE: OperationSpec = OperationSpec {
    name: "serverUpdate",
    documents: &["live", "obj"],
    inputs: Inputs::Objects,
    options: &[FIELD_MANAGER, SUBRESOURCE, NOW, VALIDATE],
    returns: Returns::Object,
    is_request: true,
    run: |call| send(call, Verb::Update, call.live(), call.documents[1]),
};

pub static SERVER_PATCH: OperationSpec = OperationSpec {
    name: "serverPatch",
    documents: &["live", "patch"],
    inputs: Inputs::LiveAndPatch,
    options: &[TYPE, FIELD_MANAGER, SUBRESOURCE, NOW, VALIDATE],
    returns: Returns::Object,
    is_request: true,
    run: |call| {
        let verb = Verb::patch(call.required(TYPE)?.parse()?);
        send(call, verb, call.live(), call.documents[1])
    },
};

pub static VALIDATE_OBJECT: OperationSpec = OperationSpec {
    name: "validate",
    documents: &["obj"],
    inputs: Inputs::Objects,
    options: &[KIND],
    returns: Returns::Data,
    is_request: false,
    run: |call| {
        let Call { arena, schema, documents, .. } = call;
        let errors = match call.text(KIND) {
            Some(kind) => {
                kubectl::validate_fragment(arena, schema, call.objects(), kind, documents[0])?
            }
            None => kubectl::validate(arena, schema, call.objects(), documents[0])?,
        };
        Ok(json::field_errors(call.arena, &errors))
    },
};

fn send<'a>(
    call: Call<'a>,
    verb: Verb,
    live: Option<Node<'a>>,
    body: Node<'a>,
) -> Result<Node<'a>> {
    let request = write_options(call, call.required(FIELD_MANAGER)?).request(call.arena, verb)?;
    Ok(request.send(live, body)?.object.into())
}

pub(super) fn write_options<'a>(call: Call<'a>, manager: &'a str) -> WriteOptions<'a> {
    WriteOptions {
        schema: Some(call.schema),
        objects: call.objects(),
        manager,
        force: call.is_set(FORCE),
        subresource: call.text(SUBRESOURCE).unwrap_or_default(),
        now: call.text(NOW).map(Into::into),
        validate: call.flag(VALIDATE).unwrap_or(true),
    }
}
