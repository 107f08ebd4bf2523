//! URLs, IP addresses and CIDR ranges.

use std::net::IpAddr;

use super::{Answer, Function, Library};
use crate::validation::cel::Stop;
use crate::validation::cel::eval::Machine;
use crate::validation::cel::value::{Outcome, Value, failed};
use crate::validation::url::Url;

pub(super) const LIBRARY: Library = Library {
    names: "url isURL getScheme getHost getHostname getPort getEscapedPath getQuery ip isIP \
        ip.isCanonical family isUnspecified isLoopback isLinkLocalMulticast isLinkLocalUnicast \
        isGlobalUnicast cidr isCIDR containsIP containsCIDR prefixLength masked",
    call,
};

fn call<'a>(
    machine: &mut Machine<'a>,
    function: &'a Function,
    arguments: &[Value<'a>],
) -> Answer<'a> {
    use Value::{Bool, Cidr, Int, Ip, Str};
    Ok(Some(match (function.name, arguments) {
        ("isURL", &[Str(text)]) => Bool(Url::is_request_uri(text)),
        ("url", &[Str(text)]) => {
            let url = Url::parse(text).filter(|_| Url::is_request_uri(text));
            let url = url.ok_or_else(|| failed("URL parse error during conversion from string"))?;
            Value::Url(machine.arena.alloc(url))
        }
        ("getScheme", [Value::Url(url)]) => machine.text(&url.scheme.to_ascii_lowercase())?,
        ("getEscapedPath", [Value::Url(url)]) => machine.text(&url.escaped_path())?,
        ("getQuery", [Value::Url(url)]) => query(machine, url)?,
        (_, [Value::Url(url)]) if url.host.contains('%') => {
            return Err(Stop::Unknown("it reads a host that has escapes"));
        }
        ("getHost", [Value::Url(url)]) => Str(url.host),
        ("getHostname", [Value::Url(url)]) => Str(url.hostname_and_port().0),
        ("getPort", [Value::Url(url)]) => Str(url.hostname_and_port().1),

        ("isIP", &[Str(text)]) => Bool(address(text).is_ok()),
        ("ip", &[Str(text)]) => Ip(address(text)?),
        ("ip.isCanonical", &[Str(text)]) => Bool(address(text)?.to_string() == text),
        ("family", &[Ip(ip)]) => Int(if ip.is_ipv4() { 4 } else { 6 }),
        ("isUnspecified", &[Ip(ip)]) => Bool(ip.is_unspecified()),
        ("isLoopback", &[Ip(ip)]) => Bool(ip.is_loopback()),
        ("isLinkLocalUnicast", &[Ip(ip)]) => Bool(is_link_local(ip)),
        ("isLinkLocalMulticast", &[Ip(IpAddr::V4(ip))]) => Bool(ip.octets()[..3] == [224, 0, 0]),
        ("isLinkLocalMulticast", &[Ip(IpAddr::V6(ip))]) => {
            Bool(ip.segments()[0] & 0xff0f == 0xff02)
        }
        ("isGlobalUnicast", &[Ip(ip)]) => {
            let is_special = ip.is_unspecified() || ip.is_loopback() || ip.is_multicast();
            Bool(!is_special && !is_link_local(ip) && ip != IpAddr::from([255; 4]))
        }

        ("isCIDR", &[Str(text)]) => Bool(range(text).is_ok()),
        ("cidr", &[Str(text)]) => range(text)?,
        ("ip", &[Cidr(ip, _)]) => Ip(ip),
        ("prefixLength", &[Cidr(_, bits)]) => Int(bits.into()),
        ("masked", &[Cidr(ip, bits)]) => Cidr(masked(ip, bits), bits),
        ("containsIP", &[outer, Str(text)]) => {
            return call(machine, function, &[outer, Ip(address(text)?)]);
        }
        ("containsCIDR", &[outer, Str(text)]) => {
            return call(machine, function, &[outer, range(text)?]);
        }
        ("containsIP", &[Cidr(outer, bits), Ip(ip)]) => {
            Bool(masked(outer, bits) == masked(ip, bits))
        }
        ("containsCIDR", &[Cidr(outer, bits), Cidr(inner, inner_bits)]) => {
            Bool(bits <= inner_bits && masked(outer, bits) == masked(inner, bits))
        }
        _ => return Ok(None),
    }))
}

fn query<'a>(machine: &mut Machine<'a>, url: &Url<'a>) -> Outcome<Value<'a>> {
    machine.spend(url.len())?;
    let mut pairs = Vec::new();
    for (key, values) in url.query().ok_or(Stop::Unknown("it reads a query that is not UTF-8"))? {
        let values: Vec<_> =
            values.iter().map(|value| Value::Str(machine.arena.str(value))).collect();
        pairs.push((machine.text(&key)?, machine.list(&values)?));
    }
    Ok(Value::Map(machine.arena.collect(pairs).leak()))
}

fn address(text: &str) -> Outcome<IpAddr> {
    match text.parse::<IpAddr>() {
        Ok(ip) if ip.to_canonical() == ip => Ok(ip),
        Ok(_) => Err(failed("an IPv4-mapped IPv6 address is not allowed")),
        Err(_) => Err(failed("IP Address parse error during conversion from string")),
    }
}

fn range(text: &str) -> Outcome<Value<'static>> {
    let (ip, digits) = text.rsplit_once('/').unwrap_or((text, ""));
    let ip = address(ip)?;
    match digits.parse::<u8>() {
        Ok(bits) if bits <= if ip.is_ipv4() { 32 } else { 128 } && bits.to_string() == digits => {
            Ok(Value::Cidr(ip, bits))
        }
        _ => Err(failed("network address parse error during conversion from string")),
    }
}

fn masked(ip: IpAddr, bits: u8) -> IpAddr {
    let mask = !u128::MAX.checked_shr(bits.into()).unwrap_or(0);
    match ip {
        IpAddr::V4(ip) => IpAddr::V4((ip.to_bits() & (mask >> 96) as u32).into()),
        IpAddr::V6(ip) => IpAddr::V6((ip.to_bits() & mask).into()),
    }
}

fn is_link_local(ip: IpAddr) -> bool {
    match ip {
        IpAddr::V4(ip) => ip.is_link_local(),
        IpAddr::V6(ip) => ip.is_unicast_link_local(),
    }
}
