//! Leases.

use crate::apiserver::kinds::strategy::*;

pub(crate) const GROUP: Group = Group {
    name: "coordination.k8s.io",
    strategies: &[
        Strategy::of("Lease").with(&[RequiresResourceVersion, AllowCreateOnUpdate]),
        Strategy::of("LeaseCandidate").with(&[RequiresResourceVersion, AllowCreateOnUpdate]),
    ],
    gated_fields: &[
        ("CoordinatedLeaderElection", "coordination.LeaseSpec.strategy"),
        ("CoordinatedLeaderElection", "coordination.LeaseSpec.preferredHolder"),
    ],
    ..Group::EMPTY
};
