//! Editing manifests, and writing them out.

use crate::document::{Document, Form, KeptArena, yaml};
use crate::error::Result;
use crate::overlay::{OverlayOptions, UnkeyedLists};
use crate::schema::Schema;

/// `object` after a strategic patch, read as the person who edits a manifest means it, or `None` if
/// the patch deletes it. [`Overlay`] has the options.
///
/// Unlike [`patch()`](crate::patch()), it tells list items apart by all their keys, puts new ones
/// last, adds to any list with `$append/<name>`, drops the fields that a new one excludes, and refuses
/// what is misspelt. A list without keys merges by the names of its items, or else as
/// [`UnkeyedLists`] says.
///
/// ```
/// use serde_json::json;
///
/// let service = json!({"apiVersion": "v1", "kind": "Service", "spec": {"ports": [{"port": 443}]}});
/// let quic = json!({"spec": {"ports": [{"port": 443, "protocol": "UDP"}]}});
/// let edited = kubepatch::overlay(&service, &quic)?.expect("it is not deleted");
/// assert_eq!(edited["spec"]["ports"], json!([{"port": 443}, {"port": 443, "protocol": "UDP"}]));
/// # Ok::<(), kubepatch::Error>(())
/// ```
pub fn overlay<A: Form, B: Form>(
    object: &(impl Document<A> + ?Sized),
    patch: &(impl Document<B> + ?Sized),
) -> Result<Option<A::Object>> {
    Overlay::new().apply(object, patch)
}

/// Overlays a manifest, with options.
///
/// ```
/// let overlay = kubepatch::Overlay::new().kind("Container");
/// let edited = overlay.apply(r#"{"args":["serve"]}"#, r#"{"$append/args":["-v"]}"#)?;
/// assert_eq!(edited.as_deref(), Some(r#"{"args":["serve","-v"]}"#));
/// # Ok::<(), kubepatch::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default)]
#[must_use]
pub struct Overlay<'o>(OverlayOptions<'o>);

impl<'o> Overlay<'o> {
    /// Overlays with the built-in schema.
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

    /// What to do where a list has neither keys nor names, and the patch leaves out one of its items.
    pub fn unkeyed_lists(mut self, unkeyed_lists: UnkeyedLists) -> Self {
        self.0.unkeyed_lists = unkeyed_lists;
        self
    }

    /// As [`overlay()`].
    pub fn apply<A: Form, B: Form>(
        &self,
        object: &(impl Document<A> + ?Sized),
        patch: &(impl Document<B> + ?Sized),
    ) -> Result<Option<A::Object>> {
        let arena = KeptArena::for_text(object.text_bytes() + patch.text_bytes());
        let edited = self.0.apply(&arena, object.read_into(&arena)?, patch.read_into(&arena)?)?;
        edited.map(A::write_object).transpose()
    }
}

/// YAML that kubectl and [`load_yaml`](crate::load_yaml) read back as these documents. A null one is
/// left out.
///
/// ```
/// use serde_json::json;
///
/// let text = kubepatch::dump_yaml(&[json!({"ready": "yes"}), json!({"mode": "0644"})])?;
/// assert_eq!(text, "ready: \"yes\"\n---\nmode: \"0644\"\n");
/// # Ok::<(), kubepatch::Error>(())
/// ```
pub fn dump_yaml<F: Form>(documents: &[impl Document<F>]) -> Result<String> {
    let arena = KeptArena::for_text(documents.iter().map(|document| document.text_bytes()).sum());
    let documents = arena.try_collect(documents.iter().map(|it| it.read_into(&arena)))?;
    Ok(yaml::write_stream(&documents))
}
