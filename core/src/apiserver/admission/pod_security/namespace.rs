//! A write to a Namespace: its labels must be readable, and a stricter level is tried on its Pods.

use super::labels::{Level, Standard, Standards};
use super::violations;
use crate::apiserver::admission::{Admission, GroupKind};
use crate::apiserver::metadata_text;
use crate::apiserver::refusal::RefusedObject;
use crate::document::hash::HashMap;
use crate::error::Result;
use crate::path::{Path, Printable, Quoted};
use crate::sort::Sort;

const POD: GroupKind<'_> = GroupKind { group: "", kind: "Pod" };

pub(super) fn validate(admission: &mut Admission<'_>) -> Result<()> {
    let new = Standards::of(admission.object);
    let old = admission.old_object().map(Standards::of);
    // Labels from before the plugin was switched on may stay as they are.
    if !new.errors.is_empty() && old.as_ref().is_none_or(|old| old.errors != new.errors) {
        let namespace = RefusedObject { group: "", kind: "Namespace", name: admission.name };
        return Err(namespace.invalid(new.errors));
    }
    if old.is_some_and(|old| may_be_stricter(new.enforce, old.enforce)) {
        warn_of_existing_pods(admission, new.enforce);
    }
    Ok(())
}

/// Versions have no order of strictness, since later ones both add controls and allow more.
fn may_be_stricter(new: Standard, old: Standard) -> bool {
    new.level != Level::Privileged && (new.minor != old.minor || new.level > old.level)
}

/// One warning for all the Pods that break the same controls.
fn warn_of_existing_pods(admission: &mut Admission<'_>, standard: Standard) {
    let mut pods_by_controls: HashMap<String, Vec<&str>> = HashMap::default();
    for pod in admission.list(POD, admission.name) {
        if let Some(found) = violations(admission, standard, pod) {
            pods_by_controls.entry(found.names()).or_default().push(metadata_text(pod, "name"));
        }
    }
    if pods_by_controls.is_empty() {
        return;
    }
    let describe = |(controls, pods): (String, Vec<&str>)| {
        let first = Printable(pods.iter().min().copied().unwrap_or_default());
        match pods.len() - 1 {
            0 => format!("{first}: {controls}"),
            1 => format!("{first} (and 1 other pod): {controls}"),
            others => format!("{first} (and {others} other pods): {controls}"),
        }
    };
    let mut groups = Vec::from_iter(pods_by_controls.into_iter().map(describe));
    groups.order();
    let opening = format!(
        "existing pods in namespace {} violate the new PodSecurity enforce level \"{standard}\"",
        Quoted(admission.name)
    );
    let label = Path::from_iter(["metadata", "labels", "pod-security.kubernetes.io/enforce"]);
    for message in [opening].into_iter().chain(groups) {
        admission.warn(label.clone(), message);
    }
}
