//! Computing and applying the three types of patch.

mod in_turn;
pub(crate) mod json;
pub(crate) mod merge;
mod patch_type;
pub(crate) mod strategic;

pub use in_turn::InTurn;
pub use patch_type::{PatchType, content_type};
