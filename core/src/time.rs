//! RFC 3339 times, exactly as Go reads them.
//!
//! `jiff` would not do. It refuses `9999-12-31T23:59:59Z`, takes forms that Go refuses, such as a
//! space for the `T`, and weighs 59 KB of gzipped WebAssembly.

use std::fmt;
use std::ops::RangeInclusive;
use std::time::{SystemTime, UNIX_EPOCH};

use crate::document::Arena;
use crate::error::{Error, ErrorKind, Result};

const DAY: i64 = 86_400;
/// The calendar repeats every 400 years, which have this many days.
const ERA: i64 = 146_097;
/// The days from 1 March of the year 0 to 1970. Years that start in March end with the leap day.
const EPOCH: i64 = 719_468;

/// A moment, counted from the Unix epoch. It prints in UTC and whole seconds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Time {
    /// Negative before 1970.
    pub seconds: i64,
    pub(crate) nanos: u32,
}

impl Time {
    /// The start of this second.
    pub fn from_unix(seconds: i64) -> Self {
        Self { seconds, nanos: 0 }
    }

    /// Reads RFC 3339 as Go does.
    pub fn parse(text: &str) -> Option<Self> {
        let (clock, rest) = text.as_bytes().split_first_chunk::<19>()?;
        if [clock[4], clock[7], clock[10], clock[13], clock[16]] != *b"--T::" {
            return None;
        }
        let field = |at: usize, range| number(&clock[at..at + 2], range);
        let year = number(&clock[..4], 0..=9999)?;
        let month = field(5, 1..=12)?;
        let (first, day) = (first_day(year, month), field(8, 1..=31)?);
        if day > 28 && first + day > first_day(year + month / 12, month % 12 + 1) {
            return None;
        }
        let second = field(11, 0..=23)? * 3600 + field(14, 0..=59)? * 60 + field(17, 0..=59)?;

        let (fraction, zone) = match rest {
            [b'.', digits @ ..] if digits.first().is_some_and(u8::is_ascii_digit) => {
                digits.split_at(digits.iter().take_while(|byte| byte.is_ascii_digit()).count())
            }
            _ => rest.split_at(0),
        };
        let digit = |place| fraction.get(place).map_or(0, |&byte: &u8| u32::from(byte - b'0'));
        let nanos = match fraction {
            [] => 0,
            _ => (0..9).fold(0, |nanos, place| nanos * 10 + digit(place)),
        };
        let offset = match *zone {
            [b'Z'] => 0,
            [sign @ (b'+' | b'-'), h1, h2, b':', m1, m2] => {
                // Go lets a zone's hours reach 24, and its minutes 60.
                let size = number(&[h1, h2], 0..=24)? * 3600 + number(&[m1, m2], 0..=60)? * 60;
                if sign == b'+' { size } else { -size }
            }
            _ => return None,
        };
        Some(Self { seconds: (first + day - 1) * DAY + second - offset, nanos })
    }

    pub(crate) fn text(self, arena: &Arena) -> &str {
        str::from_utf8(arena.alloc(self.spelled())).unwrap_or_default()
    }

    fn spelled(self) -> [u8; 20] {
        let days = self.seconds.div_euclid(DAY) + EPOCH;
        // Unsigned division is the quickest.
        let (second, day) = (self.seconds.rem_euclid(DAY) as u32, days.rem_euclid(ERA) as u32);
        let year = (day - day / 1460 + day / 36_524 - day / (ERA as u32 - 1)) / 365;
        let day = day - (year * 365 + year / 4 - year / 100);
        let since_march = (5 * day + 2) / 153;
        let (month, day) = ((since_march + 2) % 12 + 1, day - (153 * since_march + 2) / 5 + 1);
        let year = days.div_euclid(ERA) * 400 + i64::from(year) + i64::from(month < 3);
        let year = year.rem_euclid(10_000) as u32;

        let mut text = *b"0000-00-00T00:00:00Z";
        let pairs =
            [year / 100, year % 100, month, day, second / 3600, second / 60 % 60, second % 60];
        for (at, value) in [0, 2, 5, 8, 11, 14, 17].into_iter().zip(pairs) {
            text[at] += (value / 10) as u8;
            text[at + 1] += (value % 10) as u8;
        }
        text
    }

    /// Whether the year has four digits, as the format demands.
    pub(crate) fn is_printable(self) -> bool {
        (first_day(0, 1) * DAY..first_day(10_000, 1) * DAY).contains(&self.seconds)
    }
}

/// The time of a [`Write`](crate::Write), made from RFC 3339 text or a [`SystemTime`].
#[derive(Clone, Copy, Debug)]
pub struct Timestamp<'o>(Moment<'o>);

#[derive(Clone, Copy, Debug)]
enum Moment<'o> {
    Text(&'o str),
    System(SystemTime),
}

impl<'o> From<&'o str> for Timestamp<'o> {
    fn from(text: &'o str) -> Self {
        Self(Moment::Text(text))
    }
}

impl<'o> From<&'o String> for Timestamp<'o> {
    fn from(text: &'o String) -> Self {
        text.as_str().into()
    }
}

impl From<SystemTime> for Timestamp<'_> {
    fn from(time: SystemTime) -> Self {
        Self(Moment::System(time))
    }
}

impl Timestamp<'_> {
    /// The given time, or else the clock's, which `wasm32` lacks.
    pub(crate) fn or_clock(given: Option<Self>) -> Result<Time> {
        let has_clock = !cfg!(all(target_arch = "wasm32", target_os = "unknown"));
        let moment = given.or_else(|| has_clock.then(|| SystemTime::now().into()));
        let time = moment.and_then(|moment| match moment.0 {
            Moment::Text(text) => Time::parse(text),
            Moment::System(time) => {
                let seconds = time.duration_since(UNIX_EPOCH).ok()?.as_secs().try_into().ok()?;
                Some(Time { seconds, nanos: 0 })
            }
        });
        time.filter(|time| time.is_printable()).ok_or_else(|| {
            let message =
                "`now` must be an RFC 3339 time with its zone, such as 2026-01-02T15:04:05Z";
            Error::new(ErrorKind::InvalidValue, message)
        })
    }
}

fn number(digits: &[u8], range: RangeInclusive<i64>) -> Option<i64> {
    let push = |sum: i64, byte: &u8| Some(sum * 10 + i64::from(char::from(*byte).to_digit(10)?));
    digits.iter().try_fold(0, push).filter(|value| range.contains(value))
}

/// The days from the epoch to the start of a month.
fn first_day(year: i64, month: i64) -> i64 {
    let year = year - i64::from(month < 3);
    let era = year.div_euclid(400);
    let year = year.rem_euclid(400);
    era * ERA + year * 365 + year / 4 - year / 100 + (153 * ((month + 9) % 12) + 2) / 5 - EPOCH
}

impl fmt::Display for Time {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(str::from_utf8(&self.spelled()).map_err(|_| fmt::Error)?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_offsets_and_fractions() {
        let time = Time::parse("2024-03-01T01:30:00.25+02:00").expect("valid");
        assert_eq!(time, Time { seconds: 1_709_249_400, nanos: 250_000_000 });
        assert_eq!(time.to_string(), "2024-02-29T23:30:00Z");
    }

    #[test]
    fn prints_what_it_reads_in_every_century() {
        for day in (first_day(0, 1)..first_day(10_000, 1)).step_by(97) {
            let time = Time { seconds: day * DAY + day.rem_euclid(DAY), nanos: 0 };
            assert_eq!(Time::parse(&time.to_string()), Some(time));
        }
    }

    #[test]
    fn refuses_what_is_no_time() {
        let texts = [
            "",
            "2026-01-01",
            "2026-01-01T00:00:00",
            "2026-01-01 00:00:00Z",
            "2100-02-29T00:00:00Z",
            "2026-13-01T00:00:00Z",
            "2026-01-01T24:00:00Z",
            "2026-01-01T00:00:00.Z",
            "2026-01-01T00:00:é0Z",
        ];
        for text in texts {
            assert_eq!(Time::parse(text), None, "{text}");
        }
    }
}
