//! Events of their own group.

use crate::apiserver::kinds::strategy::*;

pub(crate) const GROUP: Group = Group {
    name: "events.k8s.io",
    strategies: &[Strategy::of("Event").with(&[AllowCreateOnUpdate])],
    ..Group::EMPTY
};
