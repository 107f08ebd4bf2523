//! Schemas from the types of `kube`, and patches for its client.

use kube_core::CustomResourceExt;
use kube_core::params::Patch;
use serde_json::Value;

use crate::error::{Error, ErrorKind, Result};
use crate::patch::PatchType;
use crate::schema::Schema;

impl Schema {
    /// A new schema that also knows the kind of a type with `#[derive(CustomResource)]`.
    ///
    /// # Errors
    ///
    /// As [`with_crds`](Self::with_crds).
    pub fn with_custom_resource<K: CustomResourceExt>(&self) -> Result<Self> {
        self.with_crds(&K::crd())
    }
}

impl PatchType {
    /// A patch of this type as the `kube::api::Patch` that `Api::patch` takes.
    ///
    /// # Errors
    ///
    /// [`ErrorKind::InvalidPatch`] for a JSON patch that is no list of operations.
    pub fn kube_patch(self, patch: Value) -> Result<Patch<Value>> {
        Ok(match self {
            Self::Strategic => Patch::Strategic(patch),
            Self::Merge => Patch::Merge(patch),
            Self::Apply => Patch::Apply(patch),
            // serde's own message quotes the value, which may be secret.
            Self::Json => Patch::Json(serde_json::from_value(patch).map_err(|_| {
                Error::new(ErrorKind::InvalidPatch, "a JSON patch is a list of operations")
            })?),
        })
    }
}
