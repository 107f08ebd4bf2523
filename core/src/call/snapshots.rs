//! Making a snapshot.

use crate::apiserver::admission::Snapshot;
use crate::document::{Arena, Node};
use crate::error::{Error, ErrorKind, Result};
use crate::path::Quoted;

/// Each document is an object, a list of them, or a `List`. `options` is null, or has `complete`.
pub fn build(documents: &[Node<'_>], options: Node<'_>) -> Result<Snapshot> {
    let complete = is_complete(options).map_err(|it| Error::new(ErrorKind::InvalidValue, it))?;
    let snapshot = match *documents {
        [only] if !only.is_null() => Snapshot::load(only),
        ref several => Snapshot::load(Arena::new().list(several.iter().copied()).into()),
    };
    Ok(snapshot?.complete(complete))
}

/// The JSON of each object, from which an equal snapshot can be built.
pub fn texts(snapshot: &Snapshot) -> impl Iterator<Item = &str> {
    snapshot.objects().map(|known| known.text)
}

fn is_complete(options: Node<'_>) -> Result<bool, String> {
    let options = match options {
        Node::Null => return Ok(false),
        Node::Map(options) => options,
        other => return Err(format!("the options must be an object, not {}", other.type_name())),
    };
    if let Some(other) = options.iter().find(|it| it.key != "complete") {
        return Err(format!("there is no option {}; the only one is complete", Quoted(other.key)));
    }
    match options.get("complete") {
        None | Some(Node::Null) => Ok(false),
        Some(Node::Bool(complete)) => Ok(complete),
        Some(_) => Err("the option complete must be true or false".to_owned()),
    }
}
