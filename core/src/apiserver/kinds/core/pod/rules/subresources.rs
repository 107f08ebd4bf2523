//! Writes to a Pod's `ephemeralcontainers` and `resize` subresources.

use super::super::prepare::qos_class;
use super::annotations::MIRROR;
use super::containers::restarts_on_resize;
use super::{metadata_and_spec, os_name};
use crate::document::hash::HashMap;
use crate::document::{Node, is_zero};
use crate::error::Reason;
use crate::validation::{Field, Gate};

const ONLY_CPU_AND_MEMORY: &str =
    "only the cpu and memory of containers and sidecars can be resized";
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
    if has_own || spec.get("resources").previous().is_set() {
        resized(spec.get("resources"), &mut frozen);
    }
    for container in spec.get("containers").items() {
        resized_container(container, spec, &mut frozen);
    }
    for container in spec.get("initContainers").items() {
        resized_init_container(container, spec, &mut frozen);
    }
    spec.refuse_changes(Reason::Forbidden, &frozen, ONLY_CPU_AND_MEMORY);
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

fn resized_init_container<'a>(container: Field<'a>, spec: Field<'a>, frozen: &mut Vec<Field<'a>>) {
    let is_sidecar = container.get("restartPolicy").text() == "Always";
    if !is_sidecar && !spec.is_enabled(Gate::InPlacePodVerticalScalingInitContainers) {
        return frozen.extend(container.changes(&[]));
    }
    if !spec.is_since(36) {
        return resized_container(container, spec, frozen);
    }
    // From 1.36 the server names the init container, and not the whole spec.
    let mut own = Vec::new();
    resized_container(container, container, &mut own);
    container.refuse_changes(Reason::Forbidden, &own, ONLY_CPU_AND_MEMORY);
    if !is_sidecar && container.is_changed() && restarts_on_resize(container).next().is_some() {
        container.forbidden("only a sidecar can be restarted for a resize");
    }
}

fn resized_container<'a>(container: Field<'a>, blamed: Field<'a>, frozen: &mut Vec<Field<'a>>) {
    frozen.extend(container.changes(&["resources"]));
    resized(container.get("resources"), frozen);
    let claims = container.at(&["resources", "claims"]);
    // Before 1.37 the server loses the claims as it compares, so that they look changed.
    if !is_zero(claims.old) && !claims.is_since(37) {
        claims.reported_on(blamed).forbidden("a container with claims cannot be resized");
    }
}

/// Adds the changes that no resize can make to `frozen`.
fn resized<'a>(resources: Field<'a>, frozen: &mut Vec<Field<'a>>) {
    for side in SIDES.map(|key| resources.get(key)) {
        for (_, removed) in side.removed_entries() {
            removed.unnamed().forbidden("resources cannot be removed");
        }
        // Before 1.35 the server does not look at a list that the write adds.
        if side.old != Node::Null || side.is_since(35) {
            frozen.extend(side.changes(&["cpu", "memory"]));
        }
    }
    if resources.is_since(37) {
        frozen.extend(resources.get("claims").changes(&[]));
    }
}
