//! What the helpers for Pulumi and cdk8s need besides overlays.

use crate::call::options::*;
use crate::call::{Call, Inputs, OperationSpec, Returns};
use crate::document::Node;
use crate::patch::{Subject, object_argument};
use crate::preview::json;
use crate::pulumi::{PatchResource, respelled};

/// The conflicts of a `*Patch` resource with these arguments.
pub static PULUMI_CONFLICTS: OperationSpec = OperationSpec {
    name: "pulumiConflicts",
    documents: &["live", "args"],
    inputs: Inputs::LiveAndPatch,
    options: &[FIELD_MANAGER, FORCE],
    returns: Returns::Data,
    is_request: false,
    run: |call| {
        let conflicts = resource(call).conflicts(call.documents[0], call.documents[1])?;
        Ok(json::conflicts(call.arena, &conflicts))
    },
};

/// Null, unless the resource has a conflict or a server would refuse it.
pub static PULUMI_CHECK: OperationSpec = OperationSpec {
    name: "pulumiCheck",
    run: |call| resource(call).check(call.documents[0], call.documents[1]).map(|()| Node::Null),
    ..PULUMI_CONFLICTS
};

/// A document of a generated SDK with Kubernetes' own field names. `obj` says its kind.
pub static RESPELL: OperationSpec = OperationSpec {
    name: "respell",
    documents: &["document", "obj"],
    inputs: Inputs::ObjectAndPatch,
    options: &[KIND],
    returns: Returns::Data,
    is_request: false,
    run: |call| {
        let subject = Subject { schema: Some(call.schema), kind: call.text(KIND) };
        let document = object_argument("the document", call.documents[0])?;
        let object = object_argument("the object", call.documents[1])?;
        Ok(respelled(call.arena, subject, document, object).into())
    },
};

fn resource(call: Call<'_>) -> PatchResource<'_> {
    PatchResource {
        arena: call.arena,
        schema: call.schema,
        field_manager: call.text(FIELD_MANAGER).filter(|manager| !manager.is_empty()),
        force: call.is_set(FORCE),
    }
}
