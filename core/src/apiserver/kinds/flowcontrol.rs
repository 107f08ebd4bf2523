//! API priority and fairness.

use crate::apiserver::kinds::strategy::*;

pub(crate) const GROUP: Group = Group {
    name: "flowcontrol.apiserver.k8s.io",
    strategies: &[
        Strategy::of("FlowSchema").with(&[
            GenerationStartsAtOne,
            GenerationFollowsSpec,
            StatusUpdatePreserves(METADATA),
            StatusResetField(METADATA),
            ListItemsMayLackKeys,
        ]),
        Strategy::of("PriorityLevelConfiguration").with(&[
            GenerationStartsAtOne,
            GenerationFollowsSpec,
            StatusUpdatePreserves(METADATA),
            StatusResetField(METADATA),
            ListItemsMayLackKeys,
        ]),
    ],
    defaults: DEFAULTS,
    ..Group::EMPTY
};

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
