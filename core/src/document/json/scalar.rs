//! The strings, numbers and literals of JSON.

use super::parse::Parser;
use super::scan::{after, copy_plain, plain_length};
use crate::document::Node;
use crate::error::Result;

/// Room for a short file, within the allocator's cache of small blocks.
const USUAL_ESCAPED_BYTES: usize = 1000;

impl<'a> Parser<'a> {
    /// Reads a string after its opening quote.
    #[inline(always)]
    pub(super) fn string(&mut self) -> Result<&'a str> {
        match plain_string(self.rest) {
            Ok((string, rest)) => {
                self.rest = rest;
                Ok(string)
            }
            Err(length) => self.finish_string(length),
        }
    }

    /// Reads a string that has an escape or a fault after so many plain bytes.
    #[inline(never)]
    fn finish_string(&mut self, plain: usize) -> Result<&'a str> {
        // A local can stay in registers. The parser keeps it for the next string.
        let mut unescaped = std::mem::take(&mut self.unescaped);
        unescaped.clear();
        unescaped.reserve(USUAL_ESCAPED_BYTES);
        unescaped.push_str(self.take(plain));
        while !self.eat("\"") {
            match self.eat_pair(*b"\\n") {
                true => unescaped.push('\n'),
                false => unescaped.push(self.escape()?),
            }
            self.rest = copy_plain(&mut unescaped, self.rest);
        }
        let string = self.arena.str(&unescaped);
        self.unescaped = unescaped;
        Ok(string)
    }

    #[inline(always)]
    fn escape(&mut self) -> Result<char> {
        let [b'\\', escaped @ ..] = self.rest.as_bytes() else {
            return Err(self.syntax_error("a control character in a string must be escaped"));
        };
        let character = match escaped.first() {
            Some(b'n') => '\n',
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
            _ => return self.unicode_escape(),
        };
        self.take(2);
        Ok(character)
    }

    /// A lone surrogate becomes U+FFFD, as in Kubernetes.
    fn unicode_escape(&mut self) -> Result<char> {
        let first =
            code_unit(self.rest.as_bytes()).ok_or_else(|| self.syntax_error("invalid escape"))?;
        self.take(6);
        self.respellings += 1;
        if let Some(character) = char::from_u32(first.into()) {
            return Ok(character);
        }
        let units = [first].into_iter().chain(code_unit(self.rest.as_bytes()));
        let character = char::decode_utf16(units).next().and_then(Result::ok);
        let character = character.unwrap_or(char::REPLACEMENT_CHARACTER);
        self.take(6 * (character.len_utf16() - 1));
        Ok(character)
    }

    pub(super) fn number_or_literal(&mut self) -> Result<Node<'a>> {
        let (length, node) = match self.rest.as_bytes() {
            [b'-' | b'0'..=b'9', ..] => match small_integer(self.rest.as_bytes()) {
                Some((length, integer)) => (length, Node::Int(integer)),
                None => return self.number(),
            },
            [b't', b'r', b'u', b'e', ..] => (4, Node::Bool(true)),
            [b'f', b'a', b'l', b's', b'e', ..] => (5, Node::Bool(false)),
            [b'n', b'u', b'l', b'l', ..] => (4, Node::Null),
            _ => return Err(self.syntax_error("expected a value")),
        };
        self.take(length);
        Ok(node)
    }

    #[inline(never)]
    fn number(&mut self) -> Result<Node<'a>> {
        let start = self.rest;
        self.eat("-");
        if !self.eat("0") {
            self.digits()?;
        }
        let after_integer = self.rest.len();
        if self.eat(".") {
            self.digits()?;
        }
        if self.eat("e") || self.eat("E") {
            let _ = self.eat("+") || self.eat("-");
            self.digits()?;
        }
        let literal = self.taken_since(start);
        if self.rest.len() == after_integer
            && let Ok(integer) = literal.parse()
        {
            self.respellings += usize::from(literal == "-0");
            return Ok(Node::Int(integer));
        }
        self.respellings += 1;
        literal.parse().ok().filter(|float: &f64| float.is_finite()).map(Node::Float).ok_or_else(
            || {
                self.rest = start;
                self.syntax_error("the number is too large for 64 bits")
            },
        )
    }

    #[inline(always)]
    fn digits(&mut self) -> Result<()> {
        match self.take(self.rest.bytes().take_while(u8::is_ascii_digit).count()) {
            "" => Err(self.syntax_error("expected a digit")),
            _ => Ok(()),
        }
    }
}

/// The string that `text` starts inside, and what follows its quote. If it has an escape or a fault,
/// the error is the number of bytes before that.
#[inline(always)]
pub(super) fn plain_string(text: &str) -> Result<(&str, &str), usize> {
    let length = plain_length(text.as_bytes());
    let (string, rest) = text.split_at_checked(length).ok_or(length)?;
    Ok((string, after(rest, "\"").ok_or(length)?))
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
fn code_unit(bytes: &[u8]) -> Option<u16> {
    let digits = bytes.strip_prefix(b"\\u")?.first_chunk::<4>()?;
    digits
        .iter()
        .try_fold(0, |unit, &digit| Some(unit << 4 | char::from(digit).to_digit(16)? as u16))
}
