//! Handing out cluster IPs and node ports, as a cluster with IPv4 alone does.

use std::net::Ipv4Addr;
use std::ops::RangeInclusive;

use ipnet::Ipv4Net;

use super::allocation;
use super::prepare::{
    GETS_NODE_PORTS, HAS_CLUSTER_IP, HAS_HEALTH_CHECK, HAS_NODE_PORTS, node_ports,
};
use crate::apiserver::refusal::{Code, Refusal, RefusedObject, internal_error};
use crate::document::hash::{HashMap, HashSet};
use crate::document::{Arena, Decoded, Map, Node, json};
use crate::error::{Error, ErrorKind, FieldError, Reason, Result};
use crate::path::{Path, Printable, Quoted, Segment};
use crate::validation::Context;

const PORTS: Pool = Pool { range: 30000..=32767, reserved: 86, address: Address::NodePort };
const FIRST_PLACEHOLDER: i64 = 32769;

/// What only one Service of a cluster may have.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Address {
    /// A cluster IP.
    Ip(u32),
    /// A node port.
    NodePort(u32),
}

impl Address {
    /// The addresses that a stored Service holds.
    pub fn held_by(service: Map<'_>) -> Vec<Self> {
        let spec = service.part(&["spec"]);
        let ports = spec.objects("ports").map(|port| port.number("nodePort"));
        let ports = ports.chain([spec.number("healthCheckNodePort")]).filter(|&port| port > 0);
        let ip = spec.text("clusterIP").parse().ok().map(|ip| Self::Ip(Ipv4Addr::to_bits(ip)));
        ports.map(|port| Self::NodePort(port as u32)).chain(ip).collect()
    }
}

/// A cluster's `--service-cluster-ip-range`. The default is 10.96.0.0/16.
#[derive(Clone, Copy, Debug)]
pub struct ServiceRange(Ipv4Net);

impl Default for ServiceRange {
    fn default() -> Self {
        Self(Ipv4Net::new_assert(Ipv4Addr::new(10, 96, 0, 0), 16))
    }
}

impl ServiceRange {
    /// `None` unless it is one IPv4 range with at least 8 addresses, as a server wants.
    pub fn parse(cidr: &str) -> Option<Self> {
        let network: Ipv4Net = cidr.parse().ok()?;
        (1..=29).contains(&network.prefix_len()).then(|| Self(network.trunc()))
    }

    /// That of the Service `kubernetes`.
    pub fn first_address(self) -> Ipv4Addr {
        Ipv4Addr::from_bits(self.0.network().to_bits() + 1)
    }

    /// What is not asked for is drawn from above a band that is kept for static use.
    fn pool(self) -> Pool {
        let size = self.0.hostmask().to_bits() + 1;
        Pool {
            range: self.first_address().to_bits()..=self.0.broadcast().to_bits() - 1,
            reserved: if size > 16 { (size / 16).clamp(16, 256) } else { 0 },
            address: Address::Ip,
        }
    }
}

struct Pool {
    range: RangeInclusive<u32>,
    reserved: u32,
    address: fn(u32) -> Address,
}

/// The pools, as one write finds them.
pub(crate) struct Pools<'a> {
    /// Whether a stored Service holds it.
    pub(crate) is_taken: &'a dyn Fn(Address) -> bool,
    pub(crate) random: &'a dyn Fn() -> u64,
    /// A dry run gets placeholders, and may ask for a taken IP or a node port outside the range.
    pub(crate) dry_run: bool,
    /// Whether an address that is asked for must be in its pool's range.
    pub(crate) has_ranges: bool,
    pub(crate) service_range: ServiceRange,
}

impl Pools<'_> {
    /// `service` with all that its type needs. What is malformed is left for validation.
    pub(crate) fn allocate<'a>(&self, context: &Context<'a>, service: Map<'a>) -> Result<Map<'a>> {
        let findings = context.validate(service, |it| allocation::well_formed(it.get("spec")));
        if !context.subresource.is_empty() || !findings.errors.is_empty() {
            return Ok(service);
        }
        let mut spec = service.part(&["spec"]);
        let mut asked = node_ports(spec);
        asked.insert(spec.number("healthCheckNodePort"));
        let mut allocation = Allocation {
            asked,
            pools: self,
            arena: context.arena,
            name: service.part(&["metadata"]).text("name"),
            old: context.live.map(|live| live.part(&["spec"])),
            claimed: HashSet::default(),
        };
        if HAS_CLUSTER_IP(spec) {
            allocation.check_families(context.undecoded.part(&["spec"]), spec)?;
            spec = allocation.cluster_ip(spec)?;
        }
        if HAS_NODE_PORTS(spec) {
            spec = allocation.node_ports(spec)?;
        }
        if HAS_HEALTH_CHECK(spec) && !allocation.old.is_some_and(HAS_HEALTH_CHECK) {
            spec = allocation.health_check_port(spec)?;
        }
        Ok(service.with(context.arena, "spec", spec))
    }

    fn draw(&self, pool: &Pool, is_claimed: impl Fn(u32) -> bool) -> Option<u32> {
        let first = *pool.range.start();
        let last = *pool.range.end();
        let dynamic = first + pool.reserved;
        let start = dynamic + ((self.random)() % u64::from(last - dynamic + 1)) as u32;
        let mut numbers = (start..=last).chain(dynamic..start).chain(first..dynamic);
        numbers.find(|&number| !(self.is_taken)((pool.address)(number)) && !is_claimed(number))
    }
}

/// One write's way through the pools.
struct Allocation<'p, 'a> {
    pools: &'p Pools<'p>,
    arena: &'a Arena,
    name: &'a str,
    /// The spec that the write replaces.
    old: Option<Map<'a>>,
    /// The node ports that the write has gained so far.
    claimed: HashSet<i64>,
    /// Those that it asks for, which are not drawn.
    asked: HashSet<i64>,
}

impl<'a> Allocation<'_, 'a> {
    /// `given` lacks the families that `spec` has been given for its addresses and its policy.
    fn check_families(&self, given: Map<'a>, spec: Map<'a>) -> Result<()> {
        const ABSENT: &str = "not configured on this cluster";
        let families = given.items("ipFamilies");
        let ips = spec.items("clusterIPs");
        let is_v6 = |ip: &Node<'_>| ip.as_str().is_some_and(|ip| ip.contains(':'));
        if let Some(index) = ips.iter().position(is_v6).filter(|&index| index >= families.len()) {
            let all = json::write(self.arena.list(ips.iter().copied()).into());
            let field = ["clusterIPs".into(), index.into()];
            return Err(self.refuse([invalid(field, all, &format!("IPv6 is {ABSENT}"))]));
        }
        if spec.text("clusterIP") == "None" && spec.get("selector").is_none() {
            return Ok(());
        }
        let policy = (spec.text("ipFamilyPolicy") == "RequireDualStack").then(|| {
            let detail = "this cluster is not configured for dual-stack services";
            invalid(["ipFamilyPolicy".into()], Quoted("RequireDualStack"), detail)
        });
        let family = families.iter().position(|&it| it == "IPv6".into());
        let family =
            family.map(|at| invalid(["ipFamilies".into(), at.into()], Quoted("IPv6"), ABSENT));
        match (policy, family) {
            (None, None) => Ok(()),
            (policy, family) => Err(self.refuse(policy.into_iter().chain(family))),
        }
    }

    fn cluster_ip(&self, spec: Map<'a>) -> Result<Map<'a>> {
        let Self { pools, arena, .. } = self;
        let asked = spec.text("clusterIP");
        // Validation refuses another address for a Service that has one.
        if self.old.is_some_and(HAS_CLUSTER_IP) {
            return Ok(spec);
        }
        let refuse = |problem: &str| {
            let detail = format!("failed to allocate IP {asked}: {problem}");
            let ips = format!("[{}]", Quoted(asked));
            Err(self.refuse([invalid(["clusterIPs".into()], ips, &detail)]))
        };
        match asked.parse().map(Ipv4Addr::to_bits) {
            Ok(ip) if pools.has_ranges && !pools.service_range.pool().range.contains(&ip) => {
                refuse("the provided network does not match the current range")
            }
            Ok(ip) if !pools.dry_run && (pools.is_taken)(Address::Ip(ip)) => {
                refuse("provided IP is already allocated")
            }
            Err(_) if asked.is_empty() => {
                let range = pools.service_range;
                let placeholder = range.0.network().to_bits();
                let ip = if pools.dry_run {
                    Some(placeholder)
                } else {
                    pools.draw(&range.pool(), |_| false)
                };
                let full = || internal_error("failed to allocate a serviceIP: range is full");
                let ip = arena.str(&Ipv4Addr::from_bits(ip.ok_or_else(full)?).to_string());
                Ok(spec.with(arena, "clusterIP", ip).with(arena, "clusterIPs", arena.list([ip])))
            }
            _ => Ok(spec),
        }
    }

    fn node_ports(&mut self, spec: Map<'a>) -> Result<Map<'a>> {
        let arena = self.arena;
        let held = self.old.map(node_ports).unwrap_or_default();
        let mut of_port = HashMap::default();
        let mut seen = HashSet::default();
        let mut ports = Vec::new();
        for (index, port) in spec.objects("ports").enumerate() {
            let number = port.number("port");
            let asked = port.number("nodePort");
            // In a new Service, only the protocols of one port share a node port.
            let shared = of_port.get(&number).copied().filter(|_| self.old.is_none());
            let is_kept =
                held.contains(&asked) || (self.old.is_some() && self.claimed.contains(&asked));
            let settled = match (asked, shared) {
                (0, _) if !GETS_NODE_PORTS(spec) => 0,
                (0, Some(shared)) => shared,
                (0, None) => self.next_port()?,
                _ if is_kept || shared == Some(asked) => asked,
                _ => self.claim(asked).map_err(|detail| {
                    let field = ["ports".into(), index.into(), "nodePort".into()];
                    self.refuse([invalid(field, asked, detail)])
                })?,
            };
            if settled != 0 {
                of_port.entry(number).or_insert(settled);
                let protocol = port.text("protocol");
                if !seen.insert((protocol, settled)) && self.old.is_some() {
                    let message =
                        format!("duplicate nodePort: {{{} {settled}}}", Printable(protocol));
                    return Err(Error::new(ErrorKind::Rejected, message).answered(Code::Internal));
                }
            }
            ports.push(port.set(arena, "nodePort", (settled != 0).then_some(Node::Int(settled))));
        }
        Ok(if ports.is_empty() { spec } else { spec.with(arena, "ports", arena.list(ports)) })
    }

    fn health_check_port(&mut self, spec: Map<'a>) -> Result<Map<'a>> {
        let settled = match spec.number("healthCheckNodePort") {
            0 => self.next_port()?,
            asked => self.claim(asked).map_err(|detail| {
                internal_error(&format!(
                    "failed to allocate requested HealthCheck NodePort {asked}: {detail}"
                ))
            })?,
        };
        Ok(spec.with(self.arena, "healthCheckNodePort", settled))
    }

    fn claim(&mut self, asked: i64) -> std::result::Result<i64, &'static str> {
        let port = u32::try_from(asked).unwrap_or(0);
        if (self.pools.is_taken)(Address::NodePort(port)) || !self.claimed.insert(asked) {
            return Err("provided port is already allocated");
        }
        if self.pools.dry_run || !self.pools.has_ranges || PORTS.range.contains(&port) {
            Ok(asked)
        } else {
            Err("provided port is not in the valid range. The range of valid ports is 30000-32767")
        }
    }

    fn next_port(&mut self) -> Result<i64> {
        let port = if self.pools.dry_run {
            self.claimed.iter().max().map_or(FIRST_PLACEHOLDER, |last| last + 1)
        } else {
            let is_claimed =
                |port: u32| [&self.claimed, &self.asked].iter().any(|it| it.contains(&port.into()));
            let full = || internal_error("failed to allocate a nodePort: range is full");
            self.pools.draw(&PORTS, is_claimed).ok_or_else(full)?.into()
        };
        self.claimed.insert(port);
        Ok(port)
    }

    fn refuse(&self, causes: impl IntoIterator<Item = FieldError>) -> Error {
        RefusedObject { group: "", kind: "Service", name: self.name }
            .invalid(Vec::from_iter(causes))
    }
}

fn invalid<const N: usize>(
    below_spec: [Segment; N],
    value: impl std::fmt::Display,
    detail: &str,
) -> FieldError {
    let path: Path = [Segment::from("spec")].into_iter().chain(below_spec).collect();
    FieldError::at(path, Reason::Invalid, &format!("{value}: {detail}"))
}
