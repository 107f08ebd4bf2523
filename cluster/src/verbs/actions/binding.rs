//! A Binding gives a Pod its node, as a scheduler does.

use kubepatch::internal::server::{Decoded, StatusDetails, minor_version};
use kubepatch::internal::{Arena, Map};
use serde_json::json;

use super::{Asked, done, with_pod_condition};
use crate::registry::Target;
use crate::state::State;
use crate::status::{Result, Status};
use crate::verbs::Run;

pub(super) fn bind(state: &mut State, asked: Asked<'_>) -> Result<String> {
    let Asked { body: binding, routed, run, .. } = asked;
    if !routed.target.subresource.is_empty() {
        asked.check_name_is_that_of_url()?;
    }
    let node = node_name(binding.part(&["target"]))?;
    let served = &state.registry.builtin("pods");
    let name = asked.metadata("name");
    let stored = state.existing(Target { served, name, subresource: "", ..routed.target })?;
    let arena = &Arena::for_text(stored.text.len());
    let mut pod = stored.object(arena);
    check_unbound(pod, binding)?;

    pod = pod.with_at(arena, &["spec", "nodeName"], node);
    pod = with_metadata_of(arena, pod, binding, "annotations");
    if minor_version(&served.schema) >= 35 {
        pod = with_metadata_of(arena, pod, binding, "labels");
        pod = pod.without_at(arena, &["status", "nominatedNodeName"]);
    }
    let now = arena.str(&routed.exchange.timestamp());
    pod = with_pod_condition(arena, pod, arena.map([("type", "PodScheduled")]), now);
    // No update may set the node, so this passes none of an update's stages, and nobody owns it.
    if run == Run::Real {
        state.store.put(state.store.next(arena, &served.collection, pod));
    }
    Ok(done())
}

/// A server does not class these errors, so they come as 500.
fn node_name(target: Map<'_>) -> Result<&str> {
    let problem = match (target.text("kind"), target.text("name")) {
        ("" | "Node", "") => "target.name: Required value".to_owned(),
        ("" | "Node", name) => return Ok(name),
        (kind, _) => format!(
            "target.kind: Unsupported value: {}: supported values: \"Node\", \"<empty>\"",
            json!(kind)
        ),
    };
    Err(Status::new(500, problem).with_reason(""))
}

fn check_unbound(pod: Map<'_>, binding: Map<'_>) -> Result<()> {
    let metadata = pod.part(&["metadata"]);
    let spec = pod.part(&["spec"]);
    let name = metadata.text("name");
    let conflict = |resource: &str, why: String| {
        let message = format!("Operation cannot be fulfilled on {resource} {}: {why}", json!(name));
        let details =
            StatusDetails { name: name.into(), kind: resource.into(), ..Default::default() };
        Err(Status::new(409, message).with_details(details))
    };
    for key in ["uid", "resourceVersion"] {
        let expected = binding.part(&["metadata"]).text(key);
        if !expected.is_empty() && expected != metadata.text(key) {
            return conflict(
                "pods",
                format!("Precondition failed: its {key} is not the Binding's"),
            );
        }
    }
    let why = match spec.text("nodeName") {
        _ if metadata.get("deletionTimestamp").is_some() => {
            "is being deleted, cannot be assigned to a host".to_owned()
        }
        "" if spec.items("schedulingGates").is_empty() => return Ok(()),
        "" => "has non-empty .spec.schedulingGates".to_owned(),
        node => format!("is already assigned to node {}", json!(node)),
    };
    conflict("pods/binding", format!("pod {name} {why}"))
}

/// `key` is `labels` or `annotations`. The binding's win.
fn with_metadata_of<'a>(arena: &'a Arena, pod: Map<'a>, binding: Map<'a>, key: &'a str) -> Map<'a> {
    match binding.part(&["metadata", key]) {
        added if added.is_empty() => pod,
        added => pod.edit(arena, &["metadata", key], |own| added.filled_from(arena, own)),
    }
}
