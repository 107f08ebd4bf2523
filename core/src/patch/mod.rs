//! Computing and applying the three types of patch.

mod apply;
mod compute;
mod in_turn;
pub(crate) mod json;
pub(crate) mod list_keys;
pub(crate) mod merge;
mod patch_type;
mod scope;
pub(crate) mod strategic;
mod three_way;

pub use in_turn::InTurn;
pub(crate) use scope::{PatchMeta, Scope};
pub(crate) use three_way::Versions;
mod subject;

pub(crate) use apply::PatchOptions;
pub(crate) use compute::DiffOptions;
pub use patch_type::{PatchType, content_type};
pub(crate) use subject::{Subject, object_argument};
