//! What an unquoted or tagged scalar means to kubectl.

use std::borrow::Cow;

use base64::Engine;
use base64::engine::general_purpose::{GeneralPurpose, PAD};

use crate::document::{Arena, Node, json};

/// A scalar before it becomes a JSON value or key, which are spelled differently.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Scalar<'a> {
    Null,
    Bool(bool),
    Int(i64),
    /// An integer from 2^63 up to 2^64, which is a float as a value and is refused as a key.
    Unsigned(u64),
    Float(f64),
    Str(&'a str),
}

/// The reason that a scalar cannot be read, without its text, which may be secret.
pub(super) type Problem = &'static str;

impl<'a> Scalar<'a> {
    /// The meaning of text with no quotes and no tag.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn plain(text: &'a str) -> Self {
        match text.as_bytes() {
            [b'n' | b'N' | b'y' | b'Y' | b'o' | b'O' | b't' | b'T' | b'f' | b'F', ..]
                if text.len() <= "false".len() =>
            {
                Self::literal_or_number(text)
            }
            [b'a'..=b'z' | b'A'..=b'Z', ..] => Self::Str(text),
            _ => Self::literal_or_number(text),
        }
    }

    #[inline(never)]
    fn literal_or_number(text: &'a str) -> Self {
        match text {
            "" | "~" | "null" | "Null" | "NULL" => Self::Null,
            "y" | "Y" | "yes" | "Yes" | "YES" | "on" | "On" | "ON" | "true" | "True" | "TRUE" => {
                Self::Bool(true)
            }
            "n" | "N" | "no" | "No" | "NO" | "off" | "Off" | "OFF" | "false" | "False"
            | "FALSE" => Self::Bool(false),
            ".nan" | ".NaN" | ".NAN" => Self::Float(f64::NAN),
            ".inf" | ".Inf" | ".INF" | "+.inf" | "+.Inf" | "+.INF" => Self::Float(f64::INFINITY),
            "-.inf" | "-.Inf" | "-.INF" => Self::Float(f64::NEG_INFINITY),
            _ => number(text).unwrap_or(Self::Str(text)),
        }
    }

    /// The meaning of text after a tag such as `!!int`. An unknown tag leaves it a string.
    pub(super) fn tagged(arena: &'a Arena, tag: &str, text: &'a str) -> Result<Self, Problem> {
        match (tag, Self::plain(text)) {
            ("binary", _) => decode_binary(text).map(|text| Self::Str(arena.str(&text))),
            ("float", Self::Int(int)) => Ok(Self::Float(int as f64)),
            ("null", scalar @ Self::Null)
            | ("bool", scalar @ Self::Bool(_))
            | ("int", scalar @ (Self::Int(_) | Self::Unsigned(_)))
            | ("float", scalar @ Self::Float(_)) => Ok(scalar),
            ("null" | "bool" | "int" | "float", _) => Err("the value does not fit its tag"),
            _ => Ok(Self::Str(text)),
        }
    }

    #[inline]
    pub(super) fn to_value(self) -> Result<Node<'a>, Problem> {
        Ok(match self {
            Self::Null => Node::Null,
            Self::Bool(value) => Node::Bool(value),
            Self::Int(value) => Node::Int(value),
            Self::Unsigned(value) => Node::Float(value as f64),
            Self::Str(text) => Node::Str(text),
            Self::Float(value) if value.is_finite() => {
                // kubectl writes JSON and reads that again, so `1.0` ends as an integer.
                let mut spelled = String::new();
                json::write_float(&mut spelled, value);
                spelled.parse().map_or(Node::Float(value), Node::Int)
            }
            Self::Float(_) => return Err("JSON has no infinity and no NaN; quote the value"),
        })
    }

    #[inline]
    pub(super) fn to_key(self, arena: &'a Arena) -> Result<&'a str, Problem> {
        Ok(match self {
            Self::Str(text) => text,
            Self::Bool(true) => "true",
            Self::Bool(false) => "false",
            Self::Int(value) => arena.str(itoa::Buffer::new().format(value)),
            Self::Float(value) => arena.str(&float_key(value as f32)),
            Self::Null => return Err("a key is empty or null; quote it"),
            Self::Unsigned(_) => return Err("a key is a number past 64 signed bits; quote it"),
        })
    }
}

fn number(text: &str) -> Option<Scalar<'static>> {
    let bytes = text.as_bytes();
    let is_digit = |at: usize| bytes.get(at).is_some_and(u8::is_ascii_digit);
    let separates_digits = |at: usize| bytes[at] != b'_' || is_digit(at - 1) && is_digit(at + 1);
    match bytes.first()? {
        b'0'..=b'9' | b'+' | b'-' => {}
        b'.' if (1..bytes.len()).all(separates_digits) => {}
        _ => return None,
    }
    let digits = if bytes.contains(&b'_') { Cow::from(text.replace('_', "")) } else { text.into() };
    // Rust also reads "+inf" and "-nan", which are not finite, and neither is an overflow.
    let float = || digits.parse().ok().filter(|float: &f64| float.is_finite()).map(Scalar::Float);
    integer(&digits).or_else(float)
}

fn integer(text: &str) -> Option<Scalar<'static>> {
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let (radix, digits) = match unsigned.as_bytes() {
        [b'0', b'x' | b'X', ..] => (16, &unsigned[2..]),
        [b'0', b'o' | b'O', ..] => (8, &unsigned[2..]),
        [b'0', b'b' | b'B', ..] => (2, &unsigned[2..]),
        [b'0', ..] => (8, unsigned),
        _ => (10, unsigned),
    };
    if digits.starts_with(['+', '-']) {
        // Only a binary number may have its sign after the prefix.
        return i64::from_str_radix(text.strip_prefix("0b")?, 2).ok().map(Scalar::Int);
    }
    let magnitude = u64::from_str_radix(digits, radix).ok()?;
    let sign = if text.starts_with('-') { -1 } else { 1 };
    match i64::try_from(sign * i128::from(magnitude)) {
        Ok(int) => Some(Scalar::Int(int)),
        Err(_) => (unsigned == text).then_some(Scalar::Unsigned(magnitude)),
    }
}

/// A float key is rounded to 32 bits, and has a two-digit exponent when it is large or small.
fn float_key(value: f32) -> String {
    let scientific = format!("{value:e}");
    let Some((mantissa, exponent)) = scientific.split_once('e') else {
        return scientific.replace("inf", ".inf").replace("NaN", ".nan");
    };
    match exponent.parse::<i32>() {
        Ok(exponent) if !(-4..6).contains(&exponent) => format!("{mantissa}e{exponent:+03}"),
        _ => value.to_string(),
    }
}

fn decode_binary(text: &str) -> Result<String, Problem> {
    const LENIENT: GeneralPurpose =
        GeneralPurpose::new(&base64::alphabet::STANDARD, PAD.with_decode_allow_trailing_bits(true));
    let bytes = LENIENT.decode(text.replace(['\n', '\r'], ""));
    String::from_utf8(bytes.map_err(|_| "a !!binary value is not base64")?)
        .map_err(|_| "a !!binary value is not UTF-8 text; drop the tag to keep it as base64")
}
