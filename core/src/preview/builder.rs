//! The public call and its options.

use std::fmt;
use std::str::FromStr;

use super::Report;
use super::run::Run;
use crate::document::{Arena, Document, Form, Node};
use crate::error::{Error, ErrorKind, Result};
use crate::path::Quoted;
use crate::{Schema, Timestamp};

/// How a write is sent. It prints and parses as `server-side`, `client-side`, `update`,
/// `strategic`, `merge` or `json`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Via {
    /// Server-side apply of a manifest.
    #[default]
    ServerSide,
    /// `kubectl apply` of a manifest, with the damage that kubectl does.
    ClientSide,
    /// A PUT of a whole object.
    Update,
    /// A strategic merge patch.
    Strategic,
    /// A JSON merge patch.
    Merge,
    /// A JSON patch.
    Json,
}

impl Via {
    /// The name that the Python and JavaScript packages and the command use.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::ServerSide => "server-side",
            Self::ClientSide => "client-side",
            Self::Update => "update",
            Self::Strategic => "strategic",
            Self::Merge => "merge",
            Self::Json => "json",
        }
    }

    pub(super) fn is_apply(self) -> bool {
        matches!(self, Self::ServerSide | Self::ClientSide)
    }
}

impl fmt::Display for Via {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

impl FromStr for Via {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let all = [
            Self::ServerSide,
            Self::ClientSide,
            Self::Update,
            Self::Strategic,
            Self::Merge,
            Self::Json,
        ];
        all.into_iter().find(|via| via.as_str() == name).ok_or_else(|| {
            let names = all.map(Self::as_str).join(", ");
            Error::new(
                ErrorKind::InvalidValue,
                format!("unknown via {}; use one of {names}", Quoted(name)),
            )
        })
    }
}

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
/// assert_eq!(
///     preview.run(Some(&live), &pod("app:2"))?.to_string(),
///     ".spec.containers[name=\"app\"].image\n- app:1\n+ app:2",
/// );
/// # Ok::<(), kubepatch::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default)]
#[must_use]
pub struct Preview<'o> {
    pub(super) schema: Option<&'o Schema>,
    pub(super) via: Via,
    pub(super) field_manager: Option<&'o str>,
    pub(super) force: bool,
    pub(super) subresource: &'o str,
    pub(super) now: Option<Timestamp<'o>>,
    pub(super) show_secrets: bool,
}

impl<'o> Preview<'o> {
    /// A server-side apply with the built-in schema. It needs a [`field_manager`](Self::field_manager).
    pub fn new() -> Self {
        Self::default()
    }

    /// Uses this schema in place of the built-in one.
    pub fn schema(self, schema: &'o Schema) -> Self {
        Self { schema: Some(schema), ..self }
    }

    /// How the body is sent.
    pub fn via(self, via: Via) -> Self {
        Self { via, ..self }
    }

    /// Who writes. Without it, a client-side apply is kubectl's, and for the warnings about an
    /// update or a patch the writer is the manager that owns the most fields.
    pub fn field_manager(self, manager: &'o str) -> Self {
        Self { field_manager: Some(manager), ..self }
    }

    /// Forces a server-side apply, so that it has no conflicts.
    pub fn force(self, force: bool) -> Self {
        Self { force, ..self }
    }

    /// As [`Write::subresource`](crate::Write::subresource).
    pub fn subresource(self, subresource: &'o str) -> Self {
        Self { subresource, ..self }
    }

    /// As [`Write::now`](crate::Write::now).
    pub fn now(self, now: impl Into<Timestamp<'o>>) -> Self {
        Self { now: Some(now.into()), ..self }
    }

    /// Shows a Secret's values in the changes, and so in print.
    pub fn show_secrets(self, show_secrets: bool) -> Self {
        Self { show_secrets, ..self }
    }

    /// Previews sending `body` to `live`, which is `None` when the object does not exist yet.
    ///
    /// # Errors
    ///
    /// Whatever a server would answer, except for field conflicts, which are in the report.
    pub fn run<F: Form, B: Form>(
        &self,
        live: Option<&(impl Document<F> + ?Sized)>,
        body: &(impl Document<B> + ?Sized),
    ) -> Result<Report<F::Object>> {
        let arena = Arena::for_text(live.map_or(0, |live| live.text_bytes()) + body.text_bytes());
        let live = live.map(|live| live.read_into(&arena)).transpose()?;
        let body = body.read_like(&arena, live.unwrap_or(Node::Null))?;
        let Report { changed, object, changes, conflicts, warnings } =
            self.run_nodes(&arena, live, body)?;
        Ok(Report { changed, object: F::write_object(object)?, changes, conflicts, warnings })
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

    #[doc(hidden)]
    pub fn run_nodes<'a>(
        &self,
        arena: &'a Arena,
        live: Option<Node<'a>>,
        body: Node<'a>,
    ) -> Result<Report<Node<'a>>>
    where
        'o: 'a,
    {
        Run::new(*self, arena, live, body).report()
    }
}
