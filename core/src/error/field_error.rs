//! One cause of a server's refusal.

use std::fmt;

use super::Error;
use crate::path::{Path, Printable};

/// One thing that a server finds wrong with an object. It prints as `path: message; cure`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct FieldError {
    /// The class of the fault.
    pub reason: Reason,
    /// The server's name for the place, such as `spec.containers[0].image`. It is not always a path.
    pub field: String,
    /// What is wrong. It starts with the server's words for the reason, such as `Required value`.
    pub message: String,
    /// The place, with list items named by their key. Where the server names only a parent, this is
    /// the field at fault.
    pub path: Path,
    /// What to do about it, where we know more than the reason says. It is no part of a `Status`.
    pub cure: Option<String>,
    /// How many bytes at the end of `message` say more than a server does. A `Status` leaves them out.
    pub(crate) addition_length: usize,
}

/// The class of a [`FieldError`]. It prints as the server's name for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Reason {
    /// The value is missing or empty.
    Required,
    /// The value is malformed or out of range, or it may not change.
    Invalid,
    /// The value has the wrong type.
    TypeInvalid,
    /// The value is none of the allowed ones, or the field is unknown.
    NotSupported,
    /// The field may not be set or changed here.
    Forbidden,
    /// The value names something that the object lacks.
    NotFound,
    /// The value must be unique.
    Duplicate,
    /// The text is past its limit.
    TooLong,
    /// The list or map has too many items.
    TooMany,
}

impl Reason {
    pub(crate) const ALL: [Self; 9] = [
        Self::Required,
        Self::Invalid,
        Self::TypeInvalid,
        Self::NotSupported,
        Self::Forbidden,
        Self::Duplicate,
        Self::NotFound,
        Self::TooLong,
        Self::TooMany,
    ];

    /// The server's name, such as `FieldValueRequired`.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Required => "FieldValueRequired",
            Self::Invalid => "FieldValueInvalid",
            Self::TypeInvalid => "FieldValueTypeInvalid",
            Self::NotSupported => "FieldValueNotSupported",
            Self::Forbidden => "FieldValueForbidden",
            Self::NotFound => "FieldValueNotFound",
            Self::Duplicate => "FieldValueDuplicate",
            Self::TooLong => "FieldValueTooLong",
            Self::TooMany => "FieldValueTooMany",
        }
    }

    /// The words with which the server starts a message, and whether the value follows them.
    fn opening(self) -> (&'static str, bool) {
        match self {
            Self::Required => ("Required value", false),
            Self::Invalid | Self::TypeInvalid => ("Invalid value", true),
            Self::NotSupported => ("Unsupported value", true),
            Self::Forbidden => ("Forbidden", false),
            Self::NotFound => ("Not found", true),
            Self::Duplicate => ("Duplicate value", true),
            Self::TooLong => ("Too long", false),
            Self::TooMany => ("Too many", false),
        }
    }

    /// A message in the server's form: `Invalid value: "a b": must be a name`. Either part may be empty.
    pub(crate) fn message(self, value: impl FnOnce() -> String, detail: &str) -> String {
        let (opening, shows_value) = self.opening();
        let value = if shows_value { value() } else { String::new() };
        let parts: Vec<_> =
            [opening, &value, detail].into_iter().filter(|it| !it.is_empty()).collect();
        parts.join(": ")
    }
}

impl FieldError {
    /// An error at a place that the server and we name alike.
    pub(crate) fn at(path: Path, reason: Reason, detail: &str) -> Self {
        let field = path.to_string().trim_start_matches('.').to_owned();
        Self {
            reason,
            field,
            message: reason.message(String::new, detail),
            path,
            cure: None,
            addition_length: 0,
        }
    }

    /// The message as clients match on it.
    pub(crate) fn server_message(&self) -> &str {
        let length = self.message.len().saturating_sub(self.addition_length);
        self.message.get(..length).unwrap_or(&self.message)
    }

    /// A refusal that came before validation, as a cause.
    pub(crate) fn of_error(error: &Error, reason: Reason) -> Self {
        let cure = error.cure().map(str::to_owned);
        Self { cure, ..Self::at(error.path().clone(), reason, error.problem()) }
    }
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

impl fmt::Display for FieldError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.path.is_empty() {
            write!(f, "{}: ", self.path)?;
        }
        Printable(&self.message).fmt(f)?;
        self.cure.as_ref().map_or(Ok(()), |cure| write!(f, "; {}", Printable(cure)))
    }
}
