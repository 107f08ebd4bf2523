//! One thing that a check has to say about an object.

use std::fmt;

use crate::error::{FieldError, Reason};
use crate::path::{Path, Printable};
use crate::preview::{Warning, WarningCode};

/// What is wrong at one place of a manifest. It prints as one line, in a compiler's form.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Finding {
    /// Whether the deploy fails for it.
    pub severity: Severity,
    /// The class, for programs to match on.
    pub code: Code,
    /// The place in the object.
    pub path: Path,
    /// What is wrong.
    pub message: String,
    /// What to do about it, if anything can be done.
    pub cure: Option<String>,
    /// `None` unless the object comes from a named file.
    pub file: Option<String>,
    /// From one. For a missing field it is the parent's. `None` unless the object comes from text.
    pub line: Option<usize>,
    /// In Helm's output, the template that the `# Source:` comment names.
    pub template: Option<String>,
    /// The reason of the waiver that has made it a notice.
    pub(super) waiver: Option<String>,
    /// It says that the kind has no schema, and so is the same for each object of the kind.
    pub(super) is_about_kind: bool,
    /// The server's name for the place of an error.
    pub(super) field: Option<String>,
    /// The other manager of a conflict.
    pub(super) manager: Option<String>,
}

/// How much a [`Finding`] weighs. The gravest comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Severity {
    /// Why the deploy fails.
    Error,
    /// What its author is unlikely to want, or what may fail.
    Warning,
    /// Why an object or a value is unchecked, and whatever else fails nothing.
    Notice,
}

/// The class of a [`Finding`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Code {
    /// A server's refusal. It prints as the reason.
    Refusal(Reason),
    /// Another manager owns the field. It prints as `conflict`.
    Conflict,
    /// A file of the manifests cannot be read. It prints as `unreadable`.
    Unreadable,
    /// It prints as the warning's code.
    Warning(WarningCode),
}

impl Severity {
    /// `error`, `warning` or `notice`.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Error => "error",
            Self::Warning => "warning",
            Self::Notice => "notice",
        }
    }
}

impl Code {
    /// The name that every language and the command use.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Refusal(reason) => reason.as_str(),
            Self::Conflict => "conflict",
            Self::Unreadable => "unreadable",
            Self::Warning(code) => code.as_str(),
        }
    }

    pub(super) fn is_error(self) -> bool {
        !matches!(self, Self::Warning(_))
    }
}

impl fmt::Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

impl Finding {
    /// It gets its file and line when it joins an outcome.
    pub(super) fn new(code: Code, path: Path, message: impl Into<String>) -> Self {
        let severity = if code.is_error() { Severity::Error } else { Severity::Warning };
        Self {
            severity,
            code,
            path,
            message: message.into(),
            cure: None,
            file: None,
            line: None,
            template: None,
            waiver: None,
            is_about_kind: false,
            field: None,
            manager: None,
        }
    }

    pub(super) fn warning(code: WarningCode, path: Path, message: impl Into<String>) -> Self {
        Self::new(Code::Warning(code), path, message)
    }

    pub(super) fn with_cure(self, cure: impl Into<String>) -> Self {
        Self { cure: Some(cure.into()), ..self }
    }

    pub(super) fn of_error(error: FieldError) -> Self {
        let FieldError { reason, field, message, path, cure, .. } = error;
        Self { cure, field: Some(field), ..Self::new(Code::Refusal(reason), path, message) }
    }

    pub(super) fn of_warning(warning: &Warning) -> Self {
        let cure = warning.cure().map(str::to_owned);
        Self { cure, ..Self::warning(warning.code, warning.path.clone(), warning.problem()) }
    }

    /// The path, the message and the cure, as one printable line.
    pub(super) fn sentence(&self) -> String {
        let colon = if self.path.is_empty() { "" } else { ": " };
        let ending = match (&self.waiver, &self.cure) {
            (Some(reason), _) => format!("; waived: {reason}"),
            (None, Some(cure)) => format!("; {cure}"),
            (None, None) => String::new(),
        };
        let template = self.template.as_ref().filter(|_| self.template != self.file);
        let template = template.map(|name| format!(" (from {name})")).unwrap_or_default();
        Printable(&format!("{}{colon}{}{ending}{template}", self.path, self.message)).to_string()
    }

    /// The name by which a code host knows the file.
    pub(super) fn file_in_repository(&self) -> Option<&str> {
        let file = self.file.as_deref().filter(|&file| file != super::Source::STANDARD_INPUT)?;
        Some(file.trim_start_matches("./"))
    }

    pub(super) fn place(&self) -> Option<String> {
        place(self.file.as_deref(), self.line)
    }
}

/// `file:line`, or as much of it as is known.
pub(super) fn place(file: Option<&str>, line: Option<usize>) -> Option<String> {
    match (file, line) {
        (Some(file), Some(line)) => Some(format!("{file}:{line}")),
        (Some(file), None) => Some(file.to_owned()),
        (None, line) => line.map(|line| format!("line {line}")),
    }
}

/// Editors and terminals turn this form into a link.
impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(place) = self.place() {
            write!(f, "{place}: ")?;
        }
        write!(f, "{}[{}]: {}", self.severity.as_str(), self.code, self.sentence())
    }
}
