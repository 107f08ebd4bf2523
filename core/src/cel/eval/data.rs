//! Reads the data, with the types that its declaration gives.

use base64::Engine;
use base64::engine::{GeneralPurpose, general_purpose};

use super::value::{Entry, List, Outcome, Value, failed, no_overload};
use super::{Machine, Stop};
use crate::cel::library::Timestamp;
use crate::cel::names::unescape;
use crate::cel::{Declaration, Shape, Type};
use crate::document::hash::SCAN_LIMIT;
use crate::document::{Map, Node};
use crate::text::duration;

/// The format `byte` is validated with the standard alphabet, but decoded with that of URLs.
const BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::URL_SAFE,
    general_purpose::PAD.with_decode_allow_trailing_bits(true),
);

impl<'a> Machine<'a> {
    pub(super) fn typed(&mut self, node: Node<'a>, data: &'a Declaration) -> Outcome<Value<'a>> {
        use Shape::{IntOrString, Leaf};
        if let Some(unknown) = self.unknowns.iter().find(|unknown| unknown.node().same(node)) {
            return Err(Stop::Unknown(unknown.why));
        }
        Ok(match (node, &data.shape) {
            (Node::Null, Leaf(Type::Dyn)) => Value::Null,
            (Node::Null, _) if data.nullable => Value::Null,
            (_, Shape::Untyped) => Value::Untyped(self.arena.alloc(node)),
            (Node::Bool(value), Leaf(Type::Dyn | Type::Bool)) => Value::Bool(value),
            (Node::Int(number), Leaf(Type::Dyn | Type::Int) | IntOrString) => Value::Int(number),
            // Clients such as kubectl send `2.0` as `2`.
            (Node::Float(number), Leaf(Type::Dyn | Type::Int) | IntOrString)
                if number.fract() == 0.0 && number.abs() < i64::MAX as f64 =>
            {
                Value::Int(number as i64)
            }
            (Node::Int(number), Leaf(Type::Double)) => Value::Double(number as f64),
            (Node::Float(number), Leaf(Type::Dyn | Type::Double)) => Value::Double(number),
            (Node::Str(text), Leaf(Type::Dyn | Type::String) | IntOrString) => Value::Str(text),
            (
                Node::Str(text),
                Leaf(Type::Bytes | Type::Duration | Type::Timestamp) | Shape::Date,
            ) => self.formatted(text, &data.shape)?,
            (Node::List(items), Leaf(Type::Dyn) | Shape::List { .. }) => {
                Value::List(List::Stored(items, data))
            }
            (Node::Map(members), Leaf(Type::Dyn) | Shape::Map { .. } | Shape::Object(_)) => {
                Value::Object(members, data)
            }
            _ => return Err(failed(format!("invalid data, got {}", node.type_name()))),
        })
    }

    fn formatted(&mut self, text: &'a str, shape: &Shape) -> Outcome<Value<'a>> {
        self.spend(text.len() / 16)?;
        let value = match shape {
            Shape::Leaf(Type::Duration) => duration::parse_loosely(text).map(Value::Duration),
            Shape::Date => Timestamp::parse(&format!("{text}T00:00:00Z")).map(Value::Timestamp),
            // A server reads an empty text as the epoch, and a time with no zone as UTC.
            Shape::Leaf(Type::Timestamp) if text.is_empty() => {
                Some(Value::Timestamp(Timestamp::EPOCH))
            }
            Shape::Leaf(Type::Timestamp) => Timestamp::parse(text)
                .or_else(|| Timestamp::parse(&format!("{text}Z")))
                .map(Value::Timestamp),
            _ => BASE64.decode(text).ok().map(|it| Value::Bytes(self.arena.collect(it).leak())),
        };
        value.ok_or_else(|| failed("a string does not have its format"))
    }

    pub(crate) fn item(&mut self, list: List<'a>, at: usize) -> Outcome<Value<'a>> {
        match list {
            List::Built(items) => Ok(items[at]),
            List::Stored(items, data) => {
                self.typed(items[at], data.content().ok_or_else(no_overload)?)
            }
            List::OwnWords(words) => {
                self.read_own_words = true;
                Ok(Value::Str(words))
            }
        }
    }

    pub(crate) fn items(&mut self, list: Value<'a>) -> Outcome<Vec<Value<'a>>> {
        (0..list.list()?.len()).map(|at| Ok(self.entry(list, at)?.value)).collect()
    }

    /// The index or key at a place of a list or map, and its value.
    pub(super) fn entry(&mut self, range: Value<'a>, at: usize) -> Outcome<Entry<'a>> {
        self.spend(1)?;
        let (key, value) = match range {
            Value::Map(entries) => return Ok(entries[at]),
            Value::List(list) => (Value::count(at), self.item(list, at)),
            Value::Object(members, data) => {
                let values = data.content();
                let values =
                    values.ok_or(Stop::Unknown("it loops over the fields of an object"))?;
                (Value::Str(members[at].key), self.typed(members[at].value, values))
            }
            _ => return Err(no_overload()),
        };
        match value {
            Ok(value) => Ok(Entry { key, value }),
            // On a server, a value that does not fit its schema is an error only once it is used.
            Err(Stop::Failed(_)) => Err(Stop::Unknown("an item does not fit its schema")),
            Err(unknown) => Err(unknown),
        }
    }

    /// The value under a key of a map or object.
    pub(crate) fn member(&mut self, map: Value<'a>, key: Value<'a>) -> Outcome<Option<Value<'a>>> {
        match (map, key) {
            (Value::Map(entries), _) => {
                for entry in entries {
                    if self.equal(entry.key, key)? {
                        return Ok(Some(entry.value));
                    }
                }
                Ok(None)
            }
            (Value::Object(members, data), Value::Str(key)) => match data.content() {
                Some(values) => {
                    self.stored(members, key).map(|it| self.typed(it, values)).transpose()
                }
                None => self.field(members, data, &unescape(key)),
            },
            (Value::Object(..), _) => Ok(None),
            _ => Err(no_overload()),
        }
    }

    fn field(
        &mut self,
        members: Map<'a>,
        object: &'a Declaration,
        name: &str,
    ) -> Outcome<Option<Value<'a>>> {
        // A field that is null counts as absent.
        let Some(node) = self.stored(members, name).filter(|node| !node.is_null()) else {
            self.saw_absent_field = true;
            return Ok(None);
        };
        let field =
            object.field(name).ok_or(Stop::Unknown("it reads a field that has no schema"))?;
        self.typed(node, field).map(Some)
    }

    pub(super) fn stored(&mut self, members: Map<'a>, key: &str) -> Option<Node<'a>> {
        if members.len() <= 4 * SCAN_LIMIT {
            return members.get(key);
        }
        self.lookups.entry(members.as_ptr().addr()).or_insert_with(|| members.lookup()).get(key)
    }
}
