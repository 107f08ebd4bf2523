//! JSON text in and out.
//!
//! The parser is our own because no library can skip the bytes that a document shares with
//! another, and that is most of the input of a diff.

mod parse;
mod repeats;
mod scalar;
mod scan;
mod share;
mod skim;
mod write;
mod write_edit;

pub(crate) use parse::parse_next;
pub use parse::{parse, parse_bytes_like, parse_like, skim_bytes_like, skim_like};
pub(crate) use repeats::MAX_REPEATS;
pub use repeats::repeated_keys;
pub use skim::Skim;
pub use write::{write, write_into};
pub(crate) use write::{write_float, write_like_go};
