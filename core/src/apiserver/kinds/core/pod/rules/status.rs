//! A write to a Pod's status.

use super::super::ContainerList;
use super::security::unix_id;
use super::{annotations, device_status, os_name, restart, texts_of};
use crate::document::hash::{HashMap, HashSet};
use crate::validation::{Field, Gate, addresses, formats};

pub(crate) fn pod_status(pod: Field<'_>) {
    let spec = pod.get("spec");
    let status = pod.get("status");
    let own = pod.at(&["metadata", "annotations"]);
    annotations::check(own, spec);
    annotations::update(own);
    // Before 1.33 a server reports these under `metadata`.
    let owner = if pod.is_since(33) { status } else { status.renamed("metadata") };
    for condition in owner.get("conditions").items() {
        condition.get("observedGeneration").at_least(0);
        condition.get("type").renamed("Type").or_empty().format(formats::qualified_name);
    }
    let nominated = status.get("nominatedNodeName");
    if nominated.is_changed() {
        nominated.format(formats::dns_subdomain);
        if spec.get("nodeName").is_set()
            && pod.is_enabled(Gate::ClearingNominatedNodeNameAfterBinding)
        {
            nominated.not_allowed("the pod already has its node");
        }
    }
    status.get("observedGeneration").at_least(0);
    // Only a live object that no server made lacks a class.
    if !status.get("qosClass").old.is_null() && pod.is_since(32) {
        status.get("qosClass").immutable();
    }
    for list in ContainerList::ALL {
        let statuses = list.status_key();
        stay_terminated(status.get(statuses), spec, list);
        for user in status.get(statuses).items().filter_map(|it| it.get("user").optional("linux")) {
            linux_user(user, spec);
        }
    }
    device_status::check(status, spec);
    for list in ["podIPs", "hostIPs"] {
        one_address_per_family(status.get(list));
    }
    if let Some(first) = status.get("hostIPs").items().next().map(|it| it.get("ip")) {
        first.must(first.text() == status.get("hostIP").text(), "must be equal to `hostIP`");
    }
}

/// A container that will not be restarted cannot come back to life.
fn stay_terminated<'a>(statuses: Field<'a>, spec: Field<'a>, list: ContainerList) {
    let pod_policy = match list {
        ContainerList::Ephemeral if spec.is_since(34) => "Never",
        ContainerList::Ephemeral => return,
        _ if restart::restarts_all(spec) => return,
        _ => spec.get("restartPolicy").text(),
    };
    let name = |it| Field::get(it, "name").text();
    let ended = |it| Field::at(it, &["state", "terminated"]);
    let containers: HashMap<_, _> = spec.get(list.key()).items().map(|it| (name(it), it)).collect();
    let alive: HashSet<_> = statuses.items().filter(|&it| !ended(it).is_set()).map(name).collect();
    for old in
        statuses.previous().items().filter(|&old| ended(old).is_set() && alive.contains(name(old)))
    {
        let exit_code = ended(old).get("exitCode").int();
        let restarts = match containers.get(name(old)) {
            Some(&container) => restart::follows_exit(container, pod_policy, exit_code),
            None => restart::by_policy(pod_policy, exit_code),
        };
        if !restarts {
            old.get("state").forbidden("may not be transitioned to non-terminated state");
        }
    }
}

fn linux_user(user: Field<'_>, spec: Field<'_>) {
    if os_name(spec) == "windows" {
        return user.forbidden("cannot be set for a windows pod");
    }
    user.get("supplementalGroups").items().chain([user.get("gid")]).for_each(unix_id);
    if user.is_since(37) {
        user.get("uid").between(0, u32::MAX.into());
    } else {
        unix_id(user.get("uid"))
    }
}

fn one_address_per_family(list: Field<'_>) {
    let old = texts_of(list.previous().list(), "ip");
    let ips = list.items().map(|item| item.get("ip").unnamed().or_empty());
    for ip in ips.clone().filter(|ip| !old.contains(ip.text())) {
        ip.legacy_ip();
    }
    let families: Vec<_> =
        ips.map(|ip| addresses::parse_ip(ip.text()).map(|it| it.is_ipv4())).collect();
    list.must(
        matches!(families[..], [] | [_]) || matches!(families[..], [Some(a), Some(b)] if a != b),
        addresses::ONE_OF_EACH_FAMILY,
    );
}
