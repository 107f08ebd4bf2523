//! Ingresses, NetworkPolicies and address ranges.

use crate::apiserver::kinds::strategy::*;

pub(crate) const GROUP: Group = Group {
    name: "networking.k8s.io",
    strategies: &[
        Strategy::of("IPAddress"),
        Strategy::of("Ingress").with(&[GenerationStartsAtOne, GenerationFollowsSpec]),
        Strategy::of("IngressClass").with(&[GenerationStartsAtOne, GenerationFollowsSpec]),
        Strategy::of("NetworkPolicy").with(&[
            GenerationStartsAtOne,
            GenerationFollowsSpec,
            GenerationFollowsEmptyValues,
        ]),
        Strategy::of("ServiceCIDR").with(&[
            StatusUpdatePreserves(METADATA),
            CreateKeepsStatus,
            UpdateWritesStatus,
            NoResetFields,
        ]),
    ],
    defaults: DEFAULTS,
    ..Group::EMPTY
};

const DEFAULTS: &str = r#"
[networking.NetworkPolicyPort]
protocol = "TCP"

[networking.NetworkPolicySpec]
policyTypes = ["Ingress","Egress"] if egress
policyTypes = ["Ingress"]

[networking.IngressClassParametersReference]
scope = "Cluster"
"#;
