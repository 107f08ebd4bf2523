//! What a Service keeps and sheds of its addresses and ports. Only `pools` allocates new ones.

use crate::apiserver::kinds::strategy::Preparation;
use crate::document::hash::{HashMap, HashSet};
use crate::document::{Arena, Decoded, Map, Node};

/// Whether a spec, by its type and settings, has use for something.
type Uses = fn(Map<'_>) -> bool;

pub(super) const HAS_CLUSTER_IP: Uses = |spec| spec.text("type") != "ExternalName";
pub(super) const HAS_NODE_PORTS: Uses =
    |spec| matches!(spec.text("type"), "NodePort" | "LoadBalancer");
pub(super) const IS_BALANCED: Uses = |spec| spec.text("type") == "LoadBalancer";
pub(super) const GETS_NODE_PORTS: Uses = |spec| {
    let declines = spec.get("allocateLoadBalancerNodePorts") == Some(Node::Bool(false));
    HAS_NODE_PORTS(spec) && !(IS_BALANCED(spec) && declines)
};
pub(super) const IS_EXTERNAL: Uses = |spec| {
    HAS_NODE_PORTS(spec) || (spec.text("type") == "ClusterIP" && spec.get("externalIPs").is_some())
};
pub(super) const HAS_HEALTH_CHECK: Uses =
    |spec| IS_BALANCED(spec) && spec.text("externalTrafficPolicy") == "Local";

/// Fields that stay when a write leaves them out.
const KEPT: [(Uses, &str); 3] = [
    (HAS_CLUSTER_IP, "clusterIP"),
    (HAS_CLUSTER_IP, "clusterIPs"),
    (HAS_HEALTH_CHECK, "healthCheckNodePort"),
];

/// Fields that go when a write makes them useless and does not change them.
const SHED: [(Uses, &[&str]); 7] = [
    (HAS_CLUSTER_IP, &["clusterIP", "clusterIPs"]),
    (HAS_CLUSTER_IP, &["ipFamilies"]),
    (HAS_CLUSTER_IP, &["ipFamilyPolicy"]),
    (HAS_HEALTH_CHECK, &["healthCheckNodePort"]),
    (IS_BALANCED, &["allocateLoadBalancerNodePorts"]),
    (IS_BALANCED, &["loadBalancerClass"]),
    (IS_EXTERNAL, &["externalTrafficPolicy"]),
];

pub(super) fn prepare<'a>(request: &Preparation<'a>, new: Map<'a>) -> Map<'a> {
    if request.to_status {
        return new;
    }
    let arena = request.arena;
    let old = request.live.map(|live| live.part(&["spec"]));
    let new = new.edit(arena, &["spec"], |mut spec| {
        spec = match old {
            Some(old) => keep_allocated(arena, old, spec),
            None => share_node_ports(arena, spec),
        };
        spec = align_cluster_ips(arena, old.unwrap_or(Map::EMPTY), spec);
        spec = if HAS_CLUSTER_IP(spec) {
            with_families(arena, old.unwrap_or(Map::EMPTY), spec)
        } else {
            spec.without(arena, "internalTrafficPolicy")
        };
        old.map_or(spec, |old| shed_useless(arena, old, spec))
    });
    if IS_BALANCED(new.part(&["spec"])) {
        return new;
    }
    new.without_at(arena, &["status", "loadBalancer", "ingress"])
}

pub(super) fn node_ports(spec: Map<'_>) -> HashSet<i64> {
    spec.objects("ports").filter_map(|port| port.get("nodePort")?.as_int()).collect()
}

/// In a new Service, the protocols of one port share the node port that one of them asks for.
fn share_node_ports<'a>(arena: &'a Arena, spec: Map<'a>) -> Map<'a> {
    let mut asked = HashMap::default();
    for port in spec.objects("ports").filter(|_| GETS_NODE_PORTS(spec)) {
        if let Some(node_port) = port.get("nodePort") {
            asked.entry(port.number("port")).or_insert(node_port);
        }
    }
    spec.edit_each(arena, "ports", |port| {
        asked.get(&port.number("port")).map_or(port, |&it| port.or_set(arena, "nodePort", it))
    })
}

fn keep_allocated<'a>(arena: &'a Arena, old: Map<'a>, mut new: Map<'a>) -> Map<'a> {
    for (uses, key) in KEPT {
        if uses(old) && uses(new) && new.get(key).is_none() {
            new = new.set(arena, key, old.get(key));
        }
    }
    if !GETS_NODE_PORTS(old) || !GETS_NODE_PORTS(new) {
        return new;
    }
    // A port is known by its name, and keeps its number unless another port now asks for that.
    let by_name: HashMap<_, _> =
        old.objects("ports").map(|port| (port.text("name"), port.number("nodePort"))).collect();
    let asked = node_ports(new);
    new.edit_each(arena, "ports", |port| match by_name.get(port.text("name")) {
        Some(&had) if had != 0 && !asked.contains(&had) => port.or_set(arena, "nodePort", had),
        _ => port,
    })
}

/// For clients that know only `clusterIP`, the list follows it.
fn align_cluster_ips<'a>(arena: &'a Arena, old: Map<'a>, new: Map<'a>) -> Map<'a> {
    let single = new.get("clusterIP");
    let list = new.get("clusterIPs");
    let list = if single == old.get("clusterIP") {
        list.or(old.get("clusterIPs"))
    } else if list == old.get("clusterIPs") {
        single.map(|ip| arena.list([ip]).into())
    } else {
        list
    };
    new.set(arena, "clusterIPs", list)
}

/// With nothing to go by, the cluster is taken to have IPv4 alone.
fn with_families<'a>(arena: &'a Arena, old: Map<'a>, mut new: Map<'a>) -> Map<'a> {
    // A Service that only prefers two families is not upgraded until one of these changes.
    let settings = ["ipFamilyPolicy", "type", "clusterIPs", "ipFamilies"];
    if old.text("ipFamilyPolicy") == "PreferDualStack"
        && settings.iter().all(|key| new.get(key) == old.get(key))
    {
        return new;
    }
    let endpointless = new.text("clusterIP") == "None" && new.get("selector").is_none();
    let usual = if endpointless { "RequireDualStack" } else { "SingleStack" };
    let policy = new.get_str("ipFamilyPolicy").or(old.get_str("ipFamilyPolicy")).unwrap_or(usual);
    if policy == "SingleStack" {
        for key in ["clusterIPs", "ipFamilies"] {
            if new.items(key).len() > 1 && new.get(key) == old.get(key) {
                new = new.with(arena, key, arena.list([new.items(key)[0]]));
            }
        }
    }
    let mut families = new.items("ipFamilies").to_vec();
    // A server refuses to drop a family under any other policy, so validation must see the attempt.
    if policy != "SingleStack" && (1..old.items("ipFamilies").len()).contains(&families.len()) {
        return new.set(arena, "ipFamilyPolicy", Some(policy.into()));
    }
    let addresses = new.items("clusterIPs").iter().filter_map(|ip| ip.as_str());
    let implied = addresses.take_while(|&ip| ip != "None").skip(families.len());
    families.extend(implied.map(|ip| Node::Str(if ip.contains(':') { "IPv6" } else { "IPv4" })));
    if families.is_empty() {
        families.push(old.items("ipFamilies").first().copied().unwrap_or(Node::Str("IPv4")));
    }
    let known_dual = endpointless || old.items("ipFamilies").len() > 1;
    let both = policy == "RequireDualStack" || (policy == "PreferDualStack" && known_dual);
    if both && let [only] = families[..] {
        families.push(Node::Str(if only == Node::Str("IPv4") { "IPv6" } else { "IPv4" }));
    }
    let new = new.set(arena, "ipFamilies", Some(arena.list(families).into()));
    new.set(arena, "ipFamilyPolicy", Some(policy.into()))
}

fn shed_useless<'a>(arena: &'a Arena, old: Map<'a>, new: Map<'a>) -> Map<'a> {
    let mut shed = new;
    for (uses, keys) in SHED {
        if uses(old) && !uses(new) && keys.iter().all(|key| new.get(key) == old.get(key)) {
            shed = keys.iter().fold(shed, |spec, key| spec.without(arena, key));
        }
    }
    if HAS_NODE_PORTS(old) && !HAS_NODE_PORTS(new) && node_ports(new).is_subset(&node_ports(old)) {
        shed = shed.edit_each(arena, "ports", |port| port.without(arena, "nodePort"));
    }
    shed
}
