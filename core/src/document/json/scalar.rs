//! The strings, numbers and literals of JSON.

use super::parse::{Parsed, Parser, taken};
use super::scan::{after, copy_plain, plain_length, short_length};
use crate::document::Node;
use crate::error::Result;

impl<'a> Parser<'a> {
    /// Reads a string after its opening quote.
    #[inline(always)]
    pub(super) fn string(&mut self, rest: &'a str) -> Parsed<'a, &'a str> {
        match short_string(rest) {
            Some(parsed) => Ok(parsed),
            None => self.any_string(rest),
        }
    }

    #[inline(never)]
    fn any_string(&mut self, rest: &'a str) -> Parsed<'a, &'a str> {
        let (plain, rest) = rest.split_at(plain_length(rest.as_bytes()));
        match after(rest, "\"") {
            Some(rest) => Ok((plain, rest)),
            None => self.escaped_string(plain, rest),
        }
    }

    /// Reads a string that has an escape or a fault after its `plain` start.
    #[inline(never)]
    fn escaped_string(&mut self, plain: &str, mut rest: &'a str) -> Parsed<'a, &'a str> {
        // A local can stay in registers.
        let mut unescaped = std::mem::take(&mut self.scratch.text);
        unescaped.clear();
        unescaped.push_str(plain);
        let end = loop {
            match rest.as_bytes() {
                [b'"', ..] => break &rest[1..],
                [b'\\', b'n', ..] => {
                    unescaped.push('\n');
                    rest = &rest[2..];
                }
                _ => {
                    let character;
                    (character, rest) = self.escape(rest)?;
                    unescaped.push(character);
                }
            }
            rest = copy_plain(&mut unescaped, rest);
        };
        let string = self.arena.str(&unescaped);
        self.scratch.text = unescaped;
        Ok((string, end))
    }

    #[inline(always)]
    fn escape(&mut self, rest: &'a str) -> Parsed<'a, char> {
        let [b'\\', escaped @ ..] = rest.as_bytes() else {
            return Err(self.syntax_error(rest, "a control character in a string must be escaped"));
        };
        let character = match escaped.first() {
            Some(b'"') => '"',
            Some(b'\\') => '\\',
            Some(b't') => '\t',
            Some(b'r') => '\r',
            Some(b'b') => '\x08',
            Some(b'f') => '\x0c',
            Some(b'/') => {
                self.respellings += 1;
                '/'
            }
            _ => return self.unicode_escape(rest),
        };
        Ok((character, &rest[2..]))
    }

    /// A lone surrogate becomes U+FFFD, as in Kubernetes.
    fn unicode_escape(&mut self, rest: &'a str) -> Parsed<'a, char> {
        let first = code_unit(rest).ok_or_else(|| self.syntax_error(rest, "invalid escape"))?;
        self.respellings += 1;
        let character = char::from_u32(first.into()).or_else(|| {
            let units = [first].into_iter().chain(code_unit(&rest[6..]));
            char::decode_utf16(units).next()?.ok()
        });
        let character = character.unwrap_or(char::REPLACEMENT_CHARACTER);
        Ok((character, &rest[6 * character.len_utf16()..]))
    }

    pub(super) fn number_or_literal(&mut self, rest: &'a str) -> Parsed<'a, Node<'a>> {
        let (length, node) = match rest.as_bytes() {
            [b'-' | b'0'..=b'9', ..] => match small_integer(rest.as_bytes()) {
                Some((length, integer)) => (length, Node::Int(integer)),
                None => return self.number(rest),
            },
            [b't', b'r', b'u', b'e', ..] => (4, Node::Bool(true)),
            [b'f', b'a', b'l', b's', b'e', ..] => (5, Node::Bool(false)),
            [b'n', b'u', b'l', b'l', ..] => (4, Node::Null),
            _ => return Err(self.syntax_error(rest, "expected a value")),
        };
        Ok((node, &rest[length..]))
    }

    #[inline(never)]
    fn number(&mut self, start: &'a str) -> Parsed<'a, Node<'a>> {
        let unsigned = after(start, "-").unwrap_or(start);
        let mut rest = after(unsigned, "0").map_or_else(|| self.after_digits(unsigned), Ok)?;
        let after_integer = rest.len();
        if let Some(fraction) = after(rest, ".") {
            rest = self.after_digits(fraction)?;
        }
        if let Some(exponent) = after(rest, "e").or(after(rest, "E")) {
            let digits = after(exponent, "+").or(after(exponent, "-"));
            rest = self.after_digits(digits.unwrap_or(exponent))?;
        }
        let literal = taken(start, rest);
        if rest.len() == after_integer
            && let Ok(integer) = literal.parse()
        {
            self.respellings += usize::from(literal == "-0");
            return Ok((Node::Int(integer), rest));
        }
        self.respellings += 1;
        match literal.parse::<f64>() {
            Ok(float) if float.is_finite() => Ok((Node::Float(float), rest)),
            _ => Err(self.syntax_error(start, "the number is too large for 64 bits")),
        }
    }

    fn after_digits(&self, rest: &'a str) -> Result<&'a str> {
        match rest.bytes().take_while(u8::is_ascii_digit).count() {
            0 => Err(self.syntax_error(rest, "expected a digit")),
            count => Ok(&rest[count..]),
        }
    }
}

/// The string that `text` starts inside, and what follows its quote, if it is short and plain.
#[inline(always)]
pub(super) fn short_string(text: &str) -> Option<(&str, &str)> {
    let length = short_length(text.as_bytes())?;
    // With the quote seen first, splitting there needs no check.
    if text.as_bytes().get(length) != Some(&b'"') {
        return None;
    }
    let (string, rest) = text.split_at_checked(length)?;
    Some((string, after(rest, "\"")?))
}

/// The length and value of a leading number such as a port or a count, as most are.
#[inline(always)]
fn small_integer(bytes: &[u8]) -> Option<(usize, i64)> {
    let mut integer = 0;
    for (length, &byte) in bytes.iter().enumerate().take(18) {
        match byte {
            b'0'..=b'9' if length == 0 || integer > 0 => {
                integer = integer * 10 + i64::from(byte - b'0');
            }
            b',' | b'}' | b']' => return Some((length, integer)),
            _ => break,
        }
    }
    None
}

/// The value of a leading `\uXXXX`.
fn code_unit(text: &str) -> Option<u16> {
    let digits = text.as_bytes().strip_prefix(b"\\u")?.first_chunk::<4>()?;
    digits
        .iter()
        .try_fold(0, |unit, &digit| Some(unit << 4 | char::from(digit).to_digit(16)? as u16))
}
