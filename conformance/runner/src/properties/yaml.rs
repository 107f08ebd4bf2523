use kubepatch::internal::{Arena, value, yaml};
use serde_json::Value;

use super::refused;
use crate::promises::{Finding, equal, require};

/// YAML that we write reads back the same. The text is tried as a file, and as a key and a string.
///
/// # Errors
/// What changed on the way.
pub fn yaml(input: &[u8]) -> Finding {
    let text = String::from_utf8_lossy(input);
    let mut documents = kubepatch::load_yaml(input).unwrap_or_default();
    documents.push(serde_json::json!({"list": [text, {&*text: text}]}));
    documents.iter().try_for_each(round_trip)
}

fn round_trip(document: &Value) -> Finding {
    let arena = Arena::default();
    let written = yaml::write(value::read(&arena, document).map_err(refused("a loaded document"))?);
    let read = kubepatch::load_yaml(&written).map_err(refused("our own YAML"))?;
    let is_same = matches!(&read[..], [only] if equal(only, document));
    require(is_same, &format!("{document} was written as\n{written}"))
}
