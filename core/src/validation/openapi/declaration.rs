//! What a rule sees of a schema: the types of its values, and how large they can be.

use std::sync::Arc;

use super::structural::{Counts, Limits};
use super::{JsonType, Structural};
use crate::cel::{Declaration, MAX_STRING_BYTES, Shape, Type};
use crate::sort::Sort;

/// A character of `maxLength` can take this many bytes.
const BYTES_PER_CHARACTER: u64 = 4;
const MAX_NAME_LENGTH: u64 = 253;
/// The shortest JSON text of a string, a list or an object.
const EMPTY: u64 = 2;

impl Structural {
    pub(crate) fn declaration(&self) -> &Arc<Declaration> {
        // Making the children's first keeps the large frames below out of a deep recursion.
        if self.declaration.get().is_none() {
            for (_, property) in &self.properties {
                property.declaration();
            }
            for element in [&self.items, &self.additional].into_iter().flatten() {
                element.declaration();
            }
        }
        self.own_declaration()
    }

    fn own_declaration(&self) -> &Arc<Declaration> {
        self.declaration
            .get_or_init(|| Arc::new(Declaration { nullable: self.nullable, ..self.declare() }))
    }

    fn declare(&self) -> Declaration {
        if self.int_or_string {
            let max_size = self.max_text_bytes().unwrap_or(MAX_STRING_BYTES);
            return Declaration { bounded_since: 34, ..sized(Shape::IntOrString, 1, max_size) };
        }
        match (self.ty, &self.items, self.values()) {
            (Some(JsonType::Boolean), ..) => sized(Shape::Leaf(Type::Bool), "true".len() as u64, 0),
            (Some(JsonType::Integer), ..) => sized(Shape::Leaf(Type::Int), 1, 0),
            (Some(JsonType::Number), ..) => sized(Shape::Leaf(Type::Double), 1, 0),
            (Some(JsonType::String), ..) => self.declare_string(),
            (Some(JsonType::Array), Some(items), _) => self.declare_list(items.declaration()),
            (Some(JsonType::Object), _, Some(values)) => self.declare_map(values.declaration()),
            (Some(JsonType::Object), ..) => self.declare_object(),
            (Some(JsonType::Array) | None, ..) => Declaration::of(Shape::Untyped),
        }
    }

    fn most(&self, counts: fn(&Limits) -> Counts) -> Option<u64> {
        Some(counts(self.limits.as_ref()?).most?.try_into().unwrap_or(0))
    }

    fn max_text_bytes(&self) -> Option<u64> {
        Some(self.most(|it| it.length)?.saturating_mul(BYTES_PER_CHARACTER))
    }

    /// The lengths of the formats are those that a server assumes, with their quotes.
    fn declare_string(&self) -> Declaration {
        match &*self.format {
            "duration" => sized(Shape::Leaf(Type::Duration), 3, 32),
            "date" => sized(Shape::Date, 12, 12),
            "date-time" => sized(Shape::Leaf(Type::Timestamp), 21, 32),
            "byte" => sized(
                Shape::Leaf(Type::Bytes),
                EMPTY,
                self.most(|it| it.length).unwrap_or(MAX_STRING_BYTES),
            ),
            _ => {
                let choices = self.limits.iter().flat_map(|limits| &limits.choices);
                let longest_choice = choices.map(|choice| choice.len() as u64).max();
                let max_size = self.max_text_bytes().or(longest_choice);
                sized(Shape::Leaf(Type::String), EMPTY, max_size.unwrap_or(MAX_STRING_BYTES))
            }
        }
    }

    fn declare_list(&self, items: &Arc<Declaration>) -> Declaration {
        // Each item takes a comma too.
        let fitting = MAX_STRING_BYTES / (items.min_bytes + 1);
        let shape = Shape::List { items: items.clone(), list_type: self.list_type.clone() };
        sized(shape, EMPTY, self.most(|it| it.items).unwrap_or(fitting))
    }

    /// A server counts the keys as empty.
    fn declare_map(&self, values: &Arc<Declaration>) -> Declaration {
        // Each value takes a key of two letters, its quotes, a colon and a comma.
        let fitting = MAX_STRING_BYTES / (values.min_bytes + 6);
        let keys = Arc::new(Declaration::of(Shape::Leaf(Type::String)));
        let shape = Shape::Map { keys, values: values.clone() };
        sized(shape, EMPTY, self.most(|it| it.properties).unwrap_or(fitting))
    }

    fn declare_object(&self) -> Declaration {
        let implied = self.implied_fields();
        let is_implied = |name: &str| implied.iter().any(|(known, _)| *known == name);
        let declared = self.properties.iter().filter(|(name, _)| !is_implied(name));
        let declared = declared.map(|(name, property)| (&**name, property.declaration().clone()));
        let mut object = sized(Shape::object(declared.chain(implied.clone())), EMPTY, 0);
        let mut required: Vec<_> = self.limits.iter().flat_map(|it| &it.required).collect();
        required.order();
        required.dedup();
        for name in required {
            let has_default =
                !is_implied(name) && self.property(name).is_some_and(|it| it.has_default);
            if let Some(field) = object.field(name).filter(|it| it.has_type() && !has_default) {
                // With the quotes of its name, a colon and a comma.
                object.min_bytes += name.len() as u64 + field.min_bytes + 4;
            }
        }
        object
    }

    /// The rules of a resource always see its type and its name. Unless the schema declares all of
    /// those, they see nothing else of its metadata.
    fn implied_fields(&self) -> Vec<(&'static str, Arc<Declaration>)> {
        let metadata = self.property("metadata");
        let in_metadata = |name| metadata.and_then(|it| it.property(name));
        let is_string = |it: Option<&Self>| it.is_some_and(|it| it.ty == Some(JsonType::String));
        let declares_all =
            ["apiVersion", "kind"].map(|it| self.property(it)).into_iter().all(is_string)
                && ["name", "generateName"].map(in_metadata).into_iter().all(is_string);
        if !self.is_resource || declares_all {
            return Vec::new();
        }
        let name = |key, longest: u64| {
            let stated = in_metadata(key).and_then(|it| it.most(|limits| limits.length));
            let max_size = stated.unwrap_or(longest).min(longest) * BYTES_PER_CHARACTER;
            let name = sized(Shape::Leaf(Type::String), EMPTY, max_size);
            (key, Arc::new(Declaration { bounded_since: 37, ..name }))
        };
        let names = [name("name", MAX_NAME_LENGTH), name("generateName", MAX_NAME_LENGTH - 1)];
        let text = Arc::new(sized(Shape::Leaf(Type::String), EMPTY, MAX_STRING_BYTES));
        let metadata = Arc::new(sized(Shape::object(names), EMPTY, 0));
        vec![("apiVersion", text.clone()), ("kind", text), ("metadata", metadata)]
    }
}

fn sized(shape: Shape, min_bytes: u64, max_size: u64) -> Declaration {
    Declaration { min_bytes, max_size, ..Declaration::of(shape) }
}
