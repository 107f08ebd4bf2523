//! Changes to a document, one at a time.

use serde_json::{Map, Value, json};

use super::Generator;
use crate::types::Field;

impl Generator<'_> {
    /// Changes something in this object or list. A scalar is drawn again.
    pub(super) fn edit_inside(&mut self, value: &mut Value, field: &Field) {
        match value {
            Value::Object(members) => self.edit_object(members, field, None),
            Value::Array(items) => self.edit_list(items, field),
            _ => *value = self.value(field),
        }
    }

    fn edit_object(&mut self, members: &mut Map<String, Value>, field: &Field, key: Option<&str>) {
        let Some(name) = self.existing_member(members, key) else {
            return self.add_member(members, field);
        };
        let member = field.member(&name);
        match self.dice.below(14) {
            0 | 1 => self.add_member(members, field),
            2 => drop(members.remove(&name)),
            3 => members[&name] = self.value(member),
            4 if self.oddities.nulls => members[&name] = Value::Null,
            5 if self.fault(8) => drop(members.insert("$patch".to_owned(), json!("replace"))),
            _ => self.edit_inside(&mut members[&name], member),
        }
    }

    /// The name of a member other than the merge key, more often of one that holds others.
    pub(super) fn existing_member(
        &mut self,
        members: &Map<String, Value>,
        key: Option<&str>,
    ) -> Option<String> {
        let mut names = Vec::new();
        for (name, value) in members {
            if !matches!(name.as_str(), "apiVersion" | "kind") && Some(name.as_str()) != key {
                let weight = if value.is_object() || value.is_array() { 3 } else { 1 };
                names.extend(std::iter::repeat_n(name, weight));
            }
        }
        // The order of a map depends on a cargo feature; a seed's case must not.
        names.sort();
        (!names.is_empty()).then(|| (*self.dice.pick(&names)).clone())
    }

    fn edit_list(&mut self, items: &mut Vec<Value>, list: &Field) {
        let at = self.dice.below(items.len().max(1));
        let choice = if items.is_empty() { 0 } else { self.dice.below(13) };
        match (choice, items.get_mut(at)) {
            (3 | 4, _) => drop(items.remove(at)),
            (5, _) => self.dice.shuffle(items),
            (6, _) => {
                let item = items.remove(at);
                self.dice.insert(items, item);
            }
            (7.., Some(Value::Object(item))) => {
                self.edit_object(item, list.item(), list.merge_key.as_deref());
            }
            (7.., Some(item)) if !list.merge => self.edit_inside(item, list.item()),
            _ => {
                let item = self.new_item(list, items);
                self.dice.insert(items, item);
            }
        }
        if list.merge && self.dice.one_in(3) {
            self.edit_list(items, list);
        }
    }
}
