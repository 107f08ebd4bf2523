//! Equality and order.

use std::cmp::Ordering;

use super::Stop;
use super::data::is_escaped;
use super::eval::Machine;
use super::loops::Pair;
use super::value::{List, Outcome, Value, failed};
use crate::document::hash::{HashMap, HashSet};
use crate::document::{Map, Node};
use crate::sort::Sort;
use crate::validation::openapi::{ListType, Structural, identity};

/// Macros can build values that nest deeper than any document.
const MAX_DEPTH: usize = 48;

impl<'a> Machine<'a> {
    pub(super) fn equal(&mut self, a: Value<'a>, b: Value<'a>) -> Outcome<bool> {
        self.equal_at(0, a, b)
    }

    fn equal_at(&mut self, depth: usize, a: Value<'a>, b: Value<'a>) -> Outcome<bool> {
        use Value::*;
        self.spend(1 + a.text_steps().min(b.text_steps()))?;
        Ok(match (a, b) {
            _ if depth > MAX_DEPTH => {
                return Err(Stop::Unknown("it compares values that nest too deeply"));
            }
            (Null, _) | (_, Null) => matches!((a, b), (Null, Null)),
            (List(a), List(b)) => a.len() == b.len() && self.equal_lists(depth + 1, a, b)?,
            (Object(a, schema), Object(b, _)) if schema.values().is_none() => {
                self.saw_absent = true;
                a.len() == b.len() && self.equal_objects(depth + 1, a, b, schema)?
            }
            (Map(_) | Object(..), Map(_) | Object(..)) => {
                a.len() == b.len() && self.equal_maps(depth + 1, a, b)?
            }
            (Optional(Some(a)), Optional(Some(b))) => self.equal_at(depth + 1, *a, *b)?,
            (Optional(a), Optional(b)) => a.is_none() && b.is_none(),
            (Untyped(a), Untyped(b)) => self.identity(*a)? == self.identity(*b)?,
            (Untyped(_), _) | (_, Untyped(_)) => {
                return Err(Stop::Unknown("it compares a value that has no type"));
            }
            (Type(a), Type(b)) | (Format(a), Format(b)) => a == b,
            (Url(a), Url(b)) => a.is_same(b),
            (Ip(a), Ip(b)) => a == b,
            (Cidr(a, a_bits), Cidr(b, b_bits)) => (a, a_bits) == (b, b_bits),
            // `Quantity.Equal` has no overload for what `add` and `sub` give.
            (Quantity(_), Quantity(b)) if b.is_sum => return Err(failed("no such overload")),
            (Quantity(a), Quantity(b)) => a.nanos == b.nanos,
            (Semver(a), Semver(b)) => a.compare(b).is_eq(),
            (Int(0), Duration(0)) | (Duration(0), Int(0)) => self.guessed_type,
            _ => order(a, b) == Some(Ordering::Equal),
        })
    }

    /// The list on the left decides whether order matters.
    fn equal_lists(&mut self, depth: usize, a: List<'a>, b: List<'a>) -> Outcome<bool> {
        let mut places = None;
        if let List::Stored(items, schema) = a
            && schema.list_type != ListType::Atomic
        {
            let places = places.insert(HashMap::default());
            for (at, item) in items.into_iter().enumerate() {
                places.insert(self.item_key(item, schema)?, at);
            }
        }
        for at in 0..b.len() {
            let other = self.item(b, at)?;
            let place = match (&places, a) {
                (Some(places), List::Stored(_, schema)) => {
                    let key = self.item_key(plain(other)?, schema)?;
                    let Some(&place) = places.get(&key) else { return Ok(false) };
                    place
                }
                _ => at,
            };
            let item = self.item(a, place)?;
            if !self.equal_at(depth, item, other)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// What identifies an item of a set or keyed list.
    pub(super) fn item_key(&mut self, item: Node<'a>, list: &Structural) -> Outcome<String> {
        match (&list.list_type, item) {
            (ListType::Map(keys), Node::Map(item)) => {
                let mut key = String::new();
                // `toMapKey` looks for the escaped name, so it never finds a key such as `namespace`.
                for name in keys.iter().filter(|name| !is_escaped(name)) {
                    let part = self.stored(item, name).unwrap_or(Node::Null);
                    key += &self.identity(part)?;
                }
                Ok(key)
            }
            (ListType::Set, _) if !item.is_container() => self.identity(item),
            _ => Err(Stop::Unknown("it compares or joins sets of objects")),
        }
    }

    fn identity(&mut self, node: Node<'_>) -> Outcome<String> {
        let text = identity(node);
        self.spend(1 + text.len() / 8).map(|()| text)
    }

    fn equal_objects(
        &mut self,
        depth: usize,
        a: Map<'a>,
        b: Map<'a>,
        schema: &'a Structural,
    ) -> Outcome<bool> {
        for member in a {
            self.spend(1 + member.key.len() / 16)?;
            let same = match (
                member.value,
                self.stored(b, member.key),
                schema.visible_field(member.key),
            ) {
                // `unstructuredMap.Equal` overlooks an unknown field that only one side has.
                (_, None, None) | (Node::Null, None | Some(Node::Null), _) => true,
                (a, Some(b), None) => self.identity(a)? == self.identity(b)?,
                (Node::Null, ..) | (_, None | Some(Node::Null), _) => false,
                (a, Some(b), Some(schema)) => {
                    let (a, b) = (self.typed(a, schema)?, self.typed(b, schema)?);
                    self.equal_at(depth, a, b)?
                }
            };
            if !same {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn equal_maps(&mut self, depth: usize, a: Value<'a>, b: Value<'a>) -> Outcome<bool> {
        for at in 0..a.len().unwrap_or(0) {
            let (key, value) = self.pair(a, at)?;
            self.spend(key.text_steps())?;
            match self.member(b, key)? {
                Some(other) if self.equal_at(depth, value, other)? => {}
                _ => return Ok(false),
            }
        }
        Ok(true)
    }

    pub(super) fn contains(&mut self, list: List<'a>, wanted: Value<'a>) -> Outcome<bool> {
        let found = self.decide(true, list.len(), &mut |machine, at| {
            let item = machine.item(list, at)?;
            machine.equal(item, wanted)
        });
        Ok(found?.as_bool() == Some(true))
    }

    /// A map of these pairs, unless a key repeats.
    pub(super) fn map(&mut self, pairs: &[Pair<'a>]) -> Outcome<Option<Value<'a>>> {
        let mut keys = HashSet::default();
        for &(key, _) in pairs {
            let key = match key {
                Value::Uint(number) => number.to_string(),
                Value::Bool(_) | Value::Int(_) | Value::Str(_) => self.identity(plain(key)?)?,
                _ => return Err(Stop::Unknown("a map has a key of an unusual type")),
            };
            if !keys.insert(key) {
                return Ok(None);
            }
        }
        Ok(Some(Value::Map(self.arena.collect(pairs.iter().copied()).leak())))
    }

    pub(super) fn compare(&mut self, a: Value<'a>, b: Value<'a>) -> Outcome<Ordering> {
        self.spend(a.text_steps().min(b.text_steps()))?;
        let is_nan = |value| matches!(value, Value::Double(number) if number.is_nan());
        order(a, b).ok_or_else(|| match is_nan(a) || is_nan(b) {
            true => failed("NaN values cannot be ordered"),
            false => self.mismatch(),
        })
    }

    /// Sorts by the second of each pair.
    pub(super) fn sort(&mut self, pairs: &mut [Pair<'a>]) -> Outcome<()> {
        let rounds = pairs.len().max(2).ilog2() as usize;
        for &(_, key) in &*pairs {
            self.spend((1 + key.text_steps()) * rounds)?;
            if order(key, key).is_none() || key.type_name() != pairs[0].1.type_name() {
                return Err(Stop::Unknown("it sorts values that have no order"));
            }
        }
        pairs.order_by(|a, b| order(a.1, b.1).unwrap_or(Ordering::Equal));
        Ok(())
    }
}

/// A value as the resource would hold it.
pub(super) fn plain(value: Value<'_>) -> Outcome<Node<'_>> {
    Ok(match value {
        Value::Bool(value) => Node::Bool(value),
        Value::Int(number) => Node::Int(number),
        Value::Double(number) if number.is_finite() && number.fract() != 0.0 => Node::Float(number),
        Value::Str(text) => Node::Str(text),
        Value::Object(members, _) => Node::Map(members),
        _ => return Err(Stop::Unknown("it compares or joins sets of an unusual type")),
    })
}

fn order(a: Value<'_>, b: Value<'_>) -> Option<Ordering> {
    use Value::*;
    match (a, b) {
        (Bool(a), Bool(b)) => Some(a.cmp(&b)),
        (Int(a), Int(b)) | (Duration(a), Duration(b)) => Some(a.cmp(&b)),
        (Uint(a), Uint(b)) => Some(a.cmp(&b)),
        (Int(a), Uint(b)) => Some(i128::from(a).cmp(&b.into())),
        (Double(a), Double(b)) => a.partial_cmp(&b),
        (Double(a), Int(b)) => a.partial_cmp(&(b as f64)),
        (Double(a), Uint(b)) => a.partial_cmp(&(b as f64)),
        (Uint(_), Int(_)) | (Int(_) | Uint(_), Double(_)) => order(b, a).map(Ordering::reverse),
        (Str(a), Str(b)) => Some(a.cmp(b)),
        (Bytes(a), Bytes(b)) => Some(a.cmp(b)),
        (Timestamp(a), Timestamp(b)) => Some(a.nanos().cmp(&b.nanos())),
        _ => None,
    }
}
