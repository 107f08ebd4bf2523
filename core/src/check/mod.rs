//! What becomes of a whole deploy, with no I/O.
//!
//! | Stage | Module | Does |
//! |---|---|---|
//! | Read | `source` | Finds the objects of a text, and where each stands |
//! | Plan | `plan`, `pairing` | Tells which manifest meets which earlier object, in which cluster |
//! | Judge | `judge` | Gives each [`Step`](plan::Step) its outcomes. Steps share nothing, so they may run on many threads |
//! | Compare | `across` | Finds what only several objects together show, such as one node port in two Services |
//! | Report | `report`, `format` | Sums up, and prints |

mod across;
mod cures;
mod definitions;
mod finding;
mod format;
mod given;
mod helm;
mod judge;
mod options;
mod outcome;
mod overrides;
mod pairing;
mod plan;
mod report;
mod source;
mod waivers;

pub use self::definitions::with_definitions;
pub use self::finding::{Code, Finding, Severity};
pub use self::format::Format;
pub(crate) use self::given::Given;
pub use self::options::{CheckOptions, FailOn};
pub use self::outcome::{Outcome, Verdict};
pub use self::overrides::{Override, Place};
pub use self::pairing::Namesakes;
pub use self::plan::{Before, Deploy, Plan, snapshot_of};
pub use self::report::CheckReport;
pub use self::source::{Object, Origin, Source, Unreadable};
pub use self::waivers::Waiver;

/// `1 object`, `2 objects`.
fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

fn path(keys: &[&str]) -> crate::path::Path {
    keys.iter().copied().collect()
}
