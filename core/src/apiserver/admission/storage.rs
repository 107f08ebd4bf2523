//! StorageObjectInUseProtection and PersistentVolumeClaimResize.

use super::default_classes::STORAGE_CLASS_ANNOTATION;
use super::kinds::{CLAIM, STORAGE_CLASS, VOLUME, VOLUME_ATTRIBUTES_CLASS};
use super::places::in_spec;
use super::{Admission, Presence};
use crate::document::{Decoded, Map, Node};
use crate::error::Result;
use crate::path::Quoted;
use crate::quantity::Amount;
use crate::release::{Gate, When};

const SIZE: [&str; 3] = ["resources", "requests", "storage"];

/// Adds the finalizer with which a controller holds a deleted object while it is in use.
pub(super) fn protect(admission: &mut Admission<'_>) -> Result<()> {
    let protects_classes =
        || admission.release().meets(&[When::Since(33), When::On(Gate::VolumeAttributesClass)]);
    let finalizer = if admission.creates(CLAIM) {
        "kubernetes.io/pvc-protection"
    } else if admission.creates(VOLUME) {
        "kubernetes.io/pv-protection"
    } else if admission.creates(VOLUME_ATTRIBUTES_CLASS) && protects_classes() {
        "kubernetes.io/vac-protection"
    } else {
        return Ok(());
    };
    let arena = admission.arena;
    admission.object = admission.object.edit(arena, &["metadata"], |metadata| {
        let has_it = metadata.items("finalizers").contains(&finalizer.into());
        if has_it { metadata } else { metadata.with_item(arena, "finalizers", finalizer) }
    });
    Ok(())
}

/// A claim grows only if its class allows it. Validation has refused the growth of an unbound one.
pub(super) fn check_resize(admission: &mut Admission<'_>) -> Result<()> {
    if !admission.writes(CLAIM) {
        return Ok(());
    }
    let claim = admission.object;
    let Some(old) = admission.old_object().filter(|&old| size(claim) > size(old)) else {
        return Ok(());
    };
    // A live claim that no server stored may have got a default class that is not known here.
    let is_predicted = old.get_at(&["metadata", "uid"]).is_none();
    let class = match (class_of(old), class_of(claim)) {
        (None, _) if is_predicted => Presence::Unknown,
        (Some(old), Some(new)) if old == new && !new.is_empty() => {
            admission.get(STORAGE_CLASS, "", new)
        }
        _ => Presence::Absent,
    };
    match class {
        Presence::Found(class) if class.get("allowVolumeExpansion") == Some(Node::Bool(true)) => {
            Ok(())
        }
        // Validation has already said so, if the claim may not be bound.
        Presence::Unknown
            if admission.findings.unchecked.iter().any(|it| it.path == in_spec(&SIZE)) =>
        {
            Ok(())
        }
        Presence::Unknown => {
            let name =
                class_of(claim).map_or_else(String::new, |name| format!(" {}", Quoted(name)));
            let doubt =
                format!("the claim can grow only if its StorageClass{name} allows expansion");
            admission.unchecked(in_spec(&SIZE), doubt);
            Ok(())
        }
        // Operators look for these words, and then move the data to a new claim.
        _ => Err(admission.forbidden(
            in_spec(&SIZE),
            "only dynamically provisioned pvc can be resized and the storageclass that provisions \
            the pvc must support resize",
        )),
    }
}

fn size(claim: Map<'_>) -> i128 {
    let text = claim.part(&["spec"]).get_at(&SIZE).and_then(Node::as_str);
    text.and_then(Amount::parse).map_or(0, |size| size.nanos())
}

pub(super) fn class_of(claim: Map<'_>) -> Option<&str> {
    let annotated = claim.part(&["metadata", "annotations"]).get_str(STORAGE_CLASS_ANNOTATION);
    annotated.or(claim.part(&["spec"]).get_str("storageClassName"))
}
