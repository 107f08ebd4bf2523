//! The checks that rules are made of. Each returns its field, so they chain.
//!
//! Apart from `required` and `immutable`, a check passes an absent field.

use super::Field;
use super::formats::Format;
use crate::document::hash::HashSet;
use crate::document::{Equality, Node};
use crate::error::Reason;
use crate::path::Quoted;

/// Ends the message of each change that no update can make.
pub(crate) const REPLACE: &str = "to change it, delete the object and create it again";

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

    /// Whether this is an update that changes the field.
    pub(crate) fn is_changed(self) -> bool {
        self.is_update() && !Equality::Numeric.holds(self.value, self.old)
    }

    pub(crate) fn immutable(self) -> Self {
        if self.is_changed() {
            let old = self.shown(self.old);
            self.invalid(format_args!("field is immutable, and is {old} now; {REPLACE}"));
        }
        self
    }
}
