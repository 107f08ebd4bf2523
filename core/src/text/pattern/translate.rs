//! Reads a pattern by Go's grammar, and writes it in that of `regex-lite`.

use std::fmt::Write;

use super::Problem::{self, Invalid, Unsupported};
use super::classes::{Ranges, complement, posix_class, ranges, unicode_class, with_other_cases};

/// Go's limit on a repeat count, and on the product of nested ones.
const MAX_REPEAT: u64 = 1000;
pub(super) const MAX_NESTING: usize = 24;
const BAD_FLAGS: Problem = Invalid("invalid or unsupported Perl syntax");
/// Each is spelled out as hundreds of ranges.
const MAX_UNICODE_CLASSES: usize = 32;

pub(super) struct Translator<'s> {
    rest: &'s str,
    pub(super) output: String,
    pub(super) ascii_only: bool,
    /// The flag `i` is on. Classes are folded here, as `regex-lite` folds negated ones differently.
    folds_case: bool,
    unicode_classes: usize,
}

/// The size of a part of a pattern.
#[derive(Clone, Copy)]
struct Weight {
    states: u64,
    /// The largest product of nested repeat counts in it.
    copies: u64,
}

impl Weight {
    const ONE: Self = Self { states: 1, copies: 1 };

    fn then(self, next: Self) -> Self {
        Self {
            states: self.states.saturating_add(next.states),
            copies: self.copies.max(next.copies),
        }
    }
}

impl<'s> Translator<'s> {
    pub(super) fn new(source: &'s str) -> Self {
        Self {
            rest: source,
            output: String::new(),
            ascii_only: false,
            folds_case: false,
            unicode_classes: 0,
        }
    }

    /// Fills `output`, and tells about how many states its matcher has.
    pub(super) fn translate(&mut self) -> Result<u64, Problem> {
        self.sequence(0).map(|weight| weight.states)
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

    /// Translates up to the end of the group.
    fn sequence(&mut self, depth: usize) -> Result<Weight, Problem> {
        let mut total = Weight::ONE;
        loop {
            if self.repeat()?.is_some() {
                return Err(Invalid("missing argument to repetition operator"));
            }
            let atom = match self.next() {
                None if depth > 0 => return Err(Invalid("missing closing )")),
                Some(')') if depth == 0 => return Err(Invalid("unexpected )")),
                None | Some(')') => return Ok(total),
                Some('|') => {
                    self.output.push('|');
                    total = total.then(Weight::ONE);
                    continue;
                }
                Some('(') => self.group(depth)?,
                Some('[') => self.class()?,
                Some('\\') => self.escape()?,
                Some(special @ ('^' | '$' | '.')) => {
                    self.output.push(special);
                    Weight::ONE
                }
                Some(literal) => self.literal(literal.into()),
            };
            total = total.then(self.repeated(atom)?);
        }
    }

    /// `atom`, with the repeat operator that follows it, if any.
    fn repeated(&mut self, atom: Weight) -> Result<Weight, Problem> {
        let Some(times) = self.repeat()? else { return Ok(atom) };
        let copies = atom.copies * times;
        if copies > MAX_REPEAT {
            return Err(Invalid("invalid repeat count"));
        }
        if self.repeat()?.is_some() {
            return Err(Invalid("invalid nested repetition operator"));
        }
        Ok(Weight { states: atom.states.saturating_mul(times + 1), copies })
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
                    // `{0,}` is a star.
                    (Some(0), _, Some(b'}')) if counts.ends_with(',') => (length + 2, 1),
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

    fn group(&mut self, depth: usize) -> Result<Weight, Problem> {
        if depth == MAX_NESTING {
            return Err(Unsupported("the pattern nests too deeply"));
        }
        let outer_folds_case = self.folds_case;
        let mut flags = String::new();
        if self.eat("?P<") || self.eat("?<") {
            let is_word = |name: &&str| {
                !name.is_empty() && name.bytes().all(|b| b.is_ascii_alphanumeric() || b == b'_')
            };
            self.until(">").filter(is_word).ok_or(Invalid("invalid named capture"))?;
        } else if self.eat("?") {
            flags = self.flags()?;
            // With no colon, the flags hold for the rest of the enclosing group.
            if self.eat(")") {
                // Go applies a repeat that follows to what precedes the flags. A star can be copied.
                let follows_atom = !self.output.is_empty() && !self.output.ends_with([':', '|']);
                if self.rest.starts_with(['+', '?', '{'])
                    || (self.rest.starts_with('*') && !follows_atom)
                {
                    return Err(Unsupported("the pattern repeats its flags"));
                }
                if !flags.is_empty() {
                    let _ = write!(self.output, "(?{flags})");
                }
                return Ok(Weight::ONE);
            }
            if !self.eat(":") {
                return Err(BAD_FLAGS);
            }
        }
        let _ = write!(self.output, "(?{flags}:");
        let weight = self.sequence(depth + 1)?;
        self.output.push(')');
        self.folds_case = outer_folds_case;
        Ok(weight)
    }

    /// Reads flags such as `is-m`. It follows `i` itself, and gives the others.
    fn flags(&mut self) -> Result<String, Problem> {
        let rest = self.rest.trim_start_matches(['i', 'm', 's', 'U', '-']);
        let written = &self.rest[..self.rest.len() - rest.len()];
        self.rest = rest;
        let (set, cleared) = written.split_once('-').unwrap_or((written, ""));
        if written.ends_with('-') || cleared.contains('-') {
            return Err(BAD_FLAGS);
        }
        self.folds_case = (self.folds_case || set.contains('i')) && !cleared.contains('i');
        self.ascii_only |= self.folds_case;
        Ok(written.replace('i', "").trim_end_matches('-').to_owned())
    }

    fn literal(&mut self, code: u32) -> Weight {
        if self.folds_case {
            return self.write_class("[", &with_other_cases(vec![(code, code)]));
        }
        self.write_character(code);
        Weight::ONE
    }

    fn write_character(&mut self, code: u32) {
        match char::from_u32(code) {
            Some(plain) if plain.is_ascii_alphanumeric() => self.output.push(plain),
            _ => _ = write!(self.output, "\\x{{{code:x}}}"),
        }
    }

    fn escape(&mut self) -> Result<Weight, Problem> {
        if let Some(class) = self.escaped_class()? {
            return Ok(self.write_class("[", &class));
        }
        if self.eat("Q") {
            let quoted = self.until("\\E").unwrap_or_else(|| std::mem::take(&mut self.rest));
            return Ok(quoted
                .chars()
                .fold(Weight::ONE, |all, it| all.then(self.literal(it.into()))));
        }
        if let Some(anchor) = ["A", "z", "b", "B"].into_iter().find(|it| self.eat(it)) {
            let _ = write!(self.output, "(?:\\{anchor})");
            return Ok(Weight::ONE);
        }
        let code = self.escaped_character()?;
        Ok(self.literal(code))
    }

    /// Reads what follows a backslash, if it names a class.
    fn escaped_class(&mut self) -> Result<Option<Ranges>, Problem> {
        let Some(letter) = self.rest.chars().next().filter(|it| "dDsSwWpP".contains(*it)) else {
            return Ok(None);
        };
        self.next();
        let mut is_negated = letter.is_ascii_uppercase();
        let class = match letter.to_ascii_lowercase() {
            'd' => ranges("09"),
            's' => ranges("\t\n\x0c\r  "),
            'w' => ranges("09AZ__az"),
            _ => {
                is_negated ^= self.rest.starts_with("{^");
                self.unicode_class()?
            }
        };
        let class = self.folded(class);
        Ok(Some(if is_negated { complement(class) } else { class }))
    }

    fn unicode_class(&mut self) -> Result<Ranges, Problem> {
        self.unicode_classes += 1;
        if self.unicode_classes > MAX_UNICODE_CLASSES {
            return Err(Unsupported("the pattern has too many Unicode classes"));
        }
        let name = if self.eat("{^") || self.eat("{") {
            self.until("}").map(str::to_owned)
        } else {
            self.next().map(String::from)
        };
        let name = name.ok_or(Invalid("invalid character class range"))?;
        unicode_class(&name)
            .ok_or(Unsupported("the pattern has a Unicode class that is not known here"))
    }

    /// Go folds a class before it negates it.
    fn folded(&self, class: Ranges) -> Ranges {
        if self.folds_case { with_other_cases(class) } else { class }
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

    fn class(&mut self) -> Result<Weight, Problem> {
        let opening = if self.eat("^") { "[^" } else { "[" };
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
        Ok(self.write_class(opening, &self.folded(ranges)))
    }

    fn class_within_class(&mut self) -> Result<Option<Ranges>, Problem> {
        let start = self.rest;
        if self.eat("[:") {
            let is_negated = self.eat("^");
            let class = self.until(":]").and_then(posix_class);
            let class =
                self.folded(class.ok_or(Unsupported("the pattern has an unknown POSIX class"))?);
            return Ok(Some(if is_negated { complement(class) } else { class }));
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

    fn write_class(&mut self, opening: &str, class: &Ranges) -> Weight {
        self.output.push_str(opening);
        for &(first, last) in class {
            // Surrogates are in no text, and `regex-lite` cannot name one.
            let is_surrogate = |code| char::from_u32(code).is_none();
            let first = if is_surrogate(first) { 0xe000 } else { first };
            let last = if is_surrogate(last) { 0xd7ff } else { last };
            if first <= last {
                self.write_character(first);
                self.output.push('-');
                self.write_character(last);
            }
        }
        // An empty class would take the closing bracket for a member, so it is made to fail.
        self.output.push_str(if self.output.ends_with(opening) { "\\x{d800}]" } else { "]" });
        // Each copy of a class holds all its ranges, and a search looks through them.
        Weight { states: 1 + class.len() as u64 / 16, copies: 1 }
    }
}

/// A repeat count, which may not have a leading zero.
fn count(digits: &str) -> Option<u64> {
    let is_number = !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit());
    (is_number && (digits == "0" || !digits.starts_with('0')))
        .then(|| digits.parse().unwrap_or(u64::MAX))
}
