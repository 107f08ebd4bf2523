//! What `kubectl apply` sends.

use super::subject::object_argument;
use super::{Diff, Patch};
pub(crate) use crate::apiserver::last_applied::LAST_APPLIED;
use crate::apiserver::last_applied::{MAX_ANNOTATION_BYTES, annotation_bytes};
use crate::document::{Arena, Document, Form, Map, Node, json};
use crate::error::{Error, ErrorKind, Result};
use crate::patch::PatchType;
use crate::path::Path;
use crate::schema::Schema;

const ANNOTATIONS: &[&str] = &["metadata", "annotations"];
const NAMESPACE: &[&str] = &["metadata", "namespace"];

/// The request that `kubectl apply` would send. [`ClientSideApply`] has the options.
///
/// ```
/// use serde_json::json;
///
/// let manifest = |data| json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a"}, "data": data});
/// let live = kubepatch::client_side_apply(None, &manifest(json!({"old": "1"})))?.manifest;
///
/// let plan = kubepatch::client_side_apply(Some(&live), &manifest(json!({"new": "2"})))?;
/// assert_eq!(plan.patch.unwrap()["data"], json!({"old": null, "new": "2"}));
/// # Ok::<(), kubepatch::Error>(())
/// ```
pub fn client_side_apply<F: Form, D: Document<F> + ?Sized>(
    live: Option<&D>,
    manifest: &D,
) -> Result<ClientSidePlan<F::Patch, F::Object>> {
    ClientSideApply::new().plan(live, manifest)
}

/// Predicts `kubectl apply`, with options.
#[derive(Clone, Copy, Debug, Default)]
#[must_use]
pub struct ClientSideApply<'o> {
    schema: Option<&'o Schema>,
    faithful: bool,
}

/// What to send for a client-side apply.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ClientSidePlan<P, O> {
    /// Strategic for a built-in kind, merge for any other.
    pub patch_type: PatchType,
    /// `None` if the object does not exist yet. An empty patch need not be sent.
    pub patch: Option<P>,
    /// The manifest with its last-applied annotation: the body with which to create the object.
    pub manifest: O,
}

impl<'o> ClientSideApply<'o> {
    /// With the built-in schema, and without kubectl's damage to lists with duplicate keys.
    pub fn new() -> Self {
        Self::default()
    }

    /// Uses this schema in place of the built-in one.
    pub fn schema(self, schema: &'o Schema) -> Self {
        Self { schema: Some(schema), ..self }
    }

    /// Gives kubectl's own patch even where that loses list items.
    pub fn faithful(self, faithful: bool) -> Self {
        Self { faithful, ..self }
    }

    /// As [`client_side_apply()`].
    pub fn plan<F: Form, D: Document<F> + ?Sized>(
        &self,
        live: Option<&D>,
        manifest: &D,
    ) -> Result<ClientSidePlan<F::Patch, F::Object>> {
        let arena =
            Arena::for_text(live.map_or(0, |live| live.text_bytes()) + manifest.text_bytes());
        let live = live.map(|live| live.read_into(&arena)).transpose()?;
        let plan = self.plan_nodes(&arena, live, manifest.read_into(&arena)?)?;
        let manifest = F::write_object(plan.manifest)?;
        Ok(ClientSidePlan {
            patch_type: plan.patch_type,
            patch: plan.patch.map(F::write_patch),
            manifest,
        })
    }

    #[doc(hidden)]
    pub fn plan_nodes<'a>(
        &self,
        arena: &'a Arena,
        live: Option<Node<'a>>,
        manifest: Node<'a>,
    ) -> Result<ClientSidePlan<Node<'a>, Node<'a>>>
    where
        'o: 'a,
    {
        let schema = self.schema.unwrap_or_else(|| Schema::shared_builtin());
        let patch_type = schema.patch_type_nodes(manifest)?;
        let live = live
            .filter(|live| !live.is_null())
            .map(|live| object_argument("the live object", live))
            .transpose()?;
        let manifest = addressed(arena, schema, live, object_argument("the manifest", manifest)?)?;
        let manifest = annotated(arena, manifest)?;
        let Some(live) = live else {
            check_annotation_size(manifest.into())?;
            return Ok(ClientSidePlan { patch_type, patch: None, manifest: manifest.into() });
        };

        // kubectl compares JSON texts, in which 1.0 is the integer 1.
        let modified = json::parse(arena, arena.str(&json::write(manifest.into())))?;
        let original = last_applied(arena, live)?.map_or(Node::Null, Node::Map);
        let diff = Diff::new().schema(schema).patch_type(patch_type).faithful(self.faithful);
        let patch = diff.three_way_nodes(arena, original, modified, live.into())?;
        let [before, change] = [live, patch.as_map().unwrap_or(Map::EMPTY)].map(|object| {
            Map::EMPTY.with_at(
                arena,
                ANNOTATIONS,
                object.get_at(ANNOTATIONS).unwrap_or(Map::EMPTY.into()),
            )
        });
        check_annotation_size(Patch::new().patch_type(PatchType::Merge).apply_nodes(
            arena,
            before.into(),
            change.into(),
        )?)?;
        Ok(ClientSidePlan { patch_type, patch: Some(patch), manifest: manifest.into() })
    }
}

/// The manifest that kubectl last applied to `live`, if it recorded one.
pub(crate) fn last_applied<'a>(arena: &'a Arena, live: Map<'a>) -> Result<Option<Map<'a>>> {
    let annotation =
        live.get_at(ANNOTATIONS).and_then(|annotations| annotations.get(LAST_APPLIED)?.as_str());
    let Some(text) = annotation.filter(|text| !text.is_empty()) else { return Ok(None) };
    json::parse(arena, text).and_then(|document| object_argument("it", document)).map(Some).map_err(
        |error| {
            let message = format!(
                "the annotation is damaged ({error}); mend it with `kubectl apply set-last-applied`"
            );
            Error::new(error.kind(), message).at(annotation_path(LAST_APPLIED))
        },
    )
}

/// The manifest with the namespace of the object that it is applied to, which it must name.
fn addressed<'a>(
    arena: &'a Arena,
    schema: &Schema,
    live: Option<Map<'a>>,
    manifest: Map<'a>,
) -> Result<Map<'a>> {
    let text_at = |object: Map<'a>, keys| {
        object.get_at(keys).and_then(Node::as_str).filter(|text| !text.is_empty())
    };
    let cluster_scoped = schema.kind_of(manifest).is_ok_and(|kind| !kind.namespaced);
    let manifest = if cluster_scoped { manifest.without_at(arena, NAMESPACE) } else { manifest };
    let Some(live) = live else { return Ok(manifest) };
    for keys in [&["apiVersion"], &["kind"], &["metadata", "name"][..], NAMESPACE] {
        if text_at(live, keys)
            .zip(text_at(manifest, keys))
            .is_some_and(|(live, manifest)| live != manifest)
        {
            let message =
                "the manifest differs here from the live object; pass the object that it describes";
            return Err(
                Error::new(ErrorKind::InvalidValue, message).at(keys.iter().copied().collect())
            );
        }
    }
    Ok(text_at(live, NAMESPACE)
        .map_or(manifest, |namespace| manifest.with_at(arena, NAMESPACE, namespace)))
}

fn annotated<'a>(arena: &'a Arena, manifest: Map<'a>) -> Result<Map<'a>> {
    let wrong_type = |wanted: &str, found: Node<'_>| {
        Error::new(
            ErrorKind::InvalidValue,
            format!("expected {wanted}, found {}", found.type_name()),
        )
    };
    let object_at = |keys: &[&str]| match manifest.get_at(keys).unwrap_or(Node::Null) {
        Node::Null => Ok(Map::EMPTY),
        Node::Map(map) => Ok(map),
        other => Err(wrong_type("an object", other).at(keys.iter().copied().collect())),
    };
    object_at(&["metadata"])?;
    let annotations = arena.edit_map(object_at(ANNOTATIONS)?, |key, value| match value {
        _ if key == LAST_APPLIED => Ok(None),
        Node::Str(_) => Ok(Some(value)),
        Node::Null => Ok(Some("".into())),
        _ => Err(wrong_type("a string in quotes", value).at(annotation_path(key))),
    })?;
    let recorded = json::write_like_go(manifest.with_at(arena, ANNOTATIONS, annotations).into());
    let annotations = annotations.with(arena, LAST_APPLIED, arena.concat(&[&recorded, "\n"]));
    Ok(manifest.with_at(arena, ANNOTATIONS, annotations))
}

fn check_annotation_size(object: Node<'_>) -> Result<()> {
    let annotations = object
        .as_map()
        .and_then(|object| object.get_at(ANNOTATIONS)?.as_map())
        .unwrap_or(Map::EMPTY);
    let total = annotation_bytes(annotations);
    if total <= MAX_ANNOTATION_BYTES {
        return Ok(());
    }
    let message = format!(
        "with this copy of the manifest the annotations take {total} bytes, past the server's limit of \
         256 KiB; use server-side apply, which keeps no copy"
    );
    Err(Error::new(ErrorKind::Limit, message).at(annotation_path(LAST_APPLIED)))
}

fn annotation_path(key: &str) -> Path {
    ANNOTATIONS.iter().copied().chain([key]).collect()
}
