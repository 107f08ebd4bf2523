//! The rules for Endpoints.

use super::rules::port_basics;
use crate::validation::{Field, formats};

pub(super) fn validate(endpoints: Field<'_>) {
    let subsets = endpoints.get("subsets");
    if endpoints.is_update() && !subsets.is_changed() {
        return;
    }
    for subset in subsets.items() {
        let lists = ["addresses", "notReadyAddresses"];
        if subset.count_set(&lists) == 0 {
            subset.missing("must specify `addresses` or `notReadyAddresses`");
        }
        for address in lists.into_iter().flat_map(|key| subset.get(key).items()) {
            address.get("ip").or_empty().endpoint_ip();
            address.get("hostname").format(formats::dns_label);
            address.get("nodeName").format(formats::dns_subdomain);
        }
        let ports = subset.get("ports");
        ports.items().for_each(|port| port_basics(port, ports));
    }
}
