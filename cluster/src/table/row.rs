//! An object, as the source of a row's cells.

use kubepatch::internal::server::Time;
use serde_json::Value;

use super::json_path;

pub(super) const NONE: &str = "<none>";

#[derive(Clone, Copy)]
pub(super) struct Row<'a> {
    pub(super) object: &'a Value,
    /// In Unix seconds.
    pub(super) now: i64,
}

impl<'a> Row<'a> {
    pub(super) fn all(self, path: &str) -> impl DoubleEndedIterator<Item = Self> + use<'a> {
        json_path::find(self.object, path).into_iter().map(move |object| Self { object, ..self })
    }

    pub(super) fn get(self, path: &str) -> Option<&'a Value> {
        self.all(path).next().map(|found| found.object).filter(|value| !value.is_null())
    }

    pub(super) fn has(self, path: &str) -> bool {
        self.get(path).is_some()
    }

    pub(super) fn is_true(self, path: &str) -> bool {
        self.get(path).is_some_and(|value| value == true)
    }

    pub(super) fn text(self, path: &str) -> String {
        self.get(path).map(json_path::text).unwrap_or_default()
    }

    pub(super) fn texts(self, path: &str) -> Vec<String> {
        self.all(path).map(|found| json_path::text(found.object)).collect()
    }

    pub(super) fn number(self, path: &str) -> i64 {
        self.get(path).and_then(Value::as_i64).unwrap_or_default()
    }

    pub(super) fn time(self, path: &str) -> Option<i64> {
        Time::parse(self.get(path)?.as_str()?).map(|time| time.seconds)
    }

    /// The age of the first of these times that is set.
    pub(super) fn since(self, paths: &[&str]) -> Option<String> {
        paths.iter().find_map(|path| self.time(path)).map(|time| duration(self.now - time))
    }

    pub(super) fn condition(self, name: &str) -> String {
        self.text(&format!(".status.conditions[?(@.type=={name})].status"))
    }

    pub(super) fn is_deleted(self) -> bool {
        self.has(".metadata.deletionTimestamp")
    }

    pub(super) fn members(self, path: &str) -> impl Iterator<Item = (&'a str, &'a str)> + use<'a> {
        let members = self.get(path).and_then(Value::as_object).into_iter().flatten();
        members.map(|(key, value)| (key.as_str(), value.as_str().unwrap_or_default()))
    }
}

pub(super) fn or(text: String, default: &str) -> String {
    if text.is_empty() { default.to_owned() } else { text }
}

/// With two or three significant digits, as in `5m10s` or `47h`.
pub(super) fn duration(seconds: i64) -> String {
    type Unit = (i64, char);
    const SECOND: Unit = (1, 's');
    const MINUTE: Unit = (60, 'm');
    const HOUR: Unit = (3600, 'h');
    const DAY: Unit = (24 * HOUR.0, 'd');
    const YEAR: Unit = (365 * DAY.0, 'y');
    // Each form holds below a count of its first unit.
    const FORMS: [(i64, Unit, Option<Unit>); 8] = [
        (120, SECOND, None),
        (10, MINUTE, Some(SECOND)),
        (180, MINUTE, None),
        (8, HOUR, Some(MINUTE)),
        (48, HOUR, None),
        (8, DAY, Some(HOUR)),
        (730, DAY, None),
        (8, YEAR, Some(DAY)),
    ];
    if seconds < -1 {
        return "<invalid>".to_owned();
    }
    let seconds = seconds.max(0);
    let form = FORMS.into_iter().find(|&(count, (size, _), _)| seconds < count * size);
    let (_, (size, letter), finer) = form.unwrap_or((0, YEAR, None));
    match finer.map(|(small, letter)| (seconds % size / small, letter)) {
        Some((rest @ 1.., small_letter)) => {
            format!("{}{letter}{rest}{small_letter}", seconds / size)
        }
        _ => format!("{}{letter}", seconds / size),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn durations_lose_precision_as_they_grow() {
        let (hour, day) = (3600, 86_400);
        let cases = [
            (-2, "<invalid>"),
            (-1, "0s"),
            (119, "119s"),
            (120, "2m"),
            (599, "9m59s"),
            (601, "10m"),
            (3 * hour + 60, "3h1m"),
            (47 * hour + 60, "47h"),
            (7 * day + hour, "7d1h"),
            (729 * day + hour, "729d"),
            (731 * day, "2y1d"),
            (3000 * day, "8y"),
        ];
        for (seconds, text) in cases {
            assert_eq!(super::duration(seconds), text);
        }
    }
}
