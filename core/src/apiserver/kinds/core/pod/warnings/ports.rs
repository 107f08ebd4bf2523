//! Ports that get in each other's way. The containers of a pod share one network.

use super::all_containers;
use crate::document::Decoded;
use crate::document::hash::HashMap;
use crate::path::Quoted;
use crate::validation::Field;

/// A port is compared with this many earlier ones of its number, which keeps the work linear.
const MOST_COMPARED: usize = 16;

pub(super) fn ports(spec: Field<'_>) {
    let mut by_number: HashMap<_, Vec<Field<'_>>> = HashMap::default();
    let mut by_name = HashMap::default();
    for port in all_containers(spec)
        .filter_map(|container| container.optional("ports"))
        .flat_map(Field::items)
    {
        let members = port.map();
        if !members.text("hostIP").is_empty() && members.number("hostPort") == 0 {
            port.warn_of("hostIP set without hostPort");
        }
        let earlier = by_number
            .entry((members.number("containerPort"), members.text("protocol")))
            .or_default();
        for &other in earlier.iter().take(MOST_COMPARED) {
            if let Some(clash) = clash(port, other) {
                port.warn_of(format_args!("{clash} port definition with {}", other.server_name()));
            }
        }
        earlier.push(port);

        let name = members.text("name");
        if name.is_empty() || !port.is_since(33) {
            continue;
        }
        if let Some(&first) = by_name.get(name) {
            let first = Field::server_name(first);
            port.warn_of(format_args!(
                "duplicate port name {}; a Service or a probe that names it gets {first}",
                Quoted(name)
            ));
        } else {
            by_name.insert(name, port);
        }
    }
}

/// How two ports with one number and protocol clash on the host, if they do.
fn clash(port: Field<'_>, other: Field<'_>) -> Option<&'static str> {
    let host_ports = [port, other].map(|it| it.map().number("hostPort"));
    let host_ips = [port, other].map(|it| it.map().text("hostIP"));
    let is_same_port = host_ports[0] == host_ports[1];
    if is_same_port && host_ips[0] == host_ips[1] {
        Some("duplicate")
    } else if host_ports.contains(&0) {
        Some("overlapping")
    } else if is_same_port && host_ips.contains(&"") {
        // One listens on every address, and so on the other's too.
        Some("dangerously ambiguous")
    } else {
        None
    }
}
