//! PriorityClasses, and the kinds that schedule pods as a group.

use crate::apiserver::kinds::strategy::*;
use crate::validation::{Field, enums};

pub(crate) const GROUP: Group = Group {
    name: "scheduling.k8s.io",
    strategies: &[
        Strategy::of("PriorityClass").with(&[GenerationStartsAtOne]).validate(validate),
        Strategy::of("CompositePodGroup").with(OF_GROUPS),
        Strategy::of("PodGroup").with(OF_GROUPS),
        Strategy::of("Workload").with(&[RequiresResourceVersion]),
    ],
    defaults: DEFAULTS,
    ..Group::EMPTY
};

const OF_GROUPS: &[Behavior] =
    &[RequiresResourceVersion, StatusUpdatePreserves(METADATA), StatusResetField(METADATA)];

const DEFAULTS: &str = r#"
[scheduling.PriorityClass]
preemptionPolicy = "PreemptLowerPriority"

[scheduling.PodGroupSpec]
preemptionPolicy = "PreemptLowerPriority" if gate PodGroupPreemptionPolicy
"#;

/// The only classes whose names may start with `system-`, and their values.
const SYSTEM_CLASSES: [(&str, i64); 2] =
    [("system-cluster-critical", 2_000_000_000), ("system-node-critical", 2_000_001_000)];

fn validate(class: Field<'_>) {
    let value = class.get("value");
    let policy = class.get("preemptionPolicy");
    if class.is_update() {
        value.forbid_changes();
        policy.immutable();
        return;
    }
    policy.required().in_enum(enums::core::PREEMPTION_POLICY);
    let name = class.at(&["metadata", "name"]);
    if !name.text().starts_with("system-") {
        if value.int() > 1_000_000_000 {
            value.forbidden("only the system's own classes go above 1000000000");
        }
    } else if !SYSTEM_CLASSES.contains(&(name.text(), value.int()))
        || class.get("globalDefault").is_true()
    {
        name.forbidden("names that start with 'system-' are reserved for the system's own classes");
    }
}
