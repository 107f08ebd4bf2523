//! Computing and applying the three types of patch.

mod in_turn;
pub(crate) mod json;
pub(crate) mod list_keys;
pub(crate) mod merge;
mod patch_type;
mod scope;
pub(crate) mod strategic;
mod three_way;

pub use in_turn::InTurn;
pub use patch_type::{PatchType, content_type};
pub(crate) use scope::{Rule, Scope};
pub(crate) use three_way::Versions;
