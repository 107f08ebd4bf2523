//! What `kubectl apply` sends.

use crate::document::{Document, Form, KeptArena};
use crate::error::Result;
use crate::kubectl::{ClientSideOptions, ClientSidePlan};
use crate::schema::Schema;

/// The request that `kubectl apply` would send. [`ClientSideApply`] has the options.
///
/// ```
/// use serde_json::json;
///
/// let manifest = |data| json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a"}, "data": data});
/// let live = kubepatch::client_side_apply(None, &manifest(json!({"old": "1"})))?.manifest;
///
/// let plan = kubepatch::client_side_apply(Some(&live), &manifest(json!({"new": "2"})))?;
/// assert_eq!(plan.patch.unwrap()["data"], json!({"old": null, "new": "2"}));
/// # Ok::<(), kubepatch::Error>(())
/// ```
pub fn client_side_apply<F: Form, D: Document<F> + ?Sized>(
    live: Option<&D>,
    manifest: &D,
) -> Result<ClientSidePlan<F::Patch, F::Object>> {
    ClientSideApply::new().plan(live, manifest)
}

/// Predicts `kubectl apply`, with options.
#[derive(Clone, Copy, Debug, Default)]
#[must_use]
pub struct ClientSideApply<'o>(pub(super) ClientSideOptions<'o>);

impl<'o> ClientSideApply<'o> {
    /// With the built-in schema, and without kubectl's damage to lists with duplicate keys.
    pub fn new() -> Self {
        Self::default()
    }

    /// Uses this schema in place of the built-in one.
    pub fn schema(self, schema: &'o Schema) -> Self {
        Self(ClientSideOptions { schema: Some(schema), ..self.0 })
    }

    /// Gives kubectl's own patch even where that loses list items.
    pub fn faithful(self, faithful: bool) -> Self {
        Self(ClientSideOptions { faithful, ..self.0 })
    }

    /// Puts the `resourceVersion` of the live object in the patch, if it has one, so that a server
    /// refuses the patch when the object has changed since. By default, only a patch that replaces a
    /// list to keep its duplicate keys is locked.
    pub fn lock(self, lock: bool) -> Self {
        Self(ClientSideOptions { lock: Some(lock), ..self.0 })
    }

    /// As [`client_side_apply()`].
    pub fn plan<F: Form, D: Document<F> + ?Sized>(
        &self,
        live: Option<&D>,
        manifest: &D,
    ) -> Result<ClientSidePlan<F::Patch, F::Object>> {
        let arena =
            KeptArena::for_text(live.map_or(0, |live| live.text_bytes()) + manifest.text_bytes());
        let live = live.map(|live| live.read_into(&arena)).transpose()?;
        let plan = self.0.plan(&arena, live, manifest.read_into(&arena)?)?;
        let manifest = F::write_object(plan.manifest)?;
        Ok(ClientSidePlan {
            patch_type: plan.patch_type,
            patch: plan.patch.map(F::write_patch),
            manifest,
            masked: plan.masked,
        })
    }
}
