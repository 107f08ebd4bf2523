//! Strategic patches as people write them: every directive, in its place and out of it.

use serde_json::{Map, Value, json};

use super::Generator;
use crate::types::{Field, Shape};

type Members = Map<String, Value>;

impl Generator<'_> {
    pub(super) fn object_patch(&mut self, live: &Value, field: &Field) -> Value {
        let (mut patch, empty) = (Members::new(), Members::new());
        let members = live.as_object().unwrap_or(&empty);
        for _ in 0..=self.dice.below(3) {
            if self.budget == 0 {
                break;
            }
            self.budget -= 1;
            let existing = self.existing_member(members, None).filter(|_| !self.dice.one_in(5));
            let name = existing.unwrap_or_else(|| self.member_name(field));
            self.member_patch(&mut patch, &name, &live[&name], field.member(&name));
        }
        if self.dice.one_in(if field.retain_keys { 2 } else { 25 }) {
            let keys = self.retained_keys(members, &patch);
            patch.insert("$retainKeys".to_owned(), keys);
        }
        if self.dice.one_in(30) {
            patch.insert("$patch".to_owned(), self.directive());
        }
        if self.fault(60) {
            let malformed =
                ["$setElementOrder", "$deleteFromPrimitiveList", "$setElementOrders/a", "$other"];
            patch.insert((*self.dice.pick(&malformed)).to_owned(), self.anything(1));
        }
        Value::Object(patch)
    }

    fn member_patch(&mut self, patch: &mut Members, name: &str, live: &Value, field: &Field) {
        let value = match (self.dice.below(12), &field.shape) {
            (0, _) => Value::Null,
            (1, _) => self.value(field),
            (_, Shape::List(_)) => return self.list_patch(patch, name, live, field),
            (_, Shape::Struct(_) | Shape::Map(_)) => self.object_patch(live, field),
            _ if live.is_object() => self.object_patch(live, field),
            _ if live.is_array() => return self.list_patch(patch, name, live, field),
            _ => self.value(field),
        };
        patch.insert(name.to_owned(), value);
    }

    fn list_patch(&mut self, patch: &mut Members, name: &str, live: &Value, list: &Field) {
        let live = live.as_array().map_or(&[][..], Vec::as_slice);
        let mut items = Vec::new();
        for _ in 0..self.dice.below(5) {
            let item = self.item_patch(live, &items, list);
            items.push(item);
        }
        let of_scalars = matches!(list.item().shape, Shape::Scalar(_));
        if self.dice.one_in(if list.merge { 2 } else { 12 }) {
            let order = self.element_order(live, &items, list);
            patch.insert(format!("$setElementOrder/{name}"), order);
        }
        if self.dice.one_in(if of_scalars { 3 } else { 40 }) {
            let pool = live.iter().chain(&items);
            let doomed = pool.filter(|_| self.dice.one_in(3)).cloned().collect();
            let doomed = if self.fault(8) { self.anything(1) } else { doomed };
            patch.insert(format!("$deleteFromPrimitiveList/{name}"), doomed);
        }
        if !self.dice.one_in(6) {
            patch.insert(name.to_owned(), Value::Array(items));
        }
    }

    fn item_patch(&mut self, live: &[Value], earlier: &[Value], list: &Field) -> Value {
        let mut existing = (!live.is_empty() && !self.dice.one_in(3)).then(|| self.dice.pick(live));
        if !self.oddities.duplicates {
            let is_named =
                |item: &Value| earlier.iter().any(|e| list.key_of(e) == list.key_of(item));
            existing = existing.filter(|item| !is_named(item));
        }
        let item = match existing {
            Some(item) => item.clone(),
            None => self.new_item(list, &[live, earlier].concat()),
        };
        if !item.is_object() {
            return item;
        }
        let mut patch = match self.dice.below(16) {
            0 => return json!({"$patch": self.directive()}),
            1..4 => json!({"$patch": "delete"}),
            4..8 if existing.is_none() => return item,
            _ => {
                let mut field = list.item().clone();
                field.retain_keys = list.retain_keys;
                self.object_patch(&item, &field)
            }
        };
        if let Some(key) = list.merge_key.as_ref().filter(|_| !self.fault(30)) {
            patch[key] = item[key].clone();
        }
        patch
    }

    /// Mostly a valid order: the patch's items as they stand, with live and unknown ones between.
    fn element_order(&mut self, live: &[Value], items: &[Value], list: &Field) -> Value {
        if self.fault(12) {
            return self.anything(2);
        }
        let kept = items.iter().filter(|item| item.get("$patch").is_none());
        let mut keys: Vec<Value> = kept.map(|item| list.key_of(item).clone()).collect();
        let mut others: Vec<Value> = live.iter().map(|item| list.key_of(item).clone()).collect();
        others.push(self.new_key(list, live));
        for key in others {
            if !self.dice.one_in(3) && (self.oddities.duplicates || !keys.contains(&key)) {
                self.dice.insert(&mut keys, key);
            }
        }
        match self.dice.below(30) {
            0 => keys.clear(),
            1 => self.dice.shuffle(&mut keys),
            2 => drop(keys.pop()),
            _ => {}
        }
        let entry = |key| match &list.merge_key {
            Some(name) => json!({name: key}),
            None => key,
        };
        keys.into_iter().map(entry).collect()
    }

    fn retained_keys(&mut self, live: &Members, patch: &Members) -> Value {
        if self.fault(6) {
            return self.anything(2);
        }
        let mut keys: Vec<&String> = live.keys().chain(patch.keys()).collect();
        keys.sort();
        keys.dedup();
        keys.retain(|key| {
            let needed = patch.contains_key(*key) || *key == "name";
            !key.starts_with('$') && !self.dice.one_in(if needed { 20 } else { 2 })
        });
        json!(keys)
    }

    fn directive(&mut self) -> Value {
        match self.dice.below(8) {
            0 => json!("merge"),
            1 if self.oddities.faults => self.anything(1),
            1 | 2 => json!("delete"),
            _ => json!("replace"),
        }
    }
}
