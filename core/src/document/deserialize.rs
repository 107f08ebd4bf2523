//! Building a type of `k8s-openapi` straight from a tree.
//!
//! This knows only the plain ways in which those types read themselves, and gives up wherever a
//! member might be lost. What it builds therefore needs no check.

use std::fmt;

use k8s_openapi::serde::de::value::{MapDeserializer, SeqDeserializer};
use k8s_openapi::serde::de::{self, DeserializeOwned, Deserializer, IntoDeserializer, Visitor};
use k8s_openapi::serde::forward_to_deserialize_any;

use super::{Map, Node};

/// `None` if `node` does not fit the type, or the type may not keep all of it.
pub(super) fn without_loss<T: DeserializeOwned>(node: Node<'_>) -> Option<T> {
    T::deserialize(Source { node, place: Place::Value }).ok()
}

#[derive(Clone, Copy)]
struct Source<'a> {
    node: Node<'a>,
    place: Place,
}

#[derive(Clone, Copy, PartialEq)]
enum Place {
    Value,
    /// Within a `FieldsV1`, which keeps any JSON.
    FreeForm,
    /// The key of a map. A struct that has a flattened part passes for a map, and drops unknown keys.
    MapKey,
    FieldName,
}

impl<'a> Source<'a> {
    fn below(self, node: Node<'a>) -> Self {
        Self { node, ..self }
    }

    fn visit_members<V: Visitor<'a>>(
        self,
        map: Map<'a>,
        keys: Place,
        visitor: V,
    ) -> Result<V::Value, GivenUp> {
        let key = |key| Self { node: Node::Str(key), place: keys };
        let members = map.iter().map(|member| (key(member.key), self.below(member.value)));
        MapDeserializer::new(members).deserialize_any(visitor)
    }
}

impl<'a> Deserializer<'a> for Source<'a> {
    type Error = GivenUp;

    fn deserialize_any<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, GivenUp> {
        match self.node {
            Node::Null => visitor.visit_unit(),
            Node::Bool(value) => visitor.visit_bool(value),
            Node::Int(value) => visitor.visit_i64(value),
            Node::Float(value) => visitor.visit_f64(value),
            Node::Str(text) => visitor.visit_borrowed_str(text),
            Node::List(items) => SeqDeserializer::new(items.iter().map(|&item| self.below(item)))
                .deserialize_any(visitor),
            Node::Map(map) if self.place == Place::FreeForm => {
                self.visit_members(map, Place::MapKey, visitor)
            }
            // An untagged enum takes any object, and drops what it does not know.
            Node::Map(_) => Err(GivenUp),
        }
    }

    fn deserialize_option<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, GivenUp> {
        if self.node.is_null() { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_newtype_struct<V: Visitor<'a>>(
        self,
        name: &'static str,
        visitor: V,
    ) -> Result<V::Value, GivenUp> {
        let place = if name == "FieldsV1" { Place::FreeForm } else { self.place };
        visitor.visit_newtype_struct(Self { place, ..self })
    }

    fn deserialize_map<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, GivenUp> {
        self.visit_members(self.node.as_map().ok_or(GivenUp)?, Place::MapKey, visitor)
    }

    fn deserialize_struct<V: Visitor<'a>>(
        self,
        _name: &'static str,
        _fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, GivenUp> {
        self.visit_members(self.node.as_map().ok_or(GivenUp)?, Place::FieldName, visitor)
    }

    fn deserialize_identifier<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, GivenUp> {
        if self.place == Place::FieldName { self.deserialize_any(visitor) } else { Err(GivenUp) }
    }

    fn deserialize_ignored_any<V: Visitor<'a>>(self, _: V) -> Result<V::Value, GivenUp> {
        Err(GivenUp)
    }

    forward_to_deserialize_any! {
        <V: Visitor<'a>>
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf unit unit_struct
        seq tuple tuple_struct enum
    }
}

impl<'a> IntoDeserializer<'a, GivenUp> for Source<'a> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

#[derive(Debug)]
struct GivenUp;

impl fmt::Display for GivenUp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the tree needs the checked way")
    }
}

impl de::StdError for GivenUp {}

impl de::Error for GivenUp {
    fn custom<T: fmt::Display>(_: T) -> Self {
        Self
    }
}
