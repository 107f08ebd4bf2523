//! The only admission there is: the life cycles of namespaces and of definitions.

use serde_json::json;

use crate::registry::{DEFINITIONS, NAMESPACES, Target};
use crate::state::State;
use crate::status::{Result, Status};
use crate::store::Id;

impl State {
    /// `name` is the new object's, or the start of it.
    pub(super) fn admit_creation(&self, target: Target<'_>, name: &str) -> Result<()> {
        let Target { served, namespace, .. } = target;
        let definition = || self.store.get(&Id::new(DEFINITIONS, "", &served.collection));
        if served.resource.custom && definition().is_some_and(|it| it.is_deleting) {
            let why = "create not allowed while custom resource definition is terminating";
            return Err(Status::forbidden(&served.resource, name, why));
        }
        if !served.resource.namespaced {
            return Ok(());
        }
        let Some(stored) = self.store.get(&Id::new(NAMESPACES, "", namespace)) else {
            return Err(Status::not_found(&self.registry.builtin(NAMESPACES).resource, namespace));
        };
        if !stored.is_deleting {
            return Ok(());
        }
        let why = format!(
            "unable to create new content in namespace {namespace} because it is being terminated"
        );
        Err(Status::forbidden(&served.resource, name, &why).with_cause(json!({
            "reason": "NamespaceTerminating",
            "message": format!("namespace {namespace} is being terminated"),
            "field": "metadata.namespace",
        })))
    }
}

pub(super) fn admit_deletion(Target { served, name, .. }: Target<'_>) -> Result<()> {
    if &*served.collection == NAMESPACES
        && matches!(name, "default" | "kube-system" | "kube-public")
    {
        return Err(Status::forbidden(&served.resource, name, "this namespace may not be deleted"));
    }
    Ok(())
}
