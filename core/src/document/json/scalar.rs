//! The strings, numbers and literals of JSON.

use super::parse::Parser;
use super::scan::plain_run_end;
use crate::document::Node;
use crate::error::Result;

impl<'a> Parser<'a> {
    /// Reads the string whose opening quote comes next.
    #[inline(always)]
    pub(super) fn string(&mut self) -> Result<&'a str> {
        let start = self.at + 1;
        self.at = plain_run_end(self.text.as_bytes(), start);
        if self.peek() != Some(b'"') {
            return self.escaped_string(start);
        }
        let text = &self.text[start..self.at];
        self.at += 1;
        Ok(text)
    }

    #[inline(never)]
    fn escaped_string(&mut self, mut run_start: usize) -> Result<&'a str> {
        self.unescaped.clear();
        loop {
            self.unescaped.push_str(&self.text[run_start..self.at]);
            match self.peek() {
                Some(b'"') => {
                    self.at += 1;
                    return Ok(self.arena.str(&self.unescaped));
                }
                Some(b'\\') => {
                    let character = self.escape()?;
                    self.unescaped.push(character);
                }
                _ => {
                    return Err(
                        self.syntax_error("a control character in a string must be escaped")
                    );
                }
            }
            run_start = self.at;
            self.at = plain_run_end(self.text.as_bytes(), run_start);
        }
    }

    #[inline(always)]
    fn escape(&mut self) -> Result<char> {
        let character = match self.rest().get(1) {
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
        self.at += 2;
        Ok(character)
    }

    /// A lone surrogate becomes U+FFFD, as in Kubernetes.
    fn unicode_escape(&mut self) -> Result<char> {
        let first = code_unit(self.rest()).ok_or_else(|| self.syntax_error("invalid escape"))?;
        self.at += 6;
        self.respellings += 1;
        let units = [first].into_iter().chain(code_unit(self.rest()));
        let character = char::decode_utf16(units).next().and_then(Result::ok);
        let character = character.unwrap_or(char::REPLACEMENT_CHARACTER);
        self.at += 6 * (character.len_utf16() - 1);
        Ok(character)
    }

    pub(super) fn number_or_literal(&mut self) -> Result<Node<'a>> {
        let (length, node) = match self.rest() {
            [b'-' | b'0'..=b'9', ..] => return self.number(),
            [b't', b'r', b'u', b'e', ..] => (4, Node::Bool(true)),
            [b'f', b'a', b'l', b's', b'e', ..] => (5, Node::Bool(false)),
            [b'n', b'u', b'l', b'l', ..] => (4, Node::Null),
            _ => return Err(self.syntax_error("expected a value")),
        };
        self.at += length;
        Ok(node)
    }

    #[inline(always)]
    fn number(&mut self) -> Result<Node<'a>> {
        let start = self.at;
        self.skip_one_of(b"-");
        if !self.skip_one_of(b"0") {
            self.digits()?;
        }
        let integer_end = self.at;
        if self.skip_one_of(b".") {
            self.digits()?;
        }
        if self.skip_one_of(b"eE") {
            self.skip_one_of(b"+-");
            self.digits()?;
        }
        let literal = &self.text[start..self.at];
        if self.at == integer_end
            && let Ok(integer) = literal.parse()
        {
            self.respellings += usize::from(literal == "-0");
            return Ok(Node::Int(integer));
        }
        self.respellings += 1;
        literal.parse().ok().filter(|float: &f64| float.is_finite()).map(Node::Float).ok_or_else(
            || {
                self.at = start;
                self.syntax_error("the number is too large for 64 bits")
            },
        )
    }

    #[inline(always)]
    fn skip_one_of(&mut self, bytes: &[u8]) -> bool {
        let found = self.peek().is_some_and(|next| bytes.iter().any(|&byte| byte == next));
        self.at += usize::from(found);
        found
    }

    #[inline(always)]
    fn digits(&mut self) -> Result<()> {
        let count = self.rest().iter().take_while(|byte| byte.is_ascii_digit()).count();
        self.at += count;
        if count > 0 { Ok(()) } else { Err(self.syntax_error("expected a digit")) }
    }
}

/// The value of a leading `\uXXXX`.
fn code_unit(bytes: &[u8]) -> Option<u16> {
    let digits = bytes.strip_prefix(b"\\u")?.first_chunk::<4>()?;
    digits
        .iter()
        .try_fold(0, |unit, &digit| Some(unit << 4 | char::from(digit).to_digit(16)? as u16))
}
