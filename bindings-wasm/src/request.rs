//! The documents and options of one call.

use std::str::FromStr;

use kubepatch::internal::{Arena, Map, Node, json};
use kubepatch::{Error, ErrorKind, Result, Schema};

use crate::reply::Failure;

pub(crate) fn split<'a>(input: &'a [u8], ends: &[u32]) -> Vec<&'a [u8]> {
    let starts = [0].iter().chain(ends);
    starts.zip(ends).map(|(&start, &end)| &input[start as usize..end as usize]).collect()
}

/// Each document may share its equal parts with the one before it.
pub(crate) fn read_documents<'a>(
    arena: &'a Arena,
    texts: &[&'a [u8]],
) -> Result<Vec<Node<'a>>, Failure> {
    let mut documents = Vec::with_capacity(texts.len());
    for (position, text) in texts.iter().enumerate() {
        let similar = documents.last().copied().unwrap_or(Node::Null);
        let document = json::parse_bytes_like(arena, text, similar);
        documents.push(document.map_err(|error| Failure::in_document(error, position))?);
    }
    Ok(documents)
}

pub(crate) struct Request<'a> {
    pub(crate) arena: &'a Arena,
    pub(crate) schema: &'a Schema,
    pub(crate) documents: Vec<Node<'a>>,
    /// JavaScript has checked their types.
    options: Map<'a>,
}

impl<'a> Request<'a> {
    pub(crate) fn read(
        arena: &'a Arena,
        schema: &'a Schema,
        texts: &[&'a [u8]],
    ) -> Result<Self, Failure> {
        let mut documents = read_documents(arena, texts)?;
        let options = documents.pop().and_then(Node::as_map).unwrap_or(Map::EMPTY);
        Ok(Self { arena, schema, documents, options })
    }

    pub(crate) fn flag(&self, name: &str) -> Option<bool> {
        self.options.get(name)?.as_bool()
    }

    pub(crate) fn is_set(&self, name: &str) -> bool {
        self.flag(name) == Some(true)
    }

    pub(crate) fn text(&self, name: &str) -> Option<&'a str> {
        self.options.get_str(name)
    }

    pub(crate) fn required(&self, name: &str) -> Result<&'a str> {
        self.text(name).ok_or_else(|| missing(name))
    }

    pub(crate) fn required_list(&self, name: &str) -> Result<Vec<&'a str>> {
        let items = self.options.get_list(name).ok_or_else(|| missing(name))?;
        Ok(items.into_iter().filter_map(Node::as_str).collect())
    }

    pub(crate) fn choice<T: FromStr<Err = Error>>(&self, name: &str, default: T) -> Result<T> {
        self.text(name).map_or(Ok(default), str::parse)
    }
}

fn missing(option: &str) -> Error {
    Error::new(ErrorKind::InvalidValue, format!("this call needs the option {option}"))
}
