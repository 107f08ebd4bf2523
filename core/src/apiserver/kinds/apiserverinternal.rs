//! StorageVersions.

use crate::apiserver::kinds::strategy::*;

pub(crate) const GROUP: Group = Group {
    name: "internal.apiserver.k8s.io",
    strategies: &[Strategy::of("StorageVersion").with(&[
        RequiresResourceVersion,
        StatusUpdatePreserves(METADATA),
        StatusResetField(METADATA),
    ])],
    ..Group::EMPTY
};
