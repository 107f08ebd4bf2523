//! Each Go scalar type: what it accepts, and how it writes itself.

use std::convert::Infallible;

use base64::Engine;
use base64::engine::general_purpose::{GeneralPurpose, PAD};

use crate::document::{Arena, Node, json};
use crate::error::{Error, ErrorKind, Result};
use crate::quantity::{self, Precision};
use crate::schema::Scalar;

/// Go ignores the unused bits of the last character.
pub(crate) const BASE64: GeneralPurpose =
    GeneralPurpose::new(&base64::alphabet::STANDARD, PAD.with_decode_allow_trailing_bits(true));

#[cold]
pub(crate) fn wrong_type(expected: &str, found: Node<'_>) -> Error {
    invalid(format!("expected {expected}, but found {}", found.type_name()))
}

#[cold]
fn invalid(message: impl Into<String>) -> Error {
    Error::new(ErrorKind::InvalidValue, message)
}

/// Refuses a value that a server could not decode as this type.
pub(crate) fn check_scalar<'a>(arena: &'a Arena, scalar: Scalar, node: Node<'a>) -> Result<()> {
    canonical(arena, scalar, node).map(drop)
}

/// Null reads as the type's zero value.
pub(super) fn canonical<'a>(arena: &'a Arena, scalar: Scalar, node: Node<'a>) -> Result<Node<'a>> {
    match (scalar, whole(node)) {
        (Scalar::Quantity, _) => quantity(arena, node, Precision::Nano),
        (_, Node::Null) => Ok(zero(scalar)),
        (
            Scalar::String | Scalar::Formatted | Scalar::IntOrString | Scalar::Duration,
            Node::Str(_),
        )
        | (Scalar::Boolean, Node::Bool(_)) => Ok(node),
        (Scalar::Int32 | Scalar::IntOrString, Node::Int(int)) if i32::try_from(int).is_err() => {
            Err(invalid("the integer does not fit in this field's 32 bits"))
        }
        (Scalar::Int32 | Scalar::Int64 | Scalar::IntOrString, int @ Node::Int(_)) => Ok(int),
        (Scalar::Number, number @ (Node::Int(_) | Node::Float(_))) => Ok(number),
        (Scalar::Bytes, Node::Str(text)) => bytes(arena, text),
        (Scalar::Time, Node::Str(text)) => time(arena, text),
        (Scalar::MicroTime, Node::Str(text)) => micro_time(arena, text),
        (Scalar::String | Scalar::Formatted | Scalar::Duration, _) => {
            let cure = format!("quote the value, which is {}", node.type_name());
            Err(invalid("expected a string").with_cure(cure))
        }
        (Scalar::Bytes, _) => Err(wrong_type("base64 text", node)),
        (Scalar::Time | Scalar::MicroTime, _) => Err(wrong_type("a time in a string", node)),
        (Scalar::Boolean, _) => Err(wrong_type("a boolean", node)),
        (Scalar::Int32 | Scalar::Int64, _) => Err(wrong_type("an integer", node)),
        (Scalar::IntOrString, _) => Err(wrong_type("an integer or a string", node)),
        (Scalar::Number, _) => Err(wrong_type("a number", node)),
    }
}

fn zero(scalar: Scalar) -> Node<'static> {
    match scalar {
        Scalar::String | Scalar::Formatted => Node::Str(""),
        Scalar::Boolean => Node::Bool(false),
        Scalar::Int32 | Scalar::Int64 | Scalar::Number | Scalar::IntOrString => Node::Int(0),
        Scalar::Quantity => Node::Str("0"),
        Scalar::Duration => Node::Str("0s"),
        Scalar::Bytes | Scalar::Time | Scalar::MicroTime => Node::Null,
    }
}

/// Go writes the float `1.0` as `1`, which then reads as an integer.
fn whole(node: Node<'_>) -> Node<'_> {
    const LIMIT: f64 = i64::MAX as f64;
    match node {
        Node::Float(float) if float.fract() == 0.0 && float.abs() < LIMIT => {
            Node::Int(float as i64)
        }
        _ => node,
    }
}

pub(super) fn with_whole_numbers<'a>(arena: &'a Arena, node: Node<'a>) -> Node<'a> {
    let inner = |node| Ok::<_, Infallible>(Some(with_whole_numbers(arena, node)));
    let Ok(edited) = match node {
        _ if node.is_verbatim() => Ok(node),
        Node::List(list) => arena.edit_list(list, |_, item| inner(item)).map(Node::List),
        Node::Map(map) => arena.edit_map(map, |_, value| inner(value)).map(Node::Map),
        _ => Ok(whole(node)),
    };
    edited
}

/// `original` itself when `text` spells it, so that the result can share its parent.
fn respelled<'a>(arena: &'a Arena, original: &'a str, text: &str) -> Node<'a> {
    Node::Str(if text == original { original } else { arena.str(text) })
}

pub(super) fn quantity<'a>(
    arena: &'a Arena,
    node: Node<'a>,
    precision: Precision,
) -> Result<Node<'a>> {
    let text = match node {
        Node::Null => return Ok(zero(Scalar::Quantity)),
        Node::Str(text) => text,
        Node::Int(_) | Node::Float(_) => arena.str(&json::write(node)),
        _ => return Err(wrong_type("a quantity", node)),
    };
    let canonical = quantity::canonical(text.trim(), precision).map_err(|problem| {
        invalid(format!("{problem}; write a number and a suffix, as in 500m, 1.5Gi or 2e3"))
    })?;
    Ok(respelled(arena, text, &canonical))
}

fn bytes<'a>(arena: &'a Arena, text: &'a str) -> Result<Node<'a>> {
    let decoded = BASE64.decode(text).or_else(|_| BASE64.decode(text.replace(['\r', '\n'], "")));
    let decoded =
        decoded.map_err(|_| invalid("illegal base64 data; encode the value as base64"))?;
    Ok(respelled(arena, text, &BASE64.encode(decoded)))
}

/// In UTC and whole seconds. Go's zero time is null.
fn time<'a>(arena: &'a Arena, text: &'a str) -> Result<Node<'a>> {
    let utc = crate::time::Time::parse(text).ok_or_else(|| {
        invalid("the time is not in the form of RFC 3339; write it as 2006-01-02T15:04:05Z")
    })?;
    const ZERO: &str = "0001-01-01T00:00:00Z";
    // Only a time in UTC and whole seconds is this short, and that is how a server writes it.
    if text.len() == ZERO.len() && text != ZERO {
        return Ok(text.into());
    }
    Ok(match &*utc.to_string() {
        ZERO => Node::Null,
        utc => respelled(arena, text, utc),
    })
}

fn micro_time<'a>(arena: &'a Arena, text: &'a str) -> Result<Node<'a>> {
    let fraction = text.split_once(['.', ',']).map_or("", |(_, rest)| rest);
    let micros = &fraction[..fraction.bytes().take_while(u8::is_ascii_digit).count()];
    if micros.len() != 6 {
        return Err(invalid(
            "the time needs six decimals; write it as 2006-01-02T15:04:05.000000Z",
        ));
    }
    let Node::Str(seconds) = time(arena, text)? else { return Ok(Node::Null) };
    Ok(respelled(arena, text, &format!("{}.{micros}Z", seconds.trim_end_matches('Z'))))
}
