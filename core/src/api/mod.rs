//! The public calls: each reads its documents into one arena, runs the engine and writes the result.

mod check;
mod client_side;
mod diff;
#[cfg(feature = "kube")]
mod kube;
mod overlay;
mod ownership;
mod patch;
mod patch_type;
mod preview;
mod write;

pub use check::{Check, Manifests};
pub use client_side::{ClientSideApply, client_side_apply};
pub use diff::{Diff, diff, diff3};
pub use overlay::{Overlay, dump_yaml, overlay};
pub use ownership::{Ownership, extract, migrate, owners};
pub use patch::{Patch, combine, patch};
pub use patch_type::patch_type;
pub use preview::Preview;
pub use write::{Write, validate};
