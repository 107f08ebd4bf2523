//! Applying and combining patches.

use crate::document::json::Skim;
use crate::document::{Document, Form, KeptArena, Node};
use crate::error::Result;
use crate::patch::{PatchOptions, PatchType};
use crate::schema::Schema;

/// `object` after a strategic merge patch. [`Patch`] has the options.
///
/// ```
/// use serde_json::json;
///
/// let pod = json!({"apiVersion": "v1", "kind": "Pod", "spec": {"containers": [
///     {"name": "app", "image": "app:1"}, {"name": "proxy", "image": "envoy"},
/// ]}});
/// let patched = kubepatch::patch(&pod, r#"{"spec": {"containers": [{"name": "app", "image": "app:2"}]}}"#)?;
/// assert_eq!(patched["spec"]["containers"], json!([
///     {"name": "app", "image": "app:2"}, {"name": "proxy", "image": "envoy"},
/// ]));
/// # Ok::<(), kubepatch::Error>(())
/// ```
pub fn patch<A: Form, B: Form>(
    object: &(impl Document<A> + ?Sized),
    patch: &(impl Document<B> + ?Sized),
) -> Result<A::Object> {
    Patch::new().apply(object, patch)
}

/// One strategic merge patch that does what `patches` do in turn. One of them must name its
/// `apiVersion` and `kind`; otherwise use [`Patch::kind`].
///
/// There is no object to look at, so this assumes that it already has the fields that a patch sets
/// to null, and the objects and list items that more than one patch edits. List items keep an exact
/// order only if the last patch has a `$setElementOrder`, as computed patches do.
///
/// ```
/// use serde_json::json;
///
/// let first = json!({"apiVersion": "v1", "kind": "ConfigMap", "data": {"a": "1", "b": "1"}});
/// let second = json!({"data": {"b": null}});
/// assert_eq!(kubepatch::combine(&[first, second])?["data"], json!({"a": "1", "b": null}));
/// # Ok::<(), kubepatch::Error>(())
/// ```
pub fn combine<F: Form>(patches: &[impl Document<F>]) -> Result<F::Patch> {
    Patch::new().combine(patches)
}

/// Applies and combines patches, with options.
///
/// ```
/// use kubepatch::Patch;
///
/// let container = r#"{"name":"app","env":[{"name":"A","value":"1"}]}"#;
/// let patched = Patch::new().kind("Container").apply(container, r#"{"env":[{"name":"B"}]}"#)?;
/// assert_eq!(patched, r#"{"name":"app","env":[{"name":"B"},{"name":"A","value":"1"}]}"#);
/// # Ok::<(), kubepatch::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default)]
#[must_use]
pub struct Patch<'o>(pub(super) PatchOptions<'o>);

impl<'o> Patch<'o> {
    /// Strategic patches with the built-in schema.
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

    /// The format of the patch. Only strategic patches can be combined.
    pub fn patch_type(self, patch_type: PatchType) -> Self {
        Self(PatchOptions { patch_type, ..self.0 })
    }

    /// As [`patch()`].
    pub fn apply<A: Form, B: Form>(
        &self,
        object: &(impl Document<A> + ?Sized),
        patch: &(impl Document<B> + ?Sized),
    ) -> Result<A::Object> {
        let arena = KeptArena::for_text(object.text_bytes() + patch.text_bytes());
        A::write_object(self.0.apply(
            &arena,
            object.skim_like(&arena, Node::Null, Skim::ForPatch)?,
            patch.read_into(&arena)?,
        )?)
    }

    /// As [`combine()`].
    pub fn combine<F: Form>(&self, patches: &[impl Document<F>]) -> Result<F::Patch> {
        let arena = KeptArena::for_text(patches.iter().map(|patch| patch.text_bytes()).sum());
        let patches = arena.try_collect(patches.iter().map(|patch| patch.read_into(&arena)))?;
        self.0.combine(&arena, &patches).map(F::write_patch)
    }
}
