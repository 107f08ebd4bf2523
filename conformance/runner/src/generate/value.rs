//! New values. They come from small pools, so that separate documents often agree.

use serde_json::{Map, Value, json};

use super::Generator;
use crate::types::{Field, Shape};

const WORDS: [&str; 8] = ["a", "b", "c", "d", "e", "10", "9", "B"];
const ODD_WORDS: [&str; 8] = ["", "a/b", "~1", "é😀", "<&>", "\"\\\n", "true", "a.b"];

impl Generator<'_> {
    pub(super) fn value(&mut self, field: &Field) -> Value {
        if self.fault(25) {
            return self.anything(2);
        }
        match &field.shape {
            Shape::Any => self.anything(2),
            Shape::Scalar(name) => self.scalar(name),
            Shape::List(_) => Value::Array(self.items(field)),
            Shape::Map(_) | Shape::Struct(_) => Value::Object(self.members(field)),
        }
    }

    pub(super) fn members(&mut self, field: &Field) -> Map<String, Value> {
        let mut members = Map::new();
        let count = if self.dice.one_in(12) { 0 } else { 1 + self.dice.below(3) };
        for _ in 0..count {
            if self.budget > 0 {
                self.add_member(&mut members, field);
            }
        }
        members
    }

    pub(super) fn add_member(&mut self, members: &mut Map<String, Value>, field: &Field) {
        self.budget = self.budget.saturating_sub(1);
        let name = self.member_name(field);
        let is_null = self.oddities.nulls && self.dice.one_in(6);
        let value = if is_null { Value::Null } else { self.value(field.member(&name)) };
        members.entry(name).or_insert(value);
    }

    pub(super) fn member_name(&mut self, field: &Field) -> String {
        let Some(definition) = field.definition().filter(|found| !found.fields.is_empty()) else {
            return self.word().to_owned();
        };
        let fields = &definition.fields;
        let index = match self.dice.below(6) {
            0..4 if !definition.strategic.is_empty() => *self.dice.pick(&definition.strategic),
            // The first few fields come up often, so that two writers meet in them.
            0..5 if self.dice.one_in(2) => self.dice.below(fields.len().min(3)),
            _ => self.dice.below(fields.len()),
        };
        let name = &fields[index].name;
        match (self.fault(20), self.dice.one_in(4)) {
            (true, true) => name.to_uppercase(),
            (true, false) => "unknown".to_owned(),
            // These two say which schema applies.
            _ if definition.api_version.is_some() && name == "kind" => "metadata".to_owned(),
            _ => name.clone(),
        }
    }

    fn items(&mut self, list: &Field) -> Vec<Value> {
        let long = list.merge && self.oddities.long_lists && self.dice.one_in(2);
        let count = if long { 11 + self.dice.below(20) } else { self.dice.below(5) };
        let mut items = Vec::new();
        for _ in 0..count {
            let item = self.new_item(list, &items);
            items.push(item);
        }
        items
    }

    /// An item whose key differs from those of the others, unless duplicates are wanted.
    pub(super) fn new_item(&mut self, list: &Field, others: &[Value]) -> Value {
        if !list.merge || self.fault(40) {
            return self.value(list.item());
        }
        let key = if self.oddities.duplicates && !others.is_empty() && self.dice.one_in(3) {
            list.key_of(self.dice.pick(others)).clone()
        } else {
            self.new_key(list, others)
        };
        let Some(name) = &list.merge_key else {
            return key;
        };
        let mut item = self.members(list.item());
        if self.oddities.duplicates && *name == "containerPort" || *name == "port" {
            item.insert("protocol".to_owned(), json!(self.dice.pick(&["TCP", "UDP"])));
        }
        item.insert(name.clone(), key);
        Value::Object(item)
    }

    pub(super) fn new_key(&mut self, list: &Field, others: &[Value]) -> Value {
        if self.fault(30) {
            return self.anything(1);
        }
        let key_field =
            list.merge_key.as_ref().map_or(list.item(), |name| list.item().member(name));
        let is_number = matches!(&key_field.shape, Shape::Scalar(name) if name.starts_with("int"));
        let mut number = self.dice.below(WORDS.len());
        loop {
            let key = match WORDS.get(number) {
                _ if is_number => json!(number + 6),
                Some(word) => json!(word),
                None => json!(format!("k{number}")),
            };
            if others.iter().all(|other| *list.key_of(other) != key) {
                return key;
            }
            number += 1 + self.dice.below(4);
        }
    }

    pub(super) fn word(&mut self) -> &'static str {
        let words = if self.dice.one_in(10) { &ODD_WORDS[..] } else { &WORDS[..4] };
        self.dice.pick::<&str>(words)
    }

    fn scalar(&mut self, name: &str) -> Value {
        match name {
            "bool" => json!(self.dice.one_in(2)),
            "int64" if self.oddities.big_integers => self.big_integer(),
            "int" | "int32" | "int64" => json!(self.dice.below(4)),
            "float64" => json!(self.dice.pick(&[0.5, 1.0, 1e21])),
            "IntOrString" => self.dice.pick(&[json!(1), json!("1"), json!("25%")]).clone(),
            "Quantity" => json!(self.dice.pick(&["1", "500m", "0.5", "1Gi"])),
            "Time" => json!(format!("2024-01-0{}T00:00:00Z", 1 + self.dice.below(3))),
            "MicroTime" => json!(format!("2024-01-01T00:00:00.00000{}Z", self.dice.below(3))),
            "Duration" => json!(self.dice.pick(&["1s", "1m0s"])),
            "bytes" => json!(self.dice.pick(&["", "YQ==", "Yg=="])),
            _ => json!(self.word()),
        }
    }

    fn big_integer(&mut self) -> Value {
        json!(self.dice.pick(&[1 << 53, (1 << 53) + 1, i64::MAX - 1, i64::MAX, i64::MIN]))
    }

    /// Any JSON, at most `depth` containers deep.
    pub fn anything(&mut self, depth: usize) -> Value {
        let count = self.dice.below(3);
        match self.dice.below(if depth == 0 { 5 } else { 9 }) {
            0 => json!(self.word()),
            1 if self.oddities.big_integers => self.big_integer(),
            1 => json!(6 + self.dice.below(5)),
            2 => json!(self.dice.pick(&[1.5, 7.0, -0.25])),
            3 if self.oddities.nulls || self.oddities.faults => Value::Null,
            3 | 4 => json!(self.dice.one_in(2)),
            5 | 6 => (0..count).map(|_| self.anything(depth - 1)).collect(),
            _ => (0..count).map(|_| (self.word(), self.anything(depth - 1))).collect(),
        }
    }
}
