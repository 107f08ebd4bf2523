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
    /// `None` when the write creates the object.
    pub(crate) live: Option<Map<'a>>,
}

/// Collects what the rules report.
pub(super) struct Collector<'a> {
    pub(super) context: &'a Context<'a>,
    findings: RefCell<Findings>,
    /// The text of the errors, and of the unchecked rules.
    bytes: [Cell<usize>; 2],
}

impl Context<'_> {
    /// Runs `rules` on `object`. Each finding is listed once.
    pub(crate) fn validate(&self, object: Map<'_>, rules: impl FnOnce(Field<'_>)) -> Findings {
        let collector =
            Collector { context: self, findings: RefCell::default(), bytes: Default::default() };
        rules(Field::root(&collector, object));
        let Findings { errors, unchecked } = collector.findings.into_inner();
        Findings { errors: distinct(errors), unchecked: distinct(unchecked) }
    }
}

impl Collector<'_> {
    pub(super) fn errors(&self) -> Ref<'_, [FieldError]> {
        Ref::map(self.findings.borrow(), |findings| &findings.errors[..])
    }

    /// Past the limit the verdict is settled, and further errors are not even built.
    pub(super) fn add_error(&self, error: impl FnOnce() -> FieldError) {
        let [bytes, _] = &self.bytes;
        if bytes.get() <= MAX_FIELD_ERROR_BYTES {
            let error = error();
            bytes.set(bytes.get() + error.field.len() + error.to_string().len());
            self.findings.borrow_mut().errors.push(error);
        }
    }

    pub(super) fn add_unchecked(&self, note: impl FnOnce() -> Unchecked) {
        let [_, bytes] = &self.bytes;
        if bytes.get() <= MAX_FIELD_ERROR_BYTES {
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
