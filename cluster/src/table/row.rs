//! An object, as the source of a row's cells.

use kubepatch::internal::server::Time;
use serde_json::Value;

use super::age::age;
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
        paths.iter().find_map(|path| self.time(path)).map(|time| age(self.now - time))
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
