//! The WebAssembly half of the npm package.
//!
//! JSON text is the cheapest thing to carry across the boundary, so everything crosses as JSON:
//! the documents and options of a call in one buffer, the results one a line, and an error as a
//! thrown string. The TypeScript in `../js` does the rest.

mod operations;
mod reply;
mod request;

use kubepatch::internal::{Arena, Node, json, value};
use kubepatch::{Error, ErrorKind, Write};
use wasm_bindgen::prelude::wasm_bindgen;

use crate::reply::Failure;
use crate::request::{Request, read_documents, split};

/// Gives the hash tables their secret seed. Call it before anything else.
#[wasm_bindgen]
pub fn seed_hashes(random: u64) {
    kubepatch::internal::seed_hashes(random);
}

/// The `Status`, as JSON, with which a server refuses a request that it cannot read.
#[wasm_bindgen]
pub fn unreadable_status(message: &str, too_large: bool) -> Result<String, String> {
    let kind = if too_large { ErrorKind::Limit } else { ErrorKind::InvalidValue };
    let error = Write::with_status(Error::new(kind, message));
    let arena = Arena::new();
    let status = error.status().map_or(Ok(Node::Null), |status| value::read(&arena, status));
    Ok(json::write(status.map_err(Failure::from)?))
}

/// The kinds that a call knows. In each method, `ends` says where the documents of `input` end.
#[wasm_bindgen]
pub struct Schema(kubepatch::Schema);

#[wasm_bindgen]
impl Schema {
    /// The built-in kinds.
    pub fn builtin() -> Self {
        Self(kubepatch::Schema::builtin())
    }

    /// The schema that `fromOpenapi` or `withCrds` makes of the documents.
    pub fn derive(&self, operation: &str, input: &[u8], ends: &[u32]) -> Result<Schema, String> {
        let arena = Arena::new();
        let documents = match read_documents(&arena, &split(input, ends))?[..] {
            [only] => only,
            ref several => arena.list(several.iter().copied()).into(),
        };
        let schema = match operation {
            "withCrds" => self.0.with_crds_nodes(documents),
            _ => kubepatch::Schema::from_openapi_nodes(documents),
        };
        Ok(Self(schema.map_err(Failure::from)?))
    }

    /// Runs an operation. The last document holds its options.
    pub fn run(&self, operation: &str, input: &[u8], ends: &[u32]) -> Result<String, String> {
        let arena = Arena::for_text(input.len());
        let texts = split(input, ends);
        if let ("loadYaml", [text, _]) = (operation, &texts[..]) {
            return Ok(operations::load_yaml(&arena, text).map_err(Failure::from)?);
        }
        let request = Request::read(&arena, &self.0, &texts)?;
        Ok(operations::run(operation, &request).map_err(Failure::from)?)
    }
}
