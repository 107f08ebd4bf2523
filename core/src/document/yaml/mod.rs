//! YAML in and out, as kubectl reads it: the syntax is a library's, the meaning is YAML 1.1's.

mod lines;
mod load;
mod outline;
mod pieces;
mod repeats;
mod respell;
mod scalar;
mod size;
mod stream;
mod write;

pub use lines::Lines;
pub(crate) use lines::part_at;
pub use pieces::load_in_pieces;
pub use repeats::repeated_keys;
use serde_json::Value;
pub use stream::{decode_file, decode_text, load_with_lines, load_yaml_nodes};
pub(crate) use write::write_item;
pub use write::{write, write_stream, write_with_offsets};

use super::{Arena, value};
use crate::error::Result;

/// The documents of a YAML or JSON text, read as kubectl reads them. Empty ones are left out.
///
/// Bytes are UTF-8, or UTF-16 after a byte order mark.
///
/// ```
/// let documents = kubepatch::load_yaml("mode: 0644\nready: yes\n---\n# nothing\n")?;
/// assert_eq!(documents, [serde_json::json!({"mode": 420, "ready": true})]);
/// # Ok::<(), kubepatch::Error>(())
/// ```
pub fn load_yaml(text: impl AsRef<[u8]>) -> Result<Vec<Value>> {
    let arena = Arena::for_text(text.as_ref().len());
    let documents = load_yaml_nodes(&arena, decode_text(&arena, text.as_ref())?)?;
    Ok(documents.into_iter().map(value::write).collect())
}
