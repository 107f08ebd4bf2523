//! The one error type of every operation.

mod field_error;
mod hint;

use std::fmt;

use serde_json::Value;

pub use self::field_error::{FieldError, Reason};
pub use self::hint::Hint;
use crate::operation::Operation;
use crate::path::{Path, Segment};

/// The result of any operation of this crate.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong, where, and what to do about it.
#[derive(Clone, PartialEq)]
pub struct Error(Box<Details>);

#[derive(Clone, PartialEq)]
struct Details {
    kind: ErrorKind,
    /// The problem, the cure, and then the hints in the library's words.
    message: String,
    problem_length: usize,
    cure: Option<String>,
    hints: Vec<Hint>,
    causes: Vec<FieldError>,
    path: Path,
    /// Where a text cannot be read.
    line: Option<usize>,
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
    /// How the manager wrote the field. One name can both update and apply, and conflict with itself.
    pub operation: Option<Operation>,
    /// The subresource that the manager wrote through, such as `scale`.
    pub subresource: Option<String>,
}

impl Conflict {
    /// A conflict of a three-way diff, at the root until a walk puts segments before it.
    pub(crate) fn anonymous() -> Self {
        Self { manager: None, path: Path::default(), operation: None, subresource: None }
    }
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

    /// The cures that end the [`message`](Self::message), for a front end to put in its own words.
    pub fn hints(&self) -> &[Hint] {
        &self.0.hints
    }

    /// The text of `Display`, with each hint spelled by `words`.
    pub fn spelled(&self, words: impl Fn(Hint) -> &'static str) -> String {
        let mut text = self.to_string();
        text.truncate(text.len() - (self.0.message.len() - self.0.problem_length));
        text + &self.advice(words)
    }

    /// The [`message`](Self::message), with each hint spelled by `words`.
    #[doc(hidden)]
    pub fn spelled_message(&self, words: impl Fn(Hint) -> &'static str) -> String {
        self.problem().to_owned() + &self.advice(words)
    }

    /// Each thing that is wrong with the object, when a server would answer 422.
    pub fn causes(&self) -> &[FieldError] {
        &self.0.causes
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
        Self(Box::new(Details {
            kind,
            problem_length: message.len(),
            cure: None,
            message,
            hints: Vec::new(),
            causes: Vec::new(),
            path: Path::default(),
            line: None,
            conflicts: Vec::new(),
            status: None,
        }))
    }

    /// The message without its cure and its hints. Only this may enter a `Status`.
    pub(crate) fn problem(&self) -> &str {
        &self.0.message[..self.0.problem_length]
    }

    /// What to do about the problem, in words that suit every front end.
    pub(crate) fn cure(&self) -> Option<&str> {
        self.0.cure.as_deref()
    }

    #[cold]
    pub(crate) fn with_cure(mut self, cure: impl Into<String>) -> Self {
        self.0.cure = Some(cure.into());
        self.with_advice_renewed()
    }

    /// Adds a cure that names an option. Only the caller knows which of its own would help.
    #[cold]
    pub(crate) fn with_hint(mut self, hint: Hint) -> Self {
        self.0.hints.push(hint);
        self.with_advice_renewed()
    }

    fn with_advice_renewed(mut self) -> Self {
        self.0.message = self.spelled_message(Hint::words);
        self
    }

    /// `; cure, or hint`. After a problem of several lines, it takes a line of its own.
    fn advice(&self, words: impl Fn(Hint) -> &'static str) -> String {
        let first = if self.problem().contains('\n') { "\n" } else { "; " };
        let separators = std::iter::once(first).chain(std::iter::repeat(", or "));
        let mut cures = Vec::from_iter(self.cure());
        cures.extend(self.0.hints.iter().map(|&hint| -> &str { words(hint) }));
        separators.zip(cures).flat_map(|(separator, cure)| [separator, cure]).collect()
    }

    /// Puts `context: ` before the message, and keeps all else.
    #[cold]
    pub(crate) fn in_context(mut self, context: impl fmt::Display) -> Self {
        let prefix = format!("{context}: ");
        self.0.message.insert_str(0, &prefix);
        self.0.problem_length += prefix.len();
        self
    }

    pub(crate) fn on_line(mut self, line: usize) -> Self {
        self.0.line = Some(line);
        self
    }

    /// The line, from one, at which JSON or YAML text cannot be read.
    pub fn line(&self) -> Option<usize> {
        self.0.line
    }

    pub(crate) fn with_causes(mut self, causes: Vec<FieldError>) -> Self {
        self.0.causes = causes;
        self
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

    /// The same fault, in the words of the `Status` that a server answered it with.
    #[doc(hidden)]
    pub fn answered_with(mut self, status: Value) -> Self {
        let details = &mut *self.0;
        details.message = status["message"].as_str().unwrap_or_default().to_owned();
        details.problem_length = details.message.len();
        details.cure = None;
        details.hints.clear();
        self.with_status(status)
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
