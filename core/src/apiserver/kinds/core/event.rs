//! Events of the core group.

use crate::apiserver::kinds::strategy::*;

pub(crate) const GROUP: Group = Group {
    name: "",
    strategies: &[Strategy::of("Event").with(&[AllowCreateOnUpdate])],
    ..Group::EMPTY
};
