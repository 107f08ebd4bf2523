//! The rules for Services.

use super::allocation::{self, cluster_ips, is_headless};
use super::prepare::{GETS_NODE_PORTS, HAS_HEALTH_CHECK, HAS_NODE_PORTS, IS_BALANCED, IS_EXTERNAL};
use crate::apiserver::kinds::strategy::ANNOTATIONS;
use crate::document::hash::HashSet;
use crate::error::Reason;
use crate::validation::enums::core as enums;
use crate::validation::{Field, Gate, addresses, formats, metadata};

const KUBELET_PORT: i64 = 10250;
const ONLY_BALANCED: &str = "may only be used when `type` is 'LoadBalancer'";

pub(super) fn validate(service: Field<'_>) {
    let spec = service.get("spec");
    let annotations = service.at(ANNOTATIONS);
    if !allocation::STAGES.into_iter().all(|stage| spec.passes(stage)) {
        return;
    }
    allocation::keeps_addresses(spec);
    allocation::note_unusual_node_ports(spec);
    by_type(spec);
    ports(spec);
    metadata::labels(spec.get("selector"));
    if spec.get("sessionAffinity").in_enum(enums::SERVICE_AFFINITY).text() == "ClientIP" {
        spec.at(&["sessionAffinityConfig", "clientIP", "timeoutSeconds"]).between(1, 86400);
    }
    // An address that the Service has may keep its spelling.
    let external_ips = spec.get("externalIPs").each_format(addresses::reachable_ip);
    for ip in external_ips.added_items() {
        ip.legacy_ip();
    }
    load_balancer(spec);
    source_ranges(spec, annotations.key("service.beta.kubernetes.io/load-balancer-source-ranges"));
    traffic(spec);
    let mode = annotations.key("service.kubernetes.io/topology-mode");
    let hints = annotations.key("service.kubernetes.io/topology-aware-hints");
    if mode.is_set() && hints.is_set() {
        mode.must(mode.value == hints.value, "must match the topology-aware-hints annotation");
    }
}

fn by_type(spec: Field<'_>) {
    let ips = cluster_ips(spec);
    if spec.get("type").in_enum(enums::SERVICE_TYPE).text() == "ExternalName" {
        for field in [ips, spec.get("ipFamilies"), spec.get("ipFamilyPolicy")] {
            field.not_allowed("may not be set for ExternalName services");
        }
        let name = spec.get("externalName");
        let without_dot = name.text().strip_suffix('.').unwrap_or(name.text());
        name.holding(without_dot).required().format(formats::dns_subdomain);
    } else if !is_headless(ips) {
        spec.get("ports").required();
    } else if HAS_NODE_PORTS(spec.map()) {
        ips.items().for_each(|ip| ip.invalid("may not be 'None' for a NodePort or LoadBalancer"));
    }
}

/// What the ports of Services and of Endpoints have in common.
pub(super) fn port_basics(port: Field<'_>, all: Field<'_>) {
    let name = port.get("name").format(formats::dns_label);
    if all.list().len() > 1 {
        name.required();
    }
    port.get("port").or_zero().port_number();
    port.get("protocol").in_enum(enums::PROTOCOL);
    port.get("appProtocol").format(formats::qualified_name);
}

fn ports(spec: Field<'_>) {
    let ports = spec.get("ports");
    let is_cluster_ip = spec.get("type").text() == "ClusterIP";
    // A new Service's repeated port is given the node port of the first.
    let shares_node_ports = !spec.is_update() && GETS_NODE_PORTS(spec.map());
    let mut names = HashSet::default();
    let mut numbers = HashSet::default();
    let mut node_ports = HashSet::default();
    for port in ports.items() {
        port_basics(port, ports);
        port.get("name").unique(&mut names);
        port.get("targetPort").or_zero().port_number_or_name();
        let protocol = port.get("protocol").text();
        let node_port = port.get("nodePort");
        if !numbers.insert((port.get("port").int(), protocol)) {
            port.error(Reason::Duplicate, "");
            if shares_node_ports && !node_port.is_set() {
                node_port.error(Reason::Duplicate, "the same node port would serve both");
            }
        }
        if node_port.is_set() {
            node_port.unique_by((node_port.int(), protocol), &mut node_ports);
        }
        if is_cluster_ip {
            node_port.not_allowed("may not be used when `type` is 'ClusterIP'");
        }
    }
}

fn load_balancer(spec: Field<'_>) {
    let class = spec.get("loadBalancerClass");
    if !IS_BALANCED(spec.map()) {
        class.not_allowed(ONLY_BALANCED);
        return spec.get("allocateLoadBalancerNodePorts").not_allowed(ONLY_BALANCED);
    }
    // Some clouds once opened a load balancer's ports on every node.
    if !spec.is_since(33) {
        for port in spec.get("ports").items().filter(|port| port.get("port").int() == KUBELET_PORT)
        {
            port.holding(KUBELET_PORT)
                .invalid("is the kubelet's port, which a LoadBalancer can use only from 1.33");
        }
    }
    class.format(formats::qualified_name);
    if IS_BALANCED(spec.previous().map()) {
        class.immutable();
    }
}

/// The field overrides the annotation.
fn source_ranges(spec: Field<'_>, annotation: Field<'_>) {
    let ranges = spec.get("loadBalancerSourceRanges").renamed("LoadBalancerSourceRanges");
    if !IS_BALANCED(spec.map()) {
        if ranges.is_set() { ranges } else { annotation }.not_allowed(ONLY_BALANCED);
    }
    for range in ranges.added_items() {
        range.holding(range.text().trim()).legacy_cidr();
    }
    if !ranges.is_set()
        && annotation.value != annotation.old
        && !annotation.text().trim().is_empty()
    {
        for range in annotation.text().split(',') {
            annotation.holding(range.trim()).legacy_cidr();
        }
    }
}

fn traffic(spec: Field<'_>) {
    let policy = spec.get("externalTrafficPolicy");
    let health = spec.get("healthCheckNodePort");
    if IS_EXTERNAL(spec.map()) {
        policy.in_enum(enums::SERVICE_EXTERNAL_TRAFFIC_POLICY);
    } else {
        policy.must(!policy.is_set(), "may only be set for externally-accessible services");
    }
    if !HAS_HEALTH_CHECK(spec.map()) {
        let rule = "may only be set for a LoadBalancer whose `externalTrafficPolicy` is 'Local'";
        health.must(!health.is_set(), rule);
    } else if health.port_number().previous().is_set() && HAS_HEALTH_CHECK(spec.previous().map()) {
        health.forbid_changes();
    }
    spec.get("internalTrafficPolicy").in_enum(enums::SERVICE_INTERNAL_TRAFFIC_POLICY);
    spec.get("trafficDistribution").one_of(
        if spec.is_enabled(Gate::PreferSameTrafficDistribution) {
            &["PreferClose", "PreferSameZone", "PreferSameNode"]
        } else {
            &["PreferClose"]
        },
    );
}

pub(super) fn validate_status(service: Field<'_>) {
    let points = service.at(&["status", "loadBalancer", "ingress"]);
    if !IS_BALANCED(service.get("spec").map()) {
        return points.not_allowed("may only be used when `spec.type` is 'LoadBalancer'");
    }
    ingress_points(points);
    for point in points.items() {
        if point.get("ip").is_set() {
            point.get("ipMode").one_of(&["Proxy", "VIP"]);
        } else {
            point.get("ipMode").not_allowed("may not be specified when `ip` is not set");
        }
    }
}

/// Where a load balancer can be reached, in the status of a Service or an Ingress.
pub(crate) fn ingress_points(points: Field<'_>) {
    let held: HashSet<_> = points.previous().items().map(|it| it.get("ip").text()).collect();
    for point in points.items() {
        if !held.contains(point.get("ip").text()) {
            point.get("ip").legacy_ip();
        }
        point.get("hostname").format(formats::dns_subdomain).format(addresses::not_an_ip);
    }
}
