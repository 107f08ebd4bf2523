//! Calls whose errors are JSON text, as their documents and options may be: those of WebAssembly and C.

use super::{Call, Inputs, OperationSpec, options, schemas, snapshots};
use crate::apiserver::admission::Snapshot;
use crate::document::json::Skim;
use crate::document::{Arena, Map, Node, json, yaml};
use crate::error::{Error, ErrorKind, Hint};
use crate::schema::Schema;

/// A document or the options, as a front end hands them over.
#[derive(Clone, Copy)]
pub enum Given<'a> {
    Text(&'a str),
    /// Text that has not been checked for UTF-8.
    Bytes(&'a [u8]),
    Tree(Node<'a>),
}

impl<'a> From<&'a [u8]> for Given<'a> {
    fn from(text: &'a [u8]) -> Self {
        Self::Bytes(text)
    }
}

impl<'a> Given<'a> {
    fn read(self, arena: &'a Arena, similar: Node<'a>, skim: Skim) -> Result<Node<'a>, Error> {
        match self {
            Self::Text(text) => json::skim_like(arena, text, similar, skim),
            Self::Bytes(bytes) => json::skim_bytes_like(arena, bytes, similar, skim),
            Self::Tree(node) => Ok(node),
        }
    }
}

/// An error, and the position of the document that could not be read, if that is the fault.
pub struct Failure {
    pub error: Error,
    pub document: Option<usize>,
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self { error, document: None }
    }
}

impl Failure {
    /// The members of [`error`](super::error), `document`, and `problem`: the message without its
    /// hints, for a binding over C that spells them in its own words.
    pub fn to_tree<'a>(&self, arena: &'a Arena) -> Map<'a> {
        let message = self.error.to_string();
        let advice = self.error.message().len() - self.error.problem().len();
        let cure = self.error.cure().map(|cure| format!("; {cure}")).unwrap_or_default();
        let problem = arena.concat(&[&message[..message.len() - advice], &cure]);
        let error =
            super::error(arena, &self.error, javascript_words).with(arena, "problem", problem);
        self.document.map_or(error, |position| error.with(arena, "document", position as i64))
    }

    pub fn to_json(&self) -> String {
        json::write(self.to_tree(&Arena::new()).into())
    }
}

/// Hints in the names that these calls use.
fn javascript_words(hint: Hint) -> &'static str {
    match hint {
        Hint::LoadCrd => "load its CRD with withCrds",
        Hint::NameKind => "name a fragment's type, as in { kind: \"PodSpec\" }",
        Hint::UseMergePatch => "use { type: \"merge\" }",
        Hint::UseJsonPatch => "for a list of operations, use { type: \"json\" }",
        Hint::ChooseUnkeyedLists => r#"or set unkeyedLists to "append" or "replace""#,
        other => other.words(),
    }
}

/// `options` is a JSON object, or `null`.
pub fn run<'a>(
    operation: &OperationSpec,
    arena: &'a Arena,
    schema: &'a Schema,
    snapshot: Option<&'a Snapshot>,
    documents: &[impl Into<Given<'a>> + Copy],
    options: impl Into<Given<'a>>,
) -> Result<Node<'a>, Failure> {
    // What is skimmed can only be written as JSON, and an answer has the form of the first document.
    let is_text = documents.first().is_some_and(|&first| !matches!(first.into(), Given::Tree(_)));
    let skim_at = |position| if is_text { operation.skim_at(position) } else { Skim::Never };
    let read = || {
        let options = options::checked(options.into().read(arena, Node::Null, Skim::Never)?)?;
        Ok(Call {
            arena,
            schema,
            snapshot,
            documents: read_documents(arena, operation.inputs, documents, &skim_at)?,
            options,
        })
    };
    let call = read().map_err(|failure: Failure| Failure {
        error: operation.refuse(failure.error),
        ..failure
    })?;
    Ok(operation.run(call)?)
}

/// [`schemas::build`] for what a front end hands over.
pub fn build_schema<'a>(
    operation: &str,
    base: &Schema,
    documents: &[impl Into<Given<'a>> + Copy],
    options: impl Into<Given<'a>>,
) -> Result<Schema, Failure> {
    let arena = &Arena::new();
    let options = options.into().read(arena, Node::Null, Skim::Never)?;
    let documents = read_documents(arena, Inputs::Objects, documents, &|_| Skim::Never)?;
    Ok(schemas::build(operation, base, documents, options)?)
}

/// [`snapshots::build`] for what a front end hands over.
pub fn build_snapshot<'a>(
    documents: &[impl Into<Given<'a>> + Copy],
    options: impl Into<Given<'a>>,
) -> Result<Snapshot, Failure> {
    let arena = &Arena::new();
    let options = options.into().read(arena, Node::Null, Skim::Never)?;
    let documents = read_documents(arena, Inputs::Objects, documents, &|_| Skim::Never)?;
    Ok(snapshots::build(documents, options)?)
}

fn read_documents<'a, 'given: 'a>(
    arena: &'a Arena,
    inputs: Inputs,
    documents: &[impl Into<Given<'given>> + Copy],
    skim_at: &dyn Fn(usize) -> Skim,
) -> Result<&'a [Node<'a>], Failure> {
    inputs.read(arena, documents.len(), |position, similar| {
        let document = match (inputs, documents[position].into()) {
            (Inputs::Text, Given::Text(text)) => Ok(text.into()),
            (Inputs::Text, Given::Bytes(bytes)) => file_text(arena, bytes).map(Node::Str),
            (_, given) => given.read(arena, similar, skim_at(position)),
        };
        document.map_err(|error| Failure { error, document: Some(position) })
    })
}

/// JavaScript decodes UTF-16 itself, which keeps the decoder's large tables out of WebAssembly.
fn file_text<'a>(arena: &'a Arena, bytes: &'a [u8]) -> Result<&'a str, Error> {
    if !cfg!(target_arch = "wasm32") {
        return yaml::decode_text(arena, bytes);
    }
    let not_text =
        |_| Error::new(ErrorKind::Syntax, "the text is not UTF-8; save the file as UTF-8");
    str::from_utf8(bytes).map_err(not_text)
}
