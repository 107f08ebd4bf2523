//! Computing and applying patches, and reading YAML.

use crate::call::options::*;
use crate::call::{Call, Inputs, OperationSpec, Returns};
use crate::document::yaml::load_yaml_nodes;
use crate::error::Result;
use crate::patch::{DiffOptions, PatchOptions, PatchType, Subject, content_type};

pub static DIFF: OperationSpec = OperationSpec {
    name: "diff",
    documents: &["original", "modified"],
    inputs: Inputs::Versions,
    options: &[TYPE, LOCK, FAITHFUL, KIND],
    returns: Returns::Patch,
    is_request: false,
    run: |call| diff(call)?.two_way(call.arena, call.documents[0], call.documents[1]),
};

pub static DIFF3: OperationSpec = OperationSpec {
    name: "diff3",
    documents: &["original", "modified", "current"],
    inputs: Inputs::Versions,
    options: &[TYPE, OVERWRITE, LOCK, FAITHFUL, KIND],
    returns: Returns::Patch,
    is_request: false,
    run: |call| {
        let Call { arena, documents, .. } = call;
        diff(call)?.three_way(arena, documents[0], documents[1], documents[2])
    },
};

pub static PATCH: OperationSpec = OperationSpec {
    name: "patch",
    documents: &["obj", "patch"],
    inputs: Inputs::ObjectAndPatch,
    options: &[TYPE, KIND],
    returns: Returns::Object,
    is_request: false,
    run: |call| patch(call)?.apply(call.arena, call.documents[0], call.documents[1]),
};

pub static COMBINE: OperationSpec = OperationSpec {
    name: "combine",
    documents: &["patches"],
    inputs: Inputs::Patches,
    options: &[TYPE, KIND],
    returns: Returns::Patch,
    is_request: false,
    run: |call| patch(call)?.combine(call.arena, call.documents),
};

pub static PATCH_TYPE: OperationSpec = OperationSpec {
    name: "patchType",
    documents: &["obj"],
    inputs: Inputs::Objects,
    options: &[],
    returns: Returns::Data,
    is_request: false,
    run: |call| Ok(PatchType::accepted_for(call.schema, call.documents[0])?.as_str().into()),
};

pub static CONTENT_TYPE: OperationSpec = OperationSpec {
    name: "contentType",
    documents: &[],
    inputs: Inputs::Objects,
    options: &[TYPE],
    returns: Returns::Data,
    is_request: false,
    run: |call| Ok(content_type(call.required(TYPE)?.parse()?).into()),
};

pub static LOAD_YAML: OperationSpec = OperationSpec {
    name: "loadYaml",
    documents: &["text"],
    inputs: Inputs::Text,
    options: &[],
    returns: Returns::Data,
    is_request: false,
    run: |call| {
        let text = call.documents[0].as_str().unwrap_or_default();
        Ok(call.arena.list(load_yaml_nodes(call.arena, text)?).into())
    },
};

fn diff(call: Call<'_>) -> Result<DiffOptions<'_>> {
    let PatchOptions { subject, patch_type } = patch(call)?;
    Ok(DiffOptions {
        subject,
        patch_type,
        lock: call.flag(LOCK),
        faithful: call.is_set(FAITHFUL),
        report_conflicts: call.flag(OVERWRITE) == Some(false),
    })
}

fn patch(call: Call<'_>) -> Result<PatchOptions<'_>> {
    let subject = Subject { schema: Some(call.schema), kind: call.text(KIND) };
    Ok(PatchOptions { subject, patch_type: call.choice(TYPE)?.unwrap_or_default() })
}
