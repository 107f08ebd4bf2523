//! Checking a deploy.

use crate::apiserver::admission::Snapshot;
use crate::check::{self, CheckOptions, CheckReport, FailOn};
use crate::document::{Arena, Document, Form, Node, json};
use crate::error::Result;
use crate::preview::{Via, WarningCode};
use crate::schema::Schema;

/// One side of a deploy: the manifests, their previous revision, or the live objects.
#[derive(Clone, Default)]
#[must_use]
pub struct Manifests(Vec<Part>);

#[derive(Clone)]
enum Part {
    File { name: String, text: String },
    Json(String),
}

impl Manifests {
    /// No objects yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a YAML or JSON file, so that findings have its name and their lines. Namesakes in
    /// different folders pair by `name`, so give it from the top of the deploy, as in `prod/web.yaml`.
    pub fn file(mut self, name: impl Into<String>, text: impl Into<String>) -> Self {
        self.0.push(Part::File { name: name.into(), text: text.into() });
        self
    }

    /// Adds an object, a list of them, or a `List`.
    ///
    /// # Errors
    ///
    /// When the document cannot be read.
    pub fn objects<F: Form>(mut self, objects: &(impl Document<F> + ?Sized)) -> Result<Self> {
        self.0.push(Part::Json(json::write(objects.read_into(&Arena::new())?)));
        Ok(self)
    }

    fn read<'a>(&'a self, arena: &'a Arena) -> Result<Node<'a>> {
        let parts = self.0.iter().map(|part| match part {
            Part::File { name, text } => {
                Ok(arena.map([("file", name.as_str()), ("text", text.as_str())]).into())
            }
            Part::Json(text) => json::parse(arena, text),
        });
        Ok(arena.finish_list(arena.try_collect(parts)?).into())
    }
}

/// It shows no object, since one may be a Secret.
impl std::fmt::Debug for Manifests {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Manifests").finish_non_exhaustive()
    }
}

/// Tells whether `kubectl apply` of a whole deploy would succeed, and what it would change.
///
/// ```
/// use kubepatch::{Check, Manifests, Verdict};
///
/// let job = |image| format!("
/// apiVersion: batch/v1
/// kind: Job
/// metadata: {{name: migrate}}
/// spec:
///   template:
///     spec:
///       restartPolicy: Never
///       containers: [{{name: app, image: {image}}}]
/// ");
/// let base = Manifests::new().file("job.yaml", job("app:1"));
/// let report = Check::new().base(&base).run(&Manifests::new().file("job.yaml", job("app:2")))?;
///
/// assert!(!report.ok);
/// assert_eq!(report.outcomes[0].verdict, Verdict::NeedsReplace);
/// assert_eq!(report.outcomes[0].findings[0].line, Some(9));
/// # Ok::<(), kubepatch::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default)]
#[must_use]
pub struct Check<'o> {
    options: CheckOptions<'o>,
    via: Option<Via>,
    base: Option<&'o Manifests>,
    live: Option<&'o Manifests>,
}

impl<'o> Check<'o> {
    /// A client-side apply with the built-in schema, in which each manifest is judged as a create.
    pub fn new() -> Self {
        Self::default()
    }

    /// The previous revision of the manifests, which is applied to an empty cluster first.
    pub fn base(self, base: &'o Manifests) -> Self {
        Self { base: Some(base), ..self }
    }

    /// The objects as the cluster has them, with their `managedFields`.
    pub fn live(self, live: &'o Manifests) -> Self {
        Self { live: Some(live), ..self }
    }

    /// [`Via::ClientSide`], or for `kubectl apply --server-side` either of the server-side ones.
    pub fn via(self, via: Via) -> Self {
        Self { via: Some(via), ..self }
    }

    /// Uses this schema in place of the built-in one. The definitions among the objects are added to it.
    pub fn schema(mut self, schema: &'o Schema) -> Self {
        self.options.schema = Some(schema);
        self
    }

    /// The cluster's other objects, such as its policies and quotas.
    pub fn snapshot(mut self, snapshot: &'o Snapshot) -> Self {
        self.options.snapshot = Some(snapshot);
        self
    }

    /// Says that the cluster has no objects but those that the check is given.
    pub fn complete(mut self, complete: bool) -> Self {
        self.options.complete = complete;
        self
    }

    /// Predicts `helm upgrade --install` of this release: Helm 3's, or with a server-side
    /// [`via`](Self::via) Helm 4's. The base is then the release's current manifest, and may be
    /// given beside the live objects.
    pub fn helm(mut self, release: &'o str) -> Self {
        self.options.helm = Some(release);
        self
    }

    /// Who writes, if not kubectl's own manager.
    pub fn field_manager(mut self, manager: &'o str) -> Self {
        self.options.field_manager = Some(manager);
        self
    }

    /// Forces a server-side apply, so that it has no conflicts.
    pub fn force(mut self, force: bool) -> Self {
        self.options.force = force;
        self
    }

    /// As [`Write::subresource`](crate::Write::subresource).
    pub fn subresource(mut self, subresource: &'o str) -> Self {
        self.options.subresource = subresource;
        self
    }

    /// As kubectl's `--namespace`.
    pub fn namespace(mut self, namespace: &'o str) -> Self {
        self.options.namespace = Some(namespace);
        self
    }

    /// Removes a live object that no manifest names, if kubectl or the field manager applied it.
    pub fn prune(mut self, prune: bool) -> Self {
        self.options.prune = prune;
        self
    }

    /// What else makes the report not [`ok`](CheckReport::ok).
    pub fn fail_on(mut self, fail_on: &'o [FailOn]) -> Self {
        self.options.fail_on = fail_on;
        self
    }

    /// Leaves out the warnings with these codes.
    pub fn ignore(mut self, codes: &'o [WarningCode]) -> Self {
        self.options.ignore = codes;
        self
    }

    /// Shows the values of Secrets in the report.
    pub fn show_secrets(mut self, show_secrets: bool) -> Self {
        self.options.show_secrets = show_secrets;
        self
    }

    /// Judges the manifests, on this thread.
    ///
    /// # Errors
    ///
    /// When an input cannot be read, there is no manifest, or the options contradict each other.
    /// A refusal is no error, but an outcome.
    pub fn run(&self, manifests: &Manifests) -> Result<CheckReport> {
        let arena = &Arena::new();
        let given = check::Given {
            manifests: manifests.read(arena)?,
            base: self.base.map(|base| base.read(arena)).transpose()?,
            live: self.live.map(|live| live.read(arena)).transpose()?,
            via: self.via,
        };
        given.check(arena, self.options)
    }
}
