//! The controls of the restricted level, which ask a Pod to give up what it has by default.

use super::baseline::{self, CONFINED, SECCOMP_TYPE};
use super::controls::Faults;
use super::pod::{Field, Pod};
use crate::document::Node;
use crate::path::Printable;

const VOLUME_TYPES: &[&str] = &[
    "configMap",
    "csi",
    "downwardAPI",
    "emptyDir",
    "ephemeral",
    "persistentVolumeClaim",
    "projected",
    "secret",
];

pub(super) fn escalation<'a>(pod: &Pod<'a>, faults: &mut Faults<'a>) {
    const ALLOWED: Field = "securityContext.allowPrivilegeEscalation";
    if pod.is_excused_by_windows() {
        return;
    }
    for container in pod.containers().filter(|it| it.flag(ALLOWED) != Some(false)) {
        faults.add(container.place, ALLOWED, "must be set to false");
    }
}

pub(super) fn capabilities<'a>(pod: &Pod<'a>, faults: &mut Faults<'a>) {
    const DROPPED: Field = "securityContext.capabilities.drop";
    if pod.is_excused_by_windows() {
        return;
    }
    for container in pod.containers().filter(|it| !it.items(DROPPED).contains(&Node::Str("ALL"))) {
        faults.add(container.place, DROPPED, "must hold \"ALL\"");
    }
    baseline::forbid_added_capabilities(pod, &["NET_BIND_SERVICE"], faults);
}

pub(super) fn proc_mount<'a>(pod: &Pod<'a>, faults: &mut Faults<'a>) {
    const PROC_MOUNT: Field = "securityContext.procMount";
    for container in pod.containers() {
        if container.text(PROC_MOUNT).is_some_and(|mount| mount != "Default") {
            faults.add(container.place, PROC_MOUNT, "must be Default");
        }
    }
}

pub(super) fn volume_types<'a>(pod: &Pod<'a>, faults: &mut Faults<'a>) {
    // 1.33 allowed image volumes in every version of the standard.
    let is_allowed = |key| VOLUME_TYPES.contains(&key) || (key == "image" && pod.release >= 33);
    for volume in pod.volumes().filter(|volume| !volume.fields.iter().any(|it| is_allowed(it.key)))
    {
        let source =
            volume.fields.iter().find(|it| it.key != "name").map_or("unknown", |it| it.key);
        faults.add(volume.place, "", format_args!("may not be of the type {}", Printable(source)));
    }
}

pub(super) fn run_as_non_root<'a>(pod: &Pod<'a>, faults: &mut Faults<'a>) {
    const NON_ROOT: Field = "securityContext.runAsNonRoot";
    if pod.is_excused_by_user_namespace {
        return;
    }
    for part in pod.own_and_containers().filter(|it| it.flag(NON_ROOT) == Some(false)) {
        faults.add(part.place, NON_ROOT, "may not be false");
    }
    require_of_pod_or_containers(pod, NON_ROOT, "must be true", faults);
}

pub(super) fn run_as_user<'a>(pod: &Pod<'a>, faults: &mut Faults<'a>) {
    const USER: Field = "securityContext.runAsUser";
    if pod.is_excused_by_user_namespace {
        return;
    }
    for part in pod.own_and_containers().filter(|it| it.get(USER) == Some(Node::Int(0))) {
        faults.add(part.place, USER, "may not be 0");
    }
}

pub(super) fn seccomp<'a>(pod: &Pod<'a>, faults: &mut Faults<'a>) {
    if !pod.is_excused_by_windows() {
        baseline::seccomp(pod, faults);
        require_of_pod_or_containers(pod, SECCOMP_TYPE, CONFINED, faults);
    }
}

/// A container that does not set this field has the Pod's.
fn require_of_pod_or_containers<'a>(
    pod: &Pod<'a>,
    field: Field,
    demand: &str,
    faults: &mut Faults<'a>,
) {
    if pod.own().get(field).is_some() {
        return;
    }
    for container in pod.containers().filter(|it| it.get(field).is_none()) {
        faults.add(container.place, field, format_args!("{demand}, here or in the pod"));
    }
}
