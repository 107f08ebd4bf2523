//! The resource types of `k8s-openapi` in and out.

use k8s_openapi::Resource;
use k8s_openapi::serde::Serialize;
use k8s_openapi::serde::de::DeserializeOwned;
use serde_json::Value;

use super::form::{Form, sealed};
use super::{Arena, Member, Node, deserialize, json, value};
use crate::error::{Error, ErrorKind, Result};
use crate::path::Segment;

/// A `k8s-openapi` resource in. Objects come out as that type, and patches as a [`Value`].
///
/// A result with a field that the type cannot hold is an [`ErrorKind::UnknownField`].
#[derive(Clone, Copy, Debug)]
pub struct Typed<T>(std::marker::PhantomData<T>);

impl<T> sealed::Sealed for Typed<T> {}

impl<T: Resource + Serialize + DeserializeOwned> Form for Typed<T> {
    type Object = T;
    type Patch = Value;

    fn write_object(node: Node<'_>) -> Result<T> {
        deserialize::without_loss(node).map_or_else(|| write(node, T::KIND, LATER_VERSION), Ok)
    }

    fn write_patch(node: Node<'_>) -> Value {
        value::write(node)
    }
}

impl<T: Resource + Serialize> sealed::Read<Typed<T>> for T {
    fn read_like<'a>(&'a self, arena: &'a Arena, similar: Node<'a>) -> Result<Node<'a>> {
        read(arena, self, similar)
    }
}

pub(super) const LATER_VERSION: &str = "choose a later version feature of k8s-openapi";

const USUAL_JSON_BYTES: usize = 8 << 10;

pub(super) fn read<'a>(
    arena: &'a Arena,
    object: &impl Serialize,
    similar: Node<'a>,
) -> Result<Node<'a>> {
    let mut text = Vec::with_capacity(USUAL_JSON_BYTES);
    serde_json::to_writer(&mut text, object).map_err(unwritable)?;
    arena.reserve_for_text(text.len());
    json::parse_bytes_like(arena, arena.slice(&text), similar)
}

/// `cure` says how the type could gain a field that it lacks.
pub(super) fn write<T: Serialize + DeserializeOwned>(
    node: Node<'_>,
    kind: &str,
    cure: &str,
) -> Result<T> {
    let object = serde_path_to_error::deserialize(value::write(node)).map_err(|error| {
        // serde's own message quotes the value, which may be secret.
        let message = format!("the result does not fit the type of a {kind}");
        let segments = error.path().iter().filter_map(|segment| match segment {
            serde_path_to_error::Segment::Seq { index } => Some(Segment::from(*index)),
            serde_path_to_error::Segment::Map { key } => Some(key.as_str().into()),
            _ => None,
        });
        Error::new(ErrorKind::InvalidValue, message).at(segments.collect())
    })?;
    check_kept(node, &serde_json::to_value(&object).map_err(unwritable)?, cure)?;
    Ok(object)
}

fn unwritable(error: serde_json::Error) -> Error {
    Error::new(ErrorKind::InvalidValue, error.to_string())
}

/// The types ignore members that they do not know, which would lose a misspelt field silently.
fn check_kept(result: Node<'_>, kept: &Value, cure: &str) -> Result<()> {
    match result {
        Node::List(items) => items.into_iter().enumerate().try_for_each(|(index, item)| {
            check_kept(item, &kept[index], cure).map_err(|error| error.within(index))
        }),
        Node::Map(members) => members.into_iter().try_for_each(|Member { key, value }| {
            let checked = match (kept.get(key), value) {
                (Some(kept), _) => check_kept(value, kept, cure),
                (None, Node::Null) => Ok(()),
                (None, Node::Map(map)) if map.is_empty() => Ok(()),
                (None, Node::List(list)) if list.is_empty() => Ok(()),
                // Kubernetes leaves some directives in a result, and drops them when it decodes it.
                (None, _) if key.starts_with('$') => Ok(()),
                (None, _) => Err(Error::new(
                    ErrorKind::UnknownField,
                    format!("the type has no such field; check its spelling, {cure}, or pass the object as a `Value`"),
                )),
            };
            checked.map_err(|error| error.within(key))
        }),
        _ => Ok(()),
    }
}
