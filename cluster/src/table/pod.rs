//! The cells that sum up a Pod.

use std::collections::BTreeSet;

use super::age::age;
use super::row::{NONE, Row, or};

/// A sidecar is an init container that keeps running.
fn sidecars(pod: Row<'_>) -> impl Iterator<Item = Row<'_>> {
    pod.all(".spec.initContainers[?(@.restartPolicy==Always)]")
}

fn init_statuses(pod: Row<'_>) -> impl Iterator<Item = Row<'_>> {
    pod.all(".status.initContainerStatuses[*]")
}

fn sidecar_statuses(pod: Row<'_>) -> impl Iterator<Item = Row<'_>> {
    let names: BTreeSet<_> = sidecars(pod).map(|sidecar| sidecar.text(".name")).collect();
    init_statuses(pod).filter(move |status| names.contains(&status.text(".name")))
}

fn container_statuses(pod: Row<'_>) -> impl Iterator<Item = Row<'_>> {
    pod.all(".status.containerStatuses[*]")
}

/// Why a container does not run.
fn trouble(status: Row<'_>) -> Option<String> {
    let reason = status.text(".state.*.reason");
    if !reason.is_empty() {
        return Some(reason);
    }
    let end = status.all(".state.terminated").next()?;
    if end.has(".signal") {
        return Some(format!("Signal:{}", end.number(".signal")));
    }
    Some(format!("ExitCode:{}", end.number(".exitCode")))
}

/// What holds up a Pod's init containers, as in `Init:1/3` or `Init:Error`.
fn initializing(pod: Row<'_>) -> Option<String> {
    let started = sidecar_statuses(pod).filter(|status| status.is_true(".started"));
    let started: BTreeSet<_> = started.map(|status| status.text(".name")).collect();
    let is_done = |status: Row<'_>| {
        status.text(".state.terminated.exitCode") == "0" || started.contains(&status.text(".name"))
    };
    let (done, current) = init_statuses(pod).enumerate().find(|&(_, status)| !is_done(status))?;
    Some(match trouble(current) {
        Some(reason) if reason != "PodInitializing" => format!("Init:{reason}"),
        _ => format!("Init:{done}/{}", pod.all(".spec.initContainers[*]").count()),
    })
}

/// A sidecar that restarts later does not make its Pod initialize again.
fn is_initialized(pod: Row<'_>) -> bool {
    initializing(pod).is_none() || pod.condition("Initialized") == "True"
}

fn ready_containers(pod: Row<'_>) -> usize {
    if !is_initialized(pod) {
        return 0;
    }
    let is_ready = |status: &Row<'_>| status.is_true(".ready") && status.has(".state.running");
    container_statuses(pod).filter(is_ready).count()
}

pub(super) fn readiness(pod: Row<'_>) -> String {
    let is_ready = |status: &Row<'_>| status.is_true(".started") && status.is_true(".ready");
    let ready = ready_containers(pod) + sidecar_statuses(pod).filter(is_ready).count();
    let total = pod.all(".spec.containers[*]").count() + sidecars(pod).count();
    format!("{ready}/{total}")
}

pub(super) fn status(pod: Row<'_>) -> String {
    let phase = pod.text(".status.phase");
    let reason = pod.text(".status.reason");
    if pod.is_deleted() && reason == "NodeLost" {
        return "Unknown".to_owned();
    }
    if pod.is_deleted() && !matches!(&*phase, "Succeeded" | "Failed") {
        return "Terminating".to_owned();
    }
    let of_containers = container_statuses(pod).find_map(trouble).filter(|_| is_initialized(pod));
    match of_containers.or_else(|| initializing(pod)) {
        // One container has ended, but others still run.
        Some(trouble) if trouble == "Completed" && ready_containers(pod) > 0 => {
            if pod.condition("Ready") == "True" { "Running" } else { "NotReady" }.to_owned()
        }
        Some(trouble) => trouble,
        None if pod.has(".status.conditions[?(@.reason==SchedulingGated)]") => {
            "SchedulingGated".to_owned()
        }
        None => or(reason, &phase),
    }
}

/// Once a Pod is initialized, the restarts of init containers that have ended no longer count.
pub(super) fn restarts(pod: Row<'_>) -> String {
    let statuses: Vec<_> = if is_initialized(pod) {
        sidecar_statuses(pod).chain(container_statuses(pod)).collect()
    } else {
        init_statuses(pod).collect()
    };
    let count: i64 = statuses.iter().map(|status| status.number(".restartCount")).sum();
    let ends = statuses.iter().filter_map(|it| it.time(".lastState.terminated.finishedAt"));
    match ends.max() {
        Some(last) if count != 0 => format!("{count} ({} ago)", age(pod.now - last)),
        _ => count.to_string(),
    }
}

pub(super) fn readiness_gates(pod: Row<'_>) -> String {
    let gates = pod.texts(".spec.readinessGates[*].conditionType");
    if gates.is_empty() {
        return NONE.to_owned();
    }
    let holding = BTreeSet::from_iter(pod.texts(".status.conditions[?(@.status==True)].type"));
    let passed = gates.iter().filter(|&gate| holding.contains(gate)).count();
    format!("{passed}/{}", gates.len())
}
