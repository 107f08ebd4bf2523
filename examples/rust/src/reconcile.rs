//! The step of a reconciler that brings one child object to its wanted state.

use std::fmt::Debug;

use k8s_openapi::serde::Serialize;
use k8s_openapi::serde::de::DeserializeOwned;
use kube::api::{Patch, PatchParams};
use kube::{Api, Resource, ResourceExt};
use kubepatch::{Document, Form, Preview, Schema};

const MANAGER: &str = "example-controller";

/// Applies `wanted` unless a server would store nothing new, and says whether it did.
///
/// `live` is the object in the controller's cache. Comparing it with `wanted` would not do, as the
/// server has added defaults and respelled quantities, and other managers have set their fields.
pub async fn reconcile<K, F>(
    api: &Api<K>,
    schema: &Schema,
    live: Option<&K>,
    wanted: &K,
) -> Result<bool, Box<dyn std::error::Error + Send + Sync>>
where
    K: Resource + Document<F> + Serialize + DeserializeOwned + Clone + Debug,
    F: Form,
{
    let preview = Preview::new().schema(schema).field_manager(MANAGER).force(true);
    if !preview.needs_write(live, wanted)? {
        return Ok(false);
    }
    let params = PatchParams::apply(MANAGER).force();
    api.patch(&wanted.name_any(), &params, &Patch::Apply(wanted)).await?;
    Ok(true)
}
