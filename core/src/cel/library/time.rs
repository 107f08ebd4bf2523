//! Timestamps and durations.

use std::fmt;
use std::ops::{Range, RangeInclusive};

use super::conversions::unreadable;
use super::prelude::*;
use crate::text::duration;
use crate::time::Time;

const BILLION: i128 = 1_000_000_000;
const DAY: i64 = 86_400;
/// The years 1 to 9999.
const SECONDS: RangeInclusive<i128> = -62_135_596_800..=253_402_300_799;

const IN_UTC: &[Type<'_>] = &[TIMESTAMP];
const IN_ZONE: &[Type<'_>] = &[TIMESTAMP, STRING];

/// The rows, with two more for each part of a time: one in UTC, and one in a given zone.
macro_rules! with_parts {
    ([$($row:expr,)*], $($name:literal => $part:expr,)*) => {
        &[$($row,)* $(
            method($name, IN_UTC, INT, |_, args| part(args, $part)),
            method($name, IN_ZONE, INT, |_, args| part(args, $part)),
        )*]
    };
}

pub(super) static OVERLOADS: &[Overload] = with_parts! {
    [
        function("timestamp", &[EACH], TIMESTAMP, to_timestamp).for_each(&[TIMESTAMP, INT, STRING]),
        function("duration", &[EACH], DURATION, to_duration).for_each(&[DURATION, STRING]),
        // It was declared, though it has always failed.
        function("duration", &[INT], DURATION, to_duration).when(Before(37)),
        method("getHours", &[DURATION], INT, |_, args| whole_units(args, 3_600_000_000_000)),
        method("getMinutes", &[DURATION], INT, |_, args| whole_units(args, 60_000_000_000)),
        method("getSeconds", &[DURATION], INT, |_, args| whole_units(args, 1_000_000_000)),
        method("getMilliseconds", &[DURATION], INT, |_, args| whole_units(args, 1_000_000)),
    ],
    "getFullYear" => |time| digits(time, 0..4),
    "getMonth" => |time| Some(digits(time, 5..7)? - 1),
    "getDate" => |time| digits(time, 8..10),
    "getDayOfMonth" => |time| Some(digits(time, 8..10)? - 1),
    "getDayOfYear" => day_of_year,
    // The epoch was a Thursday.
    "getDayOfWeek" => |time| Some((time.seconds.div_euclid(DAY) + 4).rem_euclid(7)),
    "getHours" => |time| digits(time, 11..13),
    "getMinutes" => |time| digits(time, 14..16),
    "getSeconds" => |time| digits(time, 17..19),
    "getMilliseconds" => |time| Some(i64::from(time.nanos) / 1_000_000),
};

#[derive(Clone, Copy)]
pub(crate) struct Timestamp {
    pub(super) seconds: i64,
    nanos: u32,
    /// The zone that it was written in, as seconds east of UTC.
    offset: i32,
}

impl Timestamp {
    pub(crate) const EPOCH: Self = Self { seconds: 0, nanos: 0, offset: 0 };

    pub(crate) fn parse(text: &str) -> Option<Self> {
        // Go also takes a comma before the fraction, and an hour of one digit.
        let mut text = text.replacen(',', ".", 1);
        if text.get(12..13) == Some(":") && text.is_char_boundary(11) {
            text.insert(11, '0');
        }
        let Time { seconds, nanos } = Time::parse(&text)?;
        let clock = Time::parse(&format!("{}Z", text.get(..19)?))?;
        Some(Self { seconds, nanos, offset: (clock.seconds - seconds) as i32 })
    }

    pub(crate) fn nanos(self) -> i128 {
        i128::from(self.seconds) * BILLION + i128::from(self.nanos)
    }

    pub(super) fn moved_to(self, nanos: i128) -> Outcome<Self> {
        let seconds = nanos.div_euclid(BILLION);
        if !SECONDS.contains(&seconds) {
            return Err(failed("timestamp overflow"));
        }
        Ok(Self { seconds: seconds as i64, nanos: nanos.rem_euclid(BILLION) as u32, ..self })
    }
}

impl fmt::Display for Timestamp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let clock = Time { seconds: self.seconds + i64::from(self.offset), nanos: 0 }.to_string();
        let fraction = format!(".{:09}", self.nanos);
        write!(f, "{}{}", &clock[..19], fraction.trim_end_matches('0').trim_end_matches('.'))?;
        let sign = if self.offset < 0 { '-' } else { '+' };
        match self.offset.abs() / 60 {
            0 => f.write_str("Z"),
            minutes => write!(f, "{sign}{:02}:{:02}", minutes / 60, minutes % 60),
        }
    }
}

fn to_timestamp<'a>(_: &mut Machine<'a>, args: &Arguments<'a>) -> Answer<'a> {
    let time = match args[0] {
        Int(seconds) => Timestamp::EPOCH.moved_to(i128::from(seconds) * BILLION),
        Str(text) => {
            let time = Timestamp::parse(text).ok_or_else(|| unreadable("timestamp"))?;
            time.moved_to(time.nanos())
        }
        other => other.timestamp(),
    };
    time.map(Value::Timestamp)
}

fn to_duration<'a>(_: &mut Machine<'a>, args: &Arguments<'a>) -> Answer<'a> {
    let nanos = match args[0] {
        Str(text) => duration::parse(text).ok_or_else(|| unreadable("duration")),
        other => other.duration(),
    };
    nanos.map(Value::Duration)
}

fn whole_units<'a>(args: &Arguments<'a>, nanos: i64) -> Answer<'a> {
    Ok(Int(args[0].duration()? / nanos))
}

/// `read` gets the time on the clocks of the zone.
fn part<'a>(args: &Arguments<'a>, read: fn(Time) -> Option<i64>) -> Answer<'a> {
    let Timestamp { seconds, nanos, .. } = args[0].timestamp()?;
    let zone = args.get(1).map_or(Ok("UTC"), |zone| zone.text())?;
    let offset = zone_offset(zone).ok_or(Stop::Unknown("it names a time zone"))?;
    let local = Some(Time { seconds: seconds + offset, nanos }).filter(|time| time.is_printable());
    local.and_then(read).map(Int).ok_or(Stop::Unknown("it reads a time past the year 9999"))
}

/// The number at these places of `2006-01-02T15:04:05Z`.
fn digits(time: Time, places: Range<usize>) -> Option<i64> {
    time.to_string()[places].parse().ok()
}

fn day_of_year(time: Time) -> Option<i64> {
    let new_year = Time::parse(&format!("{:04}-01-01T00:00:00Z", digits(time, 0..4)?))?;
    Some((time.seconds - new_year.seconds) / DAY)
}

fn zone_offset(zone: &str) -> Option<i64> {
    if zone == "UTC" {
        return Some(0);
    }
    let (hours, minutes) = zone.split_once(':')?;
    let hours = i64::from(hours.parse::<i8>().ok()?);
    let minutes = i64::from(minutes.parse::<u8>().ok()?);
    Some(hours * 3600 + if zone.starts_with('-') { -minutes } else { minutes } * 60)
}
