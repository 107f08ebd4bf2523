//! What a field that the schema lacks was probably meant to be.

use std::collections::VecDeque;

use crate::document::Node;
use crate::document::hash::HashSet;
use crate::path::{Path, Printable};
use crate::schema::{ObjectType, Schema, Shape};
use crate::spelling::nearest;

/// The containers of a CronJob are this many levels below its top.
const DEEPEST_HOME: usize = 6;
/// Keeps the search short in a custom resource that has thousands of types.
const MOST_TYPES_SEARCHED: usize = 200;
/// The same for a type that has thousands of fields.
const MOST_FIELDS_SEARCHED: usize = 128;

/// The values around an unknown field, from the object that holds it out to the root.
pub(crate) struct Surroundings<'s> {
    pub(crate) schema: &'s Schema,
    /// `None` for a list or an untyped value.
    pub(crate) types: Vec<Option<&'s ObjectType>>,
    /// The path of the value at a position in `types`.
    pub(crate) path: &'s dyn Fn(usize) -> Path,
}

impl Surroundings<'_> {
    /// Advice for the field `name`: another spelling, another place, or failing those its removal.
    pub(crate) fn cure(&self, name: &str, value: Node<'_>) -> String {
        let holder = self.types.first().into_iter().flatten();
        let declared = holder.flat_map(|object| object.fields.names_like(name));
        if let Some(similar) = nearest(name, declared) {
            format!("did you mean `{}`?", Printable(similar))
        } else if let Some(home) = self.home(name, value) {
            format!("did you mean to indent it under {home}?")
        } else {
            "remove it, or load a schema that has it".to_owned()
        }
    }

    /// The nearest place of a field of this name that could hold `value`: one level in, further out,
    /// deeper in, or failing that in another branch of the object.
    fn home(&self, name: &str, value: Node<'_>) -> Option<String> {
        let declares = |object: &ObjectType| {
            object.field(name).is_some_and(|it| could_hold(&self.schema.ty(it.ty).shape, value))
        };
        let above = || {
            let path = (self.path)(self.types.iter().position(|ty| ty.is_some_and(declares))?);
            Some(if path.is_empty() { "the top level".into() } else { path.to_string() })
        };
        self.below(0, 1, &declares).or_else(above).or_else(|| {
            (0..self.types.len()).find_map(|start| self.below(start, DEEPEST_HOME, &declares))
        })
    }

    /// The first object type that is `wanted` within so many `levels` below `start`, nearest first.
    fn below(
        &self,
        start: usize,
        levels: usize,
        wanted: &dyn Fn(&ObjectType) -> bool,
    ) -> Option<String> {
        let mut queue = VecDeque::from([(self.types[start]?, String::new(), 0)]);
        let mut seen = HashSet::default();
        while let Some((object, path, level)) = queue.pop_front().filter(|next| next.2 < levels) {
            let fields = object.fields.iter().take(MOST_FIELDS_SEARCHED);
            for field in fields.filter(|field| field.name != "status") {
                let (ty, is_list) = match &self.schema.ty(field.ty).shape {
                    Shape::List(list) => (list.item, true),
                    _ => (field.ty, false),
                };
                let Shape::Object(inner) = &self.schema.ty(ty).shape else { continue };
                if seen.len() == MOST_TYPES_SEARCHED {
                    return None;
                }
                let path = format!("{path}.{}", Printable(&field.name));
                if wanted(inner) {
                    let item = if is_list { "an item of " } else { "" };
                    return Some(format!("{item}{}{path}", (self.path)(start)));
                }
                if seen.insert(ty) {
                    queue.push_back((inner, if is_list { path + "[*]" } else { path }, level + 1));
                }
            }
        }
        None
    }
}

fn could_hold(shape: &Shape, value: Node<'_>) -> bool {
    match (shape, value) {
        (Shape::Any { .. }, _) | (_, Node::Null) => true,
        (Shape::List(_), Node::List(_)) | (Shape::Object(_), Node::Map(_)) => true,
        (shape, value) => matches!(shape, Shape::Scalar(_)) && !value.is_container(),
    }
}
