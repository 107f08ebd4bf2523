//! Field ownership: the model behind server-side apply and `metadata.managedFields`. Comments here
//! name the functions of `sigs.k8s.io/structured-merge-diff` and of apimachinery's `managedfields`.
//!
//! A [`FieldSet`] is a set of paths, and each [`Entry`] says that a manager owns one. An apply
//! makes the manager own the paths of its manifest, merges the manifest into the live object, and
//! prunes what the manager applied before and has now left out. Comparing the result with the live
//! object then tells which paths other managers lose.

mod claim;
mod compare;
mod converter;
mod element;
mod entries;
mod extract;
mod fields_v1;
mod merge;
mod migrate;
mod prune;
mod prune_versions;
mod reset;
mod set;
mod transfer;
mod typed;

pub(crate) use claim::{Leniency, check, claim, stored_fields};
pub(crate) use compare::compare;
pub(crate) use converter::{Converter, EntryVersion};
pub(crate) use element::Element;
pub(crate) use entries::{Entries, Entry, MANAGED_FIELDS};
pub(crate) use extract::extract;
pub(crate) use migrate::{fits, migrate};
pub(crate) use reset::{EACH_ITEM, ResetFields};
pub(crate) use set::{Branch, FieldSet};
pub(crate) use transfer::{Applied, Writer};
pub(crate) use typed::Typed;

use crate::operation::Operation;
