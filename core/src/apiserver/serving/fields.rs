//! `fieldValidation`: the fields of a body that are unknown, or given twice.

use std::cell::RefCell;

use super::Verb;
use crate::document::{Arena, Node, json, yaml};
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
pub struct FieldCheck<'a> {
    /// What the request asks for.
    pub validation: FieldValidation,
    /// What [`text_problems`] gives for the body.
    pub text_problems: &'a [String],
    /// They are also due when a later stage refuses the write.
    pub warnings: RefCell<Vec<String>>,
}

impl FieldCheck<'_> {
    pub(super) fn refused(&self, unknown: &dyn Fn() -> Vec<String>) -> Vec<String> {
        let problems = || self.text_problems.iter().cloned().chain(unknown());
        match self.validation {
            FieldValidation::Ignore => {}
            FieldValidation::Warn => self.warnings.borrow_mut().extend(problems()),
            FieldValidation::Strict => return problems().collect(),
        }
        Vec::new()
    }
}

/// What only the text of `body` shows, in a server's words.
pub fn text_problems(verb: Verb, is_yaml: bool, text: &[u8], body: Node<'_>) -> Vec<String> {
    let arena = &Arena::new();
    let Ok(text) = yaml::decode_text(arena, text) else { return Vec::new() };
    if is_yaml {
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
