//! The checks that a server makes as it hands out a Service's cluster IPs and node ports.
//!
//! It does that before it validates, and answers with the first stage that fails. Whether an
//! address, a family or a port is available only the cluster knows.

use super::prepare::HAS_NODE_PORTS;
use crate::document::Node;
use crate::document::hash::{HashMap, HashSet};
use crate::validation::addresses::{self, parse_ip};
use crate::validation::{Field, enums};

pub(super) const STAGES: [fn(Field<'_>); 3] = [well_formed_ips, enough_stacks, free_node_ports];

/// The stages that come before any pool is asked.
pub(super) fn well_formed(spec: Field<'_>) {
    if spec.passes(well_formed_ips) {
        enough_stacks(spec);
    }
}

/// `clusterIPs`, which a live object that was written by hand may leave to `clusterIP`.
pub(super) fn cluster_ips<'a>(spec: Field<'a>) -> Field<'a> {
    let single = spec.get("clusterIP");
    let list = spec.get("clusterIPs");
    let or_single = |list: Node<'a>, single: Node<'a>| {
        if list.is_null() && !single.is_null() {
            spec.context().arena.list([single]).into()
        } else {
            list
        }
    };
    list.holding(or_single(list.value, single.value)).replacing(or_single(list.old, single.old))
}

pub(super) fn is_headless(ips: Field<'_>) -> bool {
    ips.list() == ["None".into()]
}

fn well_formed_ips(spec: Field<'_>) {
    if spec.get("type").text() == "ExternalName" {
        return;
    }
    let ips = cluster_ips(spec);
    let families = spec.get("ipFamilies");
    let first = ips.items().next().map(Field::text);
    ips.must(first == spec.get("clusterIP").value.as_str(), "first value must match `clusterIP`");
    spec.get("ipFamilyPolicy").in_enum(enums::core::IP_FAMILY_POLICY);
    let starts_with_none = first == Some("None");
    ips.must(!starts_with_none || is_headless(ips), "'None' must be the first and only value");
    for ip in ips.added_items().filter(|ip| !(starts_with_none && ip.text() == "None")) {
        ip.legacy_ip();
    }
    addresses::one_of_each_family(ips, parse_ip);
    let mut seen = HashSet::default();
    let mut ips = ips.items();
    for family in families.items() {
        family.one_of(&["IPv4", "IPv6"]);
        let ip = ips.next().filter(|_| !starts_with_none);
        let is_v6 = ip.and_then(|ip| parse_ip(ip.text())).is_some_and(|ip| ip.is_ipv6());
        match (ip, family.text(), is_v6) {
            (Some(ip), "IPv4", true) | (Some(ip), "IPv6", false) => {
                ip.invalid(format_args!(
                    "expected an {} value, as `ipFamilies` says",
                    family.text()
                ));
                family.unique(&mut seen);
            }
            // `prepare` may have taken this family from the address, which then has the blame.
            (Some(_), text, _) => {
                seen.insert(text);
            }
            (None, ..) => {
                family.unique(&mut seen);
            }
        }
    }
}

fn enough_stacks(spec: Field<'_>) {
    let policy = spec.get("ipFamilyPolicy");
    if spec.get("type").text() == "ExternalName" {
        return;
    }
    for list in [cluster_ips(spec), spec.get("ipFamilies")] {
        let count = list.list().len();
        let before = list.previous().list().len();
        if policy.text() == "SingleStack" {
            policy
                .must(count < 2, "must be RequireDualStack or PreferDualStack for two IP families");
        } else {
            let rule = "must be SingleStack to release the secondary IP family";
            policy.must(count == 0 || count >= before, rule);
        }
    }
}

/// In a new Service, only the protocols of one port may share a node port.
fn free_node_ports(spec: Field<'_>) {
    if !HAS_NODE_PORTS(spec.map()) {
        return;
    }
    let mut first_of_port = HashMap::default();
    let mut taken = HashSet::default();
    for port in spec.get("ports").items() {
        let Some(node_port) = port.optional("nodePort") else { continue };
        let number = node_port.int();
        let is_shared = first_of_port.get(&port.get("port").int()) == Some(&number);
        first_of_port.entry(port.get("port").int()).or_insert(number);
        if !is_shared && !taken.insert(number) && !spec.is_update() {
            return node_port.invalid("provided port is already allocated");
        }
    }
}

/// The addresses of a Service that has them stay, but a second family may come or go.
pub(super) fn keeps_addresses(spec: Field<'_>) {
    let kind = spec.get("type");
    let ips = cluster_ips(spec);
    let families = spec.get("ipFamilies");
    if !spec.is_update() || [kind, kind.previous()].iter().any(|it| it.text() == "ExternalName") {
        return;
    }
    for ip in ips.items() {
        // Only a headless Service can lack ports, so a live one with them has an address somewhere.
        let had_unknown = ip.text() == "None" && spec.get("ports").previous().is_set();
        if ip.previous().is_set() || had_unknown {
            ip.immutable();
        }
    }
    if ips.previous().is_set() && !is_headless(ips) && !is_headless(ips.previous()) {
        for family in families.items().filter(|family| family.previous().is_set()) {
            family.reported_as("spec.ipFamilies[0]").immutable();
        }
    }
}

/// Notes each new node port outside the usual range. A server checks no range in a dry run.
pub(super) fn note_unusual_node_ports(spec: Field<'_>) {
    fn node_ports(spec: Field<'_>) -> impl Iterator<Item = Field<'_>> {
        let of_ports = spec.get("ports").items().filter_map(|port| port.optional("nodePort"));
        of_ports.chain(spec.optional("healthCheckNodePort"))
    }
    let held: HashSet<_> = node_ports(spec.previous()).map(Field::int).collect();
    for port in node_ports(spec).filter(|port| !held.contains(&port.int())) {
        if HAS_NODE_PORTS(spec.map()) && !(30000..=32767).contains(&port.int()) {
            port.unchecked(
                "a cluster takes only the node ports in its range, by default 30000-32767",
            );
        }
    }
}
