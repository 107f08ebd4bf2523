//! PodResizeValidator and NodeDeclaredFeatureValidator: a Pod is resized only if its Node can do it.

use serde_json::json;

use super::kinds::{NODE, POD};
use super::places::in_spec;
use super::resources::{Requirements, amounts};
use super::{Admission, Presence};
use crate::document::{Decoded, Map};
use crate::error::{Error, Result};
use crate::path::{Printable, Quoted};
use crate::quantity::Amount;

/// Some resizes need a feature that the Node's kubelet must have declared.
pub(super) fn check_features(admission: &mut Admission<'_>) -> Result<()> {
    let Some(old) = resized_spec(admission) else { return Ok(()) };
    let spec = admission.object.part(&["spec"]);
    let mut starters = old.objects("initContainers").zip(spec.objects("initContainers"));
    let feature = if old.get("resources") != spec.get("resources") {
        "InPlacePodLevelResourcesVerticalScaling"
    } else if starters.any(|(old, new)| old.text("restartPolicy") != "Always" && old != new) {
        "InPlacePodVerticalScalingInitContainers"
    } else {
        return Ok(());
    };
    let Some(node) = node_of(admission)? else { return Ok(()) };
    if node.part(&["status"]).items("declaredFeatures").contains(&feature.into()) {
        return Ok(());
    }
    let why = format!("this resize needs {feature}, which the Pod's Node does not declare");
    Err(admission.forbidden(in_spec(&["nodeName"]), why))
}

pub(super) fn check_node(admission: &mut Admission<'_>) -> Result<()> {
    if resized_spec(admission).is_none() {
        return Ok(());
    }
    let Some(node) = node_of(admission)? else { return Ok(()) };
    let system = node.part(&["metadata", "labels"]).get_str("kubernetes.io/os");
    if let Some(system) = system.filter(|&system| system != "linux") {
        let why = format!("only a Linux Node resizes Pods, and this one runs {}", Quoted(system));
        return Err(refusal(admission, "UnsupportedPlatform", &why));
    }
    let spec = admission.object.part(&["spec"]);
    let requests = Requirements::of_pod(admission.arena, spec, |_| true).requests;
    let overhead = amounts(spec.part(&["overhead"]));
    let allocatable = amounts(node.part(&["status", "allocatable"]));
    for name in ["cpu", "memory"] {
        let parts = requests.get(name).into_iter().chain(overhead.get(name));
        let wanted = parts.fold(Amount::default(), |sum, part| sum.plus(part));
        let most = allocatable.get(name).cloned().unwrap_or_default();
        if wanted.nanos() > most.nanos() {
            let why = format!(
                "the Pod would request {} of {name}, and its Node has {}",
                wanted.text(),
                most.text()
            );
            return Err(refusal(admission, "NodeCapacity", &why));
        }
    }
    Ok(())
}

/// The old spec, if this resizes a Pod that has a Node.
fn resized_spec<'a>(admission: &Admission<'a>) -> Option<Map<'a>> {
    let pod = admission.object;
    if admission.subresource != "resize"
        || !admission.is_for(POD)
        || pod.part(&["spec"]).text("nodeName").is_empty()
    {
        return None;
    }
    let generation = |pod: Map<'_>| pod.part(&["metadata"]).number("generation");
    admission
        .old_object()
        .filter(|&old| generation(old) != generation(pod))
        .map(|old| old.part(&["spec"]))
}

/// `None` when it is unknown.
fn node_of<'a>(admission: &mut Admission<'a>) -> Result<Option<Map<'a>>> {
    let name = admission.object.part(&["spec"]).text("nodeName");
    match admission.get(NODE, "", name) {
        Presence::Found(node) => Ok(Some(node)),
        Presence::Unknown => Ok(None),
        Presence::Absent => Err(admission
            .forbidden(in_spec(&["nodeName"]), format_args!("node {} not found", Quoted(name)))),
    }
}

/// An autoscaler reads the cause, and evicts the Pod instead.
fn refusal(admission: &Admission<'_>, cause: &str, why: &str) -> Error {
    let error = admission.forbidden(in_spec(&["nodeName"]), Printable(why));
    let mut status = error.status().cloned().unwrap_or_default();
    status["details"]["causes"] = json!([{"reason": cause}]);
    error.with_status(status)
}
