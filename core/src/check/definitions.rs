//! Learning kinds from the CustomResourceDefinitions among other objects.

use super::Object;
use crate::document::{Arena, Decoded};
use crate::error::{Error, Result};
use crate::schema::Schema;

pub(super) fn is_definition(object: &Object<'_>) -> bool {
    object.map.text("kind") == "CustomResourceDefinition"
}

/// `schema` with the definitions among `objects`, which replace those that it has.
///
/// One that is only being edited need not be whole, so `on_unreadable` decides whether to go on.
pub fn with_definitions<'a>(
    schema: &Schema,
    objects: impl IntoIterator<Item = Object<'a>>,
    on_unreadable: &mut dyn FnMut(Object<'a>, Error) -> Result<()>,
) -> Result<Schema> {
    let definitions = Vec::from_iter(objects.into_iter().filter(is_definition));
    let with_all = |definitions: &[Object<'_>]| {
        schema.load_crds(Arena::new().list(definitions.iter().map(|it| it.map)).into())
    };
    if definitions.is_empty() {
        return Ok(schema.clone());
    }
    if let Ok(schema) = with_all(&definitions) {
        return Ok(schema);
    }
    let mut readable = Vec::new();
    for definition in definitions {
        // Each is tried on the built-in schema, which does not grow from one try to the next.
        match Schema::shared_builtin().load_crds(definition.map.into()) {
            Ok(_) => readable.push(definition),
            Err(error) => on_unreadable(definition, error)?,
        }
    }
    with_all(&readable)
}
