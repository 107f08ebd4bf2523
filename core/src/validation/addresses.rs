//! IP addresses and their ranges.
//!
//! Newer fields take only one spelling. Older ones take what Go once parsed, such as `010.0.0.1`,
//! unless the gate `StrictIPCIDRValidation` is on, as it is from 1.36.

use std::fmt;
use std::net::IpAddr;

use ipnet::IpNet;

use super::formats::expect;
use super::{Field, Gate};
use crate::document::Node;

const NOT_AN_IP: &str = "must be an IP address, such as 192.0.2.1 or 2001:db8::1";
const NOT_A_CIDR: &str = "must be a range of addresses, such as 192.0.2.0/24 or 2001:db8::/64";
const HAS_HOST_BITS: &str = "must be the first address of its range";

/// `ParseIPSloppy`: leading zeros are ignored, and an IPv4-mapped address is an IPv4 one.
pub(crate) fn parse_ip(text: &str) -> Option<IpAddr> {
    parse_as_written(text).map(|ip| ip.to_canonical())
}

fn parse_as_written(text: &str) -> Option<IpAddr> {
    text.parse().ok().or_else(|| without_leading_zeros(text).parse().ok())
}

fn without_leading_zeros(text: &str) -> String {
    fn trimmed(part: &str) -> &str {
        let digits = part.trim_end_matches(['.', ':']);
        let zeros = digits.len() - digits.trim_start_matches('0').len();
        // The number zero keeps one digit.
        let dropped = if zeros == digits.len() { zeros.saturating_sub(1) } else { zeros };
        &part[dropped..]
    }
    text.split_inclusive(['.', ':']).map(trimmed).collect()
}

/// An address with a prefix length, such as `10.0.0.0/8`.
///
/// Go takes `::ffff:10.0.0.0/104` for a range of IPv4, and yet counts its prefix as 104 bits.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Cidr(IpNet);

impl Cidr {
    /// `ParseCIDRSloppy`.
    pub(crate) fn parse(text: &str) -> Option<Self> {
        let (address, length) = text.split_once('/')?;
        // Rust reads a sign, and Go does not.
        if length.starts_with('+') {
            return None;
        }
        IpNet::new(parse_as_written(address)?, length.parse().ok()?).ok().map(Self)
    }

    /// The first address of the range.
    pub(crate) fn network(self) -> IpAddr {
        self.0.network().to_canonical()
    }

    pub(crate) fn prefix_length(self) -> u8 {
        self.0.prefix_len()
    }

    pub(crate) fn has_host_bits(self) -> bool {
        self.0.addr() != self.0.network()
    }

    pub(crate) fn contains(self, address: IpAddr) -> bool {
        match (self.0, address) {
            _ if address.is_ipv4() != self.network().is_ipv4() => false,
            (IpNet::V6(mapped), IpAddr::V4(address)) => mapped.contains(&address.to_ipv6_mapped()),
            (range, address) => range.contains(&address),
        }
    }
}

/// The range from its first address, and as IPv4 if it is mapped.
impl fmt::Display for Cidr {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let network = self.network();
        let mapping_bits = if network == self.0.network() { 0 } else { 96 };
        write!(f, "{network}/{}", self.prefix_length() - mapping_bits)
    }
}

impl Field<'_> {
    /// An address in an older field.
    pub(crate) fn legacy_ip(self) -> Self {
        let is_strict = self.is_enabled(Gate::StrictIPCIDRValidation);
        self.format(if is_strict { unambiguous_ip } else { any_ip })
    }

    /// A range in an older field.
    pub(crate) fn legacy_cidr(self) -> Self {
        let is_strict = self.is_enabled(Gate::StrictIPCIDRValidation);
        self.format(if is_strict { unambiguous_cidr } else { any_cidr })
    }

    /// An address in an older field, to which traffic can be sent from another machine.
    pub(crate) fn endpoint_ip(self) {
        if self.passes(Self::legacy_ip) {
            self.format(reachable_ip);
        }
    }
}

pub(crate) fn any_ip(text: &str) -> Result<(), &'static str> {
    expect(parse_ip(text).is_some(), NOT_AN_IP)
}

fn any_cidr(text: &str) -> Result<(), &'static str> {
    expect(Cidr::parse(text).is_some(), NOT_A_CIDR)
}

/// An address that every program reads alike. Some take a leading zero for octal.
fn unambiguous_ip(text: &str) -> Result<(), &'static str> {
    any_ip(text)?;
    let ip: IpAddr = text.parse().map_err(|_| "must not have leading zeros")?;
    expect(ip == ip.to_canonical(), "must be written as IPv4, and not mapped into IPv6")
}

fn unambiguous_cidr(text: &str) -> Result<(), &'static str> {
    let range = Cidr::parse(text).ok_or(NOT_A_CIDR)?;
    let (address, length) = text.split_once('/').ok_or(NOT_A_CIDR)?;
    unambiguous_ip(address)?;
    expect(length == "0" || !length.starts_with('0'), "must not have leading zeros")?;
    expect(!range.has_host_bits(), HAS_HOST_BITS)
}

fn canonical(text: &str, spelling: &str) -> Result<(), &'static str> {
    let rule = "must be in canonical form: lowercase, as short as can be, and not IPv4-mapped";
    expect(text == spelling, rule)
}

pub(crate) fn canonical_ip(text: &str) -> Result<(), &'static str> {
    canonical(text, &parse_ip(text).ok_or(NOT_AN_IP)?.to_string())
}

/// A host's address with the length of its network's prefix, such as `10.9.8.7/24`.
pub(crate) fn interface_address(text: &str) -> Result<(), &'static str> {
    let Cidr(range) = Cidr::parse(text).ok_or(NOT_A_CIDR)?;
    canonical(text, &format!("{}/{}", range.addr().to_canonical(), range.prefix_len()))
}

pub(crate) fn canonical_cidr(text: &str) -> Result<(), &'static str> {
    interface_address(text)?;
    expect(!Cidr::parse(text).is_some_and(Cidr::has_host_bits), HAS_HOST_BITS)
}

/// An address to which traffic can be sent from another machine.
pub(crate) fn reachable_ip(text: &str) -> Result<(), &'static str> {
    let ip = parse_ip(text).ok_or(NOT_AN_IP)?;
    let is_link_local = match ip {
        IpAddr::V4(ip) => ip.is_link_local(),
        IpAddr::V6(ip) => ip.is_unicast_link_local(),
    };
    let is_local_multicast = match ip {
        IpAddr::V4(ip) => ip.octets()[..3] == [224, 0, 0],
        IpAddr::V6(ip) => ip.segments()[0] & 0xff0f == 0xff02,
    };
    expect(!ip.is_unspecified(), "may not be unspecified")?;
    expect(!ip.is_loopback(), "is a loopback address, which no other machine can reach")?;
    expect(!is_link_local, "is a link-local address, which is not routed")?;
    expect(!is_local_multicast, "is a link-local multicast address, which is not routed")
}

/// Refuses an address where a host's name belongs.
pub(crate) fn not_an_ip(text: &str) -> Result<(), &'static str> {
    expect(parse_ip(text).is_none(), "is an IP address, where a host's name belongs")
}

pub(crate) const ONE_OF_EACH_FAMILY: &str = "can hold one IPv4 and one IPv6 value at most";

/// A list of addresses or ranges, which `parse` reads.
pub(crate) fn one_of_each_family(list: Field<'_>, parse: fn(&str) -> Option<IpAddr>) {
    let is_v4 = |item: &Node<'_>| Some(parse(item.as_str()?)?.is_ipv4());
    let is_allowed = match list.list() {
        [] | [_] => true,
        [first, second] => is_v4(first).is_none() || is_v4(first) != is_v4(second),
        _ => false,
    };
    list.must(is_allowed, ONE_OF_EACH_FAMILY);
}
