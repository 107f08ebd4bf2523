//! The largest inputs that are accepted. Anything past them is an [`ErrorKind::Limit`] error.

use crate::error::{Error, ErrorKind, Result};

/// The length of one JSON or YAML text: 64 MiB. A server stores objects of about 1.5 MiB.
pub const MAX_TEXT_BYTES: usize = 64 << 20;

/// How deep objects and lists may nest. The largest CustomResourceDefinitions need about 60 levels,
/// and this many fit a stack of 512 KB even in an unoptimised build.
pub const MAX_DEPTH: usize = 128;

/// How much JSON the `copy` operations of one JSON patch may add in all: 4 MiB.
pub const MAX_COPIED_BYTES: usize = 4 << 20;

/// How many keys and values the aliases of one YAML text may stand for in all. Each anchor counts
/// as one.
pub const MAX_ALIASED_VALUES: usize = 1_000_000;

/// How much text the aliases of one YAML text may stand for in all: 32 MiB.
pub const MAX_ALIASED_BYTES: usize = 32 << 20;

/// How much memory a strategic patch may spend on list items that it names more than once, each of
/// which rewrites the same live item: 64 MiB.
pub const MAX_REMERGED_BYTES: usize = 64 << 20;

/// How much text a result may hold where it repeats parts of the input, as the path of each owner
/// or change repeats its parents' keys, or as a default is stored for each item: 64 MiB.
pub const MAX_RESULT_BYTES: usize = 64 << 20;

/// After this much text, 1 MiB, a refusal lists no further causes.
pub const MAX_FIELD_ERROR_BYTES: usize = 1 << 20;

/// Counts what a result holds against [`MAX_RESULT_BYTES`].
#[doc(hidden)]
#[derive(Debug, Default)]
pub struct ResultBudget(std::cell::Cell<usize>);

impl ResultBudget {
    /// Call it before building that many bytes.
    pub fn charge(&self, bytes: usize) -> Result<()> {
        self.0.set(self.0.get().saturating_add(bytes));
        if self.0.get() <= MAX_RESULT_BYTES {
            return Ok(());
        }
        let limit = MAX_RESULT_BYTES >> 20;
        let message = format!(
            "the result would pass the limit of {limit} MiB, as it repeats a long name or default many times"
        );
        Err(Error::new(ErrorKind::Limit, message))
    }
}

#[doc(hidden)]
#[inline]
pub fn check_text_length(length: usize) -> Result<()> {
    if length <= MAX_TEXT_BYTES {
        return Ok(());
    }
    let limit = MAX_TEXT_BYTES >> 20;
    let message = format!("the text has {length} bytes, past the limit of {limit} MiB; split it");
    Err(Error::new(ErrorKind::Limit, message))
}

#[doc(hidden)]
#[cold]
pub fn too_deep() -> Error {
    let message = format!("objects and lists nest past the limit of {MAX_DEPTH} levels");
    Error::new(ErrorKind::Limit, message)
}
