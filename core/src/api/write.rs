//! Predicting what a server stores.

use crate::apiserver::admission::Snapshot;
use crate::apiserver::{Verb, WriteOptions, unreadable};
use crate::document::{Document, Form, KeptArena, Node};
use crate::error::{FieldError, Result};
use crate::kubectl;
use crate::patch::PatchType;
use crate::schema::Schema;
use crate::time::Timestamp;

/// Why `kubectl create` would be refused. The list is empty if it would not.
///
/// An unknown field counts, as it does for kubectl. [`Schema::validate`] also knows custom resources.
///
/// ```
/// let errors = kubepatch::validate(r#"{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "A"}}"#)?;
/// assert_eq!((errors[0].reason.as_str(), errors[0].field.as_str()), ("FieldValueInvalid", "metadata.name"));
/// # Ok::<(), kubepatch::Error>(())
/// ```
///
/// # Errors
///
/// When the document is no object, or the schema does not know its kind.
pub fn validate<F: Form>(object: &(impl Document<F> + ?Sized)) -> Result<Vec<FieldError>> {
    Schema::shared_builtin().validate(object)
}

impl Schema {
    /// As [`validate()`], for the kinds of this schema.
    pub fn validate<F: Form>(
        &self,
        object: &(impl Document<F> + ?Sized),
    ) -> Result<Vec<FieldError>> {
        let arena = KeptArena::for_text(object.text_bytes());
        kubectl::validate(&arena, self, None, object.read_into(&arena)?)
    }

    /// As [`validate`](Self::validate), for a part of a built-in object. `kind` names its type, such
    /// as `PodSpec`, and the errors have paths from its top.
    pub fn validate_fragment<F: Form>(
        &self,
        kind: &str,
        fragment: &(impl Document<F> + ?Sized),
    ) -> Result<Vec<FieldError>> {
        let arena = KeptArena::for_text(fragment.text_bytes());
        kubectl::validate_fragment(&arena, self, None, kind, fragment.read_into(&arena)?)
    }

    /// As [`validate`](Self::validate), in a cluster that has the objects of `snapshot`.
    pub fn validate_in<F: Form>(
        &self,
        snapshot: &Snapshot,
        object: &(impl Document<F> + ?Sized),
    ) -> Result<Vec<FieldError>> {
        let arena = KeptArena::for_text(object.text_bytes());
        kubectl::validate(&arena, self, Some(snapshot), object.read_into(&arena)?)
    }
}

/// A dry run of one manager's write, with no cluster.
///
/// Each operation returns the object that a server would store, with its `managedFields`, defaults
/// and generation. `resourceVersion` and `uid` stay as they were. `live` is `None` when the object
/// does not exist yet. Every error has the server's [`status`](crate::Error::status).
///
/// ```
/// use kubepatch::{ErrorKind, Write};
/// use serde_json::json;
///
/// let manifest = |mode| json!({
///     "apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "app"}, "data": {"mode": mode},
/// });
/// let live = Write::by("ci").apply(None, &manifest("fast"))?;
///
/// let refused = Write::by("alice").apply(Some(&live), &manifest("safe")).unwrap_err();
/// assert_eq!(refused.kind(), ErrorKind::Conflict);
/// assert_eq!(refused.to_string(), r#"Apply failed with 1 conflict: conflict with "ci": .data.mode"#);
///
/// let stored = Write::by("alice").force(true).apply(Some(&live), &manifest("safe"))?;
/// assert_eq!(stored["data"]["mode"], "safe");
/// # Ok::<(), kubepatch::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Write<'o>(pub(super) WriteOptions<'o>);

impl<'o> Write<'o> {
    /// A write by this field manager.
    pub fn by(manager: &'o str) -> Self {
        Self(WriteOptions { manager, validate: true, ..WriteOptions::default() })
    }

    /// The kinds that the server knows. The default is [`Schema::builtin`].
    pub fn schema(self, schema: &'o Schema) -> Self {
        Self(WriteOptions { schema: Some(schema), ..self.0 })
    }

    /// The cluster's other objects, for admission. With none, each of them is unknown.
    pub fn snapshot(self, snapshot: &'o Snapshot) -> Self {
        Self(WriteOptions { objects: Some(snapshot), ..self.0 })
    }

    /// Lets an apply take fields from their owners. Other writes always do.
    pub fn force(self, force: bool) -> Self {
        Self(WriteOptions { force, ..self.0 })
    }

    /// Writes to `"status"`, `"scale"`, `"ephemeralcontainers"`, `"resize"`, `"finalize"` or
    /// `"approval"`. For `"scale"` the body is a `Scale` or a patch of one, while `live` and the
    /// result are its parent.
    pub fn subresource(self, subresource: &'o str) -> Self {
        Self(WriteOptions { subresource, ..self.0 })
    }

    /// The time for `managedFields`. The default is the clock, which `wasm32` lacks.
    pub fn now(self, now: impl Into<Timestamp<'o>>) -> Self {
        Self(WriteOptions { now: Some(now.into()), ..self.0 })
    }

    /// By default, what a server's validation or admission would refuse is an
    /// [`ErrorKind::Rejected`](crate::ErrorKind::Rejected). With `false`, a sketch of an object will do.
    pub fn validate(self, validate: bool) -> Self {
        Self(WriteOptions { validate, ..self.0 })
    }

    /// Server-side apply.
    ///
    /// # Errors
    ///
    /// [`ErrorKind::Conflict`](crate::ErrorKind::Conflict) when the manifest changes what another manager owns, or whatever
    /// else a server would answer.
    pub fn apply<F: Form, D: Document<F> + ?Sized>(
        &self,
        live: Option<&D>,
        manifest: &D,
    ) -> Result<F::Object> {
        self.send(live, manifest, Verb::Apply)
    }

    /// Creates the object, as a POST does. A `generateName` gets the suffix `xxxxx`.
    ///
    /// # Errors
    ///
    /// Whatever a server would answer.
    pub fn create<F: Form, D: Document<F> + ?Sized>(&self, object: &D) -> Result<F::Object> {
        self.send(None::<&D>, object, Verb::Create)
    }

    /// Replaces the object, as a PUT does.
    ///
    /// # Errors
    ///
    /// [`ErrorKind::Stale`](crate::ErrorKind::Stale) when `object` has another `resourceVersion` or `uid` than `live`, or
    /// whatever else a server would answer.
    pub fn update<F: Form, D: Document<F> + ?Sized>(
        &self,
        live: Option<&D>,
        object: &D,
    ) -> Result<F::Object> {
        self.send(live, object, Verb::Update)
    }

    /// Sends a patch of any type.
    ///
    /// ```
    /// use kubepatch::{PatchType, Write};
    /// use serde_json::json;
    ///
    /// let live = json!({"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "web"}});
    /// let patch = json!({"spec": {"replicas": 5}});
    /// let sketch = Write::by("hpa").validate(false);
    /// let stored = sketch.subresource("scale").patch(Some(&live), &patch, PatchType::Merge)?;
    /// assert_eq!(stored["spec"]["replicas"], 5);
    /// # Ok::<(), kubepatch::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Whatever a server would answer, such as 415 for a strategic patch of a custom resource.
    pub fn patch<F: Form, P: Form>(
        &self,
        live: Option<&(impl Document<F> + ?Sized)>,
        patch: &(impl Document<P> + ?Sized),
        patch_type: PatchType,
    ) -> Result<F::Object> {
        self.send(live, patch, Verb::patch(patch_type))
    }

    fn send<F: Form, B: Form>(
        &self,
        live: Option<&(impl Document<F> + ?Sized)>,
        body: &(impl Document<B> + ?Sized),
        verb: Verb,
    ) -> Result<F::Object> {
        let arena =
            KeptArena::for_text(live.map_or(0, |live| live.text_bytes()) + body.text_bytes());
        let send = || {
            let live = live.map(|live| live.read_into(&arena)).transpose()?;
            let body = body.read_like(&arena, live.unwrap_or(Node::Null))?;
            F::write_object(self.0.request(&arena, verb)?.send(live, body)?.object.into())
        };
        send().map_err(unreadable)
    }
}
