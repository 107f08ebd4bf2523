//! Leases.

use crate::apiserver::kinds::strategy::*;
use crate::validation::{Field, formats};

pub(crate) const GROUP: Group = Group {
    name: "coordination.k8s.io",
    strategies: &[
        Strategy::of("Lease")
            .with(&[RequiresResourceVersion, AllowCreateOnUpdate, AnyFinalizerName])
            .validate(lease),
        Strategy::of("LeaseCandidate").with(&[RequiresResourceVersion, AllowCreateOnUpdate]),
    ],
    ..Group::EMPTY
};

fn lease(lease: Field<'_>) {
    let spec = lease.get("spec");
    spec.get("leaseDurationSeconds").at_least(1);
    spec.get("leaseTransitions").at_least(0);
    // Gate: CoordinatedLeaderElection keeps the fields below.
    let strategy = spec.get("strategy").reported_as("spec.strategy.strategy");
    if strategy.text().contains('/') {
        strategy.format(formats::qualified_name);
    } else if strategy.one_of(&["OldestEmulationVersion"]).text().is_empty() {
        spec.get("preferredHolder").unless_empty().not_allowed("may only be set with `strategy`");
    }
}
