//! EndpointSlices.

use crate::apiserver::kinds::strategy::*;
use crate::apiserver::kinds::warnings;
use crate::document::hash::HashSet;
use crate::document::{Decoded, Map};
use crate::validation::formats::{self, Format};
use crate::validation::{Field, addresses, enums};

pub(crate) const GROUP: Group = Group {
    name: "discovery.k8s.io",
    strategies: &[Strategy::of("EndpointSlice")
        .with(&[
            GenerationStartsAtOne,
            GenerationFollowsSpec,
            GenerationFollows(LABELS),
            GenerationFollowsDroppedFields,
            UpdateRevalidatesMetadata,
        ])
        .prepare(endpoint_slice)
        .validate(validate)
        .warn(warn)],
    defaults: DEFAULTS,
    ..Group::EMPTY
};

const DEFAULTS: &str = r#"
[discovery.EndpointPort]
protocol = "TCP"

[discovery.EndpointPort]
name = ""
"#;

/// `deprecatedTopology` cannot be written, and survives only while no endpoint changes.
fn endpoint_slice<'a>(request: &Preparation<'a>, new: Map<'a>) -> Map<'a> {
    if request.live.is_some_and(|live| live.get("endpoints") == new.get("endpoints")) {
        return new;
    }
    let arena = request.arena;
    new.edit_each(arena, "endpoints", |endpoint| endpoint.without(arena, "deprecatedTopology"))
}

fn validate(slice: Field<'_>) {
    let family = slice.get("addressType").immutable().required().one_of(&["FQDN", "IPv4", "IPv6"]);
    let mut names = HashSet::default();
    for port in slice.get("ports").max_items(20_000).items() {
        port.get("name").or_empty().unique(&mut names).unless_empty().format(formats::dns_label);
        port.get("protocol").in_enum(enums::core::PROTOCOL);
        port.get("appProtocol").format(formats::qualified_name);
    }
    let endpoints = slice.get("endpoints");
    if slice.is_update() && !endpoints.is_changed() {
        return;
    }
    for endpoint in endpoints.max_items(1000).items() {
        for item in endpoint.get("addresses").required().max_items(100).items() {
            address(item, family.text());
        }
        endpoint.get("nodeName").format(formats::dns_subdomain);
        endpoint.get("hostname").format(formats::dns_label);
        hints(endpoint.at(&["hints", "forZones"]), formats::label_value);
        // Gate: PreferSameTrafficDistribution keeps this field.
        hints(endpoint.at(&["hints", "forNodes"]), formats::dns_subdomain);
    }
}

fn address(address: Field<'_>, family: &str) {
    let is_well_formed = match family {
        "FQDN" => {
            address.required().format(domain_name);
            return;
        }
        "IPv6" if address.is_since(33) => address.passes(|it| it.format(addresses::canonical_ip)),
        "IPv4" | "IPv6" => address.passes(Field::legacy_ip),
        _ => return,
    };
    let Some(ip) = addresses::parse_ip(address.text()).filter(|_| is_well_formed) else { return };
    if ip.is_ipv4() != (family == "IPv4") {
        // From 1.33 the server blames the list.
        let blamed = if address.is_since(33) { address.unnamed() } else { address };
        blamed.invalid(format_args!("must be an {family} address"));
    }
    address.format(addresses::reachable_ip);
}

fn domain_name(text: &str) -> Result<(), &'static str> {
    let name = text.strip_suffix('.').unwrap_or(text);
    formats::dns_subdomain(name)?;
    formats::expect(name.contains('.'), "must be a domain with at least two segments")?;
    name.split('.').try_for_each(formats::dns_label)
}

fn hints(hints: Field<'_>, format: Format) {
    let mut names = HashSet::default();
    for hint in hints.max_items(8).items() {
        hint.get("name").or_empty().unique(&mut names).format(format);
    }
}

fn warn(slice: Field<'_>) {
    let family = slice.get("addressType");
    if family.text() == "FQDN" && !slice.is_update() {
        // The server puts the field below a `spec` that this kind does not have.
        family.reported_as("spec.addressType").warn_of("FQDN endpoints are deprecated");
    }
    // Kubernetes' own controllers copy addresses that they cannot mend.
    let manager = slice.at(LABELS).key("endpointslice.kubernetes.io/managed-by").text();
    if !matches!(
        manager,
        "endpointslice-controller.k8s.io" | "endpointslicemirroring-controller.k8s.io"
    ) {
        for endpoint in slice.get("endpoints").items() {
            endpoint.get("addresses").items().for_each(warnings::ip);
        }
    }
}
