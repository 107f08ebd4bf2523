//! The rules for pods and their templates.

use crate::document::{Arena, Map, Node};
use crate::server::stored::edit::Decoded;
use crate::server::stored::quantity::Amount;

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

/// With pod-level limits, requests default to what the containers need, or else to the limits.
fn pod_resources<'a>(arena: &'a Arena, spec: Map<'a>, resources: Map<'a>) -> Map<'a> {
    let Some(limits) = resources.get_map("limits") else { return resources };
    let needed = ["cpu", "memory"]
        .into_iter()
        .filter_map(|name| Some((name, arena.str(&peak_request(spec, name)?.text()))));
    let pod_level = limits.into_iter().filter(|limit| {
        matches!(limit.key, "cpu" | "memory") || limit.key.starts_with("hugepages-")
    });
    resources.edit(arena, &["requests"], |requests| {
        requests.filled_from(arena, arena.map(needed)).filled_from(arena, arena.map(pod_level))
    })
}

/// The most that the pod's containers request at one time. Sidecars run beside all that follow.
fn peak_request(spec: Map<'_>, resource: &str) -> Option<Amount> {
    let request = |container: Map<'_>| {
        container
            .get_at(&["resources", "requests", resource])
            .and_then(Node::as_str)
            .and_then(Amount::parse)
    };
    let add =
        |a: Option<Amount>, b: Option<Amount>| a.into_iter().chain(b).reduce(|a, b| a.plus(&b));
    let larger = |a: Option<Amount>, b: Option<Amount>| {
        if b.as_ref().map(Amount::nanos) > a.as_ref().map(Amount::nanos) { b } else { a }
    };
    let mut running = spec.objects("containers").map(request).fold(None, add);
    let (mut sidecars, mut starting) = (None, None);
    for container in spec.objects("initContainers") {
        let now = if container.text("restartPolicy") == "Always" {
            running = add(running, request(container));
            sidecars = add(sidecars, request(container));
            sidecars.clone()
        } else {
            add(request(container), sidecars.clone())
        };
        starting = larger(starting, now);
    }
    larger(running, starting)
}
