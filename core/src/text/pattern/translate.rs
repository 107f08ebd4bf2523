//! Reads a pattern by Go's grammar, and writes it in that of `regex-lite`.

use std::fmt::Write;

use super::Problem::{self, Invalid, Unsupported};
use super::classes::{Ranges, posix_class, ranges, unicode_class};

/// Go's limit on a repeat count.
const MAX_REPEAT: u64 = 1000;
pub(super) const MAX_NESTING: usize = 24;
/// Each is spelled out as hundreds of ranges.
const MAX_UNICODE_CLASSES: usize = 32;

pub(super) struct Translator<'s> {
    rest: &'s str,
    pub(super) output: String,
    pub(super) ascii_only: bool,
    unicode_classes: usize,
}

impl<'s> Translator<'s> {
    pub(super) fn new(source: &'s str) -> Self {
        Self { rest: source, output: String::new(), ascii_only: false, unicode_classes: 0 }
    }

    fn next(&mut self) -> Option<char> {
        let next = self.rest.chars().next()?;
        self.rest = &self.rest[next.len_utf8()..];
        Some(next)
    }

    fn eat(&mut self, prefix: &str) -> bool {
        self.rest.strip_prefix(prefix).map(|rest| self.rest = rest).is_some()
    }

    fn until(&mut self, end: &str) -> Option<&'s str> {
        let (before, rest) = self.rest.split_once(end)?;
        self.rest = rest;
        Some(before)
    }

    /// Translates up to the end of the group, and counts its states.
    pub(super) fn sequence(&mut self, depth: usize) -> Result<u64, Problem> {
        // `last` counts the states of what a repeat would apply to.
        let (mut total, mut last, mut repeated) = (1_u64, 0_u64, false);
        loop {
            if let Some(times) = self.repeat()? {
                match (last, repeated) {
                    (0, _) => return Err(Invalid("missing argument to repetition operator")),
                    (_, true) => return Err(Invalid("invalid nested repetition operator")),
                    _ => {
                        (total, repeated) = (total.saturating_add(last.saturating_mul(times)), true)
                    }
                }
                continue;
            }
            repeated = false;
            last = match self.next() {
                None if depth > 0 => return Err(Invalid("missing closing )")),
                Some(')') if depth == 0 => return Err(Invalid("unexpected )")),
                None | Some(')') => return Ok(total),
                Some('(') => self.group(depth)?,
                Some('[') => self.class().map(|()| 1)?,
                Some('\\') => self.escape()?,
                Some(special @ ('|' | '^' | '$' | '.')) => {
                    self.output.push(special);
                    u64::from(special != '|')
                }
                Some(literal) => self.literal(literal.into()),
            };
            total = total.saturating_add(last.max(1));
        }
    }

    /// Copies a repeat operator, and tells how many copies of its operand it makes.
    fn repeat(&mut self) -> Result<Option<u64>, Problem> {
        let (length, times) = match self.rest.as_bytes() {
            [b'*' | b'+' | b'?', ..] => (1, 1),
            [b'{', inside @ ..] => {
                let length =
                    inside.iter().take_while(|b| b.is_ascii_digit() || **b == b',').count();
                let counts = &self.rest[1..=length];
                let (least, most) = counts.split_once(',').unwrap_or((counts, ""));
                let most = if most.is_empty() { least } else { most };
                // Braces that hold anything else stand for themselves.
                match (count(least), count(most), inside.get(length)) {
                    (Some(least), Some(most), Some(b'}')) if least > most || most > MAX_REPEAT => {
                        return Err(Invalid("invalid repeat count"));
                    }
                    (Some(_), Some(most), Some(b'}')) => (length + 2, most),
                    _ => return Ok(None),
                }
            }
            _ => return Ok(None),
        };
        let (operator, rest) = self.rest.split_at(length);
        self.rest = rest;
        self.output.push_str(operator);
        if self.eat("?") {
            self.output.push('?');
        }
        Ok(Some(times))
    }

    fn group(&mut self, depth: usize) -> Result<u64, Problem> {
        if depth == MAX_NESTING {
            return Err(Unsupported("the pattern nests too deeply"));
        }
        let mut flags = "";
        if self.eat("?P<") || self.eat("?<") {
            let is_word = |name: &&str| {
                !name.is_empty() && name.bytes().all(|b| b.is_ascii_alphanumeric() || b == b'_')
            };
            self.until(">").filter(is_word).ok_or(Invalid("invalid named capture"))?;
        } else if self.eat("?") {
            let rest = self.rest.trim_start_matches(['i', 'm', 's', 'U', '-']);
            (flags, self.rest) = self.rest.split_at(self.rest.len() - rest.len());
            self.ascii_only |= flags.contains('i');
            if self.eat(")") {
                let _ = write!(self.output, "(?{flags})");
                return Ok(1);
            } else if !self.eat(":") {
                return Err(Invalid("invalid or unsupported Perl syntax"));
            }
        }
        let _ = write!(self.output, "(?{flags}:");
        let states = self.sequence(depth + 1)?;
        self.output.push(')');
        Ok(states)
    }

    fn literal(&mut self, code: u32) -> u64 {
        match char::from_u32(code) {
            // Under `(?i)`, regex-lite takes no escaped letter as the end of a range.
            Some(letter) if letter.is_ascii_alphabetic() => self.output.push(letter),
            _ => _ = write!(self.output, "\\x{{{code:x}}}"),
        }
        1
    }

    fn escape(&mut self) -> Result<u64, Problem> {
        if let Some(ranges) = self.escaped_class()? {
            self.write_class(&ranges, false);
        } else if self.eat("Q") {
            let quoted = self.until("\\E").unwrap_or_else(|| std::mem::take(&mut self.rest));
            return Ok(quoted.chars().map(|it| self.literal(it.into())).sum::<u64>().max(1));
        } else if let Some(anchor) = ["A", "z", "b", "B"].into_iter().find(|it| self.eat(it)) {
            let _ = write!(self.output, "(?:\\{anchor})");
        } else {
            let code = self.escaped_character()?;
            self.literal(code);
        }
        Ok(1)
    }

    /// Reads what follows a backslash, if it names a class.
    fn escaped_class(&mut self) -> Result<Option<Ranges>, Problem> {
        let Some(letter) = self.rest.chars().next().filter(|it| "dDsSwWpP".contains(*it)) else {
            return Ok(None);
        };
        self.next();
        let negated = letter.is_ascii_uppercase();
        Ok(Some(match letter.to_ascii_lowercase() {
            'd' => ranges("09", negated),
            's' => ranges("\t\n\x0c\r  ", negated),
            'w' => ranges("09AZ__az", negated),
            _ => {
                self.unicode_classes += 1;
                if self.unicode_classes > MAX_UNICODE_CLASSES {
                    return Err(Unsupported("the pattern has too many Unicode classes"));
                }
                let name = match self.next() {
                    Some('{') => self.until("}").map(str::to_owned),
                    letter => letter.map(String::from),
                };
                let name = name.ok_or(Invalid("invalid character class range"))?;
                unicode_class(&name, negated)
                    .ok_or(Unsupported("the pattern has a Unicode class that is not known here"))?
            }
        }))
    }

    fn escaped_character(&mut self) -> Result<u32, Problem> {
        let octal = self.rest.bytes().take(3).take_while(|b| matches!(b, b'0'..=b'7')).count();
        let digits = |text: &str, radix| {
            let code = u32::from_str_radix(text, radix).ok().filter(|_| !text.starts_with('+'));
            code.filter(|&code| code <= char::MAX.into())
        };
        // One digit alone would be a back reference.
        let code = if octal > 1 || self.rest.starts_with('0') {
            let (text, rest) = self.rest.split_at(octal);
            self.rest = rest;
            digits(text, 8)
        } else if self.eat("x{") {
            self.until("}").and_then(|text| digits(text, 16))
        } else if self.eat("x") {
            self.rest.split_at_checked(2).and_then(|(text, rest)| {
                self.rest = rest;
                digits(text, 16)
            })
        } else {
            self.next().and_then(|letter| match "atnvfr".find(letter) {
                Some(at) => Some([7, 9, 10, 11, 12, 13][at]),
                None => {
                    (letter.is_ascii() && !letter.is_ascii_alphanumeric()).then(|| letter.into())
                }
            })
        };
        code.ok_or(Invalid("invalid escape sequence"))
    }

    fn class(&mut self) -> Result<(), Problem> {
        let negated = self.eat("^");
        let mut ranges = Ranges::new();
        // A bracket that comes first stands for itself.
        while ranges.is_empty() || !self.eat("]") {
            if let Some(class) = self.class_within_class()? {
                ranges.extend(class);
                continue;
            }
            let first = self.class_character()?;
            let is_range = !self.rest.starts_with("-]") && self.eat("-");
            let last = if is_range { self.class_character()? } else { first };
            if last < first {
                return Err(Invalid("invalid character class range"));
            }
            ranges.push((first, last));
        }
        self.write_class(&ranges, negated);
        Ok(())
    }

    fn class_within_class(&mut self) -> Result<Option<Ranges>, Problem> {
        let start = self.rest;
        if self.eat("[:") {
            let class = self.until(":]").and_then(posix_class);
            return class.map(Some).ok_or(Unsupported("the pattern has an unknown POSIX class"));
        }
        let class = if self.eat("\\") { self.escaped_class()? } else { None };
        if class.is_none() {
            self.rest = start;
        }
        Ok(class)
    }

    fn class_character(&mut self) -> Result<u32, Problem> {
        match self.next() {
            Some('\\') => self.escaped_character(),
            next => next.map(u32::from).ok_or(Invalid("missing closing ]")),
        }
    }

    fn write_class(&mut self, ranges: &Ranges, negated: bool) {
        self.output.push_str(if negated { "[^" } else { "[" });
        for &(first, last) in ranges {
            self.literal(first);
            self.output.push('-');
            self.literal(last);
        }
        self.output.push(']');
    }
}

/// A repeat count, which may not have a leading zero.
fn count(digits: &str) -> Option<u64> {
    let is_number = !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit());
    (is_number && (digits == "0" || !digits.starts_with('0')))
        .then(|| digits.parse().unwrap_or(u64::MAX))
}
