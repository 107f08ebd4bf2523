//! Previewing a write.

use crate::apiserver::admission::Snapshot;
use crate::document::{Arena, Document, Form, KeptArena, Node};
use crate::error::Result;
use crate::preview::{PreviewOptions, Report, Via};
use crate::schema::Schema;
use crate::time::Timestamp;

/// Tells what a write would change and what it would damage, with no cluster.
///
/// ```
/// use kubepatch::{Preview, Write};
/// use serde_json::json;
///
/// let pod = |image| json!({
///     "apiVersion": "v1", "kind": "Pod", "metadata": {"name": "web"},
///     "spec": {"containers": [{"name": "app", "image": image, "resources": {"limits": {"cpu": "0.5"}}}]},
/// });
/// let live = Write::by("ci").apply(None, &pod("app:1"))?;
///
/// let preview = Preview::new().field_manager("ci");
/// assert!(!preview.run(Some(&live), &pod("app:1"))?.changed);
/// assert!(preview.needs_write(Some(&live), &pod("app:2"))?);
/// assert_eq!(
///     preview.run(Some(&live), &pod("app:2"))?.to_string(),
///     ".spec.containers[name=\"app\"].image\n- app:1\n+ app:2",
/// );
/// # Ok::<(), kubepatch::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default)]
#[must_use]
pub struct Preview<'o>(pub(super) PreviewOptions<'o>);

impl<'o> Preview<'o> {
    /// A server-side apply with the built-in schema. It needs a [`field_manager`](Self::field_manager).
    pub fn new() -> Self {
        Self::default()
    }

    /// Uses this schema in place of the built-in one.
    pub fn schema(self, schema: &'o Schema) -> Self {
        Self(PreviewOptions { schema: Some(schema), ..self.0 })
    }

    /// As [`Write::snapshot`](crate::Write::snapshot).
    pub fn snapshot(self, snapshot: &'o Snapshot) -> Self {
        Self(PreviewOptions { objects: Some(snapshot), ..self.0 })
    }

    /// How the body is sent.
    pub fn via(self, via: Via) -> Self {
        Self(PreviewOptions { via, ..self.0 })
    }

    /// Who writes. Without it, kubectl's applies have kubectl's own managers, and for the warnings about an
    /// update or a patch the writer is the manager that owns the most fields.
    pub fn field_manager(self, manager: &'o str) -> Self {
        Self(PreviewOptions { field_manager: Some(manager), ..self.0 })
    }

    /// Forces a server-side apply, so that it has no conflicts.
    pub fn force(self, force: bool) -> Self {
        Self(PreviewOptions { force, ..self.0 })
    }

    /// As [`Write::subresource`](crate::Write::subresource).
    pub fn subresource(self, subresource: &'o str) -> Self {
        Self(PreviewOptions { subresource, ..self.0 })
    }

    /// As [`Write::now`](crate::Write::now).
    pub fn now(self, now: impl Into<Timestamp<'o>>) -> Self {
        Self(PreviewOptions { now: Some(now.into()), ..self.0 })
    }

    /// Shows a Secret's values in the changes, and so in print.
    pub fn show_secrets(self, show_secrets: bool) -> Self {
        Self(PreviewOptions { show_secrets, ..self.0 })
    }

    /// Previews sending `body` to `live`, which is `None` when the object does not exist yet.
    ///
    /// # Errors
    ///
    /// Whatever a server would answer, except for field conflicts and the errors of validation,
    /// which are in the report.
    pub fn run<F: Form, B: Form>(
        &self,
        live: Option<&(impl Document<F> + ?Sized)>,
        body: &(impl Document<B> + ?Sized),
    ) -> Result<Report<F::Object>> {
        let arena =
            KeptArena::for_text(live.map_or(0, |live| live.text_bytes()) + body.text_bytes());
        let live = live.map(|live| live.read_into(&arena)).transpose()?;
        let body = body.read_like(&arena, live.unwrap_or(Node::Null))?;
        let report = self.0.run(&arena, live, body)?;
        let object = F::write_object(report.object)?;
        Ok(report.with_object(object))
    }

    /// As [`run`](Self::run), for the command. Trees keep the order of keys.
    #[doc(hidden)]
    pub fn run_on_trees(
        &self,
        arena: &'o Arena,
        live: Option<Node<'o>>,
        body: Node<'o>,
    ) -> Result<Report<Node<'o>, Node<'o>>> {
        self.0.run(arena, live, body)
    }

    /// Only the [`needs_write`](Report::needs_write) of [`run`](Self::run), in about half the time.
    ///
    /// # Errors
    ///
    /// As for `run`.
    pub fn needs_write<F: Form, B: Form>(
        &self,
        live: Option<&(impl Document<F> + ?Sized)>,
        body: &(impl Document<B> + ?Sized),
    ) -> Result<bool> {
        let arena =
            KeptArena::for_text(live.map_or(0, |live| live.text_bytes()) + body.text_bytes());
        let live = live.map(|live| live.read_into(&arena)).transpose()?;
        let body = body.read_like(&arena, live.unwrap_or(Node::Null))?;
        self.0.needs_write(&arena, live, body)
    }

    /// Previews sending `manifest` when the object does not exist yet: [`run`](Self::run) with
    /// `None`, whose type then needs no spelling out.
    ///
    /// # Errors
    ///
    /// Whatever a server would answer.
    pub fn create<F: Form, D: Document<F> + ?Sized>(
        &self,
        manifest: &D,
    ) -> Result<Report<F::Object>> {
        self.run(None::<&D>, manifest)
    }
}
