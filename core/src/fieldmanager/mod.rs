//! Field ownership: the model behind server-side apply and `metadata.managedFields`. Comments here
//! name the functions of `sigs.k8s.io/structured-merge-diff` and of apimachinery's `managedfields`.
//!
//! A [`FieldSet`] is a set of paths, and each [`ManagedFieldsEntry`] says that a manager owns one. An apply
//! makes the manager own the paths of its manifest, merges the manifest into the live object, and
//! prunes what the manager applied before and has now left out. Comparing the result with the live
//! object then tells which paths other managers lose.

mod compare;
mod converter;
mod extract;
mod fields_v1;
mod managed_fields;
mod manager;
mod merge;
mod migrate;
mod mutation;
mod path_element;
mod prune;
mod prune_versions;
mod set;
mod to_field_set;
mod type_ref;

pub(crate) use compare::compare;
pub(crate) use converter::{Converter, EntryVersion};
pub(crate) use extract::extract;
pub(crate) use managed_fields::{EntryIdentity, MANAGED_FIELDS, ManagedFields, ManagedFieldsEntry};
pub(crate) use manager::{Applied, FieldManager};
pub(crate) use migrate::{fits, migrate};
pub(crate) use mutation::merge_mutation;
pub(crate) use path_element::PathElement;
pub(crate) use set::{Branch, FieldSet};
pub(crate) use to_field_set::{Leniency, check, stored_fields, to_field_set};
pub(crate) use type_ref::TypeRef;

use crate::operation::Operation;
