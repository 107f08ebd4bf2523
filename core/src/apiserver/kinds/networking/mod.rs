//! Ingresses, NetworkPolicies and address ranges.

mod ingress;
mod policy;

use crate::apiserver::kinds::strategy::*;
use crate::apiserver::kinds::warnings;
use crate::validation::addresses::{self, Cidr};
use crate::validation::{Field, formats};

pub(crate) const GROUP: Group = Group {
    name: "networking.k8s.io",
    strategies: &[
        Strategy::of("IPAddress")
            .with(&[UpdateRevalidatesMetadata, GeneratedNameHasNoSuffix])
            .named(addresses::canonical_ip)
            .validate(ip_address),
        Strategy::of("Ingress")
            .with(&[GenerationStartsAtOne, GenerationFollowsSpec, UpdateRevalidatesMetadata])
            .validate(ingress::validate)
            .validate_status(ingress::validate_status)
            .warn(ingress::warn)
            .warn_status(warnings::load_balancer),
        Strategy::of("IngressClass")
            .with(&[GenerationStartsAtOne, GenerationFollowsSpec, UpdateRevalidatesMetadata])
            .validate(ingress::validate_class),
        Strategy::of("NetworkPolicy")
            .with(&[
                GenerationStartsAtOne,
                GenerationFollowsSpec,
                GenerationFollowsEmptyValues,
                UpdateRevalidatesMetadata,
            ])
            .validate(policy::validate)
            .warn(policy::warn),
        Strategy::of("ServiceCIDR")
            .with(&[
                Only(Since(32), &[StatusUpdatePreserves(METADATA)]),
                Only(
                    Off(Gate::ServiceCIDRStatusFieldWiping),
                    &[CreateKeepsStatus, UpdateWritesStatus],
                ),
                Only(Before(36), &[NoResetFields]),
                StatusResetField(METADATA),
            ])
            .validate(service_cidr),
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

fn ip_address(address: Field<'_>) {
    let parent = address.at(&["spec", "parentRef"]).immutable().required();
    if parent.is_set() {
        parent.get("group").format(formats::dns_subdomain);
        parent.get("namespace").format(formats::path_segment);
        for key in ["resource", "name"] {
            parent.get(key).required().format(formats::path_segment);
        }
    }
}

/// An update may only add a range of the other family.
fn service_cidr(object: Field<'_>) {
    let ranges = object.at(&["spec", "cidrs"]);
    let count = ranges.list().len();
    let live_count = ranges.previous().list().len();
    let gains_second = live_count == 1 && count == 2;
    if object.is_update() && count != live_count && !gains_second {
        ranges.immutable();
        return;
    }
    for range in ranges.items().filter(|range| range.previous().is_set()) {
        range.immutable();
    }
    if !object.is_update() || gains_second {
        addresses::one_of_each_family(ranges.required(), |text| {
            Cidr::parse(text).map(Cidr::network)
        });
        if count <= 2 {
            ranges.each_format(addresses::canonical_cidr);
        }
    }
}
