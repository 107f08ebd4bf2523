//! URLs, IP addresses and CIDR ranges.

use std::net::{IpAddr, Ipv4Addr};

use ipnet::IpNet;

use super::prelude::*;
use crate::text::url::Url;

pub(super) static OVERLOADS: &[Overload] = &[
    function("isURL", &[STRING], BOOL, |_, args| Ok(Bool(Url::is_request_uri(args[0].text()?)))),
    function("url", &[STRING], URL, to_url).cost(rewrites_text),
    method("getScheme", &[URL], STRING, |machine, args| {
        machine.text(&args[0].url()?.scheme.to_ascii_lowercase())
    }),
    method("getHost", &[URL], STRING, |_, args| Ok(Str(with_plain_host(args)?.host))),
    method("getHostname", &[URL], STRING, |_, args| Ok(Str(with_plain_host(args)?.hostname()))),
    method("getPort", &[URL], STRING, |_, args| Ok(Str(with_plain_host(args)?.port()))),
    method("getEscapedPath", &[URL], STRING, |machine, args| {
        machine.text(&args[0].url()?.escaped_path())
    }),
    method("getQuery", &[URL], Type::Map(&STRING, &STRINGS), query),
    function("isIP", &[STRING], BOOL, |_, args| Ok(Bool(address(args[0].text()?).is_ok())))
        .cost(scans_text),
    function("ip", &[STRING], IP, |_, args| address(args[0].text()?).map(Value::Ip))
        .cost(scans_text),
    function("ip.isCanonical", &[STRING], BOOL, |_, args| {
        let text = args[0].text()?;
        Ok(Bool(address(text)?.to_string() == text))
    })
    .cost(|call| Estimate::of(call.size(0).cost(0.2))),
    method("family", &[IP], INT, |_, args| Ok(Int(if args[0].ip()?.is_ipv4() { 4 } else { 6 }))),
    method("isUnspecified", &[IP], BOOL, |_, args| Ok(Bool(args[0].ip()?.is_unspecified()))),
    method("isLoopback", &[IP], BOOL, |_, args| Ok(Bool(args[0].ip()?.is_loopback()))),
    method("isLinkLocalUnicast", &[IP], BOOL, |_, args| Ok(Bool(is_link_local(args[0].ip()?)))),
    method("isLinkLocalMulticast", &[IP], BOOL, |_, args| {
        Ok(Bool(is_local_multicast(args[0].ip()?)))
    }),
    method("isGlobalUnicast", &[IP], BOOL, |_, args| Ok(Bool(is_global_unicast(args[0].ip()?)))),
    function("isCIDR", &[STRING], BOOL, |_, args| Ok(Bool(range(args[0].text()?).is_ok())))
        .cost(scans_text),
    function("cidr", &[STRING], CIDR, |_, args| range(args[0].text()?).map(Value::Cidr))
        .cost(scans_text),
    method("ip", &[CIDR], IP, |_, args| Ok(Value::Ip(args[0].cidr()?.addr()))),
    method("prefixLength", &[CIDR], INT, |_, args| Ok(Int(args[0].cidr()?.prefix_len().into()))),
    method("masked", &[CIDR], CIDR, |_, args| Ok(Value::Cidr(args[0].cidr()?.trunc()))),
    method("containsIP", &[CIDR, EACH], BOOL, contains_address)
        .for_each(&[STRING, IP])
        .cost(|call| containment_cost(call, 4)),
    method("containsCIDR", &[CIDR, EACH], BOOL, contains_range)
        .for_each(&[STRING, CIDR])
        .cost(|call| containment_cost(call, 7)),
];

fn containment_cost(call: &Costed<'_>, comparing: u64) -> Estimate {
    let parsing = if call.each == STRING { call.size(1).scan() } else { 0 };
    Estimate::of(comparing + parsing)
}

fn to_url<'a>(machine: &mut Machine<'a>, args: &Arguments<'a>) -> Answer<'a> {
    let text = args[0].text()?;
    let url = Url::parse(text).filter(|_| Url::is_request_uri(text));
    let url = url.ok_or_else(|| failed("URL parse error during conversion from string"))?;
    Ok(Value::Url(machine.arena.alloc(url)))
}

fn with_plain_host<'a>(args: &Arguments<'a>) -> Outcome<&'a Url<'a>> {
    let url = args[0].url()?;
    if url.host.contains('%') {
        return Err(Stop::Unknown("it reads a host that has escapes"));
    }
    Ok(url)
}

fn query<'a>(machine: &mut Machine<'a>, args: &Arguments<'a>) -> Answer<'a> {
    let url = args[0].url()?;
    machine.spend(url.len())?;
    let mut entries = Vec::new();
    for (key, values) in url.query().ok_or(Stop::Unknown("it reads a query that is not UTF-8"))? {
        let values: Vec<_> = values.iter().map(|value| Str(machine.arena.str(value))).collect();
        entries.push(Entry { key: machine.text(&key)?, value: machine.list(&values)? });
    }
    Ok(Value::Map(machine.arena.collect(entries).leak()))
}

fn address(text: &str) -> Outcome<IpAddr> {
    match text.parse::<IpAddr>() {
        Ok(ip) if ip.to_canonical() == ip => Ok(ip),
        Ok(_) => Err(failed("an IPv4-mapped IPv6 address is not allowed")),
        Err(_) => Err(failed("IP Address parse error during conversion from string")),
    }
}

fn range(text: &str) -> Outcome<IpNet> {
    let (ip, digits) = text.rsplit_once('/').unwrap_or((text, ""));
    let ip = address(ip)?;
    // No sign and no leading zero.
    let length = digits.parse().ok().filter(|length: &u8| length.to_string() == digits);
    let range = length.and_then(|length| IpNet::new(ip, length).ok());
    range.ok_or_else(|| failed("network address parse error during conversion from string"))
}

fn contains_address<'a>(_: &mut Machine<'a>, args: &Arguments<'a>) -> Answer<'a> {
    let inner = if let Str(text) = args[1] { address(text) } else { args[1].ip() };
    Ok(Bool(args[0].cidr()?.contains(&inner?)))
}

fn contains_range<'a>(_: &mut Machine<'a>, args: &Arguments<'a>) -> Answer<'a> {
    let inner = if let Str(text) = args[1] { range(text) } else { args[1].cidr() };
    Ok(Bool(args[0].cidr()?.contains(&inner?)))
}

fn is_link_local(ip: IpAddr) -> bool {
    match ip {
        IpAddr::V4(ip) => ip.is_link_local(),
        IpAddr::V6(ip) => ip.is_unicast_link_local(),
    }
}

fn is_local_multicast(ip: IpAddr) -> bool {
    match ip {
        IpAddr::V4(ip) => ip.octets()[..3] == [224, 0, 0],
        IpAddr::V6(ip) => ip.segments()[0] & 0xff0f == 0xff02,
    }
}

fn is_global_unicast(ip: IpAddr) -> bool {
    let is_special = ip.is_unspecified() || ip.is_loopback() || ip.is_multicast();
    !is_special && !is_link_local(ip) && ip != Ipv4Addr::BROADCAST
}
