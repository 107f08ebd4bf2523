//! What both WebAssembly modules export to JavaScript. Each has its own `find`.
//!
//! JSON text is the cheapest thing to carry across the boundary, so everything crosses as JSON:
//! the documents and options of a call in one buffer, the results one a line, and an error as a
//! thrown string. The TypeScript in `../js` does the rest.

use kubepatch::internal::call::framing::{self, Failure};
use kubepatch::internal::call::unreadable_request;
use kubepatch::internal::{Arena, Node, json, value};
use kubepatch::{Error, ErrorKind};
use wasm_bindgen::prelude::wasm_bindgen;

/// Gives the hash tables their secret seed. Call it before anything else.
#[wasm_bindgen]
pub fn seed_hashes(random: u64) {
    kubepatch::internal::seed_hashes(random);
}

/// The `Status`, as JSON, with which a server refuses a request that it cannot read.
#[wasm_bindgen]
pub fn unreadable_status(message: &str, too_large: bool) -> Result<String, String> {
    let kind = if too_large { ErrorKind::Limit } else { ErrorKind::InvalidValue };
    let error = unreadable_request(Error::new(kind, message));
    let arena = Arena::new();
    let status = error.status().map_or(Ok(Node::Null), |status| value::read(&arena, status));
    Ok(json::write(status.map_err(thrown)?))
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

    /// Each apiVersion that has this kind, one a line.
    pub fn api_versions(&self, kind: &str) -> String {
        self.0.api_versions(kind).collect::<Vec<_>>().join("\n")
    }

    /// The Kubernetes version that was chosen.
    pub fn version(&self) -> Option<String> {
        self.0.version().map(str::to_owned)
    }

    /// The schema that an operation of `call::schemas` makes. The last document holds its options.
    pub fn derive(&self, operation: &str, input: &[u8], ends: &[u32]) -> Result<Schema, String> {
        let mut texts = split(input, ends);
        let options = texts.pop().unwrap_or_default();
        framing::build_schema(operation, &self.0, &texts, options).map(Self).map_err(thrown)
    }

    /// Runs an operation. The last document holds its options.
    pub fn run(&self, operation: &str, input: &[u8], ends: &[u32]) -> Result<String, String> {
        self.run_with(None, operation, input, ends)
    }
}

impl Schema {
    pub(crate) fn run_with(
        &self,
        snapshot: Option<&kubepatch::Snapshot>,
        operation: &str,
        input: &[u8],
        ends: &[u32],
    ) -> Result<String, String> {
        let (arena, mut texts) = (Arena::for_text(input.len()), split(input, ends));
        let options = texts.pop().unwrap_or_default();
        let spec = crate::find(operation).map_err(thrown)?;
        let answer =
            framing::run(spec, &arena, &self.0, snapshot, &texts, options).map_err(thrown)?;
        let member = |name| answer.get(name).unwrap_or(Node::Null);
        // A document gets a line of its own, so that JavaScript can leave it as text.
        Ok(match (operation, answer) {
            ("clientSideApply", _) => {
                lines(&["patchType", "patch", "manifest", "masked"].map(member))
            }
            ("preview", Node::Map(report)) => {
                let findings = report.without(&arena, "object").without(&arena, "text");
                lines(&[member("object"), findings.into(), member("text")])
            }
            _ => lines(&[answer]),
        })
    }
}

pub(crate) fn split<'a>(input: &'a [u8], ends: &[u32]) -> Vec<&'a [u8]> {
    let starts = [0].iter().chain(ends);
    starts.zip(ends).map(|(&start, &end)| &input[start as usize..end as usize]).collect()
}

fn lines(results: &[Node<'_>]) -> String {
    let mut out = String::with_capacity(1000);
    for (index, &result) in results.iter().enumerate() {
        if index > 0 {
            out.push('\n');
        }
        json::write_into(&mut out, result);
    }
    out
}

pub(crate) fn thrown(failure: impl Into<Failure>) -> String {
    failure.into().to_json()
}
