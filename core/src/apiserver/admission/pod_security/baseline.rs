//! The controls of the baseline level, which forbid the known ways to a node's privileges.

use super::controls::Faults;
use super::pod::{Field, Part, Place, Pod};
use super::restricted;
use crate::document::{Decoded, Node};
use crate::path::Quoted;

pub(super) const SECCOMP_TYPE: Field = "securityContext.seccompProfile.type";
pub(super) const CONFINED: &str = "must be RuntimeDefault or Localhost";

/// Those that container runtimes grant anyway, less `NET_RAW`.
const DEFAULT_CAPABILITIES: &[&str] = &[
    "AUDIT_WRITE",
    "CHOWN",
    "DAC_OVERRIDE",
    "FOWNER",
    "FSETID",
    "KILL",
    "MKNOD",
    "NET_BIND_SERVICE",
    "SETFCAP",
    "SETGID",
    "SETPCAP",
    "SETUID",
    "SYS_CHROOT",
];

/// The first version of the standard that allows this sysctl.
fn safe_since(sysctl: &str) -> Option<u8> {
    if sysctl == "kernel.shm_rmid_forced" {
        return Some(0);
    }
    match sysctl.strip_prefix("net.ipv4.")? {
        "ip_local_port_range" | "ip_unprivileged_port_start" => Some(0),
        "ping_group_range" | "tcp_syncookies" => Some(0),
        "ip_local_reserved_ports" => Some(27),
        "tcp_keepalive_time" | "tcp_keepalive_intvl" | "tcp_keepalive_probes" => Some(29),
        "tcp_fin_timeout" => Some(29),
        "tcp_rmem" | "tcp_wmem" => Some(32),
        "tcp_slow_start_after_idle" | "tcp_notsent_lowat" => Some(37),
        _ => None,
    }
}

pub(super) fn app_armor<'a>(pod: &Pod<'a>, faults: &mut Faults<'a>) {
    forbid_unconfined(pod, "securityContext.appArmorProfile.type", faults);
    for annotation in pod.annotations {
        let profile = annotation.value.as_str().unwrap_or_default();
        if annotation.key.starts_with("container.apparmor.security.beta.kubernetes.io/")
            && !(profile.is_empty() || names_a_profile(profile))
        {
            faults.add(Place::Annotation(annotation.key), "", ANNOTATED_PROFILE);
        }
    }
}

pub(super) fn seccomp<'a>(pod: &Pod<'a>, faults: &mut Faults<'a>) {
    forbid_unconfined(pod, SECCOMP_TYPE, faults);
}

/// Before v1.19 there was no field.
pub(super) fn seccomp_annotations<'a>(pod: &Pod<'a>, faults: &mut Faults<'a>) {
    let for_container = |container: Part<'_>| {
        format!("container.seccomp.security.alpha.kubernetes.io/{}", container.fields.text("name"))
    };
    let for_pod = "seccomp.security.alpha.kubernetes.io/pod".to_owned();
    let mut annotations = pod.annotations.lookup();
    for key in [for_pod].into_iter().chain(pod.containers().map(for_container)) {
        let Some(position) = annotations.position(&key) else { continue };
        let annotation = pod.annotations[position];
        let profile = annotation.value.as_str().unwrap_or_default();
        if profile != "docker/default" && !names_a_profile(profile) {
            faults.add(Place::Annotation(annotation.key), "", ANNOTATED_PROFILE);
        }
    }
}

const ANNOTATED_PROFILE: &str = "must be runtime/default or start with localhost/";

fn names_a_profile(annotation: &str) -> bool {
    annotation == "runtime/default" || annotation.starts_with("localhost/")
}

fn forbid_unconfined<'a>(pod: &Pod<'a>, field: Field, faults: &mut Faults<'a>) {
    for part in pod.own_and_containers() {
        if part.text(field).is_some_and(|it| !matches!(it, "RuntimeDefault" | "Localhost")) {
            faults.add(part.place, field, CONFINED);
        }
    }
}

pub(super) fn capabilities<'a>(pod: &Pod<'a>, faults: &mut Faults<'a>) {
    forbid_added_capabilities(pod, DEFAULT_CAPABILITIES, faults);
}

pub(super) fn forbid_added_capabilities<'a>(
    pod: &Pod<'a>,
    allowed: &[&str],
    faults: &mut Faults<'a>,
) {
    const ADDED: Field = "securityContext.capabilities.add";
    for container in pod.containers() {
        let added = container.items(ADDED).iter().filter_map(|name| name.as_str());
        for name in added.filter(|name| !allowed.contains(name)) {
            faults.add(container.place, ADDED, format_args!("may not hold {}", Quoted(name)));
        }
    }
}

pub(super) fn host_namespaces<'a>(pod: &Pod<'a>, faults: &mut Faults<'a>) {
    for field in ["hostNetwork", "hostPID", "hostIPC"] {
        if pod.own().flag(field) == Some(true) {
            faults.add(Place::Spec, field, "may not be true");
        }
    }
}

pub(super) fn host_paths<'a>(pod: &Pod<'a>, faults: &mut Faults<'a>) {
    for volume in pod.volumes().filter(|volume| volume.get("hostPath").is_some()) {
        faults.add(volume.place, "hostPath", "may not be used");
    }
}

pub(super) fn host_ports<'a>(pod: &Pod<'a>, faults: &mut Faults<'a>) {
    for container in pod.containers() {
        let ports = container.fields.objects("ports").map(|port| port.number("hostPort"));
        for port in ports.filter(|&port| port != 0) {
            faults.add(container.place, "ports", format_args!("may not have the hostPort {port}"));
        }
    }
}

/// The kubelet would send requests to that host, from the node.
pub(super) fn probe_hosts<'a>(pod: &Pod<'a>, faults: &mut Faults<'a>) {
    const HANDLERS: [Field; 5] = [
        "livenessProbe",
        "readinessProbe",
        "startupProbe",
        "lifecycle.postStart",
        "lifecycle.preStop",
    ];
    for container in pod.containers() {
        for field in HANDLERS {
            let Some(handler) = container.get(field).and_then(Node::as_map) else { continue };
            let hosts = ["httpGet", "tcpSocket"].map(|action| handler.part(&[action]).text("host"));
            for host in hosts.into_iter().filter(|host| !host.is_empty()) {
                let demand = format!("may not name the host {}", Quoted(host));
                faults.add(container.place, field, demand);
            }
        }
    }
}

pub(super) fn privileged<'a>(pod: &Pod<'a>, faults: &mut Faults<'a>) {
    const PRIVILEGED: Field = "securityContext.privileged";
    for container in pod.containers().filter(|it| it.flag(PRIVILEGED) == Some(true)) {
        faults.add(container.place, PRIVILEGED, "may not be true");
    }
}

pub(super) fn proc_mount<'a>(pod: &Pod<'a>, faults: &mut Faults<'a>) {
    if !pod.is_excused_by_user_namespace {
        restricted::proc_mount(pod, faults);
    }
}

pub(super) fn se_linux<'a>(pod: &Pod<'a>, faults: &mut Faults<'a>) {
    const TYPE: Field = "securityContext.seLinuxOptions.type";
    for part in pod.own_and_containers() {
        match part.text(TYPE).unwrap_or_default() {
            "" | "container_t" | "container_init_t" | "container_kvm_t" => {}
            "container_engine_t" if pod.version >= 31 => {}
            other => faults.add(part.place, TYPE, format_args!("may not be {}", Quoted(other))),
        }
        for field in ["securityContext.seLinuxOptions.user", "securityContext.seLinuxOptions.role"]
        {
            if part.text(field).is_some_and(|text| !text.is_empty()) {
                faults.add(part.place, field, "must be left out");
            }
        }
    }
}

pub(super) fn sysctls<'a>(pod: &Pod<'a>, faults: &mut Faults<'a>) {
    const SYSCTLS: Field = "securityContext.sysctls";
    let names = pod.own().items(SYSCTLS).iter().filter_map(|sysctl| sysctl.get("name")?.as_str());
    for name in names.filter(|name| safe_since(name).is_none_or(|since| since > pod.version)) {
        faults.add(Place::Spec, SYSCTLS, format_args!("may not hold {}", Quoted(name)));
    }
}

pub(super) fn host_process<'a>(pod: &Pod<'a>, faults: &mut Faults<'a>) {
    const HOST_PROCESS: Field = "securityContext.windowsOptions.hostProcess";
    for part in pod.own_and_containers().filter(|it| it.flag(HOST_PROCESS) == Some(true)) {
        faults.add(part.place, HOST_PROCESS, "may not be true");
    }
}
