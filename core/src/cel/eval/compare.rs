//! Equality and order.

use std::cmp::Ordering;
use std::fmt::Write;

use super::value::{Entry, List, Outcome, Value, failed, no_overload};
use super::{Machine, Stop};
use crate::cel::library::compare_versions;
use crate::cel::names::escape;
use crate::cel::syntax::Connective;
use crate::cel::{Declaration, ListType};
use crate::document::hash::{HashMap, HashSet};
use crate::document::{self, Map, Node, json};
use crate::sort::Sort;

/// Macros can build values that nest deeper than any document.
pub(super) const MAX_DEPTH: usize = 48;

impl<'a> Machine<'a> {
    pub(crate) fn equal(&mut self, a: Value<'a>, b: Value<'a>) -> Outcome<bool> {
        self.equal_at(0, a, b)
    }

    fn equal_at(&mut self, depth: usize, a: Value<'a>, b: Value<'a>) -> Outcome<bool> {
        use Value::*;
        self.spend(1 + a.text_steps().min(b.text_steps()))?;
        if depth > MAX_DEPTH {
            return Err(Stop::Unknown("it compares values that nest too deeply"));
        }
        match (a, b) {
            (Null, Null) => Ok(true),
            (Null, _) | (_, Null) => Ok(false),
            (List(a), List(b)) => self.equal_lists(depth + 1, a, b),
            (Object(a, object), Object(b, _)) if object.content().is_none() => {
                self.equal_objects(depth + 1, a, b, object)
            }
            (Map(_) | Object(..), Map(_) | Object(..)) => self.equal_maps(depth + 1, a, b),
            (Optional(Some(a)), Optional(Some(b))) => self.equal_at(depth + 1, *a, *b),
            (Untyped(a), Untyped(b)) => self.identical(*a, *b),
            _ => equal_scalars(a, b),
        }
    }

    fn equal_lists(&mut self, depth: usize, a: List<'a>, b: List<'a>) -> Outcome<bool> {
        if a.len() != b.len() {
            return Ok(false);
        }
        // The list on the left decides whether order matters.
        let keyed = match a {
            List::Stored(items, data) if *data.list_type() != ListType::Atomic => {
                Some((data, self.places(items, data)?))
            }
            _ => None,
        };
        for at in 0..b.len() {
            let other = self.item(b, at)?;
            let place = match &keyed {
                Some((data, places)) => places.get(&self.item_key(plain(other)?, data)?).copied(),
                None => Some(at),
            };
            let Some(place) = place else { return Ok(false) };
            let item = self.item(a, place)?;
            if !self.equal_at(depth, item, other)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// The place of each item of a set or keyed list, by its key.
    fn places(
        &mut self,
        items: document::List<'a>,
        list: &Declaration,
    ) -> Outcome<HashMap<String, usize>> {
        let mut places = HashMap::default();
        for (at, item) in items.into_iter().enumerate() {
            places.insert(self.item_key(item, list)?, at);
        }
        Ok(places)
    }

    /// What identifies an item of a set or keyed list.
    fn item_key(&mut self, item: Node<'a>, list: &Declaration) -> Outcome<String> {
        match (list.list_type(), item) {
            (ListType::Map(keys), Node::Map(item)) => {
                let mut key = String::new();
                // A server looks for the escaped name, so it never finds a key such as `namespace`.
                for name in keys.iter().filter(|name| escape(name) == ***name) {
                    let part = self.stored(item, name).unwrap_or(Node::Null);
                    key += &self.identity(part)?;
                }
                Ok(key)
            }
            (ListType::Set, _) if !item.is_container() => self.identity(item),
            _ => Err(Stop::Unknown("it compares or joins sets of objects")),
        }
    }

    /// `a + b`. A set on the left gains only what it lacks, and a keyed list has its items replaced.
    pub(crate) fn concatenate(&mut self, a: Value<'a>, b: Value<'a>) -> Outcome<Value<'a>> {
        let added = self.items(b)?;
        let (items, data) = match a.list()? {
            List::Stored(items, data) if *data.list_type() != ListType::Atomic => (items, data),
            _ => return self.items(a).and_then(|items| self.list(&[items, added].concat())),
        };
        let mut joined = items.to_vec();
        let mut places = self.places(items, data)?;
        for item in added {
            let item = plain(item)?;
            let key = self.item_key(item, data)?;
            if let Some(&at) = places.get(&key) {
                joined[at] = item;
                continue;
            }
            if *data.list_type() == ListType::Set {
                places.insert(key, joined.len());
            }
            joined.push(item);
        }
        Ok(Value::List(List::Stored(self.arena.list(joined), data)))
    }

    fn identity(&mut self, node: Node<'_>) -> Outcome<String> {
        let text = identity(node);
        self.spend(1 + text.len() / 8).map(|()| text)
    }

    fn identical(&mut self, a: Node<'_>, b: Node<'_>) -> Outcome<bool> {
        Ok(self.identity(a)? == self.identity(b)?)
    }

    fn equal_objects(
        &mut self,
        depth: usize,
        a: Map<'a>,
        b: Map<'a>,
        object: &'a Declaration,
    ) -> Outcome<bool> {
        self.saw_absent_field = true;
        if a.len() != b.len() {
            return Ok(false);
        }
        for member in a {
            self.spend(1 + member.key.len() / 16)?;
            let other = self.stored(b, member.key);
            let same = match (object.field(member.key), other) {
                // A server overlooks an unknown field that only one side has.
                (None, None) => true,
                (None, Some(other)) => self.identical(member.value, other)?,
                (Some(field), _) => {
                    self.equal_fields(depth, member.value, other.unwrap_or(Node::Null), field)?
                }
            };
            if !same {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn equal_fields(
        &mut self,
        depth: usize,
        a: Node<'a>,
        b: Node<'a>,
        field: &'a Declaration,
    ) -> Outcome<bool> {
        if a.is_null() || b.is_null() {
            return Ok(a.is_null() && b.is_null());
        }
        let a = self.typed(a, field)?;
        let b = self.typed(b, field)?;
        self.equal_at(depth, a, b)
    }

    fn equal_maps(&mut self, depth: usize, a: Value<'a>, b: Value<'a>) -> Outcome<bool> {
        if a.len()? != b.len()? {
            return Ok(false);
        }
        for at in 0..a.len()? {
            let Entry { key, value } = self.entry(a, at)?;
            self.spend(key.text_steps())?;
            match self.member(b, key)? {
                Some(other) if self.equal_at(depth, value, other)? => {}
                _ => return Ok(false),
            }
        }
        Ok(true)
    }

    pub(crate) fn contains(&mut self, list: List<'a>, wanted: Value<'a>) -> Outcome<bool> {
        let found = self.combine(Connective::Or, list.len(), &mut |machine, at| {
            let item = machine.item(list, at)?;
            machine.equal(item, wanted)
        });
        found?.bool()
    }

    /// A map of these entries, unless a key repeats.
    pub(crate) fn map(&mut self, entries: &[Entry<'a>]) -> Outcome<Option<Value<'a>>> {
        let mut keys = HashSet::default();
        for &Entry { key, .. } in entries {
            let key = match key {
                Value::Uint(number) => number.to_string(),
                Value::Bool(_) | Value::Int(_) | Value::Str(_) => self.identity(plain(key)?)?,
                _ => return Err(Stop::Unknown("a map has a key of an unusual type")),
            };
            if !keys.insert(key) {
                return Ok(None);
            }
        }
        Ok(Some(Value::Map(self.arena.collect(entries.iter().copied()).leak())))
    }

    pub(crate) fn compare(&mut self, a: Value<'a>, b: Value<'a>) -> Outcome<Ordering> {
        self.spend(a.text_steps().min(b.text_steps()))?;
        let is_nan = |value| matches!(value, Value::Double(number) if number.is_nan());
        order(a, b).ok_or_else(|| match is_nan(a) || is_nan(b) {
            true => failed("NaN values cannot be ordered"),
            false => no_overload(),
        })
    }

    /// A list of the keys, in the order of their values.
    pub(crate) fn keys_by_value(&mut self, mut entries: Vec<Entry<'a>>) -> Outcome<Value<'a>> {
        let rounds = entries.len().max(2).ilog2() as usize;
        for &Entry { value, .. } in &entries {
            self.spend((1 + value.text_steps()) * rounds)?;
            if order(value, value).is_none() || value.ty() != entries[0].value.ty() {
                return Err(Stop::Unknown("it sorts values that have no order"));
            }
        }
        entries.order_by(|a, b| order(a.value, b.value).unwrap_or(Ordering::Equal));
        self.list(&entries.iter().map(|entry| entry.key).collect::<Vec<_>>())
    }
}

fn equal_scalars(a: Value<'_>, b: Value<'_>) -> Outcome<bool> {
    use Value::*;
    Ok(match (a, b) {
        (Optional(None), Optional(None)) => true,
        (Untyped(_) | Built(_) | Check(_) | Decision { .. } | Variables, _) | (_, Untyped(_)) => {
            return Err(Stop::Unknown("it compares values of an unusual type"));
        }
        (Type(a), Type(b)) => a == b,
        (Format(a), Format(b)) => a == b,
        (Url(a), Url(b)) => a.is_same(b),
        (Ip(a), Ip(b)) => a == b,
        (Cidr(a), Cidr(b)) => a == b,
        // A server cannot compare a quantity with what `add` and `sub` give.
        (Quantity(_), Quantity(b)) if b.is_sum => return Err(no_overload()),
        (Quantity(a), Quantity(b)) => a.nanos == b.nanos,
        (Semver(a), Semver(b)) => compare_versions(a, b)?.is_eq(),
        _ => order(a, b) == Some(Ordering::Equal),
    })
}

/// A value as the data would hold it.
fn plain(value: Value<'_>) -> Outcome<Node<'_>> {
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

/// A text that equal values share, and no others. It ends in a comma, so that several can be joined.
pub(crate) fn identity(value: Node<'_>) -> String {
    fn write(text: &mut String, value: Node<'_>) {
        match value {
            Node::Float(number) if number.fract() == 0.0 => _ = write!(text, "{}", number + 0.0),
            Node::List(items) => {
                text.push('[');
                items.into_iter().for_each(|item| write(text, item));
                text.push(']');
            }
            Node::Map(members) => {
                let mut sorted = members.to_vec();
                sorted.order_by_key(|member| member.key);
                text.push('{');
                for member in sorted {
                    *text += &json::write(member.key.into());
                    text.push(':');
                    write(text, member.value);
                }
                text.push('}');
            }
            scalar => *text += &json::write(scalar),
        }
        text.push(',');
    }
    let mut text = String::new();
    write(&mut text, value);
    text
}
