//! The WebAssembly module of `kubepatch/lite`. The linker drops what these operations do not use.

mod exports;

use kubepatch::Schema;
use kubepatch::internal::call::framing::{self, Failure};
use kubepatch::internal::call::operations::{
    COMBINE, CONTENT_TYPE, DIFF, DIFF3, PATCH, PATCH_TYPE, find_among,
};
use kubepatch::internal::call::{Call, OperationSpec, options};
use kubepatch::internal::{Arena, Node, json};

fn find(name: &str) -> kubepatch::Result<&'static OperationSpec> {
    find_among(&[&DIFF, &PATCH, &DIFF3, &COMBINE, &PATCH_TYPE, &CONTENT_TYPE], name)
}

/// `framing::run` for JSON alone. That one also decodes YAML files, which links large tables.
fn run<'a>(
    operation: &OperationSpec,
    arena: &'a Arena,
    schema: &'a Schema,
    texts: &[&'a [u8]],
    options: &'a [u8],
) -> Result<Node<'a>, Failure> {
    let options = options::checked(json::parse_bytes_like(arena, options, Node::Null)?)?;
    let documents = framing::read_json(arena, operation.inputs, texts)?;
    Ok(operation.run(Call { arena, schema, documents, options })?)
}
