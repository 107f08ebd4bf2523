//! The paths of a rule's `fieldPath` and of selectable fields: `.a.b` and `['a.b']`.

use super::Structural;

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
        let name;
        (name, path) = match path.strip_prefix('.') {
            Some(rest) => {
                let (name, rest) = rest.split_at(rest.find(['.', '[', ']']).unwrap_or(rest.len()));
                (Some(name).filter(|name| !name.is_empty())?.to_owned(), rest)
            }
            None => quoted(path.strip_prefix("['")?)?,
        };
        let values = schema.values();
        schema = values.or_else(|| schema.property(&name))?;
        steps.push(if values.is_some() { Step::Key(name) } else { Step::Field(name) });
    }
    Some((steps, schema))
}

fn quoted(text: &str) -> Option<(String, &str)> {
    let (mut name, mut rest) = (String::new(), text.chars());
    loop {
        name.push(match rest.next()? {
            '\'' => return Some((name, rest.as_str().strip_prefix(']')?)),
            '\\' => b"\x07\x08\x0c\n\r\t\x0b'\\"["abfnrtv'\\".find(rest.next()?)?].into(),
            plain => plain,
        });
    }
}
