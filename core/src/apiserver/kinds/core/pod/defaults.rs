//! The rules for pods and their templates.

use std::collections::BTreeMap;

use crate::document::{Arena, Decoded, Map};
use crate::quantity::Amount;

/// The deprecated field mirrors its successor, and fills it when that is unset.
pub(super) fn service_account<'a>(arena: &'a Arena, spec: Map<'a>) -> Map<'a> {
    let name = spec.get("serviceAccountName").or_else(|| spec.get("serviceAccount"));
    spec.set(arena, "serviceAccountName", name).set(arena, "serviceAccount", name)
}

pub(super) fn volume<'a>(arena: &'a Arena, volume: Map<'a>) -> Map<'a> {
    let has_source = volume.iter().any(|member| member.key != "name");
    if has_source { volume } else { volume.with(arena, "emptyDir", Map::EMPTY) }
}

/// What a Pod gets and a pod template does not.
pub(super) fn pod<'a>(arena: &'a Arena, pod: Map<'a>) -> Map<'a> {
    pod.edit(arena, &["spec"], |mut spec| {
        let on_host = spec.get("hostNetwork").is_some();
        for list in ["containers", "initContainers"] {
            spec = spec.edit_each(arena, list, |container| {
                let container = if on_host { host_ports(arena, container) } else { container };
                let limits = container.part(&["resources", "limits"]);
                container
                    .edit(arena, &["resources", "requests"], |it| it.filled_from(arena, limits))
            });
        }
        if spec.number("terminationGracePeriodSeconds") < 0 {
            spec = spec.with(arena, "terminationGracePeriodSeconds", 1);
        }
        spec.edit(arena, &["resources"], |resources| pod_resources(arena, spec, resources))
    })
}

fn host_ports<'a>(arena: &'a Arena, container: Map<'a>) -> Map<'a> {
    container.edit_each(arena, "ports", |port| match port.number("containerPort") {
        0 => port,
        number => port.or_set(arena, "hostPort", number),
    })
}

/// Pod-level resources that are partly given are completed from what the containers need.
fn pod_resources<'a>(arena: &'a Arena, spec: Map<'a>, resources: Map<'a>) -> Map<'a> {
    let is_huge = |name: &str| name.starts_with("hugepages-");
    let is_shared = |name: &str| matches!(name, "cpu" | "memory");
    if resources.get("limits").or(resources.get("requests")).is_none() {
        return resources;
    }
    let mut requested = resources.part(&["requests"]).lookup();
    let huge = peaks(arena, spec, "limits", |name| is_huge(name) && requested.get(name).is_none());
    let resources = resources.edit(arena, &["limits"], |limits| limits.filled_from(arena, huge));
    let Some(limits) = resources.get_map("limits") else { return resources };
    let needed = peaks(arena, spec, "requests", is_shared);
    let limits = arena.map(limits.into_iter().filter(|it| is_shared(it.key) || is_huge(it.key)));
    resources
        .edit(arena, &["requests"], |it| it.filled_from(arena, needed).filled_from(arena, limits))
}

/// One resource over a pod's life. Sidecars run beside all that start after them.
#[derive(Default)]
struct Usage {
    running: Amount,
    sidecars: Amount,
    starting: Amount,
}

/// The most of each wanted resource that the containers request, or may use, at one time.
pub(super) fn peaks<'a>(
    arena: &'a Arena,
    spec: Map<'a>,
    side: &str,
    mut is_wanted: impl FnMut(&str) -> bool,
) -> Map<'a> {
    let mut usages: BTreeMap<&str, Usage> = BTreeMap::new();
    let main = spec.objects("containers").map(|container| (container, false));
    for (container, is_init) in main.chain(spec.objects("initContainers").map(|it| (it, true))) {
        let is_sidecar = is_init && container.text("restartPolicy") == "Always";
        for member in container.part(&["resources", side]).iter().filter(|it| is_wanted(it.key)) {
            let amount = member.value.as_str().and_then(Amount::parse).unwrap_or_default();
            let usage = usages.entry(member.key).or_default();
            if is_sidecar {
                usage.sidecars = usage.sidecars.plus(&amount);
            }
            if is_sidecar || !is_init {
                usage.running = usage.running.plus(&amount);
            } else {
                usage.starting = usage.starting.larger(&amount.plus(&usage.sidecars));
            }
        }
    }
    let peak = |usage: &Usage| arena.str(&usage.running.larger(&usage.starting).text());
    arena.map(usages.iter().map(|(&name, usage)| (name, peak(usage))))
}
