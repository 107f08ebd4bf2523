//! Reading a request's body by its content type.

use http::HeaderMap;
use http::header::CONTENT_TYPE;
use kubepatch::internal::server::Verb;
use kubepatch::internal::{Arena, Node, json, yaml};
use kubepatch::{PatchType, Schema};

use crate::protobuf;
use crate::registry::Target;
use crate::status::{Result, Status};

/// The largest body that a request may have: 3 MiB, as on a real server.
pub const MAX_BODY_BYTES: usize = 3 << 20;

const JSON: &str = "application/json";
const PROTOBUF: &str = "application/vnd.kubernetes.protobuf";
const OBJECT_TYPES: [&str; 3] = [JSON, "application/yaml", PROTOBUF];
const PATCH_TYPES: [(&str, Verb); 4] = [
    ("application/json-patch+json", Verb::Patch(PatchType::Json)),
    ("application/merge-patch+json", Verb::Patch(PatchType::Merge)),
    ("application/apply-patch+yaml", Verb::Apply),
    ("application/strategic-merge-patch+json", Verb::Patch(PatchType::Strategic)),
];

/// The content type, less its parameters.
pub(crate) fn media_type(headers: &HeaderMap) -> &str {
    let header = headers.get(CONTENT_TYPE).and_then(|value| value.to_str().ok());
    header.and_then(|text| text.split(';').next()).unwrap_or_default().trim()
}

/// The kind of PATCH that a media type asks for. A custom resource takes no strategic patch.
pub(crate) fn patch_verb(media_type: &str, is_custom: bool) -> Result<Verb> {
    let accepted = &PATCH_TYPES[..if is_custom { 3 } else { 4 }];
    let found = accepted.iter().find(|(name, _)| *name == media_type);
    found.map(|&(_, verb)| verb).ok_or_else(|| unknown_format(accepted.iter().map(|it| it.0)))
}

/// The object of a POST or a PUT. A custom resource has no protobuf form.
pub(crate) fn object<'a>(
    arena: &'a Arena,
    Target { served, subresource, .. }: Target<'_>,
    media_type: &str,
    bytes: &'a [u8],
) -> Result<Node<'a>> {
    let (resource, is_scale) = (&served.resource, subresource == "scale");
    check_format(media_type, &OBJECT_TYPES[..if resource.custom && !is_scale { 2 } else { 3 }])?;
    let kind = if is_scale {
        ["autoscaling/v1", "Scale"]
    } else {
        [&*resource.api_version, &resource.kind]
    };
    of_kind(arena, &served.schema, kind, media_type, bytes)
}

pub(crate) fn delete_options<'a>(
    arena: &'a Arena,
    schema: &Schema,
    media_type: &str,
    bytes: &'a [u8],
) -> Result<Node<'a>> {
    builtin(arena, schema, ["v1", "DeleteOptions"], media_type, bytes)
}

/// A body of a built-in `apiVersion` and `kind`, which may have any format.
pub(crate) fn builtin<'a>(
    arena: &'a Arena,
    schema: &Schema,
    kind: [&str; 2],
    media_type: &str,
    bytes: &'a [u8],
) -> Result<Node<'a>> {
    check_format(media_type, &OBJECT_TYPES)?;
    of_kind(arena, schema, kind, media_type, bytes)
}

/// A body in any format. Protobuf that does not name its apiVersion and kind is taken for `kind`.
pub(crate) fn of_kind<'a>(
    arena: &'a Arena,
    schema: &Schema,
    kind: [&str; 2],
    media_type: &str,
    bytes: &'a [u8],
) -> Result<Node<'a>> {
    if media_type != PROTOBUF {
        return document(arena, media_type, bytes);
    }
    let [api_version, kind] = kind;
    let text = protobuf::to_json(bytes, schema, protobuf::TypeMeta { api_version, kind })?;
    Ok(json::parse(arena, arena.str(&text))?)
}

fn check_format(media_type: &str, accepted: &[&'static str]) -> Result<()> {
    if media_type.is_empty() || accepted.contains(&media_type) {
        return Ok(());
    }
    Err(unknown_format(accepted.iter().copied()))
}

/// JSON or YAML, whose media type has been accepted.
pub(crate) fn document<'a>(
    arena: &'a Arena,
    media_type: &str,
    bytes: &'a [u8],
) -> Result<Node<'a>> {
    if media_type.ends_with("yaml") {
        let documents = yaml::load_yaml_nodes(arena, yaml::decode_text(arena, bytes)?)?;
        return Ok(documents.first().copied().unwrap_or(Node::Null));
    }
    Ok(json::parse_bytes_like(arena, bytes, Node::Null)?)
}

fn unknown_format(accepted: impl IntoIterator<Item = &'static str>) -> Status {
    let accepted = Vec::from_iter(accepted).join(", ");
    let problem = "the body of the request was in an unknown format";
    Status::new(415, format!("{problem} - accepted media types include: {accepted}"))
}
