//! The library's errors in the command's words, with the object and the place that they are about.

use std::fmt::Display;

use crate::input::Origin;
use crate::pairing::Identity;

pub fn describe(error: &kubepatch::Error) -> String {
    error.to_string()
}

/// An error about one object, followed by each place that is in a file of several.
pub fn about(
    identity: Identity<'_>,
    origins: &[Origin<'_>],
    problem: impl Display,
) -> anyhow::Error {
    let places = origins.iter().filter(|origin| !origin.is_alone);
    let places: String = places.map(|origin| format!("\n  in {origin}")).collect();
    anyhow::anyhow!("{identity}: {problem}{places}")
}
