//! Turns a program's result into a document.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use super::compare::MAX_DEPTH;
use super::value::{Built, Entry, Outcome, Value, failed};
use super::{Machine, Stop};
use crate::cel::types::JSON_PATCH;
use crate::document::{Member, Node};
use crate::path::Printable;

impl<'a> Machine<'a> {
    pub(super) fn document(&mut self, value: Value<'a>) -> Outcome<Node<'a>> {
        self.node(0, value, None)
    }

    /// Inside an `Object`, `place` is the type name that a nested one must have.
    fn node(&mut self, depth: usize, value: Value<'a>, place: Option<&str>) -> Outcome<Node<'a>> {
        self.spend(1 + value.text_steps())?;
        if depth > MAX_DEPTH {
            return Err(Stop::Unknown("its result nests too deeply"));
        }
        Ok(match value {
            Value::Null => Node::Null,
            Value::Bool(value) => Node::Bool(value),
            Value::Int(number) => Node::Int(number),
            Value::Uint(number) => number.try_into().map_or(Node::Float(number as f64), Node::Int),
            Value::Double(number) if number.is_finite() => Node::Float(number),
            Value::Str(text) => Node::Str(text),
            Value::Bytes(bytes) => Node::Str(self.arena.str(&STANDARD.encode(bytes))),
            Value::List(_) => {
                let mut items = Vec::new();
                for item in self.items(value)? {
                    items.push(self.node(depth + 1, item, place)?);
                }
                Node::List(self.arena.list(items))
            }
            Value::Map(_) | Value::Object(..) => self.members(depth, value, place)?,
            Value::Built(built) => self.built(depth, built, place)?,
            _ => return Err(Stop::Unknown("its result has a value that JSON cannot hold")),
        })
    }

    fn members(&mut self, depth: usize, map: Value<'a>, place: Option<&str>) -> Outcome<Node<'a>> {
        let mut members = Vec::new();
        for at in 0..map.len()? {
            let Entry { key, value } = self.entry(map, at)?;
            self.spend(key.text_steps())?;
            let key = key.text().map_err(|_| failed("a key of a map is no string"))?;
            members.push(Member { key, value: self.node(depth + 1, value, place)? });
        }
        Ok(Node::Map(self.arena.map(members)))
    }

    fn built(&mut self, depth: usize, built: &Built<'a>, place: Option<&str>) -> Outcome<Node<'a>> {
        let Built { type_name, fields } = *built;
        if let Some(place) = place.filter(|&place| place != type_name) {
            let place = Printable(place);
            return Err(failed(format!("the type {type_name} stands in the place of {place}")));
        }
        let mut members = Vec::new();
        for &Entry { key, value } in fields {
            let key = key.text()?;
            self.spend((type_name.len() + key.len()) / 16)?;
            let place = (type_name != JSON_PATCH).then(|| format!("{type_name}.{key}"));
            if type_name == JSON_PATCH {
                check_patch_field(key, value)?;
            }
            members.push(Member { key, value: self.node(depth + 1, value, place.as_deref())? });
        }
        Ok(Node::Map(self.arena.map_last_wins(&members)))
    }
}

fn check_patch_field(name: &str, value: Value<'_>) -> Outcome<()> {
    match (name, value) {
        ("value", _) | ("op" | "path" | "from", Value::Str(_)) => Ok(()),
        ("op" | "path" | "from", _) => {
            Err(failed(format!("the {name} of a JSONPatch is no string")))
        }
        _ => Err(failed(format!("a JSONPatch has no field {name}"))),
    }
}
