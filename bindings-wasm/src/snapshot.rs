//! The snapshot, which only the full module has.

use kubepatch::internal::call::framing;
use kubepatch::internal::{Arena, json};
use wasm_bindgen::prelude::wasm_bindgen;

use crate::exports::{Schema, split, thrown};

/// The other objects of a cluster. In each method, `ends` says where the documents of `input` end,
/// and the last document holds the options.
#[wasm_bindgen]
pub struct Snapshot(kubepatch::Snapshot);

#[wasm_bindgen]
impl Snapshot {
    /// Reads the objects.
    pub fn load(input: &[u8], ends: &[u32]) -> Result<Snapshot, String> {
        let mut texts = split(input, ends);
        let options = texts.pop().unwrap_or_default();
        framing::build_snapshot(&texts, options).map(Self).map_err(thrown)
    }

    /// A JSON list, with a message for each object that was left out.
    pub fn unreadable(&self) -> String {
        json::write(Arena::new().list(self.0.unreadable().iter().map(String::as_str)).into())
    }

    /// Runs an operation with these objects.
    pub fn run(
        &self,
        schema: &Schema,
        operation: &str,
        input: &[u8],
        ends: &[u32],
    ) -> Result<String, String> {
        schema.run_with(Some(&self.0), operation, input, ends)
    }
}
