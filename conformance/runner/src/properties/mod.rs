//! Promises about any bytes at all. Each is a fuzz target, and a seeded test in CI.

mod apply;
mod expressions;
mod json;
mod patch;
mod schema;
mod stored;
mod yaml;

pub use apply::apply;
pub use expressions::{pattern, rule};
pub use json::json;
pub use patch::patch;
pub use schema::schema;
pub use stored::stored;
pub use yaml::yaml;

const NOW: &str = "2030-01-01T00:00:00Z";

/// The error of a call that had to succeed, as a finding.
fn refused(what: &'static str) -> impl Fn(kubepatch::Error) -> String {
    move |error| format!("{what} is refused: {error}")
}
