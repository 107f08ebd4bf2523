//! StorageVersionMigrations.

use crate::apiserver::kinds::strategy::*;

pub(crate) const GROUP: Group = Group {
    name: "storagemigration.k8s.io",
    strategies: &[Strategy::of("StorageVersionMigration").with(&[
        RequiresResourceVersion,
        StatusUpdatePreserves(METADATA),
        StatusResetField(METADATA),
    ])],
    ..Group::EMPTY
};
