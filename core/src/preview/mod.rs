//! What a write would change, and what it would damage.
//!
//! The write runs as a dry run. A [`Cursor`](cursor::Cursor) then walks the object before and after it,
//! beside what was sent, once to list the changes and once to look for each kind of damage.

mod changes;
pub(crate) mod conflicts;
mod cursor;
pub(crate) mod data_loss;
pub(crate) mod json;
mod line_diff;
mod options;
mod owned_lines;
pub(crate) mod print;
mod report;
mod run;
mod secret;
mod untyped;
mod warnings;

pub(crate) use options::PreviewOptions;
pub use options::Via;
pub use owned_lines::owned_lines;
pub(crate) use report::TreeReport;
pub use report::{Change, Report, Warning, WarningCode};
