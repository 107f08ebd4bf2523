//! The conditions under which a row of a table holds.

use super::{Gate, Release};

/// Versions are minor ones.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum When {
    Since(u8),
    Before(u8),
    On(Gate),
    Off(Gate),
}

impl When {
    /// Reads `since 35`, `before 35` or `gate NAME`.
    pub(crate) fn parse(text: &str) -> Option<Self> {
        match text.split_once(' ')? {
            ("since", minor) => minor.parse().ok().map(Self::Since),
            ("before", minor) => minor.parse().ok().map(Self::Before),
            ("gate", name) => Gate::named(name).map(Self::On),

            _ => None,
        }
    }
}

impl Release {
    pub(crate) fn meets(&self, conditions: &[When]) -> bool {
        conditions.iter().all(|&condition| match condition {
            When::Since(minor) => self.minor >= minor,
            When::Before(minor) => self.minor < minor,
            When::On(gate) => self.is_enabled(gate),
            When::Off(gate) => !self.is_enabled(gate),
        })
    }
}
