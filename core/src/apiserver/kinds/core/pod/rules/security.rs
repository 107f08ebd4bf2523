//! Security contexts and the host's namespaces. A cluster is taken to allow privileged containers.

use super::{all_containers, descending_path, windows};
use crate::document::Node;
use crate::document::hash::HashSet;
use crate::validation::enums::core::{
    APP_ARMOR_PROFILE_TYPE, POD_FS_GROUP_CHANGE_POLICY, PROC_MOUNT_TYPE, SECCOMP_PROFILE_TYPE,
    SUPPLEMENTAL_GROUPS_POLICY,
};
use crate::validation::{Field, Gate, formats};

const FALSE: Node<'_> = Node::Bool(false);
const ONLY_LOCALHOST: &str = "can only be set when the type is Localhost";

/// The `kernel` parameters that belong to the IPC namespace.
const IPC_PARAMETERS: [&str; 10] = [
    "sem",
    "shm",
    "shmall",
    "shmmax",
    "shmmni",
    "shm_rmid_forced",
    "msg",
    "msgmax",
    "msgmnb",
    "msgmni",
];

pub(super) fn pod(spec: Field<'_>) {
    let context = spec.get("securityContext");
    members(context);
    if context.optional("sysctls").is_some() {
        spec.ratcheted(host_sysctls);
    }
    if spec.get("hostPID").is_true() {
        let mut shared = spec.get("shareProcessNamespace");
        if !spec.is_since(37) {
            // That is where the server's internal type had it.
            shared = shared.renamed("securityContext.shareProcessNamespace");
        }
        shared.must(!shared.is_true(), "shareProcessNamespace and hostPID cannot both be enabled");
    }
    if spec.get("hostUsers").value == FALSE {
        const WHY: &str = "when `hostUsers` is false";
        // The server names two of these as Go does.
        for (key, name) in
            [("hostNetwork", "hostNetwork"), ("hostPID", "HostPID"), ("hostIPC", "HostIPC")]
        {
            let is_allowed =
                key == "hostNetwork" && spec.is_enabled(Gate::UserNamespacesHostNetworkSupport);
            if !is_allowed {
                spec.get(key).renamed(name).not_allowed(WHY);
            }
        }
        spec.ratcheted(|spec| {
            if spec.get("hostUsers").value == FALSE && spec.is_since(34) {
                all_containers(spec).for_each(|it| it.get("volumeDevices").not_allowed(WHY));
            }
        });
    }
}

pub(super) fn container(context: Field<'_>, spec: Field<'_>) {
    members(context);
    if let Some(mount) = context.optional("procMount") {
        mount.in_enum(PROC_MOUNT_TYPE).must(
            mount.text() != "Unmasked" || spec.get("hostUsers").value == FALSE,
            "`hostUsers` must be false to use `Unmasked`",
        );
    }
    let escalation = context.get("allowPrivilegeEscalation");
    if escalation.value == FALSE {
        // From 1.37 a pod that has this contradiction may keep it.
        let is_spared = || {
            spec.is_since(37)
                && all_containers(spec.previous())
                    .any(|it| is_confined_admin(it.get("securityContext")))
        };
        let is_admin = is_confined_admin(context) && !is_spared();
        escalation.unnamed().must(
            !is_admin && !context.get("privileged").is_true(),
            "allowPrivilegeEscalation cannot be false with `privileged` or the capability CAP_SYS_ADMIN",
        );
    }
}

fn is_confined_admin(context: Field<'_>) -> bool {
    context.get("allowPrivilegeEscalation").value == FALSE
        && context.at(&["capabilities", "add"]).has("CAP_SYS_ADMIN")
}

/// The fields of either kind of security context that stand alone.
fn members(context: Field<'_>) {
    for (key, field) in context.members() {
        match key {
            "runAsUser" | "runAsGroup" | "fsGroup" => unix_id(field),
            "supplementalGroups" => field.items().for_each(unix_id),
            "fsGroupChangePolicy" => {
                field.in_enum(POD_FS_GROUP_CHANGE_POLICY);
            }
            "supplementalGroupsPolicy" => {
                field.in_enum(SUPPLEMENTAL_GROUPS_POLICY);
            }
            "seLinuxChangePolicy"
                if field.is_enabled(Gate::SELinuxMount) || !field.old.is_null() =>
            {
                field.one_of(&["MountOption", "Recursive"]);
            }
            "seLinuxChangePolicy" => {
                field.one_of(&["Recursive"]);
            }
            "seccompProfile" => seccomp(field),
            "appArmorProfile" => app_armor(field),
            "windowsOptions" => windows::options(field),
            "sysctls" => {
                let mut names = HashSet::default();
                for name in field.items().map(|sysctl| sysctl.get("name")) {
                    if name.passes(|name| name.required().format(sysctl_name)) {
                        name.unique(&mut names);
                    }
                }
            }
            _ => {}
        }
    }
}

pub(super) fn unix_id(id: Field<'_>) {
    id.between(0, i32::MAX.into());
}

fn seccomp(profile: Field<'_>) {
    let path = profile.get("localhostProfile");
    match profile.get("type").required().in_enum(SECCOMP_PROFILE_TYPE).text() {
        "Localhost" if !path.is_set() => path.missing("must be set when the type is Localhost"),
        "Localhost" => {
            path.format(descending_path);
        }
        _ => {
            path.must(!path.is_set(), ONLY_LOCALHOST);
        }
    }
}

fn app_armor(profile: Field<'_>) {
    let name = profile.get("localhostProfile");
    match profile.get("type").required().in_enum(APP_ARMOR_PROFILE_TYPE).text() {
        "Localhost" => {
            let is_trimmed = name.text().trim() == name.text();
            name.required().max_bytes(4095).must(is_trimmed, "must not be padded with whitespace");
        }
        "RuntimeDefault" | "Unconfined" => {
            name.must(!name.is_set(), ONLY_LOCALHOST);
        }
        _ => {}
    }
}

fn sysctl_name(text: &str) -> Result<(), &'static str> {
    let is_segment = |part| formats::is_word(part, formats::is_lower_alphanumeric, b"-_");
    formats::expect(
        text.len() <= 253 && text.split(['.', '/']).all(is_segment),
        "must have at most 253 characters, in parts of a-z, 0-9, '-' and '_' joined by '.' or '/'",
    )
}

/// A pod that shares a namespace with its host may not set that namespace's parameters.
fn host_sysctls(spec: Field<'_>) {
    for name in spec.at(&["securityContext", "sysctls"]).items().map(|sysctl| sysctl.get("name")) {
        let text = name.text().split('*').next().unwrap_or_default();
        // The first separator is the one in use.
        let separator = text.chars().find(|c| matches!(c, '.' | '/')).unwrap_or('.');
        let parts: Vec<_> = text.splitn(3, separator).collect();
        let shared = match parts[..] {
            ["net", _, ..] => "hostNetwork",
            ["fs", "mqueue", _] => "hostIPC",
            ["kernel", parameter] if IPC_PARAMETERS.contains(&parameter) => "hostIPC",
            _ => continue,
        };
        if spec.get(shared).is_true() {
            name.invalid(format_args!("may not be specified when '{shared}' is true"));
        }
    }
}
