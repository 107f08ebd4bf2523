//! The constraints on numbers.

use std::cmp::Ordering;

use super::structural::Bound;
use super::violation::{Side, Violation};
use super::{JsonType, Structural};
use crate::document::Node;
use crate::validation::Field;

pub(super) fn check<'a>(
    schema: &'a Structural,
    field: Field<'a>,
    fail: &mut dyn FnMut(Violation<'a>),
) {
    // From 1.36, the value and each limit must fit the type and the format.
    let fits = |number| !field.is_since(36) || is_in_range(schema, number);
    if !fits(field.value) {
        fail(Violation::Range("value"));
    }
    let Some(limits) = &schema.limits else { return };
    // A limit that does not fit refuses every value, and is still compared with it, as a float.
    let mut compared = |keyword, limit| match field.value {
        value if fits(Node::Float(limit)) => value,
        value => {
            fail(Violation::Range(keyword));
            value.as_int().map_or(value, |number| Node::Float(number as f64))
        }
    };
    let broken = [
        limits.multiple_of.and_then(|factor| {
            let value = compared("multipleOf", factor);
            (!is_multiple(value, factor)).then_some(Violation::MultipleOf(factor))
        }),
        limits.minimum.and_then(|it| breach(compared("minimum", it.limit), Side::Minimum, it)),
        limits.maximum.and_then(|it| breach(compared("maximum", it.limit), Side::Maximum, it)),
    ];
    broken.into_iter().flatten().for_each(fail);
}

fn breach(value: Node<'_>, side: Side, mut bound: Bound) -> Option<Violation<'static>> {
    let order = match value {
        Node::Int(number) => {
            let limit = to_integer(bound.limit);
            bound.limit = limit as f64;
            number.cmp(&limit)
        }
        Node::Float(number) => number.partial_cmp(&bound.limit)?,
        _ => return None,
    };
    breaks(side, bound, order).then_some(Violation::Bound(side, bound))
}

/// `order` is that of the value to the limit.
fn breaks(side: Side, bound: Bound, order: Ordering) -> bool {
    match order {
        Ordering::Equal => bound.is_exclusive,
        Ordering::Less => side == Side::Minimum,
        Ordering::Greater => side == Side::Maximum,
    }
}

/// To judge an integer, a server cuts the fraction off a limit. One that 64 bits cannot hold, even
/// 2^63 - 1 once it is a float, becomes the smallest integer on amd64.
fn to_integer(limit: f64) -> i64 {
    if limit >= i64::MAX as f64 { i64::MIN } else { limit as i64 }
}

fn is_multiple(value: Node<'_>, factor: f64) -> bool {
    match value {
        Node::Float(number) if factor < 1.0 => factor > 0.0 && is_whole(1.0 / factor * number),
        Node::Float(number) => is_whole(number / factor),
        Node::Int(number) => to_integer(factor) > 0 && number % to_integer(factor) == 0,
        _ => true,
    }
}

fn is_in_range(schema: &Structural, value: Node<'_>) -> bool {
    match (schema.ty, &*schema.format, value) {
        (Some(JsonType::Integer), "int32", Node::Int(number)) => i32::try_from(number).is_ok(),
        (Some(JsonType::Integer), format, Node::Float(number)) => {
            // The smallest integer of 64 bits is rounded past itself when a server prints the float.
            let in_range = match format {
                "int32" => (i32::MIN.into()..=i32::MAX.into()).contains(&number),
                _ => number.abs() < i64::MAX as f64,
            };
            in_range && number.fract() == 0.0
        }
        (Some(JsonType::Number), "float", Node::Float(number)) => (number as f32).is_finite(),
        _ => true,
    }
}

/// A server forgives a relative error of a billionth above a whole number.
pub(super) fn is_whole(number: f64) -> bool {
    let whole = number.trunc();
    number.abs() < (1_u64 << 53) as f64
        && (number == whole || (whole > 0.0 && (number - whole) / (number + whole) < 1e-9))
}
