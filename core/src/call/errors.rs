//! An error as a tree.

use crate::document::{Arena, Map, Node};
use crate::error::{Error, Hint};
use crate::preview::json;

/// Gives the `Status` of a request that a server cannot read to an error that has none.
pub fn unreadable_request(error: Error) -> Error {
    crate::apiserver::unreadable(error)
}

/// `path`, `segments`, `kind`, `message`, `hints`, `conflicts`, `causes`, and `status` and `line` where
/// there is one. `words` spells the hints that end the message.
pub fn error<'a>(arena: &'a Arena, error: &Error, words: fn(Hint) -> &'static str) -> Map<'a> {
    let members = [
        ("kind", Node::Str(error.kind().as_str())),
        ("message", arena.str(&error.spelled(words)).into()),
        ("hints", arena.list(error.hints().iter().map(|hint| hint.as_str())).into()),
        ("conflicts", json::conflicts(arena, error.conflicts())),
        ("causes", json::field_errors(arena, error.causes())),
    ];
    let status = error.status().map(|status| ("status", json::copy(arena, status)));
    let line = error.line().map(|line| ("line", Node::Int(line as i64)));
    json::at(arena, error.path(), members.into_iter().chain(status).chain(line))
}
