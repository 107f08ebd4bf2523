//! The rules for NetworkPolicies.

use crate::document::Node;
use crate::validation::addresses::{self, Cidr};
use crate::validation::{Field, enums, selectors};

/// Each list of rules, and the key of a rule's peers.
const DIRECTIONS: [(&str, &str); 2] = [("ingress", "from"), ("egress", "to")];

pub(super) fn validate(policy: Field<'_>) {
    let spec = policy.get("spec");
    let any_values = selectors::has_invalid_value(spec.get("podSelector").old);
    selectors::label_selector_with(spec.get("podSelector"), any_values);
    for (direction, peers) in DIRECTIONS {
        for rule in spec.get(direction).items() {
            rule.get("ports").items().for_each(port);
            rule.get(peers).items().for_each(|item| peer(item, any_values));
        }
    }
    let types = spec.get("policyTypes");
    if types.list().len() > 2 {
        return types.invalid("may not specify more than two policyTypes");
    }
    for kind in types.items() {
        kind.in_enum(enums::networking::POLICY_TYPE);
    }
}

fn port(entry: Field<'_>) {
    entry.get("protocol").in_enum(enums::core::PROTOCOL);
    let first = entry.get("port").port_number_or_name();
    let Some(last) = entry.optional("endPort") else { return };
    match first.value {
        Node::Int(first) => {
            _ = last.port_number().must(last.int() >= first, "must not be below `port`")
        }
        _ => last.invalid("may only be specified when `port` is a number"),
    }
}

fn peer(peer: Field<'_>, any_values: bool) {
    let keys = ["podSelector", "namespaceSelector"];
    for key in keys {
        selectors::label_selector_with(peer.get(key), any_values);
    }
    let Some(block) = peer.optional("ipBlock") else {
        if peer.count_set(&keys) == 0 {
            peer.missing("must specify a peer");
        }
        return;
    };
    if peer.count_set(&keys) > 0 {
        peer.forbidden("may not specify both ipBlock and another peer");
    }
    let whole = block.get("cidr").required().format(addresses::cidr);
    let Some(whole) = Cidr::parse(whole.text()) else { return };
    for except in block.get("except").each_format(addresses::cidr).items() {
        if let Some(part) = Cidr::parse(except.text()) {
            let is_inside = whole.contains(part.network()) && part.length > whole.length;
            except.must(is_inside, "must be a strict subset of `cidr`");
        }
    }
}
