//! The tools with which a kind says what a server refuses.
//!
//! A rule gets a [`Field`], which is a place in the new object together with the same place in the
//! live one, and reports through it:
//!
//! ```text
//! spec.get("replicas").at_least(0);
//! spec.get("selector").required().immutable();
//! ```
//!
//! Rules see the object as it would be stored: typed, defaulted, and without Go's zero values. A
//! false refusal is worse than a missed one, so a rule that cannot be sure calls [`Field::unchecked`].

pub(crate) mod addresses;
mod checks;
pub(crate) mod conditions;
pub(crate) mod exclusive;
mod features;
mod field;
mod findings;
pub(crate) mod guesses;
mod immutable;
mod label_selector;
pub(crate) mod metadata;
pub(crate) mod openapi;
pub(crate) mod resources;
pub(crate) mod selectors;
pub(crate) mod unknown_fields;

pub(crate) use crate::text::{formats, url};
pub(crate) use features::Gate;
pub(crate) use field::Field;
pub(crate) use findings::{Context, Denial, Findings, ServerWarning, Unchecked};
pub(crate) use immutable::data_held_by;
pub(crate) use kubepatch_schemas::enums;
pub use label_selector::LabelSelector;
