//! The rules for pods and their templates.

use std::collections::BTreeMap;

use super::ContainerList;
use crate::document::{Arena, Decoded, Map, Node};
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
        spec
    })
}

/// Pod-level resources that are partly given are completed from what the containers need.
pub(super) fn pod_level_resources<'a>(arena: &'a Arena, pod: Map<'a>) -> Map<'a> {
    let spec = pod.part(&["spec"]);
    pod.edit(arena, &["spec", "resources"], |resources| {
        let resources = with_huge_page_limits(arena, spec, resources);
        if resources.get("limits").is_some() {
            with_requests(arena, spec, resources)
        } else {
            resources
        }
    })
}

/// `DefaultPodLevelResources`, which also completes requests without limits, and then the limits.
pub(super) fn late_pod_level_resources<'a>(arena: &'a Arena, pod: Map<'a>) -> Map<'a> {
    let spec = pod.part(&["spec"]);
    pod.edit(arena, &["spec", "resources"], |resources| {
        if resources.get("limits").or(resources.get("requests")).is_none() {
            return resources;
        }
        let resources = with_requests(arena, spec, with_huge_page_limits(arena, spec, resources));
        let lists = ["containers", "initContainers", "ephemeralContainers"];
        let mut limiting: BTreeMap<&str, usize> = BTreeMap::new();
        let containers = || lists.into_iter().flat_map(|list| spec.objects(list));
        for limit in containers().flat_map(|container| container.part(&["resources", "limits"])) {
            *limiting.entry(limit.key).or_default() += 1;
        }
        let count = containers().count();
        let is_wanted = |name: &str| is_pod_level(name) && limiting.get(name) == Some(&count);
        let mut peaks = peaks(arena, spec, "limits", is_wanted).lookup();
        let nanos = |it: Node<'_>| it.as_str().and_then(Amount::parse).map(|it| it.nanos());
        let limits = resources.part(&["requests"]).into_iter().filter_map(|request| {
            let peak = peaks.get(request.key)?;
            Some((
                request.key,
                if nanos(request.value) > nanos(peak) { request.value } else { peak },
            ))
        });
        let limits = arena.map(limits);
        resources.edit(arena, &["limits"], |given| given.filled_from(arena, limits))
    })
}

fn host_ports<'a>(arena: &'a Arena, container: Map<'a>) -> Map<'a> {
    container.edit_each(arena, "ports", |port| match port.number("containerPort") {
        0 => port,
        number => port.or_set(arena, "hostPort", number),
    })
}

fn is_huge(resource: &str) -> bool {
    resource.starts_with("hugepages-")
}

pub(super) fn is_pod_level(resource: &str) -> bool {
    matches!(resource, "cpu" | "memory") || is_huge(resource)
}

fn with_huge_page_limits<'a>(arena: &'a Arena, spec: Map<'a>, resources: Map<'a>) -> Map<'a> {
    if resources.get("limits").or(resources.get("requests")).is_none() {
        return resources;
    }
    let mut requested = resources.part(&["requests"]).lookup();
    let huge = peaks(arena, spec, "limits", |name| is_huge(name) && requested.get(name).is_none());
    resources.edit(arena, &["limits"], |limits| limits.filled_from(arena, huge))
}

/// Pod-level requests are completed from what the containers need, and then from the limits.
fn with_requests<'a>(arena: &'a Arena, spec: Map<'a>, resources: Map<'a>) -> Map<'a> {
    let needed = peaks(arena, spec, "requests", |name| is_pod_level(name) && !is_huge(name));
    let limits =
        arena.map(resources.part(&["limits"]).into_iter().filter(|it| is_pod_level(it.key)));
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
pub(crate) fn peaks<'a>(
    arena: &'a Arena,
    spec: Map<'a>,
    side: &str,
    mut is_wanted: impl FnMut(&str) -> bool,
) -> Map<'a> {
    let mut usages: BTreeMap<&str, Usage> = BTreeMap::new();
    let containers = [ContainerList::Main, ContainerList::Init]
        .into_iter()
        .flat_map(|list| spec.objects(list.key()).map(move |container| (list, container)));
    for (list, container) in containers {
        let is_sidecar = list == ContainerList::Init && container.text("restartPolicy") == "Always";
        for member in container.part(&["resources", side]).iter().filter(|it| is_wanted(it.key)) {
            let amount = member.value.as_str().and_then(Amount::parse).unwrap_or_default();
            let usage = usages.entry(member.key).or_default();
            if is_sidecar {
                usage.sidecars = usage.sidecars.plus(&amount);
            }
            if is_sidecar || list == ContainerList::Main {
                usage.running = usage.running.plus(&amount);
            } else {
                usage.starting = usage.starting.larger(&amount.plus(&usage.sidecars));
            }
        }
    }
    let peak = |usage: &Usage| arena.str(&usage.running.larger(&usage.starting).text());
    arena.map(usages.iter().map(|(&name, usage)| (name, peak(usage))))
}
