//! Ports, the host's network, host names and DNS.

use super::Owner;
use crate::document::hash::HashSet;
use crate::error::Reason;
use crate::validation::enums::core::PROTOCOL;
use crate::validation::{Field, Gate, formats};

pub(super) fn check(spec: Field<'_>, owner: Owner<'_>) {
    let on_host = spec.get("hostNetwork").is_true();
    if on_host {
        for port in spec.get("containers").items().flat_map(|it| it.get("ports").items()) {
            let host = port.get("hostPort");
            // A template may leave it out, as each Pod gets it by default.
            let is_left_to_default = !host.is_set() && !matches!(owner, Owner::Pod(_));
            host.must(
                is_left_to_default || host.int() == port.get("containerPort").int(),
                "must match `containerPort` when `hostNetwork` is true",
            );
        }
    }
    for alias in spec.get("hostAliases").items() {
        alias.get("ip").or_empty().legacy_ip();
        alias.get("hostnames").each_format(formats::dns_subdomain);
    }
    if let Some(name) = spec.optional("hostnameOverride") {
        if on_host || spec.get("setHostnameAsFQDN").is_true() {
            name.forbidden("may not be specified with hostNetwork or setHostnameAsFQDN");
        }
        name.max_bytes(64).format(formats::dns_subdomain);
    }
    let config = spec.get("dnsConfig");
    if spec.get("dnsPolicy").text() == "None" && config.optional("nameservers").is_none() {
        let absent = if config.is_set() { config.get("nameservers") } else { config };
        absent.missing("with `dnsPolicy: None` a pod needs a nameserver");
    } else if config.is_set() {
        dns_config(config);
    }
}

fn dns_config(config: Field<'_>) {
    let servers = config.get("nameservers");
    for server in servers.items() {
        server.legacy_ip();
    }
    servers.must(servers.list().len() <= 3, "must not have more than 3 nameservers");
    let searches = config.get("searches");
    searches.each_format(search_format(searches));
    let length: usize = searches.items().map(|domain| domain.text().len() + 1).sum();
    searches
        .must(searches.list().len() <= 32, "must not have more than 32 search paths")
        .must(length <= 2049, "must not have more than 2048 characters, spaces included");
    for option in config.get("options").items() {
        option.get("name").unnamed().required();
    }
}

/// Underscores and a lone dot came with 1.33. Before that, only a pod that has one may have more.
fn search_format(searches: Field<'_>) -> formats::Format {
    let is_unusual = |domain: Field<'_>| domain.text() == "." || domain.text().contains('_');
    if searches.is_enabled(Gate::RelaxedDNSSearchValidation)
        || searches.previous().items().any(is_unusual)
    {
        return search_domain;
    }
    |text| formats::dns_subdomain(text.strip_suffix('.').unwrap_or(text))
}

fn search_domain(text: &str) -> Result<(), &'static str> {
    let domain = text.strip_suffix('.').unwrap_or(text);
    let is_label = |label: &str| {
        formats::is_word(
            label.strip_prefix('_').unwrap_or(label),
            formats::is_lower_alphanumeric,
            b"-_",
        )
    };
    formats::expect(
        text == "." || (domain.len() <= 253 && domain.split('.').all(is_label)),
        "must be '.' or a lowercase domain of at most 253 characters, such as example.com",
    )
}

pub(super) fn ports(ports: Field<'_>) {
    let mut names = HashSet::default();
    for port in ports.items() {
        let name = port.get("name");
        if name.passes(|name| name.format(formats::port_name)) {
            name.unique(&mut names);
        }
        match port.get("containerPort") {
            number if number.int() == 0 => number.missing(""),
            number => {
                number.port_number();
            }
        }
        port.get("hostPort").port_number();
        port.get("protocol").in_enum(PROTOCOL);
    }
}

pub(super) fn unique_host_ports<'a>(
    container: Field<'a>,
    taken: &mut HashSet<(&'a str, &'a str, i64)>,
) {
    for port in container.get("ports").items() {
        if let Some(number) = port.optional("hostPort")
            && !taken.insert((port.get("protocol").text(), port.get("hostIP").text(), number.int()))
        {
            number.error(Reason::Duplicate, "");
        }
    }
}
