//! RuntimeClasses.

use crate::apiserver::kinds::strategy::*;

pub(crate) const GROUP: Group = Group {
    name: "node.k8s.io",
    strategies: &[
        Strategy::of("RuntimeClass").with(&[RequiresResourceVersion, AllowCreateOnUpdate])
    ],
    ..Group::EMPTY
};
