//! The small grammars of Go and Kubernetes, which both validation and CEL read.

pub(crate) mod duration;
pub(crate) mod encodings;
pub(crate) mod formats;
pub(crate) mod pattern;
pub(crate) mod url;
