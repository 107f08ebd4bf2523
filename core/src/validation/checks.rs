//! The checks that rules are made of. Each returns its field, so they chain.
//!
//! Apart from `required`, a check passes an absent field.

use std::fmt::Display;

use super::Field;
use super::enums::Enum;
use super::formats::{self, Format};
use crate::document::Node;
use crate::document::hash::HashSet;
use crate::error::Reason;
use crate::path::Quoted;

impl<'a> Field<'a> {
    /// Refuses an absent field, or an empty text or list. Later checks in the chain then pass.
    pub(crate) fn required(self) -> Self {
        match self.value {
            Node::Null | Node::Str("") => {}
            Node::List(items) if items.is_empty() => {}
            _ => return self,
        }
        self.missing("");
        self.holding(Node::Null)
    }

    pub(crate) fn format(self, format: Format) -> Self {
        if let Some(Err(rule)) = self.value.as_str().map(format) {
            self.invalid(rule);
        }
        self
    }

    pub(crate) fn one_of(self, allowed: &[&str]) -> Self {
        if self.value.as_str().is_some_and(|text| !allowed.contains(&text)) {
            let quoted: Vec<_> = allowed.iter().map(|text| Quoted(text).to_string()).collect();
            self.error(
                Reason::NotSupported,
                format_args!("supported values: {}", quoted.join(", ")),
            );
        }
        self
    }

    pub(crate) fn at_least(self, least: i64) -> Self {
        if self.value.as_int().is_some_and(|number| number < least) {
            self.invalid(format_args!("must be greater than or equal to {least}"));
        }
        self
    }

    pub(crate) fn at_most(self, most: i64) -> Self {
        if self.value.as_int().is_some_and(|number| number > most) {
            self.invalid(format_args!("must be less than or equal to {most}"));
        }
        self
    }

    pub(crate) fn between(self, least: i64, most: i64) -> Self {
        if self.value.as_int().is_some_and(|number| !(least..=most).contains(&number)) {
            self.invalid(format_args!("must be between {least} and {most}, inclusive"));
        }
        self
    }

    pub(crate) fn max_bytes(self, most: usize) -> Self {
        if self.text().len() > most {
            self.error(Reason::TooLong, format_args!("may not be more than {most} bytes"));
        }
        self
    }

    pub(crate) fn max_items(self, most: usize) -> Self {
        let count = self.list().len().max(self.map().len());
        if count > most {
            self.error(Reason::TooMany, format_args!("{count}: must have at most {most} items"));
        }
        self
    }

    /// Refuses a text that `seen` already holds, and adds it there.
    pub(crate) fn unique(self, seen: &mut HashSet<&'a str>) -> Self {
        if self.value.as_str().is_some_and(|text| !seen.insert(text)) {
            self.error(Reason::Duplicate, "");
        }
        self
    }

    /// Refuses this field if `seen` already holds its `key`, and adds that there.
    pub(crate) fn unique_by<K: std::hash::Hash + Eq>(self, key: K, seen: &mut HashSet<K>) -> Self {
        if !seen.insert(key) {
            self.error(Reason::Duplicate, "");
        }
        self
    }

    /// A list of texts, in which `*` must stand alone.
    pub(crate) fn wildcard_alone(self) -> Self {
        self.must(
            self.list().len() < 2 || !self.has("*"),
            "if '*' is present, must hold nothing else",
        )
    }

    /// Refuses a CEL expression, or notes that a server might.
    pub(crate) fn does_not_compile(self, problem: &crate::cel::Problem) {
        if problem.is_certain() {
            self.invalid(format_args!("compilation failed: {problem}"));
        } else {
            self.unchecked(format_args!("the expression was not checked: {problem}"));
        }
    }

    /// Notes a new CEL expression, which a server compiles against types that we do not have.
    pub(crate) fn uncompiled_expression(self) {
        if !self.text().trim().is_empty() && self.value != self.old {
            self.unchecked("a server refuses this CEL expression if it does not compile");
        }
    }

    /// The texts of a list that the live list lacks.
    pub(crate) fn added_items(self) -> impl Iterator<Item = Self> {
        let held: HashSet<_> = self.previous().list().iter().filter_map(|it| it.as_str()).collect();
        self.items().filter(move |item| !held.contains(item.text()))
    }

    /// Reports `rule` as an invalid value unless `holds`.
    pub(crate) fn must(self, holds: bool, rule: &str) -> Self {
        if !holds {
            self.invalid(rule);
        }
        self
    }

    /// Forbids this field, if it is set.
    pub(crate) fn not_allowed(self, why: impl Display) {
        if self.is_set() {
            self.forbidden(why);
        }
    }

    /// Requires each of these members.
    pub(crate) fn requires(self, keys: &[&'a str]) -> Self {
        for key in keys {
            self.get(key).required();
        }
        self
    }

    /// Refuses a negative number in each of these members.
    pub(crate) fn nonnegative(self, keys: &[&'a str]) -> Self {
        for number in keys.iter().filter_map(|key| self.optional(key)) {
            number.at_least(0);
        }
        self
    }

    /// A list of texts.
    pub(crate) fn each_format(self, format: Format) -> Self {
        for item in self.items() {
            item.format(format);
        }
        self
    }

    /// A value of a Go enum, from [`enums`](super::enums).
    pub(crate) fn in_enum(self, values: Enum) -> Self {
        if self.is_in_enum(values) {
            self
        } else {
            self.one_of(&Vec::from_iter(of_release(self, values)))
        }
    }

    pub(crate) fn is_in_enum(self, values: Enum) -> bool {
        self.value.as_str().is_none_or(|text| of_release(self, values).any(|known| known == text))
    }

    /// A port's number. An absent one passes, unless [`or_zero`](Self::or_zero) comes first.
    pub(crate) fn port_number(self) -> Self {
        self.between(1, 65535)
    }

    pub(crate) fn port_number_or_name(self) -> Self {
        self.port_number().format(formats::port_name)
    }

    /// A count that is not negative, or a text such as `25%`.
    pub(crate) fn int_or_percent(self) -> Self {
        self.at_least(0).format(formats::percent)
    }

    pub(crate) fn at_most_100_percent(self) -> Self {
        self.must(self.percent().is_none_or(|it| it <= 100), "must not be greater than 100%")
    }

    /// The number in a text such as `25%`.
    pub(crate) fn percent(self) -> Option<i64> {
        let digits =
            self.text().strip_suffix('%').filter(|_| formats::percent(self.text()).is_ok());
        digits.map(|digits| digits.parse().unwrap_or(i64::MAX))
    }

    /// How many of these members are set.
    pub(crate) fn count_set(self, keys: &[&str]) -> usize {
        self.map().iter().filter(|it| !it.value.is_null() && keys.contains(&it.key)).count()
    }

    /// Exactly one of these members, each a `what`. It requires one, forbids those after the first in
    /// the order of `keys`, and returns the first.
    pub(crate) fn exactly_one(self, keys: &[&'a str], what: &str) -> Option<(&'a str, Self)> {
        let mut set = keys.iter().filter_map(|&key| Some((key, self.optional(key)?)));
        let Some((key, first)) = set.next() else {
            self.missing(format_args!("must specify a {what}"));
            return None;
        };
        for (_, extra) in set {
            extra.forbidden(format_args!("there can be only one {what}, and {key} is set"));
        }
        Some((key, first))
    }
}

fn of_release(field: Field<'_>, values: Enum) -> impl Iterator<Item = &'static str> {
    values.iter().filter(move |(_, since)| field.is_since(*since)).map(|(text, _)| *text)
}
