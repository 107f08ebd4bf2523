//! Resource quantities, in exact decimal arithmetic.

use std::borrow::Cow;

/// The smallest step that is kept. Anything finer rounds away from zero.
#[derive(Clone, Copy)]
pub(crate) enum Precision {
    Nano = -9,
    Milli = -3,
    Whole = 0,
}

/// A quantity keeps the family of suffixes that it was written in.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Notation {
    #[default]
    Decimal,
    Binary,
    Exponent,
}

/// From 10^-9 up, in steps of 1,000.
const DECIMAL_SUFFIXES: [&str; 10] = ["n", "u", "m", "", "k", "M", "G", "T", "P", "E"];
/// In steps of 1,024.
const BINARY_SUFFIXES: [&str; 7] = ["", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei"];
const NANOS: i128 = 1_000_000_000;
/// How many digits the largest binary suffix adds.
const MAX_CARRY_DIGITS: usize = 19;

// The server's words.
const BAD_FORMAT: &str = "quantities must match the regular expression \
    '^([+-]?[0-9.]+)([eEinumkKMGTP]*[-+]?[0-9]*)$'";
const BAD_SUFFIX: &str = "unable to parse quantity's suffix";
const BAD_NUMBER: &str = "unable to parse numeric part of quantity";

/// The parts of a quantity's text.
struct Written<'t> {
    negative: bool,
    /// Without leading zeros.
    whole: &'t str,
    fraction: &'t str,
    notation: Notation,
    /// Of 1,024 in binary notation, else of 10.
    power: i64,
}

fn split_digits(text: &str) -> (&str, &str) {
    text.split_at(text.bytes().take_while(u8::is_ascii_digit).count())
}

impl<'t> Written<'t> {
    fn parse(text: &'t str) -> Result<Self, &'static str> {
        let (whole, rest) = split_digits(text.strip_prefix(['+', '-']).unwrap_or(text));
        let (fraction, suffix) = rest.strip_prefix('.').map_or(("", rest), split_digits);
        let index = |suffixes: &[&str]| suffixes.iter().position(|known| *known == suffix);
        let exponent = || suffix.strip_prefix(['e', 'E'])?.parse::<i32>().ok();
        let (notation, power) = match (index(&DECIMAL_SUFFIXES), index(&BINARY_SUFFIXES)) {
            _ if text.is_empty() => return Err(BAD_FORMAT),
            (Some(index), _) => (Notation::Decimal, 3 * index as i64 - 9),
            (_, Some(index)) => (Notation::Binary, index as i64),
            _ => (Notation::Exponent, exponent().ok_or_else(|| suffix_problem(suffix))?.into()),
        };
        // A bare suffix reads as zero, except for the largest and the smallest.
        let extreme = if notation == Notation::Binary { power > 4 } else { power < -9 };
        if whole.is_empty() && fraction.is_empty() && extreme {
            return Err(BAD_NUMBER);
        }
        let (negative, whole) = (text.starts_with('-'), whole.trim_start_matches('0'));
        Ok(Self { negative, whole, fraction, notation, power })
    }

    /// Kubernetes holds such a quantity as a plain count of bytes.
    fn is_short_binary(&self) -> bool {
        let length = self.whole.len() as i64 + 3 * self.power;
        self.notation == Notation::Binary && self.fraction.is_empty() && length <= 14
    }

    /// Kubernetes keeps the text of a short quantity that looks canonical, even `+1` or `1.500`.
    fn is_kept(&self, precision: Precision) -> bool {
        if self.notation == Notation::Binary {
            return self.is_short_binary()
                && self.whole.parse::<u64>().is_ok_and(|number| number % 8 != 0);
        }
        let scale = self.power - self.fraction.len() as i64;
        let digits = self.whole.bytes().chain(self.fraction.bytes());
        let zeros = digits.rev().take_while(|&digit| digit == b'0').count();
        let short = !self.whole.is_empty() && self.whole.len() + self.fraction.len() <= 18;
        short && scale >= precision as i64 && scale % 3 == 0 && zeros < 3
    }
}

/// The power of ten by which Kubernetes multiplies a 64-bit number to hold this quantity, unless it
/// needs a big decimal.
pub(crate) fn short_scale(text: &str) -> Option<i32> {
    let written = Written::parse(text).ok()?;
    if written.notation == Notation::Binary {
        return written.is_short_binary().then_some(0);
    }
    let scale = written.power - written.fraction.len() as i64;
    let is_short = written.whole.len().max(1) + written.fraction.len() <= 18;
    scale.try_into().ok().filter(|_| is_short && scale >= Precision::Nano as i64)
}

fn suffix_problem(suffix: &str) -> &'static str {
    let rest = suffix.trim_start_matches(|letter| "eEinumkKMGTP".contains(letter));
    let (_, rest) = split_digits(rest.strip_prefix(['+', '-']).unwrap_or(rest));
    if rest.is_empty() { BAD_SUFFIX } else { BAD_FORMAT }
}

/// `digits` times ten to the `exponent`. No zero leads or ends `digits`, so zero has none.
#[derive(Clone, Default)]
pub(crate) struct Amount {
    negative: bool,
    digits: Vec<u8>,
    exponent: i64,
    notation: Notation,
}

impl Amount {
    pub(crate) fn parse(text: &str) -> Option<Self> {
        Written::parse(text).ok().map(|written| Self::of(&written))
    }

    pub(crate) fn whole(count: i64) -> Self {
        Self::from_nanos(i128::from(count) * NANOS, Notation::Decimal)
    }

    fn of(written: &Written<'_>) -> Self {
        let Written { negative, whole, fraction, notation, power } = *written;
        let mut digits = Vec::with_capacity(whole.len() + fraction.len() + MAX_CARRY_DIGITS);
        digits.extend(whole.bytes().chain(fraction.bytes()).map(|digit| digit - b'0'));
        let mut amount = Self { negative, digits, exponent: -(fraction.len() as i64), notation };
        match notation {
            Notation::Binary => amount.multiply_add(1 << (10 * power), 0),
            _ => amount.exponent += power,
        }
        amount.round_up(Precision::Nano);
        let largest = i128::from(i64::MAX) * NANOS;
        let may_be_larger = amount.digits.len() as i64 + amount.exponent > 18;
        if notation == Notation::Binary && may_be_larger && amount.nanos().abs() > largest {
            return Self::from_nanos(amount.nanos().signum() * largest, notation);
        }
        amount
    }

    fn from_nanos(nanos: i128, notation: Notation) -> Self {
        let digits = nanos.unsigned_abs().to_string().bytes().map(|digit| digit - b'0').collect();
        let mut amount = Self { negative: nanos < 0, digits, exponent: -9, notation };
        amount.trim();
        amount
    }

    /// `factor` is at most 2^60, so ten times it still fits.
    fn multiply_add(&mut self, factor: u64, mut carry: u64) {
        self.digits.reverse();
        for digit in &mut self.digits {
            carry += u64::from(*digit) * factor;
            (*digit, carry) = ((carry % 10) as u8, carry / 10);
        }
        while carry > 0 {
            self.digits.push((carry % 10) as u8);
            carry /= 10;
        }
        self.digits.reverse();
    }

    fn trim(&mut self) {
        while self.digits.pop_if(|digit| *digit == 0).is_some() {
            self.exponent += 1;
        }
        self.digits.drain(..self.digits.iter().take_while(|&&digit| digit == 0).count());
        if self.digits.is_empty() {
            (self.negative, self.exponent) = (false, 0);
        }
    }

    fn round_up(&mut self, precision: Precision) {
        self.trim();
        let excess = precision as i64 - self.exponent;
        if excess > 0 {
            self.digits.truncate((self.digits.len() as i64 - excess).max(0) as usize);
            self.exponent = precision as i64;
            self.multiply_add(1, 1);
            self.trim();
        }
    }

    /// In billionths, and at most 10^29 whole units.
    pub(crate) fn nanos(&self) -> i128 {
        let push = |number: i128, digit: u8| number.saturating_mul(10).saturating_add(digit.into());
        let scale = 10_i128.saturating_pow((self.exponent + 9).clamp(0, 40) as u32);
        let magnitude = self.digits.iter().copied().fold(0, push).saturating_mul(scale);
        if self.negative { -magnitude } else { magnitude }
    }

    /// The sum, in the notation of the first that is not zero.
    pub(crate) fn plus(&self, other: &Self) -> Self {
        let notation = if self.digits.is_empty() { other.notation } else { self.notation };
        Self::from_nanos(self.nanos().saturating_add(other.nanos()), notation)
    }

    pub(crate) fn times(&self, factor: i64) -> Self {
        Self::from_nanos(self.nanos().saturating_mul(factor.into()), self.notation)
    }

    /// To a whole number, away from zero.
    pub(crate) fn rounded_up(mut self) -> Self {
        self.round_up(Precision::Whole);
        self
    }

    pub(crate) fn larger(&self, other: &Self) -> Self {
        if other.nanos() > self.nanos() { other } else { self }.clone()
    }

    /// The largest suffix that leaves a whole number.
    pub(crate) fn text(&self) -> String {
        if self.digits.is_empty() {
            return "0".to_owned();
        }
        if self.notation == Notation::Binary && self.exponent >= 0 {
            let units = self.nanos() / NANOS;
            let power = (units.trailing_zeros() / 10).min(6);
            if units.abs() >= 1024 {
                return format!("{}{}", units >> (10 * power), BINARY_SUFFIXES[power as usize]);
            }
        }
        let zeros = self.exponent.rem_euclid(3);
        let power = self.exponent - zeros;
        let mut text = String::from(if self.negative { "-" } else { "" });
        text.extend(self.digits.iter().map(|digit| char::from(b'0' + digit)));
        text.extend(std::iter::repeat_n('0', zeros as usize));
        match self.notation {
            Notation::Exponent if power != 0 => format!("{text}e{power}"),
            // Past its largest suffix Kubernetes writes none, and so stores a smaller number.
            _ => text + DECIMAL_SUFFIXES.get((power / 3 + 3) as usize).unwrap_or(&""),
        }
    }
}

/// The text that a server stores for `text`, or the server's reason for refusing it.
pub(crate) fn canonical(text: &str, precision: Precision) -> Result<Cow<'_, str>, &'static str> {
    let written = Written::parse(text)?;
    if written.is_kept(precision) {
        return Ok(text.into());
    }
    let mut amount = Amount::of(&written);
    amount.round_up(precision);
    Ok(amount.text().into())
}

/// Whether `text` and its canonical form are read into the same Go value, field by field.
pub(crate) fn read_alike(text: &str, canonical: &str) -> bool {
    let is_bare_count = |text| {
        Written::parse(text).is_ok_and(|it| it.is_short_binary() && !it.is_kept(Precision::Nano))
    };
    text == canonical || (is_bare_count(text) && is_bare_count(canonical))
}

pub(crate) fn equal(a: &str, b: &str) -> bool {
    let value = |text| Amount::parse(text).map(|it| (it.negative, it.digits, it.exponent));
    a == b || value(a).is_some_and(|a| Some(a) == value(b))
}
