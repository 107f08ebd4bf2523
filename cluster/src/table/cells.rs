//! The cells that sum up several fields, for kinds other than Pod.

use std::collections::BTreeSet;

use kubepatch::internal::{Arena, LabelSelector, Map, value};

use super::age::age;
use super::row::{NONE, Row, or};

pub(super) fn labels(row: Row<'_>, path: &str) -> String {
    let pairs: BTreeSet<_> = row.members(path).collect();
    or(Vec::from_iter(pairs.iter().map(|(key, value)| format!("{key}={value}"))).join(","), NONE)
}

pub(super) fn selector(row: Row<'_>, path: &str) -> String {
    let arena = &Arena::new();
    let object = row.get(path).and_then(|selector| value::read(arena, selector).ok()?.as_map());
    match LabelSelector::from_object(object.unwrap_or(Map::EMPTY)) {
        Ok(selector) => or(selector.to_string(), NONE),
        Err(_) => "<error>".to_owned(),
    }
}

pub(super) fn job_status(job: Row<'_>) -> String {
    let holds = |&state: &&str| match state {
        "Terminating" => job.is_deleted(),
        condition => job.condition(condition) == "True",
    };
    let states =
        ["Complete", "Failed", "Terminating", "Suspended", "FailureTarget", "SuccessCriteriaMet"];
    states.into_iter().find(holds).unwrap_or("Running").to_owned()
}

pub(super) fn job_completions(job: Row<'_>) -> String {
    let succeeded = job.number(".status.succeeded");
    match (job.get(".spec.completions"), job.number(".spec.parallelism")) {
        (Some(completions), _) => format!("{succeeded}/{completions}"),
        (None, parallelism @ 2..) => format!("{succeeded}/1 of {parallelism}"),
        (None, _) => format!("{succeeded}/1"),
    }
}

pub(super) fn job_duration(job: Row<'_>) -> String {
    let end = job.time(".status.completionTime").unwrap_or(job.now);
    job.time(".status.startTime").map(|start| age(end - start)).unwrap_or_default()
}

pub(super) fn load_balancers(row: Row<'_>) -> Vec<String> {
    let address = |it: Row<'_>| or(it.text(".ip"), &it.text(".hostname"));
    let addresses: BTreeSet<_> = row.all(".status.loadBalancer.ingress[*]").map(address).collect();
    addresses.into_iter().filter(|address| !address.is_empty()).collect()
}

pub(super) fn external_addresses(service: Row<'_>) -> String {
    let given = service.texts(".spec.externalIPs[*]");
    match &*service.text(".spec.type") {
        "ExternalName" => service.text(".spec.externalName"),
        "LoadBalancer" => or([load_balancers(service), given].concat().join(","), "<pending>"),
        _ => or(given.join(","), NONE),
    }
}

pub(super) fn service_ports(service: Row<'_>) -> String {
    let port = |it: Row<'_>| {
        let node_port = it.get(".nodePort").map(|port| format!(":{port}")).unwrap_or_default();
        format!("{}{node_port}/{}", it.number(".port"), it.text(".protocol"))
    };
    or(Vec::from_iter(service.all(".spec.ports[*]").map(port)).join(","), NONE)
}

pub(super) fn ingress_hosts(ingress: Row<'_>) -> String {
    const SHOWN: usize = 3;
    let rules = Vec::from_iter(ingress.all(".spec.rules[*]"));
    let mut hosts = Vec::new();
    for rule in &rules {
        if hosts.len() == SHOWN {
            // A server counts the rules that are left, even those with no host.
            return format!("{} + {} more...", hosts.join(","), rules.len() - SHOWN);
        }
        hosts.extend(Some(rule.text(".host")).filter(|host| !host.is_empty()));
    }
    or(hosts.join(","), "*")
}

pub(super) fn ingress_ports(ingress: Row<'_>) -> String {
    if ingress.has(".spec.tls") { "80, 443" } else { "80" }.to_owned()
}

pub(super) fn cron_job_suspension(cron_job: Row<'_>) -> String {
    if cron_job.is_true(".spec.suspend") { "True" } else { "False" }.to_owned()
}

pub(super) fn cron_job_last_schedule(cron_job: Row<'_>) -> String {
    cron_job.since(&[".status.lastScheduleTime"]).unwrap_or(NONE.into())
}

pub(super) fn node_status(node: Row<'_>) -> String {
    let readiness = match &*node.condition("Ready") {
        "" => "Unknown",
        "True" => "Ready",
        _ => "NotReady",
    };
    let cordon = if node.is_true(".spec.unschedulable") { ",SchedulingDisabled" } else { "" };
    [readiness, cordon].concat()
}

pub(super) fn node_roles(node: Row<'_>) -> String {
    let roles = node.members(".metadata.labels").filter_map(|(key, value)| match key {
        "kubernetes.io/role" => Some(value),
        _ => key.strip_prefix("node-role.kubernetes.io/"),
    });
    let roles: BTreeSet<_> = roles.filter(|role| !role.is_empty()).collect();
    or(Vec::from_iter(roles).join(","), NONE)
}

pub(super) fn volume_phase(row: Row<'_>) -> String {
    if row.is_deleted() { "Terminating".to_owned() } else { row.text(".status.phase") }
}

/// It is empty until the claim is bound.
pub(super) fn claim_capacity(claim: Row<'_>) -> String {
    if !claim.has(".spec.volumeName") {
        return String::new();
    }
    or(claim.text(".status.capacity.storage"), "0")
}

pub(super) fn access_modes(row: Row<'_>, path: &str) -> String {
    let modes = row.texts(path);
    let known = [
        ("ReadWriteOnce", "RWO"),
        ("ReadOnlyMany", "ROX"),
        ("ReadWriteMany", "RWX"),
        ("ReadWriteOncePod", "RWOP"),
    ];
    let given = known.into_iter().filter(|(mode, _)| modes.iter().any(|it| it == mode));
    Vec::from_iter(given.map(|(_, short)| short)).join(",")
}

/// The texts at these paths that are not empty.
pub(super) fn joined(row: Row<'_>, paths: &[&str], separator: &str) -> String {
    let texts = paths.iter().map(|path| row.text(path));
    Vec::from_iter(texts.filter(|text| !text.is_empty())).join(separator)
}

pub(super) fn event_object(event: Row<'_>) -> String {
    let kind = event.text(".involvedObject.kind").to_lowercase();
    let name = event.text(".involvedObject.name");
    if name.is_empty() { kind } else { format!("{kind}/{name}") }
}

/// The newer API leaves out the count of an event that has happened once.
pub(super) fn event_count(event: Row<'_>) -> String {
    let count = or(event.text(".series.count"), &event.text(".count"));
    or(count, "1")
}

pub(super) fn event_source(event: Row<'_>) -> String {
    let component = or(event.text(".source.component"), &event.text(".reportingComponent"));
    let host = or(event.text(".source.host"), &event.text(".reportingInstance"));
    if host.is_empty() { component } else { format!("{component}, {host}") }
}

pub(super) fn service_accounts(binding: Row<'_>) -> String {
    let accounts = binding.all(".subjects[?(@.kind==ServiceAccount)]");
    Vec::from_iter(accounts.map(|it| joined(it, &[".namespace", ".name"], "/"))).join(", ")
}
