//! Field ownership: the model behind server-side apply and `metadata.managedFields`.
//!
//! A [`FieldSet`] is a set of paths, and each [`Entry`] gives one to a manager. An apply claims the
//! paths of its manifest, merges it into the live object and prunes what it no longer claims.
//! Comparing the result with the live object then tells which paths change hands.

mod claim;
mod compare;
mod element;
mod entries;
mod extract;
mod fields_v1;
mod merge;
mod migrate;
mod prune;
mod set;
mod transfer;
mod typed;

pub(crate) use claim::{Leniency, check, claim};
pub(crate) use compare::compare;
pub(crate) use element::Element;
pub use entries::Operation;
pub(crate) use entries::{Entries, Entry, MANAGED_FIELDS};
pub(crate) use extract::extract;
pub(crate) use migrate::{fits, migrate};
pub(crate) use set::{Branch, FieldSet};
pub(crate) use transfer::{Applied, Writer};
pub(crate) use typed::Typed;
