//! Handing out cluster IPs and node ports, as a cluster with IPv4 alone and the usual ranges does.

use std::net::Ipv4Addr;
use std::ops::RangeInclusive;

use super::prepare::{GETS_NODE_PORTS, HAS_CLUSTER_IP, HAS_HEALTH_CHECK, HAS_NODE_PORTS};
use crate::document::hash::{HashMap, HashSet};
use crate::document::{Arena, Decoded, Map, Node};
use crate::error::{FieldError, Reason};
use crate::path::{Path, Quoted, Segment};

const NETWORK: u32 = Ipv4Addr::new(10, 96, 0, 0).to_bits();
/// 10.96.0.0/16. What is not asked for is drawn from above the band that is kept for static use.
const IPS: Pool =
    Pool { range: NETWORK + 1..=NETWORK + 0xfffe, reserved: 256, address: Address::Ip };
const PORTS: Pool = Pool { range: 30000..=32767, reserved: 86, address: Address::NodePort };

/// What only one Service of a cluster may have.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Address {
    /// A cluster IP.
    Ip(u32),
    /// A node port.
    NodePort(u32),
}

/// The addresses that a stored Service holds.
pub fn addresses(service: Map<'_>) -> Vec<Address> {
    let spec = service.part(&["spec"]);
    let ports = spec.objects("ports").map(|port| port.number("nodePort"));
    let ports = ports.chain([spec.number("healthCheckNodePort")]).filter(|&port| port > 0);
    let ip = spec.text("clusterIP").parse().ok().map(|ip| Address::Ip(Ipv4Addr::to_bits(ip)));
    ports.map(|port| Address::NodePort(port as u32)).chain(ip).collect()
}

struct Pool {
    range: RangeInclusive<u32>,
    reserved: u32,
    address: fn(u32) -> Address,
}

/// The pools, as one write finds them.
pub(crate) struct Pools<'a> {
    /// Whether another Service holds it.
    pub(crate) is_taken: &'a dyn Fn(Address) -> bool,
    pub(crate) random: &'a dyn Fn() -> u64,
}

type Allocated<T> = Result<T, Box<FieldError>>;

impl Pools<'_> {
    /// `service` with all that its type needs. What is malformed is left for validation.
    pub(crate) fn allocate<'a>(&self, arena: &'a Arena, service: Map<'a>) -> Allocated<Map<'a>> {
        let mut spec = service.part(&["spec"]);
        if HAS_CLUSTER_IP(spec) {
            spec = self.cluster_ip(arena, spec)?;
        }
        if HAS_NODE_PORTS(spec) {
            spec = self.node_ports(arena, spec, addresses(service).into_iter().collect())?;
        }
        Ok(service.with(arena, "spec", spec))
    }

    fn cluster_ip<'a>(&self, arena: &'a Arena, spec: Map<'a>) -> Allocated<Map<'a>> {
        let asked = spec.text("clusterIP");
        if asked == "None" && spec.get("selector").is_none() {
            return Ok(spec);
        }
        if spec.text("ipFamilyPolicy") == "RequireDualStack" {
            let detail = "this cluster is not configured for dual-stack services";
            return Err(invalid(["ipFamilyPolicy".into()], Quoted("RequireDualStack"), detail));
        }
        if let Some(index) = spec.items("ipFamilies").iter().position(|&it| it == "IPv6".into()) {
            let field = ["ipFamilies".into(), index.into()];
            return Err(invalid(field, Quoted("IPv6"), "not configured on this cluster"));
        }
        let refuse = |problem: &str| {
            let detail = format!("failed to allocate IP {asked}: {problem}");
            invalid(["clusterIPs".into()], format_args!("[{}]", Quoted(asked)), &detail)
        };
        match asked.parse().map(Ipv4Addr::to_bits) {
            Ok(ip) if !IPS.range.contains(&ip) => {
                Err(refuse("the provided network does not match the current range"))
            }
            Ok(ip) if (self.is_taken)(Address::Ip(ip)) => {
                Err(refuse("provided IP is already allocated"))
            }
            Err(_) if asked.is_empty() && spec.items("clusterIPs").is_empty() => {
                let ip = self.draw(&IPS, &mut HashSet::default());
                let ip = Ipv4Addr::from_bits(ip.ok_or_else(|| refuse("range is full"))?);
                let ip = arena.str(&ip.to_string());
                Ok(spec.with(arena, "clusterIP", ip).with(arena, "clusterIPs", arena.list([ip])))
            }
            _ => Ok(spec),
        }
    }

    /// `own` has the ports that the Service asks for.
    fn node_ports<'a>(
        &self,
        arena: &'a Arena,
        spec: Map<'a>,
        mut own: HashSet<Address>,
    ) -> Allocated<Map<'a>> {
        let mut settle = |asked: i64| match u32::try_from(asked) {
            Ok(0) => self.draw(&PORTS, &mut own).map(i64::from).ok_or("range is full"),
            Ok(port) if (self.is_taken)(Address::NodePort(port)) => {
                Err("provided port is already allocated")
            }
            Ok(port) if PORTS.range.contains(&port) => Ok(asked),
            _ => Err(
                "provided port is not in the valid range. The range of valid ports is 30000-32767",
            ),
        };
        // The protocols of one port share a node port.
        let mut drawn = HashMap::default();
        let mut ports = Vec::new();
        for (index, port) in spec.objects("ports").enumerate() {
            let asked = port.number("nodePort");
            let settled = match drawn.get(&port.number("port")) {
                _ if asked == 0 && !GETS_NODE_PORTS(spec) => Ok(0),
                Some(&shared) if asked == 0 => Ok(shared),
                _ => settle(asked),
            };
            let field = || ["ports".into(), index.into(), "nodePort".into()];
            let settled = settled.map_err(|detail| invalid(field(), asked, detail))?;
            if asked == 0 {
                drawn.insert(port.number("port"), settled);
            }
            ports.push(port.set(arena, "nodePort", (settled != 0).then_some(Node::Int(settled))));
        }
        let spec =
            if ports.is_empty() { spec } else { spec.with(arena, "ports", arena.list(ports)) };
        if !HAS_HEALTH_CHECK(spec) {
            return Ok(spec);
        }
        let asked = spec.number("healthCheckNodePort");
        let settled = settle(asked)
            .map_err(|detail| invalid(["healthCheckNodePort".into()], asked, detail))?;
        Ok(spec.with(arena, "healthCheckNodePort", settled))
    }

    /// A free number, which joins `own`.
    fn draw(&self, pool: &Pool, own: &mut HashSet<Address>) -> Option<u32> {
        let (first, last) = (*pool.range.start(), *pool.range.end());
        let dynamic = first + pool.reserved;
        let start = dynamic + ((self.random)() % u64::from(last - dynamic + 1)) as u32;
        (start..=last).chain(dynamic..start).chain(first..dynamic).find(|&number| {
            let address = (pool.address)(number);
            !(self.is_taken)(address) && own.insert(address)
        })
    }
}

fn invalid<const N: usize>(
    below_spec: [Segment; N],
    value: impl std::fmt::Display,
    detail: &str,
) -> Box<FieldError> {
    let path: Path = [Segment::from("spec")].into_iter().chain(below_spec).collect();
    FieldError::at(path, Reason::Invalid, &format!("{value}: {detail}")).into()
}
