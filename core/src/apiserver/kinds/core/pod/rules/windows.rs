//! What depends on a pod's operating system.

use super::all_containers;
use crate::document::Node;
use crate::validation::{Field, formats};

const LINUX_IN_SPEC: [&str; 4] = ["hostUsers", "hostPID", "hostIPC", "shareProcessNamespace"];
/// Of a pod's or a container's security context.
const LINUX_IN_CONTEXT: [&str; 16] = [
    "allowPrivilegeEscalation",
    "appArmorProfile",
    "capabilities",
    "fsGroup",
    "fsGroupChangePolicy",
    "privileged",
    "procMount",
    "readOnlyRootFilesystem",
    "runAsGroup",
    "runAsUser",
    "seLinuxChangePolicy",
    "seLinuxOptions",
    "seccompProfile",
    "supplementalGroups",
    "supplementalGroupsPolicy",
    "sysctls",
];

pub(super) fn os(os: Field<'_>, spec: Field<'_>) {
    let name = os.get("name").required().unnamed().one_of(&["linux", "windows"]).text();
    let (in_spec, in_context): (&[&str], &[&str]) = match name {
        "linux" => (&[], &["windowsOptions"]),
        "windows" => (&LINUX_IN_SPEC, &LINUX_IN_CONTEXT),
        _ => return,
    };
    if name == "windows" {
        let groups = spec.at(&["securityContext", "supplementalGroups"]).or_empty_list();
        groups.not_allowed("cannot be set for a windows pod");
    }
    let contexts =
        all_containers(spec).chain([spec]).map(|it| (it.get("securityContext"), in_context));
    for (holder, foreign) in contexts.chain([(spec, in_spec)]) {
        for (_, field) in holder.members().filter(|(key, _)| foreign.contains(key)) {
            field.not_allowed(format_args!("cannot be set for a {name} pod"));
        }
    }
}

/// All containers are host processes, on the host's network, or none is.
pub(super) fn host_processes(spec: Field<'_>) {
    const KEYS: [&str; 3] = ["securityContext", "windowsOptions", "hostProcess"];
    let setting = |holder: Field<'_>| holder.map().get_at(&KEYS).and_then(Node::as_bool);
    let mut any = false;
    let mut all = true;
    let of_pod = setting(spec);
    for container in all_containers(spec) {
        let own = setting(container);
        if own.zip(of_pod).is_some_and(|(own, of_pod)| own != of_pod) {
            container.at(&KEYS).invalid("must be the same as the pod's hostProcess");
        }
        let is_host_process = own.or(of_pod) == Some(true);
        any |= is_host_process;
        all &= is_host_process;
    }
    if any {
        spec.holding("").must(all, "if any container is a hostProcess, all must be");
        let network = spec.get("hostNetwork");
        network.must(network.is_true(), "must be true if any container is a hostProcess");
    }
}

pub(super) fn options(options: Field<'_>) {
    options.get("gmsaCredentialSpecName").format(formats::dns_subdomain);
    options.get("gmsaCredentialSpec").format(|text| {
        formats::expect(
            (1..=64 << 10).contains(&text.len()),
            "must be neither empty nor over 64 KiB",
        )
    });
    options.get("runAsUserName").format(user_name);
}

/// `user` or `domain\user`.
fn user_name(text: &str) -> Result<(), &'static str> {
    let (domain, user) =
        text.split_once('\\').map_or((None, text), |(domain, user)| (Some(domain), user));
    formats::expect(
        !text.contains(|c: char| c.is_ascii_control()),
        "cannot contain control characters",
    )?;
    formats::expect(domain.is_none_or(is_domain), "the domain must be a NetBIOS or DNS name")?;
    formats::expect(
        user.len() <= 104 && !user.trim_matches(['.', ' ']).is_empty(),
        "the user must have 1 to 104 characters, and not only periods and spaces",
    )?;
    formats::expect(
        !user.contains(|c| r#""/\:;|=,+*?<>@[]"#.contains(c)),
        r#"the user cannot contain any of "/\:;|=,+*?<>@[]"#,
    )
}

fn is_domain(text: &str) -> bool {
    let is_net_bios = (1..=15).contains(&text.chars().count())
        && !text.starts_with('.')
        && !text.contains(|c| r#"/:*?"<>|"#.contains(c));
    let is_label = |label: &str| {
        label.len() <= 63 && formats::is_word(label, |byte| byte.is_ascii_alphanumeric(), b"-")
    };
    is_net_bios || (text.len() < 256 && text.split('.').all(is_label))
}
