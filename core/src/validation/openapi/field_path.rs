//! The paths of a rule's `fieldPath` and of selectable fields: `.a.b` and `['a.b']`.

use super::Structural;
use crate::cel::unescaped;

#[derive(PartialEq, Eq, Hash)]
pub(crate) enum Step {
    Field(String),
    /// Of a map.
    Key(String),
}

/// The steps, and the schema at their end. `None` if the path is malformed or leaves the schema.
pub(crate) fn resolve<'s>(
    mut path: &str,
    mut schema: &'s Structural,
) -> Option<(Vec<Step>, &'s Structural)> {
    let mut steps = Vec::new();
    while !path.is_empty() {
        let (name, rest) = first_name(path)?;
        path = rest;
        let values = schema.values();
        schema = values.or_else(|| schema.property(&name))?;
        steps.push(if values.is_some() { Step::Key(name) } else { Step::Field(name) });
    }
    Some((steps, schema))
}

/// The name in the path's first step, and the rest of the path.
fn first_name(path: &str) -> Option<(String, &str)> {
    let Some(rest) = path.strip_prefix('.') else { return quoted(path.strip_prefix("['")?) };
    let (name, rest) = rest.split_at(rest.find(['.', '[', ']']).unwrap_or(rest.len()));
    (!name.is_empty()).then(|| (name.to_owned(), rest))
}

fn quoted(text: &str) -> Option<(String, &str)> {
    let mut name = String::new();
    let mut rest = text.chars();
    loop {
        name.push(match rest.next()? {
            '\'' => return Some((name, rest.as_str().strip_prefix(']')?)),
            '\\' => unescaped(rest.next()?).filter(|it| !matches!(it, '"' | '`' | '?'))?,
            plain => plain,
        });
    }
}
