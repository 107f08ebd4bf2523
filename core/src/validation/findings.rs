//! What one validation knows, and what it has found.

use std::cell::{Cell, Ref, RefCell};

use super::Field;
use crate::document::hash::HashSet;
use crate::document::limits::MAX_FIELD_ERROR_BYTES;
use crate::document::{Arena, Map};
use crate::error::{Error, FieldError};
use crate::path::Path;
use crate::release::AdmissionPlugin;
use crate::schema::{Kind, Schema};

/// A rule that could not be evaluated, so a server may still refuse the write.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Unchecked {
    pub(crate) path: Path,
    pub(crate) message: String,
}

/// What a server would send as a `Warning` header.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct ServerWarning {
    pub(crate) path: Path,
    /// The whole text of the header.
    pub(crate) message: String,
}

/// An admission plugin's refusal.
#[allow(dead_code)]
#[derive(Clone, Debug)]
pub(crate) struct Denial {
    pub(crate) plugin: AdmissionPlugin,
    /// It has the server's `Status`.
    pub(crate) error: Error,
}

#[derive(Default)]
pub(crate) struct Findings {
    /// A server would refuse the write if there is one.
    pub(crate) errors: Vec<FieldError>,
    /// The first of `errors` then stands for it.
    pub(crate) denial: Option<Denial>,
    pub(crate) unchecked: Vec<Unchecked>,
    pub(crate) warnings: Vec<ServerWarning>,
}

/// One validation of one object.
pub(crate) struct Context<'a> {
    pub(crate) arena: &'a Arena,
    pub(crate) schema: &'a Schema,
    pub(crate) kind: &'a Kind,
    /// Empty for the object itself.
    pub(crate) subresource: &'a str,
    /// The new object before it was decoded.
    pub(crate) undecoded: Map<'a>,
    /// `None` when the write creates the object.
    pub(crate) live: Option<Map<'a>>,
}

/// Collects what the rules report.
pub(super) struct Collector<'a> {
    pub(super) context: &'a Context<'a>,
    findings: RefCell<Findings>,
    /// The length of the errors' text.
    error_bytes: Cell<usize>,
    /// The same for the unchecked rules and the warnings.
    note_bytes: Cell<usize>,
    /// Counts every error, kept or not.
    count: Cell<usize>,
    /// Rules are being tried out, and what they find is not kept.
    is_trial: Cell<bool>,
}

impl Context<'_> {
    /// Runs `rules` on `object`. Each finding is listed once.
    pub(crate) fn validate(&self, object: Map<'_>, rules: impl FnOnce(Field<'_>)) -> Findings {
        let collector = Collector {
            context: self,
            findings: RefCell::default(),
            error_bytes: Cell::new(0),
            note_bytes: Cell::new(0),
            count: Cell::new(0),
            is_trial: Cell::new(false),
        };
        rules(Field::root(&collector, object));
        let Findings { errors, denial, unchecked, warnings } = collector.findings.into_inner();
        Findings {
            errors: distinct(errors),
            denial,
            unchecked: distinct(unchecked),
            warnings: distinct(warnings),
        }
    }
}

impl Collector<'_> {
    pub(super) fn errors(&self) -> Ref<'_, [FieldError]> {
        Ref::map(self.findings.borrow(), |findings| &findings.errors[..])
    }

    /// Whether `rules` report no error.
    pub(super) fn passes(&self, rules: impl FnOnce()) -> bool {
        let before = self.count.get();
        rules();
        self.count.get() == before
    }

    /// Whether `rules` would report no error. Nothing is kept.
    pub(super) fn would_pass(&self, rules: impl FnOnce()) -> bool {
        let count = self.count.get();
        let was_trial = self.is_trial.replace(true);
        let passes = self.passes(rules);
        self.count.set(count);
        self.is_trial.set(was_trial);
        passes
    }

    /// Past the limit the verdict is settled, and further errors are not even built.
    pub(super) fn add_error(&self, error: impl FnOnce() -> FieldError) {
        let bytes = &self.error_bytes;
        self.count.set(self.count.get() + 1);
        if !self.is_trial.get() && bytes.get() <= MAX_FIELD_ERROR_BYTES {
            let error = error();
            bytes.set(bytes.get() + error.field.len() + error.to_string().len());
            self.findings.borrow_mut().errors.push(error);
        }
    }

    pub(super) fn add_unchecked(&self, note: impl FnOnce() -> Unchecked) {
        let bytes = &self.note_bytes;
        if !self.is_trial.get() && bytes.get() <= MAX_FIELD_ERROR_BYTES {
            let note = note();
            bytes.set(bytes.get() + note.path.to_string().len() + note.message.len());
            self.findings.borrow_mut().unchecked.push(note);
        }
    }

    pub(super) fn add_warning(&self, warning: impl FnOnce() -> ServerWarning) {
        let bytes = &self.note_bytes;
        if !self.is_trial.get() && bytes.get() <= MAX_FIELD_ERROR_BYTES {
            let warning = warning();
            bytes.set(bytes.get() + warning.path.to_string().len() + warning.message.len());
            self.findings.borrow_mut().warnings.push(warning);
        }
    }
}

fn distinct<T: Clone + Eq + std::hash::Hash>(mut found: Vec<T>) -> Vec<T> {
    let mut seen = HashSet::default();
    found.retain(|finding| seen.insert(finding.clone()));
    found
}
