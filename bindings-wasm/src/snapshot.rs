//! The snapshot, which only the full module has.

use kubepatch::internal::call::framing;
use kubepatch::internal::{Arena, json};
use wasm_bindgen::JsValue;
use wasm_bindgen::prelude::wasm_bindgen;

use crate::exports::{Builder, Operation, Schema, with_request};

/// The other objects of a cluster. Its methods take their request from the inbox.
#[wasm_bindgen]
pub struct Snapshot(kubepatch::Snapshot);

#[wasm_bindgen]
impl Snapshot {
    /// Reads the objects.
    pub fn load() -> Result<Snapshot, String> {
        with_request(|_, request| {
            framing::build_snapshot(request.documents, request.options).map(Self)
        })
    }

    /// A JSON list, with a message for each object that was left out.
    pub fn unreadable(&self) -> String {
        json::write(Arena::new().list(self.0.unreadable().iter().map(String::as_str)).into())
    }

    /// Runs an operation with these objects.
    pub fn run(
        &self,
        schema: &Schema,
        operation: &Operation,
        builder: Option<Builder>,
    ) -> Result<JsValue, String> {
        schema.run_with(Some(&self.0), operation, builder)
    }
}
