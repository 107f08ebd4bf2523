//! The command's way into the library's table of operations.

use kubepatch::internal::call::options::OptionSpec;
use kubepatch::internal::call::{Call, OperationSpec};
use kubepatch::internal::{Arena, Node};
use kubepatch::{Result, Schema};

/// Runs operations for one object, whose work is freed with `arena`.
#[derive(Clone, Copy)]
pub struct Engine<'a> {
    pub arena: &'a Arena,
    pub schema: &'a Schema,
}

impl<'a> Engine<'a> {
    /// An option that is null is not given.
    pub fn run(
        self,
        operation: &OperationSpec,
        documents: &[Node<'a>],
        options: &[(&OptionSpec, Node<'a>)],
    ) -> Result<Node<'a>> {
        let Self { arena, schema } = self;
        let documents = arena.list(documents.iter().copied()).items();
        let options = arena.map(options.iter().map(|&(option, value)| (option.name, value)));
        operation.run(Call { arena, schema, snapshot: None, documents, options })
    }
}

pub fn or_null<'a>(value: Option<impl Into<Node<'a>>>) -> Node<'a> {
    value.map_or(Node::Null, Into::into)
}

/// The items of a list in an answer.
pub fn items(list: Option<Node<'_>>) -> &[Node<'_>] {
    list.and_then(Node::as_list).map_or(&[], |list| list.items())
}

/// A string member of an answer, or an empty one.
pub fn text<'a>(answer: Node<'a>, key: &str) -> &'a str {
    answer.get(key).and_then(Node::as_str).unwrap_or_default()
}
