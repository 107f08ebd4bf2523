//! API priority and fairness.

mod level;
mod schema;

use crate::apiserver::kinds::strategy::*;
use crate::document::hash::HashSet;
use crate::validation::Field;

pub(crate) const GROUP: Group = Group {
    name: "flowcontrol.apiserver.k8s.io",
    strategies: &[
        Strategy::of("FlowSchema")
            .with(BEHAVIORS)
            .validate(schema::validate)
            .validate_status(validate_status),
        Strategy::of("PriorityLevelConfiguration")
            .with(BEHAVIORS)
            .validate(level::validate)
            .validate_status(validate_status),
    ],
    defaults: DEFAULTS,
    ..Group::EMPTY
};

const BEHAVIORS: &[Behavior] = &[
    GenerationStartsAtOne,
    GenerationFollowsSpec,
    StatusUpdatePreserves(METADATA),
    StatusResetField(METADATA),
    ListItemsMayLackKeys,
    AnyFinalizerNameInStatus,
    UpdateRevalidatesMetadata,
];

const DEFAULTS: &str = "
[flowcontrol.FlowSchemaSpec]
matchingPrecedence = 1000

[flowcontrol.LimitedPriorityLevelConfiguration]
nominalConcurrencyShares = 30
lendablePercent = 0

[flowcontrol.ExemptPriorityLevelConfiguration]
nominalConcurrencyShares = 0
lendablePercent = 0

[flowcontrol.QueuingConfiguration]
queues = 64
handSize = 8
queueLengthLimit = 50
";

/// Every server has these objects from its start, and they keep their spec.
fn keeps_fixed_spec(object: Field<'_>, mutable: &[&str]) {
    if !matches!(object.at(&["metadata", "name"]).text(), "exempt" | "catch-all") {
        return;
    }
    let spec = object.get("spec");
    if !object.is_update() {
        return spec.unchecked("a server takes only its own fixed spec under this name");
    }
    let changes = spec.changes(mutable);
    if let Some(first) = changes.first() {
        first
            .reported_as("spec")
            .invalid(format_args!("{} must keep the server's fixed value", first.path()));
    }
}

fn validate_status(object: Field<'_>) {
    let mut types = HashSet::default();
    for condition in object.at(&["status", "conditions"]).items() {
        condition.get("type").or_empty().unique(&mut types).required();
    }
}
