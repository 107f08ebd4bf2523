//! PodSecurity: holds Pods to the standard that their namespace's labels name.
//!
//! Tools look for the opening of these messages and for the names of the controls, so those are a
//! server's. What is said of each control is ours.

mod baseline;
mod controls;
mod labels;
mod namespace;
mod pod;
mod restricted;

use self::controls::Violations;
use self::labels::{Standard, Standards};
use self::pod::Pod;
use super::kinds::NAMESPACE;
use super::{Admission, AdmissionOperation, Presence};
use crate::document::hash::HashMap;
use crate::document::{Decoded, Map};
use crate::error::Result;
use crate::schema::Kind;

pub(super) fn validate(admission: &mut Admission<'_>) -> Result<()> {
    if admission.operation == AdmissionOperation::Delete {
        return Ok(());
    }
    match (pod_keys(admission.resource), admission.subresource) {
        (None, "") if admission.is_for(NAMESPACE) => namespace::validate(admission),
        (Some([]), "" | "ephemeralcontainers" | "resize") => validate_pod(admission),
        (Some(template), "") => {
            if let Some(standards) = standards_of_namespace(admission) {
                warn(admission, standards.warn, template);
            }
            Ok(())
        }
        _ => Ok(()),
    }
}

/// The keys below which an object of this kind has a Pod's metadata and spec.
fn pod_keys(kind: &Kind) -> Option<&'static [&'static str]> {
    let (keys, group): (&[&str], &str) = match &*kind.name {
        "Pod" => (&[], ""),
        "PodTemplate" => (&["template"], ""),
        "ReplicationController" => (&["spec", "template"], ""),
        "Deployment" | "ReplicaSet" | "StatefulSet" | "DaemonSet" => {
            (&["spec", "template"], "apps")
        }
        "Job" => (&["spec", "template"], "batch"),
        "CronJob" => (&["spec", "jobTemplate", "spec", "template"], "batch"),
        _ => return None,
    };
    (kind.group() == group).then_some(keys)
}

fn standards_of_namespace(admission: &mut Admission<'_>) -> Option<Standards> {
    let Presence::Found(namespace) = admission.own_namespace() else { return None };
    // A server refuses such a Namespace, so what the cluster's own says is unknown.
    Some(Standards::of(namespace)).filter(|standards| standards.errors.is_empty())
}

fn validate_pod(admission: &mut Admission<'_>) -> Result<()> {
    let Some(standards) = standards_of_namespace(admission) else { return Ok(()) };
    if admission.old_object().is_some_and(|old| !runs_new_image(old, admission.object)) {
        return Ok(());
    }
    if let Some(found) = violations(admission, standards.enforce, admission.object) {
        let why = format!("violates PodSecurity \"{}\": {found}", standards.enforce);
        return Err(admission.forbidden(found.first_path(&[]), why));
    }
    if standards.warn != standards.enforce {
        warn(admission, standards.warn, &[]);
    }
    Ok(())
}

fn warn(admission: &mut Admission<'_>, standard: Standard, keys: &[&str]) {
    if let Some(found) = violations(admission, standard, admission.object.part(keys)) {
        let message = format!("would violate PodSecurity \"{standard}\": {found}");
        admission.warn(found.first_path(keys), message);
    }
}

fn violations<'a>(
    admission: &Admission<'_>,
    standard: Standard,
    pod: Map<'a>,
) -> Option<Violations<'a>> {
    Violations::of(&Pod::new(pod, standard, admission.release()))
}

/// Any other update leaves a Pod that is already running alone.
fn runs_new_image(old: Map<'_>, new: Map<'_>) -> bool {
    fn images<'a>(pod: Map<'a>, list: &str) -> HashMap<&'a str, &'a str> {
        let containers = pod.part(&["spec"]).objects(list);
        containers.map(|container| (container.text("name"), container.text("image"))).collect()
    }
    pod::CONTAINER_LISTS.iter().any(|list| images(old, list) != images(new, list))
}
