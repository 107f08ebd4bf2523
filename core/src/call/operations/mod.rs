//! The operations. Each is a static of its own, so that a build can leave out those it does not name.

mod check;
mod clients;
mod overlays;
mod patches;
mod preview;
mod pulumi;
mod writes;

pub use self::check::*;
pub use self::clients::*;
pub use self::overlays::*;
pub use self::patches::*;
pub use self::preview::*;
pub use self::pulumi::*;
pub use self::writes::*;
pub use super::describe::DESCRIBE;
use super::{Call, OperationSpec};
use crate::document::Node;
use crate::error::{Error, ErrorKind, Result};
use crate::path::Quoted;

/// The operations that every language has, the commonest first.
pub static ALL: &[&OperationSpec] = &[
    &DIFF,
    &PATCH,
    &DIFF3,
    &SERVER_SIDE_APPLY,
    &PREVIEW,
    &VALIDATE_OBJECT,
    &SERVER_PATCH,
    &SERVER_UPDATE,
    &SERVER_CREATE,
    &CLIENT_SIDE_APPLY,
    &COMBINE,
    &PATCH_TYPE,
    &CONTENT_TYPE,
    &OVERLAY,
    &LOAD_YAML,
    &DUMP_YAML,
    &OWNERS,
    &EXTRACT,
    &MIGRATE,
    &CHECK,
];

/// The operations that only this project's own front ends use.
static INTERNAL: &[&OperationSpec] = &[
    &DESCRIBE,
    &NEEDS_WRITE,
    &NEEDS_WRITE_AND_COPIES,
    &NEEDS_WRITE_AND_MASKED,
    &OVERLAY_INPUTS,
    &PULUMI_CHECK,
    &PULUMI_CONFLICTS,
    &RESPELL,
    &SELECTS,
];

/// One of [`ALL`], or an internal one.
pub fn find(name: &str) -> Result<&'static OperationSpec> {
    let known = ALL.iter().chain(INTERNAL).copied().find(|operation| operation.name == name);
    known.map_or_else(|| find_among(ALL, name), Ok)
}

pub fn find_among(
    operations: &[&'static OperationSpec],
    name: &str,
) -> Result<&'static OperationSpec> {
    operations.iter().copied().find(|operation| operation.name == name).ok_or_else(|| {
        let known: Vec<_> = operations.iter().map(|operation| operation.name).collect();
        let message = format!(
            "there is no operation {}; the operations are {}",
            Quoted(name),
            known.join(", ")
        );
        Error::new(ErrorKind::InvalidValue, message)
    })
}

impl<'a> Call<'a> {
    /// The first document, as a live object that may not exist yet.
    fn live(self) -> Option<Node<'a>> {
        Some(self.documents[0]).filter(|live| !live.is_null())
    }
}
