//! What the field manager needs to know about an object's other API versions (`merge.Converter`).

use super::TypeRef;
use crate::document::Map;
use crate::error::Result;

/// What is known of the API version that an entry names.
#[derive(Clone, Copy)]
pub(crate) enum EntryVersion<'a> {
    /// The object can be converted to it, and has this type there.
    Convertible(TypeRef<'a>),
    /// Only a cluster can convert to it. The entry's paths are read as the writer's own.
    Opaque,
    /// A server does not have it, and drops the entry.
    Missing,
}

pub(crate) trait Converter<'a> {
    fn version(&self, api_version: &str) -> Result<EntryVersion<'a>>;

    /// Both versions must be convertible.
    fn convert(&self, object: Map<'a>, from: &str, to: &str) -> Result<Map<'a>>;
}
