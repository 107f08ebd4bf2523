//! The cells that sum up several fields.

use std::collections::BTreeSet;

use super::row::{NONE, Row, duration, or};

pub(super) fn labels(row: Row<'_>, path: &str) -> String {
    let pairs: BTreeSet<_> = row.members(path).collect();
    or(Vec::from_iter(pairs.iter().map(|(key, value)| format!("{key}={value}"))).join(","), NONE)
}

pub(super) fn selector(row: Row<'_>, path: &str) -> String {
    let expression = |it: Row<'_>| {
        let (key, mut values) = (it.text(".key"), it.texts(".values[*]"));
        values.sort();
        let term = match &*it.text(".operator") {
            "Exists" => key.clone(),
            "DoesNotExist" => format!("!{key}"),
            operator => format!("{key} {} ({})", operator.to_lowercase(), values.join(",")),
        };
        (key, term)
    };
    let labels = row.members(&format!("{path}.matchLabels"));
    let labels = labels.map(|(key, value)| (key.to_owned(), format!("{key}={value}")));
    let mut terms: Vec<_> =
        labels.chain(row.all(&format!("{path}.matchExpressions[*]")).map(expression)).collect();
    terms.sort_by(|a, b| a.0.cmp(&b.0));
    or(Vec::from_iter(terms.into_iter().map(|(_, term)| term)).join(","), NONE)
}

fn sidecars(pod: Row<'_>) -> impl Iterator<Item = Row<'_>> {
    pod.all(".spec.initContainers[?(@.restartPolicy==Always)]")
}

/// The statuses of a Pod's sidecars, and those of the init containers that run to completion.
fn init_statuses(pod: Row<'_>) -> (Vec<Row<'_>>, Vec<Row<'_>>) {
    let names: BTreeSet<_> = sidecars(pod).map(|it| it.text(".name")).collect();
    pod.all(".status.initContainerStatuses[*]").partition(|it| names.contains(&it.text(".name")))
}

/// Why a container does not run.
fn trouble(status: Row<'_>) -> Option<String> {
    let reason = status.text(".state.*.reason");
    match status.all(".state.terminated").next() {
        _ if !reason.is_empty() => Some(reason),
        Some(end) if end.has(".signal") => Some(format!("Signal:{}", end.number(".signal"))),
        end => end.map(|end| format!("ExitCode:{}", end.number(".exitCode"))),
    }
}

/// What holds up a Pod's init containers.
fn initializing(pod: Row<'_>) -> Option<String> {
    let started: BTreeSet<_> = init_statuses(pod)
        .0
        .iter()
        .filter(|it| it.is_true(".started"))
        .map(|it| it.text(".name"))
        .collect();
    let is_done = |it: Row<'_>| {
        it.text(".state.terminated.exitCode") == "0" || started.contains(&it.text(".name"))
    };
    let (done, status) =
        pod.all(".status.initContainerStatuses[*]").enumerate().find(|&(_, it)| !is_done(it))?;
    let progress = format!("{done}/{}", pod.all(".spec.initContainers[*]").count());
    Some(format!(
        "Init:{}",
        trouble(status).filter(|it| it != "PodInitializing").unwrap_or(progress)
    ))
}

fn is_initialized(pod: Row<'_>) -> bool {
    initializing(pod).is_none() || pod.condition("Initialized") == "True"
}

fn ready_containers(pod: Row<'_>) -> usize {
    let statuses = pod.all(".status.containerStatuses[?(@.ready==true)].state.running");
    if is_initialized(pod) { statuses.count() } else { 0 }
}

pub(super) fn pod_readiness(pod: Row<'_>) -> String {
    let is_ready = |it: &&Row<'_>| it.is_true(".started") && it.is_true(".ready");
    let ready = ready_containers(pod) + init_statuses(pod).0.iter().filter(is_ready).count();
    format!("{ready}/{}", pod.all(".spec.containers[*]").chain(sidecars(pod)).count())
}

pub(super) fn pod_status(pod: Row<'_>) -> String {
    let (phase, reason) = (pod.text(".status.phase"), pod.text(".status.reason"));
    let in_containers = pod.all(".status.containerStatuses[*]").find_map(trouble);
    let is_gated = pod.has(".status.conditions[?(@.reason==SchedulingGated)]");
    let status = match in_containers.filter(|_| is_initialized(pod)).or_else(|| initializing(pod)) {
        _ if pod.is_deleted() && reason == "NodeLost" => "Unknown",
        _ if pod.is_deleted() && !matches!(&*phase, "Succeeded" | "Failed") => "Terminating",
        Some(status) if status != "Completed" || ready_containers(pod) == 0 => return status,
        Some(_) if pod.condition("Ready") == "True" => "Running",
        Some(_) => "NotReady",
        None if is_gated => "SchedulingGated",
        None => return or(reason, &phase),
    };
    status.to_owned()
}

pub(super) fn pod_restarts(pod: Row<'_>) -> String {
    let (mut statuses, others) = init_statuses(pod);
    let containers = pod.all(".status.containerStatuses[*]").collect();
    statuses.extend(if is_initialized(pod) { containers } else { others });
    let count: i64 = statuses.iter().map(|it| it.number(".restartCount")).sum();
    match statuses.iter().filter_map(|it| it.time(".lastState.terminated.finishedAt")).max() {
        Some(last) if count != 0 => format!("{count} ({} ago)", duration(pod.now - last)),
        _ => count.to_string(),
    }
}

pub(super) fn readiness_gates(pod: Row<'_>) -> String {
    let gates = pod.texts(".spec.readinessGates[*].conditionType");
    let holding = BTreeSet::from_iter(pod.texts(".status.conditions[?(@.status==True)].type"));
    let passed = gates.iter().filter(|&gate| holding.contains(gate)).count();
    if gates.is_empty() { NONE.to_owned() } else { format!("{passed}/{}", gates.len()) }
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
    job.time(".status.startTime").map(|start| duration(end - start)).unwrap_or_default()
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
    let rules = Vec::from_iter(ingress.all(".spec.rules[*]").map(|rule| rule.text(".host")));
    let mut rest = rules.iter().map(String::as_str);
    let hosts = Vec::from_iter(rest.by_ref().filter(|host| !host.is_empty()).take(SHOWN)).join(",");
    match rest.next() {
        Some(_) => format!("{hosts} + {} more...", rules.len() - SHOWN),
        None => or(hosts, "*"),
    }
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

pub(super) fn event_source(event: Row<'_>) -> String {
    let component = or(event.text(".source.component"), &event.text(".reportingComponent"));
    let host = or(event.text(".source.host"), &event.text(".reportingInstance"));
    if host.is_empty() { component } else { format!("{component}, {host}") }
}

pub(super) fn service_accounts(binding: Row<'_>) -> String {
    let accounts = binding.all(".subjects[?(@.kind==ServiceAccount)]");
    Vec::from_iter(accounts.map(|it| joined(it, &[".namespace", ".name"], "/"))).join(", ")
}
