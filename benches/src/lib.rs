//! What the benchmarks share: their inputs, a clock, and other languages' processes.

pub mod clock;
pub mod documents;
pub mod layout;
pub mod releases;
pub mod tasks;
pub mod worker;

/// Benchmarks report whatever goes wrong and stop.
pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Whether the command line asks for this row: it has no arguments, or one is part of the name.
#[must_use]
pub fn selected(name: &str) -> bool {
    let filters: Vec<String> = std::env::args().skip(1).collect();
    filters.is_empty() || filters.iter().any(|filter| name.contains(filter))
}
