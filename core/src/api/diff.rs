//! Computing patches.

use super::subject::{Subject, object_argument};
use crate::document::{Arena, Document, Form, Map, Node};
use crate::error::{Error, ErrorKind, Result};
use crate::patch::PatchType;
use crate::patch::strategic::{Scope, Versions};
use crate::patch::{json as json_patch, merge as merge_patch};
use crate::schema::Schema;

const RESOURCE_VERSION: &[&str] = &["metadata", "resourceVersion"];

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
pub struct Diff<'o> {
    subject: Subject<'o>,
    patch_type: PatchType,
    lock: bool,
    faithful: bool,
    report_conflicts: bool,
}

impl<'o> Diff<'o> {
    /// A strategic diff with the built-in schema.
    pub fn new() -> Self {
        Self::default()
    }

    /// Uses this schema in place of the built-in one.
    pub fn schema(mut self, schema: &'o Schema) -> Self {
        self.subject.schema = Some(schema);
        self
    }

    /// Names the type of a fragment that has no `apiVersion` and `kind`, such as `PodSpec`.
    pub fn kind(mut self, definition: &'o str) -> Self {
        self.subject.kind = Some(definition);
        self
    }

    /// The format of the patch. A three-way diff cannot be a JSON patch.
    pub fn patch_type(self, patch_type: PatchType) -> Self {
        Self { patch_type, ..self }
    }

    /// Puts the `resourceVersion` of `original` (three-way: of `current`) in the patch, so that a
    /// server refuses it if the object has changed since.
    pub fn lock(self, lock: bool) -> Self {
        Self { lock, ..self }
    }

    /// Gives Kubernetes' own patch even where that loses list items, to predict kubectl.
    pub fn faithful(self, faithful: bool) -> Self {
        Self { faithful, ..self }
    }

    /// Whether a three-way patch may undo another writer's change. It may by default; if not, that
    /// is an [`ErrorKind::Conflict`].
    pub fn overwrite(self, overwrite: bool) -> Self {
        Self { report_conflicts: !overwrite, ..self }
    }

    /// As [`diff()`].
    pub fn two_way<A: Form, B: Form>(
        &self,
        original: &(impl Document<A> + ?Sized),
        modified: &(impl Document<B> + ?Sized),
    ) -> Result<A::Patch> {
        let arena = Arena::for_text(original.text_bytes() + modified.text_bytes());
        let original = original.read_into(&arena)?;
        let modified = modified.read_like(&arena, original)?;
        self.two_way_nodes(&arena, original, modified).map(A::write_patch)
    }

    /// As [`diff3()`].
    pub fn three_way<A: Form, B: Form, C: Form>(
        &self,
        original: &(impl Document<A> + ?Sized),
        modified: &(impl Document<B> + ?Sized),
        current: &(impl Document<C> + ?Sized),
    ) -> Result<A::Patch> {
        let arena =
            Arena::for_text(original.text_bytes() + modified.text_bytes() + current.text_bytes());
        // Both others are compared with `modified`, so they share their nodes with it.
        let modified = modified.read_into(&arena)?;
        let original = original.read_like(&arena, modified)?;
        let current = current.read_like(&arena, modified)?;
        self.three_way_nodes(&arena, original, modified, current).map(A::write_patch)
    }

    #[doc(hidden)]
    pub fn two_way_nodes<'a>(
        &self,
        arena: &'a Arena,
        original: Node<'a>,
        modified: Node<'a>,
    ) -> Result<Node<'a>>
    where
        'o: 'a,
    {
        let original = object_argument("the original", original)?;
        let mut modified = object_argument("the modified object", modified)?;
        let lock = self.lock_on(original)?;
        if let Some(version) = resource_version(original)
            && (self.lock || (!self.faithful && resource_version(modified).is_none()))
            && matches!(modified.get("metadata"), None | Some(Node::Null | Node::Map(_)))
        {
            modified = modified.with_at(arena, RESOURCE_VERSION, version);
        }
        let patch = match self.patch_type {
            PatchType::Strategic => match self.subject.strategic(arena, &[original, modified])? {
                strategic if self.faithful => strategic.faithful_diff(original, modified)?,
                strategic => strategic.diff(original, modified)?,
            },
            PatchType::Merge => merge_patch::diff(arena, original, modified),
            PatchType::Json => {
                let scope = match self.subject.scope(&[original, modified]) {
                    Err(_) if self.subject.kind.is_none() => Scope::untyped(self.subject.schema()),
                    scope => scope?,
                };
                let test = lock.map(|version| {
                    json_patch::operation(arena, "test", "/metadata/resourceVersion", Some(version))
                });
                let operations = json_patch::diff(arena, original.into(), modified.into(), scope);
                return Ok(arena.list(test.into_iter().chain(operations)).into());
            }
            other => return Err(other.unsupported("a diff", r#""strategic", "merge" or "json""#)),
        };
        Ok(locked(arena, patch, lock))
    }

    #[doc(hidden)]
    pub fn three_way_nodes<'a>(
        &self,
        arena: &'a Arena,
        original: Node<'a>,
        modified: Node<'a>,
        current: Node<'a>,
    ) -> Result<Node<'a>>
    where
        'o: 'a,
    {
        let mut versions = Versions {
            original: object_argument("the original", original)?,
            modified: object_argument("the modified object", modified)?,
            current: object_argument("the current object", current)?,
        };
        let lock = self.lock_on(versions.current)?;
        if self.lock || (!self.faithful && resource_version(versions.modified).is_none()) {
            versions = sparing_resource_version(arena, versions);
        }
        let overwrite = !self.report_conflicts;
        let patch = match self.patch_type {
            PatchType::Strategic => {
                match self
                    .subject
                    .strategic(arena, &[versions.current, versions.modified, versions.original])?
                {
                    strategic if self.faithful => strategic.faithful_diff3(versions, overwrite)?,
                    strategic => strategic.diff3(versions, overwrite)?,
                }
            }
            PatchType::Merge => merge_patch::diff3(arena, versions, overwrite, self.faithful)?,
            other => return Err(other.unsupported("a three-way diff", r#""strategic" or "merge""#)),
        };
        Ok(locked(arena, patch, lock))
    }

    fn lock_on<'a>(&self, object: Map<'a>) -> Result<Option<Node<'a>>> {
        match resource_version(object) {
            _ if !self.lock => Ok(None),
            Some(version) if version != "".into() => Ok(Some(version)),
            _ => {
                let message =
                    "a lock needs the version; pass the object as it was read from the server";
                Err(Error::new(ErrorKind::InvalidValue, message)
                    .at(RESOURCE_VERSION.iter().copied().collect()))
            }
        }
    }
}

fn resource_version(object: Map<'_>) -> Option<Node<'_>> {
    object.get_at(RESOURCE_VERSION).filter(|version| !version.is_null())
}

/// The documents changed so that their patch says nothing of the `resourceVersion`.
fn sparing_resource_version<'a>(arena: &'a Arena, versions: Versions<'a>) -> Versions<'a> {
    let original = versions.original.without_at(arena, RESOURCE_VERSION);
    let mut modified = versions.modified.without_at(arena, RESOURCE_VERSION);
    let deletes_metadata =
        modified.get("metadata").map_or(original.get("metadata").is_some(), Node::is_null);
    let mut current = versions.current;
    if resource_version(current).is_none() {
        current = current.without_at(arena, RESOURCE_VERSION);
    } else if deletes_metadata {
        modified = modified.with(arena, "metadata", Map::EMPTY);
    }
    Versions { original, modified, current }
}

fn locked<'a>(arena: &'a Arena, patch: Map<'a>, lock: Option<Node<'a>>) -> Node<'a> {
    lock.map_or(patch, |version| patch.with_at(arena, RESOURCE_VERSION, version)).into()
}
