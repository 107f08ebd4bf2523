//! Writes to a Pod's `ephemeralcontainers` and `resize` subresources.

use super::super::ContainerList;
use super::super::prepare::qos_class;
use super::annotations::MIRROR;
use super::{metadata_and_spec, os_name};
use crate::document::hash::HashMap;
use crate::document::{Node, is_zero};
use crate::error::Reason;
use crate::validation::{Field, Gate};

const SIDES: [&str; 2] = ["requests", "limits"];

fn is_static(pod: Field<'_>) -> bool {
    pod.at(&["metadata", "annotations", MIRROR]).is_set()
}

pub(crate) fn ephemeral_containers(pod: Field<'_>) {
    if is_static(pod) {
        return pod
            .reported_without_name()
            .forbidden("static pods do not support ephemeral containers");
    }
    metadata_and_spec(pod);
    let list = pod.at(&["spec", "ephemeralContainers"]);
    let by_name: HashMap<_, _> = list.items().map(|it| (it.get("name").text(), it)).collect();
    for old in list.previous().items() {
        match by_name.get(old.get("name").text()) {
            Some(new) => {
                let changes = new.replacing(old.value).changes(&[]);
                list.refuse_changes(
                    Reason::Forbidden,
                    &changes,
                    "an ephemeral container may not be changed",
                );
            }
            None => old.unnamed().forbidden("an ephemeral container may not be removed"),
        }
    }
}

pub(crate) fn resize(pod: Field<'_>) {
    let spec = pod.get("spec");
    let has_own = SIDES.iter().any(|side| spec.at(&["resources", side]).is_set());
    let resizes_own = pod.is_enabled(Gate::InPlacePodLevelResourcesVerticalScaling);
    if (has_own && !resizes_own) || is_static(pod) || os_name(spec) == "windows" {
        let rule = "static pods, windows pods and pods with pod-level resources cannot be resized";
        return pod.reported_without_name().forbidden(rule);
    }
    metadata_and_spec(pod);
    let status = pod.previous().get("status");
    let release = pod.context().schema.release();
    let class =
        status.get("qosClass").value.as_str().unwrap_or(qos_class(release, spec.previous().map()));
    spec.holding(class)
        .must(class == qos_class(release, spec.map()), "resizing may not change the QOS class");
    let running =
        status.get("containerStatuses").items().find(|it| it.at(&["state", "running"]).is_set());
    if running.is_some_and(|container| !container.get("resources").is_set()) {
        spec.forbidden("Pod running on node without support for resize");
    }
    let lists = ["containers", "initContainers"].map(|key| spec.get(key));
    if !spec.passes(|_| lists.into_iter().for_each(same_containers)) {
        return;
    }
    let mut frozen = Vec::new();
    for list in [ContainerList::Main, ContainerList::Init] {
        for container in spec.get(list.key()).items() {
            let is_resizable = list == ContainerList::Main
                || container.get("restartPolicy").text() == "Always"
                || pod.is_enabled(Gate::InPlacePodVerticalScalingInitContainers);
            frozen.extend(container.changes(if is_resizable { &["resources"] } else { &[] }));
            if is_resizable {
                resized(container.get("resources"), spec, &mut frozen);
            }
        }
    }
    let rule = "only the cpu and memory of containers and sidecars can be resized";
    spec.refuse_changes(Reason::Forbidden, &frozen, rule);
}

fn same_containers(list: Field<'_>) {
    if list.list().len() != list.previous().list().len() {
        return list.forbidden("containers may not be added or removed on resize");
    }
    for name in list.items().map(|container| container.get("name")).filter(|name| name.is_changed())
    {
        name.forbidden("containers may not be renamed or reordered on resize");
    }
}

/// Adds the changes that no resize can make to `frozen`.
fn resized<'a>(resources: Field<'a>, spec: Field<'a>, frozen: &mut Vec<Field<'a>>) {
    for side in
        SIDES.map(|key| resources.get(key)).into_iter().filter(|side| side.old != Node::Null)
    {
        for (_, removed) in side.removed_entries() {
            removed.unnamed().forbidden("resources cannot be removed");
        }
        frozen.extend(side.changes(&["cpu", "memory"]));
    }
    // Before 1.37 `dropCPUMemoryResourcesFromContainer` loses the claims, which then look changed.
    if !is_zero(resources.get("claims").old) && !spec.is_since(37) {
        resources
            .get("claims")
            .reported_on(spec)
            .forbidden("a container with claims cannot be resized");
    }
}
