//! IP addresses and their ranges.
//!
//! Older fields take what Go once parsed, such as `010.0.0.1`, and newer ones only one spelling.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use super::Field;
use crate::document::Node;

const NOT_AN_IP: &str = "must be a valid IP address, such as 10.9.8.7 or 2001:db8::ffff";
const NOT_A_CIDR: &str = "must be a valid CIDR value, such as 10.9.8.0/24 or 2001:db8::/64";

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
        &part[if zeros == digits.len() { zeros.saturating_sub(1) } else { zeros }..]
    }
    text.split_inclusive(['.', ':']).map(trimmed).collect()
}

/// An address with a prefix length, such as `10.0.0.0/8`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Cidr {
    pub(crate) address: IpAddr,
    pub(crate) length: u32,
}

impl Cidr {
    /// `ParseCIDRSloppy`.
    pub(crate) fn parse(text: &str) -> Option<Self> {
        let (address, length) = text.split_once('/')?;
        let written = parse_as_written(address)?;
        let length = length.parse().ok().filter(|_| !length.starts_with('+'))?;
        match (written, written.to_canonical()) {
            _ if length > if written.is_ipv4() { 32 } else { 128 } => None,
            (IpAddr::V6(_), address @ IpAddr::V4(_)) if length >= 96 => {
                Some(Self { address, length: length - 96 })
            }
            (address, _) => Some(Self { address, length }),
        }
    }

    /// The first address of the range.
    pub(crate) fn network(self) -> IpAddr {
        match self.address {
            IpAddr::V4(ip) => {
                let host = u32::MAX.checked_shr(self.length).unwrap_or(0);
                Ipv4Addr::from_bits(ip.to_bits() & !host).into()
            }
            IpAddr::V6(ip) => {
                let host = u128::MAX.checked_shr(self.length).unwrap_or(0);
                Ipv6Addr::from_bits(ip.to_bits() & !host).into()
            }
        }
    }

    pub(crate) fn contains(self, address: IpAddr) -> bool {
        address.is_ipv4() == self.address.is_ipv4()
            && Self { address, ..self }.network() == self.network()
    }
}

/// An address in an older field. Gate: StrictIPCIDRValidation refuses leading zeros here.
pub(crate) fn ip(text: &str) -> Result<(), &'static str> {
    parse_ip(text).map(drop).ok_or(NOT_AN_IP)
}

/// A range in an older field. Gate: StrictIPCIDRValidation refuses leading zeros and host bits here.
pub(crate) fn cidr(text: &str) -> Result<(), &'static str> {
    Cidr::parse(text).map(drop).ok_or(NOT_A_CIDR)
}

fn canonical(text: &str, spelling: String) -> Result<(), &'static str> {
    let rule = "must be in canonical form: lowercase, as short as can be, and not IPv4-mapped";
    if text == spelling { Ok(()) } else { Err(rule) }
}

pub(crate) fn canonical_ip(text: &str) -> Result<(), &'static str> {
    canonical(text, parse_ip(text).ok_or(NOT_AN_IP)?.to_string())
}

/// A host's address with the length of its network's prefix, such as `10.9.8.7/24`.
pub(crate) fn interface_address(text: &str) -> Result<(), &'static str> {
    let Cidr { address, length } = Cidr::parse(text).ok_or(NOT_A_CIDR)?;
    canonical(text, format!("{}/{length}", address.to_canonical()))
}

pub(crate) fn canonical_cidr(text: &str) -> Result<(), &'static str> {
    interface_address(text)?;
    match Cidr::parse(text) {
        Some(range) if range.address == range.network() => Ok(()),
        _ => Err("must not have bits set beyond the prefix length"),
    }
}

/// An address that traffic can be sent to from another machine.
pub(crate) fn endpoint_ip(text: &str) -> Result<(), &'static str> {
    let ip = parse_ip(text).ok_or(NOT_AN_IP)?;
    let (link_local, local_multicast) = match ip {
        IpAddr::V4(ip) => (ip.is_link_local(), ip.octets()[..3] == [224, 0, 0]),
        IpAddr::V6(ip) => (ip.is_unicast_link_local(), ip.segments()[0] & 0xff0f == 0xff02),
    };
    let faults = [
        (ip.is_unspecified(), "may not be unspecified"),
        (ip.is_loopback(), "may not be in the loopback range (127.0.0.0/8, ::1/128)"),
        (link_local, "may not be in the link-local range (169.254.0.0/16, fe80::/10)"),
        (local_multicast, "may not be in the link-local multicast range (224.0.0.0/24, ff02::/16)"),
    ];
    faults.into_iter().find(|(found, _)| *found).map_or(Ok(()), |(_, rule)| Err(rule))
}

/// Refuses an address where a host's name belongs.
pub(crate) fn not_an_ip(text: &str) -> Result<(), &'static str> {
    parse_ip(text).map_or(Ok(()), |_| Err("must be a DNS name, not an IP address"))
}

/// A list of addresses or ranges, which `parse` reads.
pub(crate) fn one_of_each_family(list: Field<'_>, parse: fn(&str) -> Option<IpAddr>) {
    let is_v4 = |item: &Node<'_>| Some(parse(item.as_str()?)?.is_ipv4());
    let is_allowed = match list.list() {
        [] | [_] => true,
        [first, second] => is_v4(first).is_none() || is_v4(first) != is_v4(second),
        _ => false,
    };
    list.must(is_allowed, "may specify no more than one value for each IP family");
}
