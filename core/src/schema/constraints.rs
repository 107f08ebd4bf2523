//! What a custom resource's schema keeps for validation.

use std::any::Any;
use std::sync::OnceLock;

use crate::document::{Map, Member, Node, json};

/// One version's schema as JSON text, so that loading pays little for what only validation needs.
#[derive(Debug)]
pub(crate) struct Constraints {
    text: Box<str>,
    pub(crate) source: Source,
    compiled: OnceLock<Box<dyn Any + Send + Sync>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Source {
    Definition,
    /// It does not tell the paths of the scale subresource.
    OpenApiV3,
    /// It also leaves out defaults.
    OpenApiV2,
}

impl Constraints {
    pub(super) fn new(schema: Map<'_>, source: Source) -> Self {
        let mut text = String::new();
        write_without_prose(&mut text, schema, true);
        Self { text: text.into(), source, compiled: OnceLock::new() }
    }

    /// What validation makes of the text, once. There is room for one type `T`.
    pub(crate) fn compiled<T: Any + Send + Sync>(&self, compile: impl FnOnce(&str) -> T) -> &T {
        let compiled = self.compiled.get_or_init(|| Box::new(compile(&self.text)));
        compiled.downcast_ref().expect("one type is compiled from a schema")
    }
}

/// Writes a schema or its `properties`. Descriptions are most of a definition's text.
fn write_without_prose(text: &mut String, members: Map<'_>, is_schema: bool) {
    text.push('{');
    for Member { key, value } in members {
        if is_schema && key == "description" {
            continue;
        }
        if !text.ends_with('{') {
            text.push(',');
        }
        json::write_into(text, key.into());
        text.push(':');
        match (value, key) {
            (Node::Map(schema), _) if !is_schema => write_without_prose(text, schema, true),
            (Node::Map(inner), "properties" | "items" | "additionalProperties") => {
                write_without_prose(text, inner, key != "properties");
            }
            _ => json::write_into(text, value),
        }
    }
    text.push('}');
}
