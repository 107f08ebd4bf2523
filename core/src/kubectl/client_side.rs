//! What `kubectl apply` sends.

use std::fmt;

use crate::apiserver::last_applied::LAST_APPLIED;
use crate::apiserver::{Effect, Outcome, Request, Verb, at_version_of, typed_like};
use crate::document::{Arena, Decoded, Map, Node, is_secret_kind, json};
use crate::error::{Error, ErrorKind, Result};
use crate::patch::merge::without_nulls;
use crate::patch::{DiffOptions, PatchOptions, PatchType, Subject, object_argument};
use crate::path::Path;
use crate::schema::Schema;
use crate::validation::Findings;
use crate::validation::metadata::{MAX_ANNOTATION_BYTES, annotation_bytes};

/// The field manager of `kubectl apply`.
pub(crate) const CLIENT_SIDE_MANAGER: &str = "kubectl-client-side-apply";

const ANNOTATIONS: &[&str] = &["metadata", "annotations"];
const NAMESPACE: &[&str] = &["metadata", "namespace"];

/// [`ClientSideApply`](crate::ClientSideApply) explains each.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct ClientSideOptions<'a> {
    pub(crate) schema: Option<&'a Schema>,
    pub(crate) faithful: bool,
    pub(crate) lock: Option<bool>,
}

/// What to send for a client-side apply.
#[derive(Clone, PartialEq)]
#[non_exhaustive]
pub struct ClientSidePlan<P, O> {
    /// Strategic for a built-in kind, merge for any other.
    pub patch_type: PatchType,
    /// `None` if the object does not exist yet. An empty patch need not be sent.
    pub patch: Option<P>,
    /// The manifest with its last-applied annotation and no null member: the body with which to create the object.
    pub manifest: O,
    /// The documents hold a Secret's values, so they stay out of print.
    pub(crate) masked: bool,
}

impl<P: fmt::Debug, O: fmt::Debug> fmt::Debug for ClientSidePlan<P, O> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut plan = f.debug_struct("ClientSidePlan");
        plan.field("patch_type", &self.patch_type);
        if self.masked {
            return plan.finish_non_exhaustive();
        }
        plan.field("patch", &self.patch).field("manifest", &self.manifest).finish()
    }
}

impl<'a> ClientSidePlan<Node<'a>, Node<'a>> {
    /// Creates or patches the object as kubectl does, which asks for strict field validation.
    pub(crate) fn send(&self, request: Request<'a>, live: Option<Node<'a>>) -> Result<Outcome<'a>> {
        let request = Request { strict_fields: true, ..request };
        let is_known = request.schema.kind_of(self.manifest.as_map().unwrap_or(Map::EMPTY)).is_ok();
        match (self.patch, live.map(|live| typed_like(request.arena, live, self.manifest, ""))) {
            // kubectl does not send an empty patch.
            (Some(patch), Some(Node::Map(object))) if is_known && patch == Map::EMPTY.into() => {
                Ok(Outcome {
                    live: None,
                    applied: Default::default(),
                    effect: Effect::Unchanged,
                    object: at_version_of(request.arena, request.schema, object, self.manifest)?,
                    conflicts: Vec::new(),
                    findings: Findings::default(),
                })
            }
            (Some(patch), live) => {
                let patch = versioned(request.arena, patch, live, self.manifest);
                Request { verb: Verb::Patch(self.patch_type), ..request }.send(live, patch)
            }
            (None, _) => Request { verb: Verb::Create, ..request }.send(None, self.manifest),
        }
    }
}

impl<'a> ClientSideOptions<'a> {
    pub(crate) fn plan(
        &self,
        arena: &'a Arena,
        live: Option<Node<'a>>,
        manifest: Node<'a>,
    ) -> Result<ClientSidePlan<Node<'a>, Node<'a>>> {
        let schema = self.schema.unwrap_or_else(|| Schema::shared_builtin());
        let patch_type = PatchType::accepted_for(schema, manifest)?;
        let given = live;
        let live = live
            .filter(|live| !live.is_null())
            .map(|live| object_argument("the live object", typed_like(arena, live, manifest, "")))
            .transpose()?;
        let live = live.map(|live| at_version_of(arena, schema, live, manifest)).transpose()?;
        let manifest = addressed(arena, schema, live, object_argument("the manifest", manifest)?)?;
        let (manifest, recorded) = annotated(arena, manifest)?;
        // kubectl makes a create treat nulls as a patch would. The text shows sooner if there is none.
        let to_create = match recorded.contains(":null") {
            true => without_nulls(arena, manifest.into()),
            false => manifest.into(),
        };
        let masked = is_secret_kind(manifest.text("kind"));
        let Some(live) = live else {
            check_annotation_size(manifest.into())?;
            return Ok(ClientSidePlan { patch_type, patch: None, manifest: to_create, masked });
        };

        // kubectl compares JSON texts, in which 1.0 is the integer 1.
        let modified = json::parse(arena, arena.str(&json::write(manifest.into())))?;
        let original = last_applied(arena, live)?.map_or(Node::Null, Node::Map);
        let has_version = !live.part(&["metadata"]).text("resourceVersion").is_empty();
        let diff = DiffOptions {
            subject: Subject { schema: Some(schema), kind: None },
            patch_type,
            faithful: self.faithful,
            lock: self.lock.map(|lock| lock && has_version),
            report_conflicts: false,
        };
        let patch = diff.three_way(arena, original, modified, live.into())?;
        let [before, change] = [live, patch.as_map().unwrap_or(Map::EMPTY)].map(|object| {
            Map::EMPTY.with_at(
                arena,
                ANNOTATIONS,
                object.get_at(ANNOTATIONS).unwrap_or(Map::EMPTY.into()),
            )
        });
        check_annotation_size(PatchOptions::of_type(PatchType::Merge).apply(
            arena,
            before.into(),
            change.into(),
        )?)?;
        let patch = if self.faithful { patch } else { versioned(arena, patch, given, to_create) };
        Ok(ClientSidePlan { patch_type, patch: Some(patch), manifest: to_create, masked })
    }
}

/// `patch` with the API version that it is written in, if that is not the live object's. kubectl
/// says it in the URL.
fn versioned<'a>(
    arena: &'a Arena,
    patch: Node<'a>,
    live: Option<Node<'a>>,
    manifest: Node<'a>,
) -> Node<'a> {
    match (patch, live.and_then(|live| live.get("apiVersion")), manifest.get("apiVersion")) {
        (Node::Map(changes), Some(read), Some(written))
            if read != written && !changes.is_empty() =>
        {
            changes.with(arena, "apiVersion", written).into()
        }
        _ => patch,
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

/// The manifest with its last-applied annotation, and the text of that.
fn annotated<'a>(arena: &'a Arena, manifest: Map<'a>) -> Result<(Map<'a>, &'a str)> {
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
    let recorded = arena.concat(&[&recorded, "\n"]);
    let annotations = annotations.with(arena, LAST_APPLIED, recorded);
    Ok((manifest.with_at(arena, ANNOTATIONS, annotations), recorded))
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
         256 KiB"
    );
    let error = Error::new(ErrorKind::Limit, message).at(annotation_path(LAST_APPLIED));
    Err(error.with_cure("use server-side apply (`--server-side`), which keeps no copy"))
}

fn annotation_path(key: &str) -> Path {
    ANNOTATIONS.iter().copied().chain([key]).collect()
}
