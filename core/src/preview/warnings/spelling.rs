//! `unknown-field`, with what was probably meant.

use std::collections::VecDeque;

use super::Context;
use crate::document::Node;
use crate::document::hash::HashSet;
use crate::patch::strategic::directive;
use crate::path::Printable;
use crate::preview::cursor::Cursor;
use crate::schema::{ObjectType, Shape};

/// Longer names are no slip of the fingers, and comparing them would be slow.
const LONGEST_NAME: usize = 64;
/// The containers of a CronJob are this many levels below its top.
const DEEPEST_HOME: usize = 6;
/// Keeps the search short in a custom resource that has thousands of types.
const MOST_TYPES_SEARCHED: usize = 200;

pub(super) fn unknown_field(Context { write, cursor, .. }: &Context<'_, '_>) -> Option<String> {
    let (parent, name) = (cursor.parent?, cursor.step.name()?);
    let object = parent.object().filter(|object| object.values.is_none() || object.prunes)?;
    if cursor.field.is_some() || cursor.values.body.is_none() || cursor.values.after.is_some() {
        return None;
    }
    let cure = if directive::is_directive(name) {
        "only a strategic patch reads directives".to_owned()
    } else if let Some(similar) = similar_name(object, name) {
        format!("did you mean `{}`?", Printable(similar))
    } else if let Some(home) = home(parent, name, cursor.values.body?) {
        format!("did you mean to indent it under {home}?")
    } else {
        "remove it, or load a schema that has it".to_owned()
    };
    // A refusal states the problem itself.
    if write.refused {
        return Some(cure);
    }
    Some(format!("the schema has no such field, so it is not stored; {cure}"))
}

/// The nearest declared name, whatever its case and separators, within one slip in four letters.
fn similar_name<'a>(object: &'a ObjectType, name: &str) -> Option<&'a str> {
    let letters = |name: &str| name.replace(['_', '-'], "").to_ascii_lowercase();
    let name = letters(Some(name).filter(|name| name.len() <= LONGEST_NAME)?);
    let candidates = object.fields.iter().filter(|field| field.name.len() <= LONGEST_NAME);
    let distances = candidates.map(|f| (strsim::osa_distance(&name, &letters(&f.name)), &*f.name));
    distances.min().filter(|&(distance, _)| distance <= name.len().div_ceil(4)).map(|found| found.1)
}

/// The nearest place of a field of this name that could hold `value`: one level in, further out,
/// deeper in, or failing that in another branch of the object.
fn home(parent: &Cursor<'_, '_>, name: &str, value: Node<'_>) -> Option<String> {
    let schema = parent.schema;
    let declares = |object: &ObjectType| {
        object.field(name).is_some_and(|field| could_hold(&schema.ty(field.ty).shape, value))
    };
    let outwards = || std::iter::successors(Some(parent), |cursor| cursor.parent);
    let above = || {
        let home = outwards().find(|cursor| cursor.object().is_some_and(declares))?;
        Some(if home.parent.is_some() { home.path().to_string() } else { "the top level".into() })
    };
    below(parent, 1, &declares)
        .or_else(above)
        .or_else(|| outwards().find_map(|cursor| below(cursor, DEEPEST_HOME, &declares)))
}

/// The first object type that is `wanted` within so many `levels` below `start`, nearest first.
fn below(
    start: &Cursor<'_, '_>,
    levels: usize,
    wanted: &dyn Fn(&ObjectType) -> bool,
) -> Option<String> {
    let mut queue = VecDeque::from([(start.object()?, String::new(), 0)]);
    let mut seen = HashSet::default();
    while let Some((object, path, level)) = queue.pop_front().filter(|next| next.2 < levels) {
        for field in object.fields.iter().filter(|field| field.name != "status") {
            let (ty, is_list) = match &start.schema.ty(field.ty).shape {
                Shape::List(list) => (list.item, true),
                _ => (field.ty, false),
            };
            let Shape::Object(inner) = &start.schema.ty(ty).shape else { continue };
            if seen.len() == MOST_TYPES_SEARCHED {
                return None;
            }
            let path = format!("{path}.{}", Printable(&field.name));
            if wanted(inner) {
                let item = if is_list { "an item of " } else { "" };
                return Some(format!("{item}{}{path}", start.path()));
            }
            if seen.insert(ty) {
                queue.push_back((inner, if is_list { path + "[*]" } else { path }, level + 1));
            }
        }
    }
    None
}

fn could_hold(shape: &Shape, value: Node<'_>) -> bool {
    match (shape, value) {
        (Shape::Any { .. }, _) | (_, Node::Null) => true,
        (Shape::List(_), Node::List(_)) | (Shape::Object(_), Node::Map(_)) => true,
        (shape, value) => matches!(shape, Shape::Scalar(_)) && !value.is_container(),
    }
}
