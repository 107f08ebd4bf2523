//! The rules for NetworkPolicies.

use crate::apiserver::kinds::warnings;
use crate::document::Node;
use crate::document::hash::HashSet;
use crate::validation::addresses::Cidr;
use crate::validation::selectors::LabelValues;
use crate::validation::{Field, enums, selectors};

/// Each list of rules, and the key of a rule's peers.
const DIRECTIONS: [(&str, &str); 2] = [("ingress", "from"), ("egress", "to")];

/// What an update may keep, though a new policy could not have it.
struct Inherited<'a> {
    label_values: LabelValues,
    /// Every range of the live policy, wherever it stands.
    ranges: HashSet<&'a str>,
}

pub(super) fn validate(policy: Field<'_>) {
    let spec = policy.get("spec");
    let inherited = Inherited {
        label_values: LabelValues::given_live([spec.get("podSelector").old]),
        ranges: ranges(spec.previous()).map(Field::text).collect(),
    };
    selectors::label_selector_with(spec.get("podSelector"), inherited.label_values);
    for (direction, peers) in DIRECTIONS {
        for rule in spec.get(direction).items() {
            rule.get("ports").items().for_each(port);
            rule.get(peers).items().for_each(|item| peer(item, &inherited));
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

/// The `cidr` and each `except` of every `ipBlock`.
fn ranges(spec: Field<'_>) -> impl Iterator<Item = Field<'_>> {
    let peers = DIRECTIONS.into_iter().flat_map(move |(direction, peers)| {
        spec.get(direction).items().flat_map(move |rule| rule.get(peers).items())
    });
    let blocks = peers.filter_map(|peer| peer.optional("ipBlock"));
    blocks.flat_map(|block| std::iter::once(block.get("cidr")).chain(block.get("except").items()))
}

fn port(entry: Field<'_>) {
    entry.get("protocol").in_enum(enums::core::PROTOCOL);
    let first = entry.get("port").port_number_or_name();
    let Some(last) = entry.optional("endPort") else { return };
    match first.value {
        Node::Int(first) => {
            last.port_number().must(last.int() >= first, "must not be below `port`");
        }
        _ => last.invalid("may only be specified when `port` is a number"),
    }
}

fn peer(peer: Field<'_>, inherited: &Inherited<'_>) {
    let keys = ["podSelector", "namespaceSelector"];
    for key in keys {
        selectors::label_selector_with(peer.get(key), inherited.label_values);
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
    let check_if_new = |range: Field<'_>| {
        if !inherited.ranges.contains(range.text()) {
            range.legacy_cidr();
        }
    };
    let whole = block.get("cidr").required();
    check_if_new(whole);
    let Some(whole) = Cidr::parse(whole.text()) else { return };
    for except in block.get("except").items() {
        check_if_new(except);
        if let Some(part) = Cidr::parse(except.text()) {
            let is_inside =
                whole.contains(part.network()) && part.prefix_length() > whole.prefix_length();
            except.must(is_inside, "must be a strict subset of `cidr`");
        }
    }
}

pub(super) fn warn(policy: Field<'_>) {
    ranges(policy.get("spec")).for_each(warnings::cidr);
}
