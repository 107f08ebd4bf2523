//! Splits an expression into tokens.

use super::syntax::Literal;
use crate::text::pattern::Problem::{self, Invalid, Unsupported};

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Token<'s> {
    Name(&'s str),
    Symbol(&'static str),
    /// Without its sign, as the smallest integer fits only with that.
    Int(u64),
    Literal(Literal),
}

/// Longer ones come before their prefixes.
const SYMBOLS: [&str; 24] = [
    "==", "!=", "<=", ">=", "&&", "||", ".", ",", "(", ")", "[", "]", "{", "}", "?", ":", "!", "<",
    ">", "+", "-", "*", "/", "%",
];

pub(super) fn tokens(mut rest: &str) -> Result<Vec<Token<'_>>, Problem> {
    let mut tokens = Vec::new();
    loop {
        rest = rest.trim_start_matches([' ', '\t', '\r', '\n', '\x0c']);
        let word = rest.bytes().take_while(|&b| b.is_ascii_alphanumeric() || b == b'_').count();
        let (name, after) = rest.split_at(word);
        let is_prefix = |prefix: &&str| prefix.eq_ignore_ascii_case(name);
        let token;
        (token, rest) = match rest.as_bytes() {
            [] => return Ok(tokens),
            [b'/', b'/', ..] => {
                rest = rest.split_once('\n').map_or("", |(_, rest)| rest);
                continue;
            }
            [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => number(rest)?,
            _ if after.starts_with(['"', '\'']) && ["", "r", "b", "br"].iter().any(is_prefix) => {
                quoted(after, name.contains(['r', 'R']), name.contains(['b', 'B']))?
            }
            [b'`', ..] => return Err(Unsupported("it has a name in backquotes")),
            _ if word > 0 => (keyword(name), after),
            _ => {
                let symbol = SYMBOLS.into_iter().find(|symbol| rest.starts_with(symbol));
                let symbol = symbol.ok_or(Invalid("a character is not part of the language"))?;
                (Token::Symbol(symbol), &rest[symbol.len()..])
            }
        };
        tokens.push(token);
    }
}

fn keyword(name: &str) -> Token<'_> {
    match name {
        "null" => Token::Literal(Literal::Null),
        "true" | "false" => Token::Literal(Literal::Bool(name == "true")),
        "in" => Token::Symbol("in"),
        _ => Token::Name(name),
    }
}

fn number(text: &str) -> Result<(Token<'_>, &str), Problem> {
    let digits = |from: usize, radix| {
        text.bytes().skip(from).take_while(|&byte| char::from(byte).is_digit(radix)).count()
    };
    let (start, radix) =
        if text.starts_with("0x") && digits(2, 16) > 0 { (2, 16) } else { (0, 10) };
    let whole = start + digits(start, radix);
    let mut end = whole;
    if radix == 10 {
        if text[end..].starts_with('.') && digits(end + 1, 10) > 0 {
            end += 1 + digits(end + 1, 10);
        }
        if let Some(exponent) = text[end..].strip_prefix(['e', 'E']) {
            let from = end + 1 + usize::from(exponent.starts_with(['+', '-']));
            end = if digits(from, 10) > 0 { from + digits(from, 10) } else { end };
        }
    }
    let out_of_range = Invalid("a number is out of range");
    if end > whole {
        let number = text[..end].parse().ok().filter(|number: &f64| number.is_finite());
        return Ok((Token::Literal(Literal::Double(number.ok_or(out_of_range)?)), &text[end..]));
    }
    let number = u64::from_str_radix(&text[start..end], radix).map_err(|_| out_of_range)?;
    Ok(match text[end..].strip_prefix(['u', 'U']) {
        Some(rest) => (Token::Literal(Literal::Uint(number)), rest),
        None => (Token::Int(number), &text[end..]),
    })
}

fn quoted(text: &str, raw: bool, binary: bool) -> Result<(Token<'_>, &str), Problem> {
    let is_long = text.starts_with("'''") || text.starts_with("\"\"\"");
    let (quote, mut rest) = text.split_at(if is_long { 3 } else { 1 });
    let mut bytes = Vec::new();
    while !rest.starts_with(quote) {
        let next = rest.chars().next().filter(|next| is_long || !matches!(next, '\n' | '\r'));
        let mut next = next.ok_or(Invalid("a string has no end"))?;
        rest = &rest[next.len_utf8()..];
        if next == '\r' {
            (next, rest) = ('\n', rest.strip_prefix('\n').unwrap_or(rest));
        } else if next == '\\' && !raw {
            let is_unicode = rest.starts_with(['u', 'U']);
            (next, rest) = escape(rest)
                .filter(|_| !(binary && is_unicode))
                .ok_or(Invalid("a string has an invalid escape"))?;
            if binary {
                bytes.push(next as u8);
                continue;
            }
        }
        bytes.extend(next.encode_utf8(&mut [0; 4]).bytes());
    }
    let literal = match binary {
        true => Literal::Bytes(bytes),
        false => Literal::Str(String::from_utf8_lossy(&bytes).into_owned()),
    };
    Ok((Token::Literal(literal), &rest[quote.len()..]))
}

/// Reads what follows a backslash.
fn escape(text: &str) -> Option<(char, &str)> {
    let (start, end, radix) = match *text.as_bytes().first()? {
        b'x' | b'X' => (1, 3, 16),
        b'u' => (1, 5, 16),
        b'U' => (1, 9, 16),
        b'0'..=b'3' => (0, 3, 8),
        letter => {
            let at = b"abfnrtv\\'\"`?".iter().position(|&known| known == letter)?;
            return Some((b"\x07\x08\x0c\n\r\t\x0b\\'\"`?"[at].into(), &text[1..]));
        }
    };
    let digits = text.get(start..end).filter(|digits| !digits.starts_with('+'))?;
    Some((char::from_u32(u32::from_str_radix(digits, radix).ok()?)?, &text[end..]))
}
