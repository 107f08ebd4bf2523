//! The limits on nesting and aliases in a YAML text.

use crate::document::limits::{MAX_ALIASED_BYTES, MAX_ALIASED_VALUES, MAX_DEPTH, too_deep};
use crate::error::{Error, ErrorKind, Result};

/// How large a node is once its aliases are written out.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Size {
    /// The keys and values inside it.
    pub(super) parts: usize,
    /// The text of its scalars, as written.
    pub(super) bytes: usize,
    pub(super) height: usize,
}

impl Size {
    pub(super) const COLLECTION: Self = Self { parts: 0, bytes: 0, height: 1 };

    pub(super) fn scalar(bytes: usize) -> Self {
        Self { bytes, ..Self::default() }
    }

    /// Adds what lies inside one of its parts.
    #[inline]
    pub(super) fn include(&mut self, part: Self) {
        self.parts += part.parts;
        self.bytes += part.bytes;
        self.height = self.height.max(part.height + 1);
    }
}

/// The anchors of all documents so far, and what their aliases stand for.
#[derive(Clone, Copy, Default)]
pub(super) struct Aliased(Size);

impl Aliased {
    /// Leaves room for no anchor.
    pub(super) fn exhausted() -> Self {
        Self(Size { parts: MAX_ALIASED_VALUES, ..Size::default() })
    }

    /// Leaves a piece of a text its share of the limits.
    pub(super) fn with_share(piece_bytes: usize, text_bytes: usize) -> Self {
        let of_others = 1.0 - piece_bytes as f64 / text_bytes as f64;
        let taken = |limit: usize| (limit as f64 * of_others) as usize;
        Self(Size { parts: taken(MAX_ALIASED_VALUES), bytes: taken(MAX_ALIASED_BYTES), height: 0 })
    }

    pub(super) fn add_anchor(&mut self) -> Result<()> {
        self.add_alias(Size::default(), 0)
    }

    /// `depth` counts the collections around the alias.
    pub(super) fn add_alias(&mut self, size: Size, depth: usize) -> Result<()> {
        self.0.include(size);
        self.0.parts += 1;
        if self.0.parts > MAX_ALIASED_VALUES || self.0.bytes > MAX_ALIASED_BYTES {
            let limit =
                format!("{MAX_ALIASED_VALUES} keys and values or {} MiB", MAX_ALIASED_BYTES >> 20);
            let message = format!("anchors and aliases expand past the limit of {limit}");
            return Err(Error::new(ErrorKind::Limit, message));
        }
        check_depth(depth + size.height)
    }
}

#[inline]
pub(super) fn check_depth(depth: usize) -> Result<()> {
    if depth > MAX_DEPTH { Err(too_deep()) } else { Ok(()) }
}
