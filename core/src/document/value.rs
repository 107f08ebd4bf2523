//! `serde_json::Value` in and out.

use serde_json::{Number, Value};

use super::limits::{MAX_DEPTH, too_deep};
use super::{Arena, Member, Node};
use crate::error::{Error, ErrorKind, Result};
use crate::path::Segment;

/// The tree of `value`, borrowing its strings.
pub fn read<'a>(arena: &'a Arena, value: &'a Value) -> Result<Node<'a>> {
    read_at_depth(arena, value, 0)
}

fn read_at_depth<'a>(arena: &'a Arena, value: &'a Value, depth: usize) -> Result<Node<'a>> {
    Ok(match value {
        Value::Null => Node::Null,
        Value::Bool(value) => Node::Bool(*value),
        Value::Number(number) => read_number(number)?,
        Value::String(text) => Node::Str(text),
        _ if depth == MAX_DEPTH => return Err(too_deep()),
        Value::Array(values) => read_list(arena, values, depth)?,
        Value::Object(values) => {
            let mut members = arena.vec(values.len());
            for (key, value) in values {
                let value = read_at_depth(arena, value, depth + 1).map_err(|e| e.within(&**key))?;
                members.push(Member { key, value });
            }
            arena.finish_map(members).into()
        }
    })
}

pub(super) fn read_list<'a>(
    arena: &'a Arena,
    values: &'a [Value],
    depth: usize,
) -> Result<Node<'a>> {
    let mut items = arena.vec(values.len());
    for (index, item) in values.iter().enumerate() {
        items.push(read_at_depth(arena, item, depth + 1).map_err(|e| e.within(index))?);
    }
    Ok(arena.finish_list(items).into())
}

fn read_number(number: &Number) -> Result<Node<'static>> {
    match (number.as_i64(), number.as_f64()) {
        (Some(int), _) => Ok(Node::Int(int)),
        (None, Some(float)) if number.is_f64() => Ok(Node::Float(float)),
        _ => Err(integer_out_of_range()),
    }
}

/// The error for a host language's integer that Kubernetes would round.
pub fn integer_out_of_range() -> Error {
    let message =
        "the integer does not fit 64 signed bits, so Kubernetes would round it; use a string";
    Error::new(ErrorKind::InvalidValue, message)
}

/// The step to the list item with these key fields.
pub(crate) fn key_segment<'a>(fields: impl IntoIterator<Item = Member<'a>>) -> Segment {
    Segment::Key(fields.into_iter().map(|field| (field.key.into(), write(field.value))).collect())
}

/// An owned copy of `node`.
pub fn write(node: Node<'_>) -> Value {
    match node {
        Node::Null => Value::Null,
        Node::Bool(value) => value.into(),
        Node::Int(value) => value.into(),
        Node::Float(value) => value.into(),
        Node::Str(text) => text.into(),
        Node::List(list) => list.into_iter().map(write).collect(),
        Node::Map(map) => map.into_iter().map(|member| (member.key, write(member.value))).collect(),
    }
}
