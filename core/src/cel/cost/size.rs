//! The terms in which an overload states its cost.

use crate::cel::types::Type;

/// How many characters, bytes, items or entries a value can have.
#[derive(Clone, Copy)]
pub(crate) struct Size {
    pub(crate) min: u64,
    pub(crate) max: u64,
}

impl Size {
    /// A server takes what it cannot bound to be endless.
    pub(crate) const UNKNOWN: Self = Self::up_to(u64::MAX);

    pub(crate) const fn up_to(max: u64) -> Self {
        Self { min: 0, max }
    }

    pub(crate) const fn exactly(size: u64) -> Self {
        Self { min: size, max: size }
    }

    pub(crate) fn plus(self, other: Self) -> Self {
        Self { min: self.min.saturating_add(other.min), max: self.max.saturating_add(other.max) }
    }

    pub(crate) fn times(self, other: Self) -> Self {
        Self { min: self.min.saturating_mul(other.min), max: self.max.saturating_mul(other.max) }
    }

    /// Covers both.
    pub(crate) fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// The cost of the largest value, when each of its parts costs so much.
    pub(crate) fn cost(self, each: f64) -> u64 {
        (self.max as f64 * each).ceil() as u64
    }

    /// The cost of reading a text once.
    pub(crate) fn scan(self) -> u64 {
        self.cost(0.1)
    }
}

/// The sizes of what a list or map holds, when the expression built it.
#[derive(Clone, Copy)]
pub(crate) struct Contents {
    pub(crate) keys: Size,
    pub(crate) values: Size,
}

impl Contents {
    /// Covers both, if both are known.
    pub(crate) fn union(a: Option<Self>, b: Option<Self>) -> Option<Self> {
        let (a, b) = a.zip(b)?;
        Some(Self { keys: a.keys.union(b.keys), values: a.values.union(b.values) })
    }
}

/// What is known of one argument of a call.
#[derive(Clone, Copy)]
pub(crate) struct Argument<'c> {
    pub(crate) ty: Type<'c>,
    pub(crate) known_size: Option<Size>,
    /// The size of each item, if this is a list and the schema tells.
    pub(crate) item_size: Size,
    pub(crate) contents: Option<Contents>,
    /// The value, if it is an integer literal.
    pub(crate) literal: Option<i64>,
}

/// A call whose cost is wanted. A method's target is its first argument.
pub(crate) struct Costed<'c> {
    pub(crate) arguments: &'c [Argument<'c>],
    /// What [`Type::Each`] stands for.
    pub(crate) each: Type<'c>,
    /// The server's minor version.
    pub(crate) release: u8,
}

impl Costed<'_> {
    pub(crate) fn size(&self, argument: usize) -> Size {
        self.arguments[argument].known_size.unwrap_or(Size::UNKNOWN)
    }

    pub(crate) fn literal(&self, argument: usize) -> Option<i64> {
        self.arguments.get(argument)?.literal
    }
}

/// The most that a call can cost, apart from its arguments, and what is known of its result.
#[derive(Clone, Copy, Default)]
pub(crate) struct Estimate {
    pub(crate) cost: u64,
    pub(crate) size: Option<Size>,
    pub(crate) contents: Option<Contents>,
    /// The result is an element of the first argument, so the schema may tell its size.
    pub(crate) is_element: bool,
}

impl Estimate {
    pub(crate) fn of(cost: u64) -> Self {
        Self { cost, ..Self::default() }
    }

    pub(crate) fn giving(self, size: Size) -> Self {
        Self { size: Some(size), ..self }
    }
}

/// The cost of making a list, apart from its items.
pub(crate) const NEW_LIST: u64 = 10;

/// The cost of most functions that parse or rewrite a text.
pub(crate) fn scans_text(call: &Costed<'_>) -> Estimate {
    Estimate::of(call.size(0).scan())
}

/// As [`scans_text`], for a result that is no longer than the text.
pub(crate) fn rewrites_text(call: &Costed<'_>) -> Estimate {
    scans_text(call).giving(call.size(0))
}
