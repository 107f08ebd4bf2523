//! Generated cases, and the promises that their results must keep.
//!
//! The `generated` command compares them with Go. The property tests and fuzz targets need no Go.

pub mod case;
pub mod generate;
pub mod past_limits;
pub mod promises;
pub mod properties;
pub mod types;
