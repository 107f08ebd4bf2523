//! JSON patch (RFC 6902), as the server reads it.
//!
//! The server's library departs from the RFC (negative indices, `replace` of a missing key, `test`
//! of one against null), so no RFC library predicts it.

mod apply;
mod diff;
mod draft;
mod rope;

pub(crate) use apply::{apply, apply_if_tests_pass};
pub(crate) use diff::{diff, operation};

/// The most operations that a server accepts in one patch.
pub(crate) const SERVER_MAX_OPERATIONS: usize = 10_000;
