//! NamespaceLifecycle: a new object needs a namespace that exists, and is not being deleted.

use serde_json::json;

use super::kinds::NAMESPACE;
use super::{Admission, AdmissionOperation, Presence};
use crate::apiserver::refusal::{Code, RefusedObject};
use crate::document::Decoded;
use crate::error::{Error, ErrorKind, Result};
use crate::path::{Path, Printable};

const IMMORTAL: [&str; 3] = ["default", "kube-system", "kube-public"];

/// It changes nothing, but a server runs it in the mutating stage.
pub(super) fn mutate(admission: &mut Admission<'_>) -> Result<()> {
    match admission.operation {
        AdmissionOperation::Create if admission.resource.namespaced => check_namespace(admission),
        AdmissionOperation::Delete
            if admission.is_for(NAMESPACE) && IMMORTAL.contains(&admission.name) =>
        {
            Err(admission.forbidden(Path::default(), "this namespace may not be deleted"))
        }
        _ => Ok(()),
    }
}

fn check_namespace(admission: &mut Admission<'_>) -> Result<()> {
    match admission.own_namespace() {
        Presence::Absent => Err(not_found(admission.namespace)),
        Presence::Found(namespace)
            if namespace.part(&["status"]).text("phase") == "Terminating" =>
        {
            Err(terminating(admission))
        }
        _ => Ok(()),
    }
}

fn namespace_field() -> Path {
    ["metadata", "namespace"].into_iter().collect()
}

fn not_found(name: &str) -> Error {
    let namespace = RefusedObject { group: "", kind: "namespaces", name };
    let message = format!("{namespace} not found");
    namespace.refuse(ErrorKind::Rejected, Code::NotFound, message).at(namespace_field())
}

/// Controllers look for this cause, and then stop trying.
fn terminating(admission: &Admission<'_>) -> Error {
    let name = Printable(admission.namespace);
    let why =
        format!("unable to create new content in namespace {name} because it is being terminated");
    let error = admission.forbidden(namespace_field(), why);
    let mut status = error.status().cloned().unwrap_or_default();
    status["details"]["causes"] = json!([{
        "reason": "NamespaceTerminating",
        "message": format!("namespace {name} is being terminated"),
        "field": "metadata.namespace",
    }]);
    error.with_status(status)
}
