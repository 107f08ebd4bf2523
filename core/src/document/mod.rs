//! The tree that every algorithm runs on, and the ways in and out of it.
//!
//! A [`Node`] is an immutable, `Copy` handle into an [`Arena`]. Strings are borrowed from the
//! input, and a result shares every subtree that it did not change.

mod arena;
mod compare;
mod decoded;
#[cfg(feature = "k8s-openapi")]
mod deserialize;
pub mod form;
pub(crate) mod hash;
mod identity;
pub mod json;
mod kept_arena;
mod key_filter;
#[cfg(feature = "kube")]
mod kube;
pub mod limits;
mod lists;
mod lookup;
mod node;
mod scratch;
mod stacks;
#[cfg(feature = "k8s-openapi")]
mod typed;
pub mod value;
mod vec;
pub mod yaml;

pub use arena::Arena;
pub(crate) use compare::Equality;
pub use decoded::Decoded;
pub(crate) use decoded::is_zero;
pub use form::{Document, Form};
pub use identity::Identity;
pub(crate) use identity::{group_of, is_secret_kind};
pub use kept_arena::KeptArena;
pub use lists::flatten;
pub(crate) use lookup::{MemberLookup, compare_names, same_text};
pub use lookup::{position_near, same_name};
pub use node::{List, Map, Member, Node};
pub(crate) use stacks::Stacks;
pub(crate) use vec::ArenaString;
pub use vec::ArenaVec;
