//! Applying and combining patches.

use super::subject::{Subject, object_argument};
use crate::document::{Arena, Document, Form, Map, Node};
use crate::error::{Error, ErrorKind, Result};
use crate::patch::PatchType;
use crate::patch::{json as json_patch, merge as merge_patch};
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
pub struct Patch<'o> {
    subject: Subject<'o>,
    patch_type: PatchType,
}

impl<'o> Patch<'o> {
    /// Strategic patches with the built-in schema.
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

    /// The format of the patch. Only strategic patches can be combined.
    pub fn patch_type(self, patch_type: PatchType) -> Self {
        Self { patch_type, ..self }
    }

    /// As [`patch()`].
    pub fn apply<A: Form, B: Form>(
        &self,
        object: &(impl Document<A> + ?Sized),
        patch: &(impl Document<B> + ?Sized),
    ) -> Result<A::Object> {
        let arena = Arena::for_text(object.text_bytes() + patch.text_bytes());
        A::write_object(self.apply_nodes(
            &arena,
            object.read_into(&arena)?,
            patch.read_into(&arena)?,
        )?)
    }

    /// As [`combine()`].
    pub fn combine<F: Form>(&self, patches: &[impl Document<F>]) -> Result<F::Patch> {
        let arena = Arena::for_text(patches.iter().map(|patch| patch.text_bytes()).sum());
        let patches = arena.try_collect(patches.iter().map(|patch| patch.read_into(&arena)))?;
        self.combine_nodes(&arena, &patches).map(F::write_patch)
    }

    #[doc(hidden)]
    pub fn apply_nodes<'a>(
        &self,
        arena: &'a Arena,
        object: Node<'a>,
        patch: Node<'a>,
    ) -> Result<Node<'a>>
    where
        'o: 'a,
    {
        match self.patch_type {
            PatchType::Strategic => {
                let (object, patch) =
                    (object_argument("the object", object)?, strategic_patch(patch)?);
                Ok(self.subject.strategic(arena, &[object, patch])?.apply(object, patch)?.into())
            }
            PatchType::Merge => merge_patch::apply(arena, object, patch),
            PatchType::Json => json_patch::apply(arena, object, patch),
            other => Err(other.unsupported("a patch", r#""strategic", "merge" or "json""#)),
        }
    }

    #[doc(hidden)]
    pub fn combine_nodes<'a>(&self, arena: &'a Arena, patches: &[Node<'a>]) -> Result<Node<'a>>
    where
        'o: 'a,
    {
        if self.patch_type != PatchType::Strategic {
            return Err(self.patch_type.unsupported("combining patches", r#""strategic""#));
        }
        if patches.is_empty() {
            return Ok(Map::EMPTY.into());
        }
        let patches = arena.try_collect(patches.iter().copied().map(strategic_patch))?;
        let strategic = self.subject.strategic(arena, &patches).map_err(|error| {
            // Here no other type of patch is a cure.
            Error::new(error.kind(), error.message().trim_end_matches(r#", or use type="merge""#))
        })?;
        Ok(strategic.combine(&patches)?.into())
    }
}

fn strategic_patch(patch: Node<'_>) -> Result<Map<'_>> {
    object_argument("a strategic patch", patch).map_err(|error| {
        let hint = if patch.as_list().is_some() {
            r#"; for a list of operations, use the type "json""#
        } else {
            ""
        };
        Error::new(ErrorKind::InvalidPatch, format!("{error}{hint}"))
    })
}
