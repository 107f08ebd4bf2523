//! Timestamps and durations.

use std::fmt;

use super::{Answer, Function, Library};
use crate::text::duration;
use crate::time::Time;
use crate::validation::cel::Stop;
use crate::validation::cel::eval::Machine;
use crate::validation::cel::value::{Outcome, Value, failed};

pub(super) const LIBRARY: Library = Library {
    names: "timestamp duration int getFullYear getMonth getDayOfYear getDayOfMonth getDate \
        getDayOfWeek getHours getMinutes getSeconds getMilliseconds",
    call,
};

const BILLION: i128 = 1_000_000_000;
const DAY: i64 = 86_400;
/// The years 1 to 9999.
const SECONDS: std::ops::RangeInclusive<i128> = -62_135_596_800..=253_402_300_799;

#[derive(Clone, Copy)]
pub(crate) struct Timestamp {
    seconds: i64,
    nanos: u32,
    /// The zone that it was written in, as seconds east of UTC.
    offset: i32,
}

impl Timestamp {
    const EPOCH: Self = Self { seconds: 0, nanos: 0, offset: 0 };

    pub(crate) fn parse(text: &str) -> Option<Self> {
        // Go also takes a comma before the fraction.
        let Time { seconds, nanos } = Time::parse(&text.replacen(',', ".", 1))?;
        let clock = Time::parse(&format!("{}Z", text.get(..19)?))?;
        Some(Self { seconds, nanos, offset: (clock.seconds - seconds) as i32 })
    }

    pub(crate) fn nanos(self) -> i128 {
        i128::from(self.seconds) * BILLION + i128::from(self.nanos)
    }

    pub(crate) fn moved_to(self, nanos: i128) -> Outcome<Self> {
        let (seconds, nanos) = (nanos.div_euclid(BILLION), nanos.rem_euclid(BILLION) as u32);
        match SECONDS.contains(&seconds) {
            true => Ok(Self { seconds: seconds as i64, nanos, ..self }),
            false => Err(failed("timestamp overflow")),
        }
    }

    /// One field of the calendar or clock, in the zone with this offset.
    fn part(self, name: &str, offset: i64) -> Option<i64> {
        let local = Time { seconds: self.seconds + offset, nanos: 0 };
        let text = local.is_printable().then(|| local.to_string())?;
        let number = |range: std::ops::Range<usize>| text[range].parse::<i64>().ok();
        match name {
            "getFullYear" => number(0..4),
            "getMonth" => number(5..7).map(|month| month - 1),
            "getDate" => number(8..10),
            "getDayOfMonth" => number(8..10).map(|day| day - 1),
            "getHours" => number(11..13),
            "getMinutes" => number(14..16),
            "getSeconds" => number(17..19),
            "getMilliseconds" => Some(i64::from(self.nanos) / 1_000_000),
            // The epoch was a Thursday.
            "getDayOfWeek" => Some((local.seconds.div_euclid(DAY) + 4).rem_euclid(7)),
            "getDayOfYear" => Time::parse(&format!("{}-01-01T00:00:00Z", &text[..4]))
                .map(|start| (local.seconds - start.seconds) / DAY),
            _ => None,
        }
    }
}

impl fmt::Display for Timestamp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let clock = Time { seconds: self.seconds + i64::from(self.offset), nanos: 0 }.to_string();
        let fraction = format!(".{:09}", self.nanos);
        write!(f, "{}{}", &clock[..19], fraction.trim_end_matches('0').trim_end_matches('.'))?;
        let (sign, minutes) = (if self.offset < 0 { '-' } else { '+' }, self.offset.abs() / 60);
        match minutes {
            0 => f.write_str("Z"),
            _ => write!(f, "{sign}{:02}:{:02}", minutes / 60, minutes % 60),
        }
    }
}

fn call<'a>(_: &mut Machine<'a>, function: &'a Function, arguments: &[Value<'a>]) -> Answer<'a> {
    use Value::{Duration, Int, Str};
    let name = function.name;
    let unreadable = || failed(format!("type conversion error from 'string' to '{name}'"));
    Ok(Some(match (name, arguments) {
        ("duration", &[same @ Duration(_)]) | ("timestamp", &[same @ Value::Timestamp(_)]) => same,
        ("duration", &[Str(text)]) => Duration(duration::parse(text).ok_or_else(unreadable)?),
        ("timestamp", &[Str(text)]) => match Timestamp::parse(text) {
            Some(time) => Value::Timestamp(time.moved_to(time.nanos())?),
            None if text.get(12..13) == Some(":") => {
                return Err(Stop::Unknown("it reads a time whose hour has one digit"));
            }
            None => return Err(unreadable()),
        },
        ("timestamp", &[Int(seconds)]) => {
            Value::Timestamp(Timestamp::EPOCH.moved_to(i128::from(seconds) * BILLION)?)
        }
        ("int", &[Value::Timestamp(time)]) => Int(time.seconds),
        ("int", &[Duration(nanos)]) => Int(nanos),
        ("getHours", &[Duration(nanos)]) => Int(nanos / 3_600_000_000_000),
        ("getMinutes", &[Duration(nanos)]) => Int(nanos / 60_000_000_000),
        ("getSeconds", &[Duration(nanos)]) => Int(nanos / 1_000_000_000),
        ("getMilliseconds", &[Duration(nanos)]) => Int(nanos / 1_000_000),
        (_, &[Value::Timestamp(time)]) => return Ok(time.part(name, 0).map(Int)),
        (_, &[Value::Timestamp(time), Str(zone)]) => {
            let offset = zone_offset(zone).ok_or(Stop::Unknown("it names a time zone"))?;
            return Ok(time.part(name, offset).map(Int));
        }
        _ => return Ok(None),
    }))
}

fn zone_offset(zone: &str) -> Option<i64> {
    if zone == "UTC" {
        return Some(0);
    }
    let (hours, minutes) = zone.split_once(':')?;
    let (hours, minutes) = (hours.parse::<i8>().ok()?, minutes.parse::<u8>().ok()?);
    let sign = if zone.starts_with('-') { -1 } else { 1 };
    Some(i64::from(hours) * 3600 + sign * i64::from(minutes) * 60)
}
