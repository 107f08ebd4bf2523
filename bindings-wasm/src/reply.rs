//! Results and errors as JSON.

use kubepatch::internal::{Arena, Member, Node, json, value};
use kubepatch::{Error, Path, Result};

/// One JSON text a line.
pub(crate) fn lines(results: &[Node<'_>]) -> String {
    let mut out = String::with_capacity(1000);
    for (index, &result) in results.iter().enumerate() {
        if index > 0 {
            out.push('\n');
        }
        json::write_into(&mut out, result);
    }
    out
}

pub(crate) fn text<'a>(arena: &'a Arena, text: Option<&str>) -> Node<'a> {
    text.map_or(Node::Null, |text| arena.str(text).into())
}

/// An object of `path`, its `segments` and other members.
pub(crate) fn place<'a>(
    arena: &'a Arena,
    path: &Path,
    others: &[(&'a str, Node<'a>)],
) -> Result<Node<'a>> {
    let segments =
        json::parse(arena, arena.str(&json::write(value::read(arena, &path.to_json())?)))?;
    let place = [("path", text(arena, Some(&path.to_string()))), ("segments", segments)];
    Ok(arena.map(place.iter().chain(others).copied().map(Member::from)).into())
}

/// An error on its way to JavaScript, which receives it as a thrown JSON string.
pub(crate) struct Failure {
    error: Error,
    /// The position of the document that could not be read.
    document: Option<usize>,
}

impl Failure {
    pub(crate) fn in_document(error: Error, position: usize) -> Self {
        Self { error, document: Some(position) }
    }

    fn to_json(&self) -> Result<String> {
        let (arena, error) = (&Arena::new(), &self.error);
        let conflicts = error.conflicts().iter().map(|conflict| {
            place(arena, &conflict.path, &[("manager", text(arena, conflict.manager.as_deref()))])
        });
        let mut members = vec![
            ("kind", error.kind().as_str().into()),
            ("message", text(arena, Some(&error.to_string()))),
            ("conflicts", arena.finish_list(arena.try_collect(conflicts)?).into()),
        ];
        if let Some(status) = error.status() {
            members.push(("status", value::read(arena, status)?));
        }
        members.extend(self.document.map(|position| ("document", Node::Int(position as i64))));
        Ok(json::write(place(arena, error.path(), &members)?))
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self { error, document: None }
    }
}

impl From<Failure> for String {
    fn from(failure: Failure) -> Self {
        // A path whose key is nested too deeply to write gives way to the error that says so.
        failure.to_json().unwrap_or_else(|error| Failure::from(error).into())
    }
}
