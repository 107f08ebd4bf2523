//! Predicting what a server stores.

use std::time::{SystemTime, UNIX_EPOCH};

use crate::apiserver::{OnConflict, Outcome, Request, Verb, status};
use crate::document::{Arena, Document, Form, Node};
use crate::error::{Error, ErrorKind, Result};
use crate::patch::PatchType;
use crate::schema::Schema;
use crate::time::Time;

/// A dry run of one manager's write, with no cluster.
///
/// Each operation returns the object that a server would store, with its `managedFields`, defaults
/// and generation. `resourceVersion` and `uid` stay as they were. `live` is `None` when the object
/// does not exist yet. Every error has the server's [`status`](Error::status).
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
pub struct Write<'o> {
    manager: &'o str,
    schema: &'o Schema,
    force: bool,
    subresource: &'o str,
    now: Option<Timestamp<'o>>,
}

/// The time of a [`Write`], made from RFC 3339 text or a [`SystemTime`].
#[derive(Clone, Copy, Debug)]
pub struct Timestamp<'o>(Moment<'o>);

#[derive(Clone, Copy, Debug)]
enum Moment<'o> {
    Text(&'o str),
    System(SystemTime),
}

impl<'o> From<&'o str> for Timestamp<'o> {
    fn from(text: &'o str) -> Self {
        Self(Moment::Text(text))
    }
}

impl<'o> From<&'o String> for Timestamp<'o> {
    fn from(text: &'o String) -> Self {
        text.as_str().into()
    }
}

impl From<SystemTime> for Timestamp<'_> {
    fn from(time: SystemTime) -> Self {
        Self(Moment::System(time))
    }
}

impl<'o> Write<'o> {
    /// A write by this field manager.
    pub fn by(manager: &'o str) -> Self {
        Self { manager, schema: Schema::shared_builtin(), force: false, subresource: "", now: None }
    }

    /// The kinds that the server knows. The default is [`Schema::builtin`].
    pub fn schema(self, schema: &'o Schema) -> Self {
        Self { schema, ..self }
    }

    /// Lets an apply take fields from their owners. Other writes always do.
    pub fn force(self, force: bool) -> Self {
        Self { force, ..self }
    }

    /// Writes to `"status"` or `"scale"`. For `"scale"` the body is a `Scale` or a patch of one,
    /// while `live` and the result are its parent.
    pub fn subresource(self, subresource: &'o str) -> Self {
        Self { subresource, ..self }
    }

    /// The time for `managedFields`. The default is the clock, which `wasm32` lacks.
    pub fn now(self, now: impl Into<Timestamp<'o>>) -> Self {
        Self { now: Some(now.into()), ..self }
    }

    /// Server-side apply.
    ///
    /// # Errors
    ///
    /// [`ErrorKind::Conflict`] when the manifest changes what another manager owns, or whatever
    /// else a server would answer.
    pub fn apply<F: Form, D: Document<F> + ?Sized>(
        &self,
        live: Option<&D>,
        manifest: &D,
    ) -> Result<F::Object> {
        self.send(live, manifest, Verb::Apply)
    }

    /// Creates the object, as a POST does.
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
    /// [`ErrorKind::Stale`] when `object` has another `resourceVersion` or `uid` than `live`, or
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
    /// let stored = Write::by("hpa").subresource("scale").patch(Some(&live), &patch, PatchType::Merge)?;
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
        self.send(live, patch, Verb::Patch(patch_type))
    }

    fn send<F: Form, B: Form>(
        &self,
        live: Option<&(impl Document<F> + ?Sized)>,
        body: &(impl Document<B> + ?Sized),
        verb: Verb,
    ) -> Result<F::Object> {
        let arena = Arena::for_text(live.map_or(0, |live| live.text_bytes()) + body.text_bytes());
        let send = || {
            let live = live.map(|live| live.read_into(&arena)).transpose()?;
            let body = body.read_like(&arena, live.unwrap_or(Node::Null))?;
            F::write_object(self.stored(&arena, live, body, verb)?)
        };
        send().map_err(Self::with_status)
    }

    /// Gives the `Status` of an unreadable request to an error that has none.
    #[doc(hidden)]
    pub fn with_status(error: Error) -> Error {
        status::unreadable(error)
    }

    #[doc(hidden)]
    pub fn apply_nodes<'a>(
        &self,
        arena: &'a Arena,
        live: Option<Node<'a>>,
        manifest: Node<'a>,
    ) -> Result<Node<'a>>
    where
        'o: 'a,
    {
        self.stored(arena, live, manifest, Verb::Apply)
    }

    #[doc(hidden)]
    pub fn create_nodes<'a>(&self, arena: &'a Arena, object: Node<'a>) -> Result<Node<'a>>
    where
        'o: 'a,
    {
        self.stored(arena, None, object, Verb::Create)
    }

    #[doc(hidden)]
    pub fn update_nodes<'a>(
        &self,
        arena: &'a Arena,
        live: Option<Node<'a>>,
        object: Node<'a>,
    ) -> Result<Node<'a>>
    where
        'o: 'a,
    {
        self.stored(arena, live, object, Verb::Update)
    }

    #[doc(hidden)]
    pub fn patch_nodes<'a>(
        &self,
        arena: &'a Arena,
        live: Option<Node<'a>>,
        patch: Node<'a>,
        patch_type: PatchType,
    ) -> Result<Node<'a>>
    where
        'o: 'a,
    {
        self.stored(arena, live, patch, Verb::Patch(patch_type))
    }

    fn stored<'a>(
        &self,
        arena: &'a Arena,
        live: Option<Node<'a>>,
        body: Node<'a>,
        verb: Verb,
    ) -> Result<Node<'a>>
    where
        'o: 'a,
    {
        Ok(self.run(arena, live, body, verb, OnConflict::Refuse)?.object)
    }

    /// What force would store, and the conflicts that need it.
    pub(crate) fn outcome<'a>(
        &self,
        arena: &'a Arena,
        live: Option<Node<'a>>,
        body: Node<'a>,
        verb: Verb,
    ) -> Result<Outcome<'a>>
    where
        'o: 'a,
    {
        self.run(arena, live, body, verb, OnConflict::Report)
    }

    fn run<'a>(
        &self,
        arena: &'a Arena,
        live: Option<Node<'a>>,
        body: Node<'a>,
        verb: Verb,
        unforced: OnConflict,
    ) -> Result<Outcome<'a>>
    where
        'o: 'a,
    {
        let Self { manager, schema, subresource, .. } = *self;
        let verb = if verb == Verb::Patch(PatchType::Apply) { Verb::Apply } else { verb };
        let on_conflict = if self.force { OnConflict::Force } else { unforced };
        let request = |now| Request { arena, schema, verb, manager, on_conflict, subresource, now };
        self.time().and_then(|now| request(now).run(live, body)).map_err(Self::with_status)
    }

    fn time(&self) -> Result<Time> {
        let has_clock = !cfg!(all(target_arch = "wasm32", target_os = "unknown"));
        let moment = self
            .now
            .map(|now| now.0)
            .or_else(|| has_clock.then(|| Moment::System(SystemTime::now())));
        let time = moment.and_then(|moment| match moment {
            Moment::Text(text) => Time::parse(text),
            Moment::System(time) => {
                let seconds = time.duration_since(UNIX_EPOCH).ok()?.as_secs().try_into().ok()?;
                Some(Time { seconds, nanos: 0 })
            }
        });
        time.filter(|time| time.is_printable()).ok_or_else(|| {
            let message =
                "`now` must be an RFC 3339 time with its zone, such as 2026-01-02T15:04:05Z";
            Error::new(ErrorKind::InvalidValue, message)
        })
    }
}
