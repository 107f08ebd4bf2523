//! What both WebAssembly modules export to JavaScript. Each has its own `find`.
//!
//! The documents and options of a call cross as one [tape](crate::tape). The results go back as
//! another, or as JSON, one a line. An error is a thrown string. The TypeScript in `../js` does the rest.

use kubepatch::internal::call::framing::{self, Failure};
use kubepatch::internal::call::{OperationSpec, unreadable_request};
use kubepatch::internal::{Arena, KeptArena, Node, json, value};
use kubepatch::{Error, ErrorKind};
use wasm_bindgen::JsValue;
use wasm_bindgen::prelude::wasm_bindgen;

use crate::tape::{Answer, Inbox, Keys, Request};

#[wasm_bindgen]
extern "C" {
    /// Makes JavaScript's values from the tape of an answer.
    pub type Builder;

    #[wasm_bindgen(method)]
    fn build(this: &Builder, words: &[i32], text: Option<&str>) -> JsValue;
}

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

/// An operation, found once so that its name need not cross with each call.
#[wasm_bindgen]
pub struct Operation(&'static OperationSpec);

#[wasm_bindgen]
impl Operation {
    /// The operation of that name.
    pub fn named(name: &str) -> Result<Operation, String> {
        crate::find(name).map(Self).map_err(thrown)
    }
}

/// The kinds that a call knows. Its methods take their request from the inbox.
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

    /// The schema that an operation of `call::schemas` makes.
    pub fn derive(&self, operation: &str) -> Result<Schema, String> {
        with_request(|_, request| {
            framing::build_schema(operation, &self.0, request.documents, request.options).map(Self)
        })
    }

    /// Runs an operation. The answer is what `builder` makes of it, or else a string.
    pub fn run(&self, operation: &Operation, builder: Option<Builder>) -> Result<JsValue, String> {
        self.run_with(None, operation, builder)
    }
}

impl Schema {
    pub(crate) fn run_with(
        &self,
        snapshot: Option<&kubepatch::Snapshot>,
        &Operation(operation): &Operation,
        builder: Option<Builder>,
    ) -> Result<JsValue, String> {
        with_request(|arena, request| {
            let Request { documents, options, .. } = *request;
            let answer = framing::run(operation, arena, &self.0, snapshot, documents, options)?;
            Ok(match builder {
                Some(builder) => {
                    let tape = Answer::to(request, answer);
                    // Even an empty text would go through the decoder.
                    builder.build(&tape.words, Some(&*tape.text).filter(|text| !text.is_empty()))
                }
                None => JsValue::from_str(&answer_text(arena, operation.name, answer)),
            })
        })
    }
}

pub(crate) fn with_request<T>(
    work: impl for<'a> FnOnce(&'a Arena, &Request<'a>) -> Result<T, Failure>,
) -> Result<T, String> {
    let arena = KeptArena::for_text(0);
    let read =
        |inbox: &Inbox| Keys::with(|keys| work(&arena, &Request::read(&arena, keys, inbox)?));
    Inbox::with(read).map_err(thrown)
}

/// A document gets a line of its own, so that JavaScript can leave it as text.
fn answer_text<'a>(arena: &'a Arena, operation: &str, answer: Node<'a>) -> String {
    let member = |name| answer.get(name).unwrap_or(Node::Null);
    match (operation, answer) {
        ("clientSideApply", _) => lines(&["patchType", "patch", "manifest", "masked"].map(member)),
        ("preview", Node::Map(report)) => {
            let findings = report.without(arena, "object").without(arena, "text");
            lines(&[member("object"), findings.into(), member("text")])
        }
        _ => lines(&[answer]),
    }
}

fn lines(results: &[Node<'_>]) -> String {
    let mut out = String::with_capacity(4096);
    for (index, &result) in results.iter().enumerate() {
        if index > 0 {
            out.push('\n');
        }
        json::write_into(&mut out, result);
    }
    out
}

fn thrown(failure: impl Into<Failure>) -> String {
    failure.into().to_json()
}
