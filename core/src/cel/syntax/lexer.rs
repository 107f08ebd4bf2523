//! Splits an expression into tokens.

use super::Literal;
use crate::cel::Problem;
use crate::cel::problem::Compiled;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Token<'s> {
    Name(&'s str),
    Symbol(&'static str),
    /// Without its sign, as the smallest integer fits only with that.
    Int(u64),
    Literal(Literal),
}

#[derive(Default)]
pub(super) struct Tokens<'s> {
    pub(super) tokens: Vec<Token<'s>>,
    /// The byte at which each starts, and then the end of the source.
    pub(super) starts: Vec<usize>,
}

/// Longer ones come before their prefixes.
const SYMBOLS: [&str; 24] = [
    "==", "!=", "<=", ">=", "&&", "||", ".", ",", "(", ")", "[", "]", "{", "}", "?", ":", "!", "<",
    ">", "+", "-", "*", "/", "%",
];

pub(super) const OUT_OF_RANGE: &str = "a number is out of range";

type Lexed<T> = Result<T, &'static str>;

pub(super) fn tokens(source: &str) -> Compiled<Tokens<'_>> {
    let mut lexer = Lexer { rest: source };
    let mut found = Tokens::default();
    loop {
        lexer.skip_space_and_comments();
        let start = source.len() - lexer.rest.len();
        found.starts.push(start);
        if lexer.rest.is_empty() {
            return Ok(found);
        }
        found.tokens.push(lexer.token().map_err(|why| Problem::invalid(start, why))?);
    }
}

struct Lexer<'s> {
    rest: &'s str,
}

impl<'s> Lexer<'s> {
    fn take(&mut self, length: usize) -> &'s str {
        let (taken, rest) = self.rest.split_at(length);
        self.rest = rest;
        taken
    }

    fn eat(&mut self, prefix: &str) -> bool {
        let is_next = self.rest.starts_with(prefix);
        if is_next {
            self.take(prefix.len());
        }
        is_next
    }

    fn skip_space_and_comments(&mut self) {
        loop {
            self.rest = self.rest.trim_start_matches([' ', '\t', '\r', '\n', '\x0c']);
            if !self.eat("//") {
                return;
            }
            self.take(self.rest.find('\n').unwrap_or(self.rest.len()));
        }
    }

    fn token(&mut self) -> Lexed<Token<'s>> {
        if let [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] = self.rest.as_bytes() {
            return self.number();
        }
        let length = self.rest.bytes().take_while(|&b| b.is_ascii_alphanumeric() || b == b'_');
        let word = self.take(length.count());
        let is_prefix = ["", "r", "b", "br"].iter().any(|it| it.eq_ignore_ascii_case(word));
        if is_prefix && self.rest.starts_with(['"', '\'']) {
            return self.quoted(word).map(Token::Literal);
        }
        Ok(match word {
            "" => {
                let symbol = SYMBOLS.into_iter().find(|symbol| self.eat(symbol));
                Token::Symbol(symbol.ok_or("a character is not part of the language")?)
            }
            "null" => Token::Literal(Literal::Null),
            "true" => Token::Literal(Literal::Bool(true)),
            "false" => Token::Literal(Literal::Bool(false)),
            "in" => Token::Symbol("in"),
            _ => Token::Name(word),
        })
    }

    /// How many digits there are from this byte on.
    fn digits(&self, from: usize, radix: u32) -> usize {
        self.rest.bytes().skip(from).take_while(|&byte| char::from(byte).is_digit(radix)).count()
    }

    fn number(&mut self) -> Lexed<Token<'s>> {
        if self.digits(2, 16) > 0 && self.eat("0x") {
            return self.integer(16);
        }
        let whole = self.digits(0, 10);
        let mut end = whole;
        if self.rest[end..].starts_with('.') && self.digits(end + 1, 10) > 0 {
            end += 1 + self.digits(end + 1, 10);
        }
        if let Some(exponent) = self.rest[end..].strip_prefix(['e', 'E']) {
            let first_digit = end + if exponent.starts_with(['+', '-']) { 2 } else { 1 };
            if self.digits(first_digit, 10) > 0 {
                end = first_digit + self.digits(first_digit, 10);
            }
        }
        if end == whole {
            return self.integer(10);
        }
        let number = self.take(end).parse().ok().filter(|number: &f64| number.is_finite());
        Ok(Token::Literal(Literal::Double(number.ok_or(OUT_OF_RANGE)?)))
    }

    fn integer(&mut self, radix: u32) -> Lexed<Token<'s>> {
        let digits = self.take(self.digits(0, radix));
        let number = u64::from_str_radix(digits, radix).map_err(|_| OUT_OF_RANGE)?;
        let is_unsigned = self.eat("u") || self.eat("U");
        Ok(if is_unsigned { Token::Literal(Literal::Uint(number)) } else { Token::Int(number) })
    }

    fn quoted(&mut self, prefix: &str) -> Lexed<Literal> {
        const NO_END: &str = "a string has no end";
        const BAD_ESCAPE: &str = "a string has an invalid escape";
        let is_raw = prefix.contains(['r', 'R']);
        let is_bytes = prefix.contains(['b', 'B']);
        let is_multiline = self.rest.starts_with("'''") || self.rest.starts_with("\"\"\"");
        let quote = self.take(if is_multiline { 3 } else { 1 });
        let mut bytes = Vec::new();
        while !self.eat(quote) {
            let next = self.rest.chars().next().ok_or(NO_END)?;
            let written = self.take(next.len_utf8());
            match next {
                '\n' | '\r' if !is_multiline => return Err(NO_END),
                '\r' => {
                    self.eat("\n");
                    bytes.push(b'\n');
                }
                '\\' if !is_raw && is_bytes => {
                    if self.rest.starts_with(['u', 'U']) {
                        return Err(BAD_ESCAPE);
                    }
                    bytes.push(self.escape().ok_or(BAD_ESCAPE)? as u8);
                }
                '\\' if !is_raw => {
                    let meant = self.escape().ok_or(BAD_ESCAPE)?;
                    bytes.extend(meant.encode_utf8(&mut [0; 4]).bytes());
                }
                _ => bytes.extend(written.bytes()),
            }
        }
        if is_bytes {
            return Ok(Literal::Bytes(bytes));
        }
        Ok(Literal::Str(String::from_utf8_lossy(&bytes).into_owned()))
    }

    /// Reads what follows a backslash.
    fn escape(&mut self) -> Option<char> {
        let letter = self.rest.chars().next()?;
        if matches!(letter, '0'..='3') {
            return self.code_point(3, 8);
        }
        self.take(letter.len_utf8());
        match letter {
            'x' | 'X' => self.code_point(2, 16),
            'u' => self.code_point(4, 16),
            'U' => self.code_point(8, 16),
            _ => unescaped(letter),
        }
    }

    fn code_point(&mut self, length: usize, radix: u32) -> Option<char> {
        let digits = self.rest.get(..length).filter(|digits| !digits.starts_with('+'))?;
        self.take(length);
        char::from_u32(u32::from_str_radix(digits, radix).ok()?)
    }
}

/// What a backslash and this one character stand for.
pub(crate) fn unescaped(letter: char) -> Option<char> {
    match letter {
        'a' => Some('\x07'),
        'b' => Some('\x08'),
        'f' => Some('\x0c'),
        'n' => Some('\n'),
        'r' => Some('\r'),
        't' => Some('\t'),
        'v' => Some('\x0b'),
        '\\' | '\'' | '"' | '`' | '?' => Some(letter),
        _ => None,
    }
}
