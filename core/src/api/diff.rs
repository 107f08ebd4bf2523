//! Computing patches.

use crate::document::json::Skim;
use crate::document::{Document, Form, KeptArena, Node};
use crate::error::Result;
use crate::patch::{DiffOptions, PatchType};
use crate::schema::Schema;

/// The strategic merge patch that turns `original` into `modified`. [`Diff`] has the options.
///
/// ```
/// use serde_json::json;
///
/// let pod = |image| json!({"apiVersion": "v1", "kind": "Pod", "spec": {"containers": [
///     {"name": "app", "image": image}, {"name": "proxy", "image": "envoy"},
/// ]}});
/// let patch = kubepatch::diff(&pod("app:1"), &pod("app:2"))?;
/// assert_eq!(patch["spec"]["containers"], json!([{"name": "app", "image": "app:2"}]));
/// # Ok::<(), kubepatch::Error>(())
/// ```
pub fn diff<A: Form, B: Form>(
    original: &(impl Document<A> + ?Sized),
    modified: &(impl Document<B> + ?Sized),
) -> Result<A::Patch> {
    Diff::new().two_way(original, modified)
}

/// The strategic merge patch that brings `current` to `modified`, and deletes only what `original`
/// had and `modified` lacks. What other writers added stays. [`Diff`] has the options.
///
/// ```
/// use serde_json::json;
///
/// let map = |data| json!({"apiVersion": "v1", "kind": "ConfigMap", "data": data});
/// let original = map(json!({"old": "1"}));
/// let modified = map(json!({"new": "2"}));
/// let current = map(json!({"old": "1", "theirs": "3"}));
/// let patch = kubepatch::diff3(&original, &modified, &current)?;
/// assert_eq!(patch, json!({"data": {"old": null, "new": "2"}}));
/// # Ok::<(), kubepatch::Error>(())
/// ```
pub fn diff3<A: Form, B: Form, C: Form>(
    original: &(impl Document<A> + ?Sized),
    modified: &(impl Document<B> + ?Sized),
    current: &(impl Document<C> + ?Sized),
) -> Result<A::Patch> {
    Diff::new().three_way(original, modified, current)
}

/// Computes patches, with options.
///
/// ```
/// use kubepatch::{Diff, PatchType};
///
/// let old = r#"{"metadata": {"resourceVersion": "7"}, "spec": {"size": 1}}"#;
/// let new = r#"{"metadata": {}, "spec": {"size": 2}}"#;
/// let patch = Diff::new().patch_type(PatchType::Merge).lock(true).two_way(old, new)?;
/// assert_eq!(patch, r#"{"spec":{"size":2},"metadata":{"resourceVersion":"7"}}"#);
/// # Ok::<(), kubepatch::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default)]
#[must_use]
pub struct Diff<'o>(pub(super) DiffOptions<'o>);

impl<'o> Diff<'o> {
    /// A strategic diff with the built-in schema.
    pub fn new() -> Self {
        Self::default()
    }

    /// Uses this schema in place of the built-in one.
    pub fn schema(mut self, schema: &'o Schema) -> Self {
        self.0.subject.schema = Some(schema);
        self
    }

    /// Names the type of a fragment that has no `apiVersion` and `kind`, such as `PodSpec`.
    pub fn kind(mut self, definition: &'o str) -> Self {
        self.0.subject.kind = Some(definition);
        self
    }

    /// The format of the patch. A three-way diff cannot be a JSON patch.
    pub fn patch_type(self, patch_type: PatchType) -> Self {
        Self(DiffOptions { patch_type, ..self.0 })
    }

    /// Puts the `resourceVersion` of `original` (three-way: of `current`) in the patch, so that a
    /// server refuses it if the object has changed since. By default, only a patch that replaces a
    /// list to keep its duplicate keys is locked, if there is a version.
    pub fn lock(self, lock: bool) -> Self {
        Self(DiffOptions { lock: Some(lock), ..self.0 })
    }

    /// Gives Kubernetes' own patch even where that loses list items, to predict kubectl.
    pub fn faithful(self, faithful: bool) -> Self {
        Self(DiffOptions { faithful, ..self.0 })
    }

    /// Whether a three-way patch may undo another writer's change. It may by default; if not, that
    /// is an [`ErrorKind::Conflict`](crate::ErrorKind::Conflict).
    pub fn overwrite(self, overwrite: bool) -> Self {
        Self(DiffOptions { report_conflicts: !overwrite, ..self.0 })
    }

    /// As [`diff()`].
    pub fn two_way<A: Form, B: Form>(
        &self,
        original: &(impl Document<A> + ?Sized),
        modified: &(impl Document<B> + ?Sized),
    ) -> Result<A::Patch> {
        let arena = KeptArena::for_text(original.text_bytes() + modified.text_bytes());
        let original = original.skim_like(&arena, Node::Null, Skim::ForDiff)?;
        let modified = modified.read_like(&arena, original)?;
        self.0.two_way(&arena, original, modified).map(A::write_patch)
    }

    /// As [`diff3()`].
    pub fn three_way<A: Form, B: Form, C: Form>(
        &self,
        original: &(impl Document<A> + ?Sized),
        modified: &(impl Document<B> + ?Sized),
        current: &(impl Document<C> + ?Sized),
    ) -> Result<A::Patch> {
        let arena = KeptArena::for_text(
            original.text_bytes() + modified.text_bytes() + current.text_bytes(),
        );
        // Both others are compared with `modified`, so they share their nodes with it.
        let modified = modified.read_into(&arena)?;
        let original = original.read_like(&arena, modified)?;
        let current = current.skim_like(&arena, modified, Skim::ForDiff)?;
        self.0.three_way(&arena, original, modified, current).map(A::write_patch)
    }
}
