//! The `Status` objects with which a server refuses a write.

use std::fmt::{self, Write};

use serde_json::{Value, json};

use super::Endpoint;
use crate::error::{Conflict, Error, ErrorKind};
use crate::fieldmanager::Entry;
use crate::path::{Path, Printable, Quoted};
use crate::sort::Sort;

#[derive(Clone, Copy)]
pub(super) enum Code {
    BadRequest = 400,
    NotFound = 404,
    Conflict = 409,
    TooLarge = 413,
    UnsupportedMediaType = 415,
    Invalid = 422,
    /// The server's answer to an error that it did not classify, such as an ill-typed manifest.
    Internal = 500,
}

impl Code {
    fn status(self, message: String, details: Option<Value>) -> Value {
        let reason = match self {
            Self::BadRequest => Some("BadRequest"),
            Self::NotFound => Some("NotFound"),
            Self::Conflict => Some("Conflict"),
            Self::TooLarge => Some("RequestEntityTooLarge"),
            Self::UnsupportedMediaType => Some("UnsupportedMediaType"),
            Self::Invalid => Some("Invalid"),
            Self::Internal => None,
        };
        present([
            ("kind", "Status".into()),
            ("apiVersion", "v1".into()),
            ("metadata", json!({})),
            ("status", "Failure".into()),
            ("message", message.into()),
            ("reason", reason.into()),
            ("details", details.into()),
            ("code", (self as u16).into()),
        ])
    }
}

/// An object of the members that are set.
fn present<const N: usize>(members: [(&str, Value); N]) -> Value {
    let set = members.into_iter().filter(|(_, value)| !value.is_null() && value != "");
    crate::document::value::object(set.map(|(key, value)| (key.to_owned(), value)))
}

pub(super) trait Refusal {
    /// Adds a `Status` that repeats the error's own words.
    fn answered(self, code: Code) -> Self;

    /// The same, after the words with which the server's message starts.
    fn answered_after(self, code: Code, start: impl fmt::Display) -> Self;
}

impl Refusal for Error {
    #[cold]
    fn answered(self, code: Code) -> Self {
        let status = code.status(self.to_string(), None);
        self.with_status(status)
    }

    #[cold]
    fn answered_after(self, code: Code, start: impl fmt::Display) -> Self {
        let status = code.status(format!("{start}: {self}"), None);
        self.with_status(status)
    }
}

/// Gives a `Status` to an error that has none: the request could not be read.
pub(crate) fn unreadable(error: Error) -> Error {
    match error.kind() {
        _ if error.status().is_some() => error,
        ErrorKind::Limit => error.answered(Code::TooLarge),
        _ => error.answered(Code::BadRequest),
    }
}

/// Whom a refusal is about. The server puts a plural in `kind` for most refusals.
#[derive(Clone, Copy)]
pub(super) struct Subject<'a> {
    pub(super) group: &'a str,
    pub(super) kind: &'a str,
    pub(super) name: &'a str,
}

impl Subject<'_> {
    fn refuse(self, kind: ErrorKind, code: Code, message: String, causes: Option<Value>) -> Error {
        let details = present([
            ("name", self.name.into()),
            ("group", self.group.into()),
            ("kind", self.kind.into()),
            ("causes", causes.into()),
        ]);
        Error::new(kind, &message).with_status(code.status(message, Some(details)))
    }

    #[cold]
    pub(super) fn invalid(self, keys: &[&str], reason: &str, detail: &str) -> Error {
        let field = keys.join(".");
        let message = format!("{self} is invalid: {field}: {detail}");
        let causes = json!([{"reason": reason, "message": detail, "field": field}]);
        let error = self.refuse(ErrorKind::Rejected, Code::Invalid, message, Some(causes));
        error.at(keys.iter().copied().collect())
    }
}

impl fmt::Display for Subject<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let dot = if self.group.is_empty() { "" } else { "." };
        write!(f, "{}{dot}{} {}", Printable(self.kind), Printable(self.group), Quoted(self.name))
    }
}

impl<'a> Endpoint<'a> {
    pub(super) fn resource(&self) -> Subject<'a> {
        Subject { group: self.resource.group(), kind: &self.resource.plural, name: self.name }
    }

    pub(super) fn subject(&self) -> Subject<'a> {
        Subject { kind: &self.resource.name, ..self.resource() }
    }

    #[cold]
    pub(super) fn not_found(&self) -> Error {
        let message = format!("{} not found", self.resource());
        self.resource().refuse(ErrorKind::Rejected, Code::NotFound, message, None)
    }

    /// A failed precondition on one field of `metadata`.
    #[cold]
    pub(super) fn stale(&self, key: &str, cause: impl fmt::Display) -> Error {
        let message = format!("Operation cannot be fulfilled on {}: {cause}", self.resource());
        let error = self.resource().refuse(ErrorKind::Stale, Code::Conflict, message, None);
        error.at(["metadata", key].into_iter().collect())
    }

    /// The object as the server's messages about types name it.
    pub(super) fn described(&self) -> String {
        let Self { kind, name, namespace, .. } = self;
        let (group, version) = (kind.group(), kind.version());
        Printable(&format!("{namespace}/{name}; {group}/{version}, Kind={}", kind.name)).to_string()
    }
}

/// The paths that an apply would take from others, in the order of the server's message.
pub(super) struct Disputes<'a>(Vec<(Entry<'a>, Vec<Path>)>);

impl<'a> Disputes<'a> {
    pub(super) fn new(mut losers: Vec<Entry<'a>>) -> Self {
        losers.order_by_cached_key(Entry::identity_text);
        Self(losers.into_iter().map(|entry| (entry, entry.fields.paths())).collect())
    }

    fn each(&self) -> impl Iterator<Item = (&Entry<'a>, &Path)> {
        self.0.iter().flat_map(|(entry, paths)| paths.iter().map(move |path| (entry, path)))
    }

    pub(super) fn conflicts(&self) -> Vec<Conflict> {
        let conflict = |(entry, path): (&Entry<'_>, &Path)| Conflict {
            manager: Some(entry.manager.to_owned()),
            path: path.clone(),
        };
        self.each().map(conflict).collect()
    }

    #[cold]
    pub(super) fn error(&self) -> Error {
        let conflicts = self.conflicts();
        let mut message = format!("Apply failed with {} conflict", conflicts.len());
        for (index, (owner, paths)) in self.0.iter().enumerate() {
            let _ = match (conflicts.len(), index) {
                (1, _) => write!(message, ": conflict with {owner}: {}", paths[0]),
                (_, 0) => write!(message, "s: conflicts with {owner}:"),
                _ => write!(message, "\nconflicts with {owner}:"),
            };
            for path in paths.iter().filter(|_| conflicts.len() > 1) {
                let _ = write!(message, "\n- {path}");
            }
        }
        let cause = |(owner, path): (&Entry<'_>, &Path)| {
            let message = format!("conflict with {owner}");
            json!({"reason": "FieldManagerConflict", "message": message, "field": path.to_string()})
        };
        let details = present([("causes", self.each().map(cause).collect())]);
        let first = conflicts.first().map(|conflict| conflict.path.clone()).unwrap_or_default();
        let error = Error::new(ErrorKind::Conflict, &message).at(first).with_conflicts(conflicts);
        error.with_status(Code::Conflict.status(message, Some(details)))
    }
}
