//! What one validation knows, and what it has found.

use std::cell::{Cell, Ref, RefCell};

use super::Field;
use crate::document::hash::HashSet;
use crate::document::limits::MAX_FIELD_ERROR_BYTES;
use crate::document::{Arena, Map};
use crate::error::FieldError;
use crate::path::Path;
use crate::schema::{Kind, Schema};

/// A rule that could not be evaluated, so a server may still refuse the write.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Unchecked {
    pub(crate) path: Path,
    pub(crate) message: String,
}

#[derive(Default)]
pub(crate) struct Findings {
    pub(crate) errors: Vec<FieldError>,
    pub(crate) unchecked: Vec<Unchecked>,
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
    /// The text of the errors, and of the unchecked rules.
    bytes: [Cell<usize>; 2],
    /// Counts every error, kept or not.
    count: Cell<usize>,
    /// Rules are being tried out, and what they find is not kept.
    is_trial: Cell<bool>,
}

impl Context<'_> {
    /// Runs `rules` on `object`. Each finding is listed once.
    pub(crate) fn validate(&self, object: Map<'_>, rules: impl FnOnce(Field<'_>)) -> Findings {
        let (findings, bytes, count, is_trial) = Default::default();
        let collector = Collector { context: self, findings, bytes, count, is_trial };
        rules(Field::root(&collector, object));
        let Findings { errors, unchecked } = collector.findings.into_inner();
        Findings { errors: distinct(errors), unchecked: distinct(unchecked) }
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
        let (count, was_trial) = (self.count.get(), self.is_trial.replace(true));
        let passes = self.passes(rules);
        self.count.set(count);
        self.is_trial.set(was_trial);
        passes
    }

    /// Past the limit the verdict is settled, and further errors are not even built.
    pub(super) fn add_error(&self, error: impl FnOnce() -> FieldError) {
        let [bytes, _] = &self.bytes;
        self.count.set(self.count.get() + 1);
        if !self.is_trial.get() && bytes.get() <= MAX_FIELD_ERROR_BYTES {
            let error = error();
            bytes.set(bytes.get() + error.field.len() + error.to_string().len());
            self.findings.borrow_mut().errors.push(error);
        }
    }

    pub(super) fn add_unchecked(&self, note: impl FnOnce() -> Unchecked) {
        let [_, bytes] = &self.bytes;
        if !self.is_trial.get() && bytes.get() <= MAX_FIELD_ERROR_BYTES {
            let note = note();
            bytes.set(bytes.get() + note.path.to_string().len() + note.message.len());
            self.findings.borrow_mut().unchecked.push(note);
        }
    }
}

fn distinct<T: Clone + Eq + std::hash::Hash>(mut found: Vec<T>) -> Vec<T> {
    let mut seen = HashSet::default();
    found.retain(|finding| seen.insert(finding.clone()));
    found
}
