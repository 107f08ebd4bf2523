//! The table as data, against which each language's tests hold its typed signatures.

use super::options::OptionSpec;
use super::{Call, Inputs, OperationSpec, Returns, operations};
use crate::document::Node;
use crate::error::Result;

/// Answers `[{name, documents: [name], options: [{name, takes}]}]`.
pub static DESCRIBE: OperationSpec = OperationSpec {
    name: "describe",
    documents: &[],
    inputs: Inputs::Objects,
    options: &[],
    returns: Returns::Data,
    is_request: false,
    run: describe,
};

fn describe(call: Call<'_>) -> Result<Node<'_>> {
    let arena = call.arena;
    let option = |option: &&OptionSpec| {
        arena.map([("name", option.name), ("takes", option.takes.expected())])
    };
    let rows = operations::ALL.iter().map(|operation| {
        arena.map([
            ("name", Node::Str(operation.name)),
            ("documents", arena.list(operation.documents.iter().copied()).into()),
            ("options", arena.list(operation.options.iter().map(option)).into()),
        ])
    });
    Ok(arena.list(rows).into())
}
