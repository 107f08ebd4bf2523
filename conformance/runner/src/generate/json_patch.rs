//! JSON patches whose pointers mostly lead somewhere.

use serde_json::{Value, json};

use super::Generator;

const OPS: [&str; 6] = ["add", "remove", "replace", "move", "copy", "test"];
const ODD_INDICES: [&str; 8] = ["-", "-1", "-2", "+0", "00", "99", "x", ""];

impl Generator<'_> {
    /// An RFC 6902 patch for the document.
    pub fn json_patch(&mut self, object: &Value) -> Value {
        let mut operations: Vec<Value> = Vec::new();
        for _ in 0..self.dice.below(5) {
            let op = *self.dice.pick(&OPS);
            let (mut path, found) = self.pointer(object);
            // Coming back to an earlier place shows what the earlier operation left there.
            if let Some(earlier) = operations.last().filter(|_| self.dice.one_in(4)) {
                let below = *self.dice.pick(&["", "", "/a", "/0"]);
                path = format!("{}{below}", earlier["path"].as_str().unwrap_or_default());
            }
            let mut operation = json!({"op": op, "path": path});
            match op {
                "move" | "copy" => operation["from"] = json!(self.pointer(object).0),
                "test" if !self.dice.one_in(5) => operation["value"] = found.clone(),
                "remove" => {}
                _ => operation["value"] = self.anything(2),
            }
            if self.fault(8) {
                let name = *self.dice.pick(&["op", "path", "from", "value"]);
                operation[name] = self.anything(1);
                if let Some(members) = operation.as_object_mut().filter(|_| self.dice.one_in(2)) {
                    members.remove(name);
                }
            }
            operations.push(if self.fault(60) { self.anything(1) } else { operation });
        }
        Value::Array(operations)
    }

    /// A pointer, and the value that it leads to.
    fn pointer<'v>(&mut self, mut value: &'v Value) -> (String, &'v Value) {
        let mut pointer = String::new();
        if self.dice.one_in(60) {
            return (pointer, value);
        }
        loop {
            let token = match value {
                Value::Array(items) if items.is_empty() || self.dice.one_in(6) => {
                    value = items.last().unwrap_or(&Value::Null);
                    (*self.dice.pick(&ODD_INDICES)).to_owned()
                }
                Value::Array(items) => {
                    let index = self.dice.below(items.len());
                    value = &items[index];
                    index.to_string()
                }
                _ => {
                    let existing =
                        value.as_object().and_then(|members| self.existing_member(members, None));
                    let name = existing.filter(|_| !self.dice.one_in(10));
                    let name = name.unwrap_or_else(|| self.word().to_owned());
                    value = &value[&name];
                    name.replace('~', "~0").replace('/', "~1")
                }
            };
            pointer = format!("{pointer}/{token}");
            let is_leaf = !value.is_object() && !value.is_array();
            if self.dice.one_in(4) || is_leaf && !self.fault(10) {
                break;
            }
        }
        if self.fault(30) {
            pointer.remove(0);
        }
        (pointer, value)
    }
}
