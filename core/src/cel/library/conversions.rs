//! Conversions between types.

use super::operators::fitted;
use super::prelude::*;

const SPELLED: &[Type<'_>] = &[STRING, BOOL, DOUBLE, DURATION, INT, TIMESTAMP, UINT, IP, CIDR];

pub(super) static OVERLOADS: &[Overload] = &[
    function("type", &[A], Type::Name(&A), |_, args| match args[0] {
        Value::Untyped(_) => Err(Stop::Unknown("a value has no type")),
        value => Ok(Value::Type(value.ty().name())),
    }),
    function("dyn", &[A], DYN, |_, args| Ok(args[0])).cost(|call| Estimate {
        size: call.arguments[0].known_size,
        contents: call.arguments[0].contents,
        ..Estimate::of(1)
    }),
    function("bool", &[EACH], BOOL, to_bool).for_each(&[BOOL, STRING]),
    function("int", &[EACH], INT, to_int)
        .for_each(&[INT, DOUBLE, DURATION, STRING, TIMESTAMP, UINT]),
    function("uint", &[EACH], UINT, to_uint).for_each(&[UINT, DOUBLE, INT, STRING]),
    function("double", &[EACH], DOUBLE, to_double).for_each(&[DOUBLE, INT, STRING, UINT]),
    function("bytes", &[BYTES], BYTES, |_, args| args[0].bytes().map(Value::Bytes)),
    function("bytes", &[STRING], BYTES, |_, args| Ok(Value::Bytes(args[0].text()?.as_bytes())))
        .cost(|call| scans_text(call).giving(call.size(0).times(Size { min: 1, max: 4 }))),
    function("string", &[EACH], STRING, |machine, args| {
        machine.text(&spelled(args[0]).ok_or_else(no_overload)?)
    })
    .for_each(SPELLED),
    function("string", &[BYTES], STRING, |_, args| {
        str::from_utf8(args[0].bytes()?).map(Str).map_err(|_| failed("invalid UTF-8 in bytes"))
    })
    .cost(|call| scans_text(call).giving(Size { min: call.size(0).min / 4, ..call.size(0) })),
];

pub(super) fn unreadable(wanted: &str) -> Stop {
    failed(format!("type conversion error from 'string' to '{wanted}'"))
}

fn to_bool<'a>(_: &mut Machine<'a>, args: &Arguments<'a>) -> Answer<'a> {
    match args[0] {
        Str("1" | "t" | "T" | "true" | "True" | "TRUE") => Ok(Bool(true)),
        Str("0" | "f" | "F" | "false" | "False" | "FALSE") => Ok(Bool(false)),
        Str(_) => Err(unreadable("bool")),
        other => other.bool().map(Bool),
    }
}

fn to_int<'a>(_: &mut Machine<'a>, args: &Arguments<'a>) -> Answer<'a> {
    Ok(Int(match args[0] {
        Uint(number) => fitted(number.into())?,
        Double(number) if number.abs() < i64::MAX as f64 => number as i64,
        Double(_) => return Err(failed("integer overflow")),
        Str(text) => text.parse().map_err(|_| unreadable("int"))?,
        Value::Duration(nanos) => nanos,
        Value::Timestamp(time) => time.seconds,
        other => other.int()?,
    }))
}

fn to_uint<'a>(_: &mut Machine<'a>, args: &Arguments<'a>) -> Answer<'a> {
    Ok(Uint(match args[0] {
        Int(number) => fitted(number.into())?,
        Double(number) if (0.0..u64::MAX as f64).contains(&number) => number as u64,
        Double(_) => return Err(failed("integer overflow")),
        Str(text) if text.starts_with('+') => return Err(unreadable("uint")),
        Str(text) => text.parse().map_err(|_| unreadable("uint"))?,
        other => other.uint()?,
    }))
}

fn to_double<'a>(_: &mut Machine<'a>, args: &Arguments<'a>) -> Answer<'a> {
    Ok(Double(match args[0] {
        Int(number) => number as f64,
        Uint(number) => number as f64,
        Str(text) if text.contains(['x', 'X']) && text.contains(['p', 'P']) => {
            return Err(Stop::Unknown("it reads a hexadecimal fraction"));
        }
        Str(text) => parse_double(text).ok_or_else(|| unreadable("double"))?,
        other => other.double()?,
    }))
}

/// As Go's `ParseFloat`, which takes an underscore between digits, and no sign before `NaN`.
fn parse_double(text: &str) -> Option<f64> {
    let is_digit = |it: char| it.is_ascii_digit();
    let separates_digits = |(at, _): (usize, _)| {
        text[..at].ends_with(is_digit) && text[at + 1..].starts_with(is_digit)
    };
    let number: f64 = text.replace('_', "").parse().ok()?;
    let overflows = number.is_infinite() && text.contains(is_digit);
    let is_signed_nan = number.is_nan() && text.starts_with(['+', '-']);
    (text.match_indices('_').all(separates_digits) && !overflows && !is_signed_nan)
        .then_some(number)
}

/// What `string()` gives for a scalar.
pub(super) fn spelled(value: Value<'_>) -> Option<String> {
    Some(match value {
        Value::Bool(value) => value.to_string(),
        Value::Int(number) => number.to_string(),
        Value::Uint(number) => number.to_string(),
        Value::Double(number) => shortest(number),
        Value::Str(text) => text.to_owned(),
        Value::Duration(nanos) => {
            format!("{}s", (nanos / 1_000_000_000) as f64 + (nanos % 1_000_000_000) as f64 / 1e9)
        }
        Value::Timestamp(time) => time.to_string(),
        Value::Ip(address) => address.to_string(),
        Value::Cidr(range) => range.to_string(),
        _ => return None,
    })
}

/// As Go's `%g`.
fn shortest(number: f64) -> String {
    let scientific = format!("{number:e}");
    match scientific.split_once('e').map(|(digits, power)| (digits, power.parse().unwrap_or(0))) {
        Some((_, -4..6)) => number.to_string(),
        Some((digits, power)) => format!("{digits}e{power:+03}"),
        None if number.is_nan() => scientific,
        None => if number > 0.0 { "+Inf" } else { "-Inf" }.to_owned(),
    }
}
