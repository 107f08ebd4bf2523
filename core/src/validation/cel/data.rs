//! The resource's data, with the types that its schema gives (`UnstructuredToVal`).

use std::borrow::Cow;

use base64::Engine;
use base64::engine::{GeneralPurpose, general_purpose};

use super::Stop;
use super::eval::Machine;
use super::library::Timestamp;
use super::value::{List, Outcome, Value, failed};
use crate::document::hash::SCAN_LIMIT;
use crate::document::{Map, Node};
use crate::text::duration;
use crate::validation::openapi::{JsonType, Structural};

/// A field with one of these names can also be written as `__name__`.
pub(super) const RESERVED: [&str; 21] = [
    "true",
    "false",
    "null",
    "in",
    "as",
    "break",
    "const",
    "continue",
    "else",
    "for",
    "function",
    "if",
    "import",
    "let",
    "loop",
    "package",
    "namespace",
    "return",
    "var",
    "void",
    "while",
];

const ESCAPES: [(&str, &str); 4] =
    [("__underscores__", "__"), ("__dot__", "."), ("__dash__", "-"), ("__slash__", "/")];

/// The format `byte` is validated with the standard alphabet, but decoded with that of URLs.
const BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::URL_SAFE,
    general_purpose::PAD.with_decode_allow_trailing_bits(true),
);

impl<'a> Machine<'a> {
    pub(super) fn typed(&mut self, node: Node<'a>, schema: &'a Structural) -> Outcome<Value<'a>> {
        self.saw_dynamic |= schema.int_or_string || node.is_null();
        Ok(match (node, schema.ty) {
            (Node::Null, _) if schema.nullable => Value::Null,
            (Node::Int(number), _) if schema.int_or_string => Value::Int(number),
            (Node::Str(text), _) if schema.int_or_string => Value::Str(text),
            (Node::Bool(value), Some(JsonType::Boolean)) => Value::Bool(value),
            (Node::Int(number), Some(JsonType::Integer)) => Value::Int(number),
            // Clients such as kubectl send `2.0` as `2`.
            (Node::Float(number), ty)
                if number.fract() == 0.0
                    && (schema.int_or_string || ty == Some(JsonType::Integer)) =>
            {
                Value::Int(number as i64)
            }
            (Node::Int(number), Some(JsonType::Number)) => Value::Double(number as f64),
            (Node::Float(number), Some(JsonType::Number)) => Value::Double(number),
            (Node::Str(text), Some(JsonType::String)) => self.formatted(text, &schema.format)?,
            (Node::List(items), Some(JsonType::Array)) => Value::List(List::Stored(items, schema)),
            (Node::Map(members), Some(JsonType::Object)) => Value::Object(members, schema),
            (_, None) if !schema.int_or_string => Value::Untyped(self.arena.alloc(node)),
            _ => return Err(failed(format!("invalid data, got {}", node.type_name()))),
        })
    }

    fn formatted(&mut self, text: &'a str, format: &str) -> Outcome<Value<'a>> {
        if !matches!(format, "duration" | "date" | "date-time" | "byte") {
            return Ok(Value::Str(text));
        }
        self.spend(text.len() / 16)?;
        let value = match format {
            "duration" => duration::parse_loosely(text).map(Value::Duration),
            "date" => Timestamp::parse(&format!("{text}T00:00:00Z")).map(Value::Timestamp),
            // `ParseDateTime` reads an empty text as the epoch, and a time with no zone as UTC.
            "date-time" => {
                Timestamp::parse(if text.is_empty() { "1970-01-01T00:00:00Z" } else { text })
                    .or_else(|| Timestamp::parse(&format!("{text}Z")))
                    .map(Value::Timestamp)
            }
            _ => BASE64.decode(text).ok().map(|it| Value::Bytes(self.arena.collect(it).leak())),
        };
        value.ok_or_else(|| failed(format!("Invalid {format} formatted string")))
    }

    pub(super) fn item(&mut self, list: List<'a>, at: usize) -> Outcome<Value<'a>> {
        match list {
            List::Built(items) => Ok(items[at]),
            List::Stored(items, schema) => {
                let schema =
                    schema.items.as_deref().ok_or(Stop::Unknown("a list has no schema"))?;
                self.typed(items[at], schema)
            }
        }
    }

    pub(super) fn items(&mut self, list: List<'a>) -> Outcome<Vec<Value<'a>>> {
        (0..list.len()).map(|at| Ok(self.pair(Value::List(list), at)?.1)).collect()
    }

    /// The value under a key of a map or object.
    pub(super) fn member(&mut self, map: Value<'a>, key: Value<'a>) -> Outcome<Option<Value<'a>>> {
        match (map, key) {
            (Value::Map(entries), _) => {
                for &(known, value) in entries {
                    if self.equal(known, key)? {
                        return Ok(Some(value));
                    }
                }
                Ok(None)
            }
            (Value::Object(members, schema), Value::Str(key)) => {
                if let Some(values) = schema.values() {
                    return self.stored(members, key).map(|it| self.typed(it, values)).transpose();
                }
                let name = unescape(key);
                // A field that is null counts as absent.
                match (self.stored(members, &name), schema.visible_field(&name)) {
                    (None | Some(Node::Null), _) => {
                        self.saw_absent = true;
                        Ok(None)
                    }
                    (Some(node), Some(schema)) => self.typed(node, schema).map(Some),
                    (Some(_), None) => Err(Stop::Unknown("it reads a field that has no schema")),
                }
            }
            _ => Err(self.mismatch()),
        }
    }

    pub(super) fn stored(&mut self, members: Map<'a>, key: &str) -> Option<Node<'a>> {
        if members.len() <= 4 * SCAN_LIMIT {
            return members.get(key);
        }
        self.lookups.entry(members.as_ptr().addr()).or_insert_with(|| members.lookup()).get(key)
    }
}

/// The name of the field that an expression spells this way.
fn unescape(name: &str) -> Cow<'_, str> {
    if !name.contains("__") {
        return name.into();
    }
    let inner = name.strip_prefix("__").and_then(|name| name.strip_suffix("__"));
    if let Some(word) = inner.filter(|word| RESERVED.contains(word)) {
        return word.into();
    }
    let (mut plain, mut rest) = (String::new(), name);
    while let Some(next) = rest.chars().next() {
        let next = &rest[..next.len_utf8()];
        let known = ESCAPES.into_iter().find(|escape| rest.starts_with(escape.0));
        let (escaped, meaning) = known.unwrap_or((next, next));
        plain += meaning;
        rest = &rest[escaped.len()..];
    }
    plain.into()
}

/// Whether an expression must spell this field's name another way.
pub(super) fn is_escaped(name: &str) -> bool {
    RESERVED.contains(&name) || ESCAPES.iter().any(|escape| name.contains(escape.1))
}
