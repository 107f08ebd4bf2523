//! The one table of operators and functions. Checking, estimating and evaluating all read it.
//!
//! Each file has the rows of one library. A method's target counts as its first argument.

mod authorization;
mod conversions;
mod format;
mod lists;
mod network;
mod operators;
mod optional;
mod overload;
mod printing;
mod quantity;
mod regex;
mod semver;
mod strings;
mod time;

use std::sync::LazyLock;

pub(super) use self::authorization::Check;
pub use self::authorization::{Access, Authorizer, Decision};
pub(super) use self::lists::SORT_BY_KEYS;
pub(super) use self::overload::{Arguments, Availability, Instance, Overload, Style};
pub(super) use self::printing::{Piece, pieces};
pub(super) use self::quantity::Quantity;
pub(super) use self::semver::compare_versions;
pub(super) use self::time::Timestamp;
use crate::sort::Sort;

/// What every library needs to write its rows.
mod prelude {
    pub(super) use super::overload::Availability::{Before, Library, Since, WithPatchTypes};
    pub(super) use super::overload::{Arguments, Overload, function, method};
    pub(super) use crate::cel::Stop;
    pub(super) use crate::cel::cost::{Costed, Estimate, Size, rewrites_text, scans_text};
    pub(super) use crate::cel::eval::Value::{Bool, Double, Int, Str, Uint};
    pub(super) use crate::cel::eval::{Entry, List, Machine, Outcome, Value, failed, no_overload};
    pub(super) use crate::cel::types::Type;
    pub(super) use crate::cel::types::short::*;

    pub(super) type Answer<'a> = Outcome<Value<'a>>;
}

/// Sorted by name. Overloads of one name keep their order, since the first that fits is called.
static TABLE: LazyLock<Vec<&Overload>> = LazyLock::new(|| {
    let libraries = [
        operators::OVERLOADS,
        conversions::OVERLOADS,
        optional::OVERLOADS,
        lists::OVERLOADS,
        strings::OVERLOADS,
        printing::OVERLOADS,
        regex::OVERLOADS,
        time::OVERLOADS,
        network::OVERLOADS,
        quantity::OVERLOADS,
        semver::OVERLOADS,
        format::OVERLOADS,
        authorization::OVERLOADS,
    ];
    let mut table: Vec<_> = libraries.into_iter().flatten().collect();
    table.order_by_key(|overload| overload.name);
    table
});

/// The overloads of this name, in any release.
pub(super) fn named(name: &str) -> impl Iterator<Item = &'static Overload> + use<> {
    let start = TABLE.partition_point(|overload| overload.name < name);
    let count = TABLE[start..].iter().take_while(|overload| overload.name == name).count();
    TABLE[start..start + count].iter().copied()
}
