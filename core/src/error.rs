//! The one error type of every operation.

use std::fmt;

use serde_json::Value;

use crate::path::{Path, Segment};

/// The result of any operation of this crate.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong, where, and what to do about it.
#[derive(Clone, PartialEq)]
pub struct Error(Box<Details>);

#[derive(Clone, PartialEq)]
struct Details {
    kind: ErrorKind,
    message: String,
    path: Path,
    conflicts: Vec<Conflict>,
    status: Option<Value>,
}

/// The class of an [`Error`], for programs to match on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The text is not valid JSON or YAML.
    Syntax,
    /// A value or an argument has the wrong type or cannot be written as JSON.
    InvalidValue,
    /// The input is past one of the [`limits`](crate::limits).
    Limit,
    /// An OpenAPI document or a CustomResourceDefinition cannot be read.
    InvalidSchema,
    /// The schema does not know the object's kind.
    UnknownKind,
    /// The schema does not know a field that the operation needs.
    UnknownField,
    /// The patch is malformed, or does not apply to the object.
    InvalidPatch,
    /// An item of a merged list lacks the field that identifies it.
    MissingMergeKey,
    /// No patch of the requested type can make the change.
    Unrepresentable,
    /// Another writer changed or owns a field; see [`Error::conflicts`].
    Conflict,
    /// The `resourceVersion` or `uid` is not the live object's.
    Stale,
    /// A server would refuse the request for another reason; see [`Error::status`].
    Rejected,
}

impl ErrorKind {
    /// The name that the Python and JavaScript packages use, such as `missing-merge-key`.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Syntax => "syntax",
            Self::InvalidValue => "invalid-value",
            Self::Limit => "limit",
            Self::InvalidSchema => "invalid-schema",
            Self::UnknownKind => "unknown-kind",
            Self::UnknownField => "unknown-field",
            Self::InvalidPatch => "invalid-patch",
            Self::MissingMergeKey => "missing-merge-key",
            Self::Unrepresentable => "unrepresentable",
            Self::Conflict => "conflict",
            Self::Stale => "stale",
            Self::Rejected => "rejected",
        }
    }
}

impl fmt::Display for ErrorKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

/// A field that a write would take from another writer.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Conflict {
    /// The field's manager. A three-way diff knows of none.
    pub manager: Option<String>,
    /// The field.
    pub path: Path,
}

impl Error {
    /// The class of the error.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// Where in the document it went wrong. Empty when the whole input is at fault.
    pub fn path(&self) -> &Path {
        &self.0.path
    }

    /// The description without the path, which `Display` puts before it.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// The fields in dispute, when the kind is [`ErrorKind::Conflict`].
    pub fn conflicts(&self) -> &[Conflict] {
        &self.0.conflicts
    }

    /// The `Status` object that a server would answer with, when a predicted write fails.
    pub fn status(&self) -> Option<&Value> {
        self.0.status.as_ref()
    }

    #[doc(hidden)]
    #[cold]
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        let message = message.into();
        let path = Path::default();
        Self(Box::new(Details { kind, message, path, conflicts: Vec::new(), status: None }))
    }

    /// Puts a segment before the path. Paths are built on the way out, so success pays nothing.
    #[doc(hidden)]
    #[cold]
    pub fn within(mut self, segment: impl Into<Segment>) -> Self {
        self.0.path.prepend(segment.into());
        self
    }

    pub(crate) fn at(mut self, path: Path) -> Self {
        self.0.path = path;
        self
    }

    pub(crate) fn with_conflicts(mut self, conflicts: Vec<Conflict>) -> Self {
        self.0.conflicts = conflicts;
        self
    }

    pub(crate) fn with_status(mut self, status: Value) -> Self {
        self.0.status = Some(status);
        self
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // A conflict's message lists its paths, in words that programs match on.
        if !self.0.path.is_empty() && self.0.conflicts.is_empty() {
            write!(f, "{}: ", self.0.path)?;
        }
        f.write_str(&self.0.message)
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Error({}: {self})", self.0.kind)
    }
}

impl std::error::Error for Error {}
