//! The public calls: each reads its documents into one arena, runs the engine and writes the result.

mod client_side;
mod diff;
mod ownership;
mod patch;
mod patch_type;
mod subject;
mod write;

pub use client_side::{ClientSideApply, ClientSidePlan, client_side_apply};
pub(crate) use client_side::{LAST_APPLIED, last_applied};
pub use diff::{Diff, diff, diff3};
pub use ownership::{Owner, Ownership, extract, migrate, owners};
pub use patch::{Patch, combine, patch};
pub use patch_type::patch_type;
pub use write::{Timestamp, Write};
