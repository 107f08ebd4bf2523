//! Compute, apply and preview Kubernetes patches with no cluster.
//!
//! | Job | Function | With options |
//! |---|---|---|
//! | Compute a patch | [`diff()`], [`diff3()`] | [`Diff`] |
//! | Apply or combine patches | [`patch()`], [`combine()`] | [`Patch`] |
//! | Do what `kubectl apply` does | [`client_side_apply()`] | [`ClientSideApply`] |
//! | Predict a server's answer | | [`Write`] |
//! | Read or move field ownership | [`owners()`], [`extract()`], [`migrate()`] | [`Ownership`] |
//! | See what a write would change | | [`Preview`] |
//!
//! Inputs are [`Document`]s in any [`form`], and custom resources need a [`Schema`].
#![forbid(unsafe_code)]

mod api;
mod apiserver;
mod document;
mod error;
mod fieldmanager;
mod patch;
mod path;
mod preview;
mod schema;
mod sort;
mod time;

pub use api::{ClientSideApply, ClientSidePlan, client_side_apply};
pub use api::{Diff, Patch, combine, diff, diff3, patch, patch_type};
pub use api::{Owner, Ownership, Timestamp, Write, extract, migrate, owners};
pub use document::yaml::{load_yaml, load_yaml_nodes};
pub use document::{Document, Form, form, limits};
pub use error::{Conflict, Error, ErrorKind, Result};
pub use fieldmanager::Operation;
pub use patch::{PatchType, content_type};
pub use path::{Path, Segment};
pub use preview::{Change, Preview, Report, Via, Warning, WarningCode};
pub use schema::Schema;

/// The document tree, for this project's own bindings. It may change in any release.
#[doc(hidden)]
pub mod internal {
    pub use crate::document::hash::seed_hashes;
    pub use crate::document::{Arena, List, Map, Member, Node, json, value, yaml};
    pub use crate::patch::InTurn;
    pub use crate::path::Printable;
    pub use crate::preview::{masked_secret, match_paths};
}
