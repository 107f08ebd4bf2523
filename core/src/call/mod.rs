//! One table of operations, their documents and their options, over trees.
//!
//! A front end turns its own values into trees, runs an [`OperationSpec`], and turns the answer or
//! the [`error`] back. Operations and options have their JavaScript names, as do the
//! ways to make [`schemas`]. A new option is a row in
//! [`options`], a line in the [`operations`] that take it, and a parameter in each typed signature.
#![allow(missing_docs)]

mod describe;
mod errors;
pub mod framing;
pub mod operations;
pub mod options;
pub mod schemas;
pub mod snapshots;

pub use self::errors::{error, unreadable_request};
use self::options::OptionSpec;
use crate::apiserver::admission::{Lookup, Snapshot};
use crate::document::json::Skim;
use crate::document::{Arena, Map, Node, same_name};
use crate::error::{Error, ErrorKind, Result};
use crate::schema::Schema;

pub struct OperationSpec {
    pub name: &'static str,
    /// The names of the documents, in order.
    pub documents: &'static [&'static str],
    pub inputs: Inputs,
    /// In the order of Python's parameters.
    pub options: &'static [&'static OptionSpec],
    pub returns: Returns,
    /// It predicts a server, so even an error in reading its documents has a `Status`.
    pub is_request: bool,
    run: for<'a> fn(Call<'a>) -> Result<Node<'a>>,
}

/// What the documents of an operation are to each other.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Inputs {
    /// Versions of one object or fragment.
    Versions,
    /// An object or a fragment, and a patch.
    ObjectAndPatch,
    /// Any number of patches, which count against the limits together.
    Patches,
    /// Any number of whole objects, which count against the limits together.
    Stream,
    /// Whole objects, such as a live one and a manifest. A live object that does not exist is null.
    Objects,
    /// A whole object and a patch.
    LiveAndPatch,
    /// One text that need not be JSON, as a string.
    Text,
}

/// What an answer is, which decides the form that a front end gives it.
#[derive(Clone, Copy)]
pub enum Returns {
    /// A whole object, in the form of the first document.
    Object,
    /// The same, or null in any form.
    ObjectOrNull,
    /// A patch or a part of an object: JSON text if the first document was, or else plain data.
    Patch,
    /// Plain data, whatever the form of the documents.
    Data,
    /// Plain data, but for these members, unless they are null.
    Record(&'static [(&'static str, Returns)]),
}

/// One call's arguments.
#[derive(Clone, Copy)]
pub struct Call<'a> {
    pub arena: &'a Arena,
    pub schema: &'a Schema,
    /// Only the operations that predict a write read it.
    pub snapshot: Option<&'a Snapshot>,
    pub documents: &'a [Node<'a>],
    /// Each has the type that its [`OptionSpec`] gives. Those of other operations are ignored.
    pub options: Map<'a>,
}

impl<'a> Call<'a> {
    fn objects(self) -> Option<&'a dyn Lookup> {
        self.snapshot.map(|snapshot| snapshot as _)
    }
}

impl OperationSpec {
    pub fn run<'a>(&self, call: Call<'a>) -> Result<Node<'a>> {
        if !self.inputs.are_many() && call.documents.len() != self.documents.len() {
            let (name, wanted, given) =
                (self.name, self.documents.join(", "), call.documents.len());
            let message = format!("{name} takes the documents ({wanted}), but got {given}");
            return Err(self.refuse(Error::new(ErrorKind::InvalidValue, message)));
        }
        let takes = |name| self.options.iter().any(|option| same_name(option.name, name));
        let Ok(options) = call.arena.edit_map(call.options, |name, value| {
            Ok::<_, std::convert::Infallible>(takes(name).then_some(value))
        });
        (self.run)(Call { options, ..call }).map_err(|error| self.refuse(error))
    }

    /// How the text of the document at this position may be read, if the answer is written as JSON.
    pub fn skim_at(&self, position: usize) -> Skim {
        match (position, self.name) {
            (0, "diff") | (2, "diff3") => Skim::ForDiff,
            (0, "patch") => Skim::ForPatch,
            _ => Skim::Never,
        }
    }

    /// An error that a front end met while it read this operation's arguments.
    pub fn refuse(&self, error: Error) -> Error {
        if self.is_request { unreadable_request(error) } else { error }
    }
}

impl Inputs {
    /// Whether one argument holds any number of documents.
    pub fn are_many(self) -> bool {
        matches!(self, Self::Patches | Self::Stream)
    }

    /// Whether later documents are likely to repeat parts of an earlier one.
    pub fn are_similar(self) -> bool {
        matches!(self, Self::Versions | Self::Objects)
    }

    /// Reads `count` documents. `read` gets a position, and a document with which that one may
    /// share its equal parts.
    pub fn read<'a, E>(
        self,
        arena: &'a Arena,
        count: usize,
        mut read: impl FnMut(usize, Node<'a>) -> Result<Node<'a>, E>,
    ) -> Result<&'a [Node<'a>], E> {
        if count == 0 {
            return Ok(&[]);
        }
        // A three-way diff compares the middle document with both of the others.
        let first = usize::from(self == Self::Versions && count == 3);
        let base = read(first, Node::Null)?;
        let similar = if self.are_similar() { base } else { Node::Null };
        let mut documents = arena.vec(count);
        for position in 0..count {
            documents.push(if position == first { base } else { read(position, similar)? });
        }
        Ok(documents.leak())
    }
}
