//! Reading and moving the ownership of an object's fields.

use crate::document::{Document, Form, KeptArena};
use crate::error::Result;
use crate::kubectl::{self, Owner};
use crate::schema::Schema;

/// Who owns each field of `live`, entry by entry of its `metadata.managedFields`.
///
/// ```
/// use serde_json::json;
///
/// let manifest = json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "app"}, "data": {"a": "1"}});
/// let live = kubepatch::Write::by("ci").apply(None, &manifest)?;
/// let owners = kubepatch::owners(&live)?;
/// assert_eq!((owners[0].path.to_string().as_str(), owners[0].manager.as_str()), (".data.a", "ci"));
/// assert_eq!(kubepatch::extract(&live, "ci")?, manifest);
/// # Ok::<(), kubepatch::Error>(())
/// ```
///
/// # Errors
///
/// When `metadata.managedFields` is damaged.
pub fn owners<F: Form>(live: &(impl Document<F> + ?Sized)) -> Result<Vec<Owner>> {
    Ownership::new().owners(live)
}

/// The fields that `manager` has applied, as a manifest that changes nothing when it is applied again.
///
/// Fields that it wrote in other ways or through a subresource are left out. See [`owners`] for an example.
///
/// # Errors
///
/// When `metadata.managedFields` is damaged, the kind is unknown, or `manager` applied fields that
/// only another `apiVersion` has.
pub fn extract<F: Form>(live: &(impl Document<F> + ?Sized), manager: &str) -> Result<F::Patch> {
    Ownership::new().extract(live, manager)
}

/// A JSON patch that hands what the managers in `from` updated to the applier `to`.
///
/// After it, a field that `to` drops from its manifest is really removed. The patch is refused if
/// the object has changed since `live` was read. It is empty when there is nothing to hand over.
///
/// ```
/// use kubepatch::{PatchType, Write};
/// use serde_json::json;
///
/// let role = json!({"apiVersion": "rbac.authorization.k8s.io/v1", "kind": "Role", "metadata": {"name": "a"}});
/// let labelled = kubepatch::patch(&role, &json!({"metadata": {"labels": {"old": "yes"}}}))?;
/// let live = Write::by("script").update(None, &labelled)?;
///
/// let patch = kubepatch::migrate(&live, &["script"], "ci")?;
/// let live = Write::by("ci").patch(Some(&live), &patch, PatchType::Json)?;
/// let stored = Write::by("ci").apply(Some(&live), &role)?;
/// assert_eq!(stored["metadata"].get("labels"), None);
/// # Ok::<(), kubepatch::Error>(())
/// ```
///
/// # Errors
///
/// When `metadata.managedFields` is damaged, or `to` is empty.
pub fn migrate<F: Form>(
    live: &(impl Document<F> + ?Sized),
    from: &[&str],
    to: &str,
) -> Result<F::Patch> {
    Ownership::new().migrate(live, from, to)
}

/// [`owners`], [`extract`] and [`migrate`] with options.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Ownership<'o> {
    schema: &'o Schema,
}

impl Default for Ownership<'_> {
    fn default() -> Self {
        Self::new()
    }
}

impl<'o> Ownership<'o> {
    /// The default options.
    pub fn new() -> Self {
        Self { schema: Schema::shared_builtin() }
    }

    /// The kinds to know. The default is [`Schema::builtin`].
    pub fn schema(self, schema: &'o Schema) -> Self {
        Self { schema }
    }

    /// See [`owners`].
    pub fn owners<F: Form>(&self, live: &(impl Document<F> + ?Sized)) -> Result<Vec<Owner>> {
        let arena = KeptArena::for_text(live.text_bytes());
        kubectl::owners(&arena, live.read_into(&arena)?)
    }

    /// See [`extract`].
    pub fn extract<F: Form>(
        &self,
        live: &(impl Document<F> + ?Sized),
        manager: &str,
    ) -> Result<F::Patch> {
        let arena = KeptArena::for_text(live.text_bytes());
        kubectl::extract(&arena, self.schema, live.read_into(&arena)?, manager).map(F::write_patch)
    }

    /// See [`migrate`].
    pub fn migrate<F: Form>(
        &self,
        live: &(impl Document<F> + ?Sized),
        from: &[&str],
        to: &str,
    ) -> Result<F::Patch> {
        let arena = KeptArena::for_text(live.text_bytes());
        kubectl::migrate(&arena, self.schema, live.read_into(&arena)?, from, to).map(F::write_patch)
    }
}
