//! `fieldValidation`: the fields of a body that are unknown, or given twice.

use std::cell::RefCell;

use super::{Verb, Write};
use crate::document::{Arena, List, Node, json, yaml};
use crate::patch::PatchType;
use crate::path::Quoted;

/// What becomes of a write that has such a field.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum FieldValidation {
    /// It goes on.
    #[default]
    Ignore,
    /// It goes on, with a warning.
    Warn,
    /// It is refused.
    Strict,
}

/// The field validation of one write.
pub(super) struct FieldCheck<'a> {
    validation: FieldValidation,
    text_problems: List<'a>,
    /// An arena drops nothing, so these must be taken out when the body has been decoded.
    warnings: RefCell<Vec<String>>,
}

impl<'a> FieldCheck<'a> {
    pub(super) fn of(arena: &'a Arena, write: Write<'_>) -> Self {
        let validation = write.field_validation;
        let text_problems = match validation {
            FieldValidation::Ignore => Vec::new(),
            FieldValidation::Warn | FieldValidation::Strict => text_problems(write),
        };
        let text_problems = arena.list(text_problems.iter().map(|problem| arena.str(problem)));
        Self { validation, text_problems, warnings: RefCell::default() }
    }

    pub(super) fn take_warnings(&self) -> Vec<String> {
        self.warnings.take()
    }

    pub(super) fn refused(&self, unknown: &dyn Fn() -> Vec<String>) -> Vec<String> {
        let of_text = self.text_problems.into_iter().filter_map(Node::as_str).map(str::to_owned);
        let problems = || of_text.chain(unknown());
        match self.validation {
            FieldValidation::Ignore => {}
            FieldValidation::Warn => self.warnings.borrow_mut().extend(problems()),
            FieldValidation::Strict => return problems().collect(),
        }
        Vec::new()
    }
}

/// What only the text of `body` shows, in a server's words.
fn text_problems(Write { verb, body, text, media_type, .. }: Write<'_>) -> Vec<String> {
    if text.is_empty() {
        return Vec::new();
    }
    let arena = &Arena::new();
    let Ok(text) = yaml::decode_text(arena, text) else { return Vec::new() };
    if media_type.ends_with("yaml") {
        let words = |(key, line): (String, usize)| {
            format!("line {line}: key {} already set in map", Quoted(&key))
        };
        return yaml::repeated_keys(text).into_iter().map(words).collect();
    }
    let repeated = json::repeated_keys(text).unwrap_or_default();
    let repeated = repeated.iter().map(|path| format!("duplicate field {}", Quoted(path)));
    if verb != Verb::Patch(PatchType::Json) {
        return repeated.collect();
    }
    let operations = body.as_list().into_iter().flatten().enumerate();
    let members = operations.flat_map(|(index, operation)| {
        operation.as_map().into_iter().flatten().map(move |member| (index, member.key))
    });
    let unknown = members
        .filter(|(_, key)| !matches!(*key, "op" | "path" | "from" | "value"))
        .map(|(index, key)| format!("unknown field {}", Quoted(&format!("[{index}].{key}"))));
    let problems = unknown.chain(repeated).take(json::MAX_REPEATS);
    problems.map(|problem| format!("json patch {problem}")).collect()
}
