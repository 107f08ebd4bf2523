//! PodDisruptionBudgets.

use crate::apiserver::kinds::strategy::*;
use crate::validation::enums::policy::UNHEALTHY_POD_EVICTION_POLICY_TYPE;
use crate::validation::{Field, conditions, formats, selectors};

pub(crate) const GROUP: Group = Group {
    name: "policy",
    strategies: &[Strategy::of("PodDisruptionBudget")
        .with(&[
            RequiresResourceVersion,
            GenerationStartsAtOne,
            GenerationFollowsSpec,
            AnyFinalizerName,
        ])
        .named(formats::path_segment)
        .validate(budget)
        .validate_status(budget_status)],
    ..Group::EMPTY
};

fn budget(budget: Field<'_>) {
    const BOUNDS: [&str; 2] = ["minAvailable", "maxUnavailable"];
    let spec = budget.get("spec");
    spec.must(spec.count_set(&BOUNDS) < 2, "minAvailable and maxUnavailable cannot be both set");
    for key in BOUNDS {
        spec.get(key).int_or_percent().at_most_100_percent();
    }
    selectors::ratcheted_label_selector(spec.get("selector"));
    spec.get("unhealthyPodEvictionPolicy").in_enum(UNHEALTHY_POD_EVICTION_POLICY_TYPE);
}

fn budget_status(budget: Field<'_>) {
    let counts = ["disruptionsAllowed", "currentHealthy", "desiredHealthy", "expectedPods"];
    conditions::conditions(budget.get("status").nonnegative(&counts).get("conditions"));
}
