//! What a write would change, and what it would damage.
//!
//! The write runs as a dry run. A [`Spot`](spot::Spot) then walks the object before and after it,
//! beside what was sent, once to list the changes and once to look for each kind of damage.

mod changes;
pub(crate) mod json;
mod line_diff;
mod match_paths;
mod options;
mod print;
mod report;
mod run;
mod secret;
mod spot;
mod warnings;

pub use match_paths::match_paths;
pub(crate) use options::PreviewOptions;
pub use options::Via;
pub use report::{Change, Report, Warning, WarningCode};
pub use secret::masked_secret;
