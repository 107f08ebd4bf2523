//! The `Status` objects with which a server refuses a write.

use std::fmt::{self, Write};

use serde_json::Value;

use super::status::{Status, StatusCause, StatusDetails};
use super::{Endpoint, metadata_text};
use crate::document::Map;
use crate::document::limits::ResultBudget;
use crate::error::{Conflict, Error, ErrorKind, FieldError, Hint, Result};
use crate::fieldmanager::ManagedFieldsEntry;
use crate::path::{Path, Printable, Quoted};
use crate::sort::Sort;

#[derive(Clone, Copy)]
pub(super) enum Code {
    BadRequest = 400,
    Forbidden = 403,
    NotFound = 404,
    MethodNotAllowed = 405,
    Conflict = 409,
    TooLarge = 413,
    UnsupportedMediaType = 415,
    Invalid = 422,
    /// The server's answer to an error that it did not classify, such as an ill-typed manifest.
    Internal = 500,
    /// Not a server's answer: it would do something that is not modelled.
    NotImplemented = 501,
}

impl Code {
    fn status(self, message: String, details: Option<StatusDetails>) -> Value {
        let mut status = Status { details, ..Status::failure(self as u16, message) };
        if matches!(self, Self::Internal) {
            status.reason.clear();
        }
        status.to_value()
    }
}

pub(super) trait Refusal {
    /// Adds a `Status` that repeats the error's own words.
    fn answered(self, code: Code) -> Self;

    /// The same, after the words with which the server's message starts.
    fn answered_after(self, code: Code, start: impl fmt::Display) -> Self;

    /// Adds a `Status` in the server's words, which clients may look for.
    fn answered_as(self, code: Code, message: String) -> Self;
}

impl Refusal for Error {
    #[cold]
    fn answered(self, code: Code) -> Self {
        let status = code.status(without_hints(&self), None);
        self.with_status(status)
    }

    #[cold]
    fn answered_after(self, code: Code, start: impl fmt::Display) -> Self {
        let status = code.status(format!("{start}: {}", without_hints(&self)), None);
        self.with_status(status)
    }

    #[cold]
    fn answered_as(self, code: Code, message: String) -> Self {
        self.with_status(code.status(message, None))
    }
}

/// A server knows nothing of our options.
fn without_hints(error: &Error) -> String {
    Error::new(error.kind(), error.problem()).at(error.path().clone()).to_string()
}

/// Gives a `Status` to an error that has none: the request could not be read.
pub(crate) fn unreadable(error: Error) -> Error {
    match error.kind() {
        _ if error.status().is_some() => error,
        ErrorKind::Limit => error.answered(Code::TooLarge),
        _ => error.answered(Code::BadRequest),
    }
}

/// An error that the server itself calls internal.
#[cold]
pub(crate) fn internal_error(problem: &str) -> Error {
    let message = format!("Internal error occurred: {problem}");
    let cause = StatusCause { message: problem.to_owned(), ..StatusCause::default() };
    let details = StatusDetails { causes: vec![cause], ..StatusDetails::default() };
    let status = Status { details: Some(details), ..Status::failure(500, &message) };
    Error::new(ErrorKind::Rejected, message).with_status(status.to_value())
}

/// Whom a refusal is about. The server puts a plural in `kind` for most refusals.
#[derive(Clone, Copy)]
pub(super) struct RefusedObject<'a> {
    pub(super) group: &'a str,
    pub(super) kind: &'a str,
    pub(super) name: &'a str,
}

impl RefusedObject<'_> {
    fn details(self, causes: Vec<StatusCause>) -> StatusDetails {
        StatusDetails {
            name: self.name.to_owned(),
            group: self.group.to_owned(),
            kind: self.kind.to_owned(),
            causes,
            ..StatusDetails::default()
        }
    }

    pub(super) fn refuse(self, kind: ErrorKind, code: Code, message: String) -> Error {
        Error::new(kind, &message).with_status(code.status(message, Some(self.details(Vec::new()))))
    }

    /// A 422, at the path of its first cause.
    #[cold]
    pub(super) fn invalid(self, causes: Vec<FieldError>) -> Error {
        let path = causes.first().map(|cause| cause.path.clone()).unwrap_or_default();
        let message = self.summary(&causes, |cause| &cause.message);
        self.answer_invalid(Error::new(ErrorKind::Rejected, message).at(path), causes)
    }

    /// `error`, with its kind and words, as a 422 with these causes.
    #[cold]
    pub(super) fn answer_invalid(self, error: Error, causes: Vec<FieldError>) -> Error {
        let listed = causes.iter().map(|cause| StatusCause {
            reason: cause.reason.as_str().to_owned(),
            message: cause.server_message().to_owned(),
            field: cause.field.clone(),
        });
        let message = self.summary(&causes, FieldError::server_message);
        let details = self.details(listed.collect());
        error.with_status(Code::Invalid.status(message, Some(details))).with_causes(causes)
    }

    fn summary(self, causes: &[FieldError], words: fn(&FieldError) -> &str) -> String {
        let line = |cause: &FieldError| {
            Printable(&format!("{}: {}", cause.field, words(cause))).to_string()
        };
        match causes {
            [only] => format!("{self} is invalid: {}", line(only)),
            _ => format!(
                "{self} is invalid: [{}]",
                causes.iter().map(line).collect::<Vec<_>>().join(", ")
            ),
        }
    }
}

impl fmt::Display for RefusedObject<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let dot = if self.group.is_empty() { "" } else { "." };
        write!(f, "{}{dot}{} {}", Printable(self.kind), Printable(self.group), Quoted(self.name))
    }
}

impl<'a> Endpoint<'a> {
    pub(super) fn resource(&self) -> RefusedObject<'a> {
        RefusedObject { group: self.resource.group(), kind: &self.resource.plural, name: self.name }
    }

    pub(super) fn subject(&self) -> RefusedObject<'a> {
        RefusedObject { kind: &self.resource.name, ..self.resource() }
    }

    #[cold]
    pub(super) fn not_found(&self) -> Error {
        let message = format!("{} not found", self.resource());
        self.resource().refuse(ErrorKind::Rejected, Code::NotFound, message)
    }

    /// A failed precondition on one field of `metadata`.
    #[cold]
    pub(super) fn stale(&self, key: &str, cause: impl fmt::Display) -> Error {
        let message = format!("Operation cannot be fulfilled on {}: {cause}", self.resource());
        let error = self.resource().refuse(ErrorKind::Stale, Code::Conflict, message);
        error.at(["metadata", key].into_iter().collect())
    }

    /// The object as the server's messages about types name it.
    pub(super) fn described(&self, object: Map<'a>) -> String {
        let [namespace, name] = ["namespace", "name"].map(|key| metadata_text(object, key));
        let kind = self.kind;
        let (group, version) = (kind.group(), kind.version());
        Printable(&format!("{namespace}/{name}; {group}/{version}, Kind={}", kind.name)).to_string()
    }
}

/// The paths that an apply would take from others, in the order of the server's message.
pub(super) struct Disputes<'a>(Vec<(ManagedFieldsEntry<'a>, Vec<Path>)>);

impl<'a> Disputes<'a> {
    pub(super) fn new(mut losers: Vec<ManagedFieldsEntry<'a>>) -> Result<Self> {
        losers.order_by_cached_key(ManagedFieldsEntry::identity_text);
        let budget = ResultBudget::default();
        let with_paths = |entry: ManagedFieldsEntry<'a>| {
            Ok((entry, entry.fields.paths(&budget, entry.identity_text().len())?))
        };
        losers.into_iter().map(with_paths).collect::<Result<_>>().map(Self)
    }

    fn each(&self) -> impl Iterator<Item = (&ManagedFieldsEntry<'a>, &Path)> {
        self.0.iter().flat_map(|(entry, paths)| paths.iter().map(move |path| (entry, path)))
    }

    pub(super) fn conflicts(&self) -> Vec<Conflict> {
        let conflict = |(entry, path): (&ManagedFieldsEntry<'_>, &Path)| Conflict {
            manager: Some(entry.manager.to_owned()),
            path: path.clone(),
            operation: Some(entry.operation),
            subresource: Some(entry.subresource.to_owned()).filter(|name| !name.is_empty()),
        };
        self.each().map(conflict).collect()
    }

    #[cold]
    pub(super) fn error(&self, applier: &str) -> Error {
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
        let cause = |(owner, path): (&ManagedFieldsEntry<'_>, &Path)| {
            let message = format!("conflict with {owner}");
            StatusCause {
                reason: "FieldManagerConflict".to_owned(),
                message,
                field: path.to_string(),
            }
        };
        let details =
            StatusDetails { causes: self.each().map(cause).collect(), ..Default::default() };
        let first = conflicts.first().map(|conflict| conflict.path.clone()).unwrap_or_default();
        let error = Error::new(ErrorKind::Conflict, &message).at(first).with_conflicts(conflicts);
        let error = error.with_status(Code::Conflict.status(message, Some(details)));
        let is_own = |(owner, _): &(ManagedFieldsEntry<'_>, _)| {
            owner.manager == applier && owner.subresource.is_empty()
        };
        if self.0.iter().any(is_own) { error.with_hint(Hint::Migrate) } else { error }
    }
}
