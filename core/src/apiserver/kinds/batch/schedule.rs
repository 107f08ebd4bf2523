//! A CronJob's schedule, as `ParseStandard` of robfig/cron reads it.

use crate::text::duration;
use crate::validation::formats::expect;

const DESCRIPTORS: [&str; 7] =
    ["yearly", "annually", "monthly", "weekly", "daily", "midnight", "hourly"];

/// One of the five fields.
struct Unit {
    least: i64,
    most: i64,
    /// For the values from `least` on.
    names: &'static [&'static str],
    rule: &'static str,
}

const UNITS: [Unit; 5] = [
    Unit {
        least: 0,
        most: 59,
        names: &[],
        rule: "the minutes must be values, ranges or steps in 0-59",
    },
    Unit {
        least: 0,
        most: 23,
        names: &[],
        rule: "the hours must be values, ranges or steps in 0-23",
    },
    Unit {
        least: 1,
        most: 31,
        names: &[],
        rule: "the days must be values, ranges or steps in 1-31",
    },
    Unit {
        least: 1,
        most: 12,
        names: &[
            "jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec",
        ],
        rule: "the months must be values, ranges or steps in 1-12 or JAN-DEC",
    },
    Unit {
        least: 0,
        most: 6,
        names: &["sun", "mon", "tue", "wed", "thu", "fri", "sat"],
        rule: "the weekdays must be values, ranges or steps in 0-6 or SUN-SAT",
    },
];

pub(super) fn check(schedule: &str) -> Result<(), &'static str> {
    let has_zone = schedule.starts_with("TZ=") || schedule.starts_with("CRON_TZ=");
    let schedule =
        schedule.split_once(' ').filter(|_| has_zone).map_or(schedule, |(_, rest)| rest.trim());
    if let Some(descriptor) = schedule.strip_prefix('@') {
        return match descriptor.strip_prefix("every ") {
            Some(interval) => {
                expect(duration::parse(interval).is_some(), "@every needs a duration such as 1h30m")
            }
            None => expect(DESCRIPTORS.contains(&descriptor), "unrecognized descriptor"),
        };
    }
    let fields = schedule.split_whitespace();
    expect(fields.clone().count() == UNITS.len(), "expected exactly 5 fields")?;
    fields.zip(&UNITS).try_for_each(|(field, unit)| {
        let mut ranges = field.split(',').filter(|range| !range.is_empty());
        expect(ranges.all(|range| unit.accepts(range)), unit.rule)
    })
}

impl Unit {
    fn accepts(&self, expression: &str) -> bool {
        let (range, step) = expression.split_once('/').unwrap_or((expression, "1"));
        let (first, last) = range.split_once('-').unwrap_or((range, range));
        // Whatever follows a wildcard's hyphen is ignored.
        let is_range = matches!(first, "*" | "?")
            || self.value(first).zip(self.value(last)).is_some_and(|(first, last)| first <= last);
        is_range && step.parse::<i64>().is_ok_and(|step| step > 0)
    }

    fn value(&self, text: &str) -> Option<i64> {
        let named =
            self.names.iter().zip(self.least..).find(|(name, _)| name.eq_ignore_ascii_case(text));
        let value = named.map(|(_, value)| value).or(text.parse().ok());
        value.filter(|value| (self.least..=self.most).contains(value))
    }
}
