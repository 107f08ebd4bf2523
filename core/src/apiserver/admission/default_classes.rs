//! DefaultStorageClass and DefaultIngressClass: a new object that names no class gets the default.

use std::cmp::Reverse;

use super::kinds::{CLAIM, INGRESS, INGRESS_CLASS, STORAGE_CLASS};
use super::{Admission, GroupKind};
use crate::document::{Decoded, Map};
use crate::error::Result;

/// How a claim named its class before there was a field. It still wins.
pub(super) const STORAGE_CLASS_ANNOTATION: &str = "volume.beta.kubernetes.io/storage-class";

struct Classes {
    user: GroupKind<'static>,
    field: &'static str,
    /// An older way to name the class.
    annotation: &'static str,
    class: GroupKind<'static>,
    /// Each of these annotations makes a class the default.
    markers: &'static [&'static str],
}

pub(super) fn storage(admission: &mut Admission<'_>) -> Result<()> {
    const STORAGE: Classes = Classes {
        user: CLAIM,
        field: "storageClassName",
        annotation: STORAGE_CLASS_ANNOTATION,
        class: STORAGE_CLASS,
        markers: &[
            "storageclass.kubernetes.io/is-default-class",
            "storageclass.beta.kubernetes.io/is-default-class",
        ],
    };
    STORAGE.fill(admission);
    Ok(())
}

pub(super) fn ingress(admission: &mut Admission<'_>) -> Result<()> {
    const INGRESSES: Classes = Classes {
        user: INGRESS,
        field: "ingressClassName",
        annotation: "kubernetes.io/ingress.class",
        class: INGRESS_CLASS,
        markers: &["ingressclass.kubernetes.io/is-default-class"],
    };
    INGRESSES.fill(admission);
    Ok(())
}

impl Classes {
    fn fill(&self, admission: &mut Admission<'_>) {
        let object = admission.object;
        // An empty name is a choice too: it asks for no class.
        if !admission.creates(self.user)
            || object.get_at(&["spec", self.field]).is_some()
            || object.get_at(&["metadata", "annotations", self.annotation]).is_some()
        {
            return;
        }
        let is_default = |metadata: &Map<'_>| {
            self.markers.iter().any(|key| metadata.part(&["annotations"]).text(key) == "true")
        };
        let classes = admission.list(self.class, "").into_iter().map(|it| it.part(&["metadata"]));
        // The newest wins, and then the first by name. One with no time is yet to be created.
        let newest = classes.filter(is_default).max_by_key(|metadata| {
            let created = metadata.get_str("creationTimestamp");
            (created.is_none(), created, Reverse(metadata.text("name")))
        });
        if let Some(metadata) = newest {
            let arena = admission.arena;
            admission.edit_spec(|spec| spec.with(arena, self.field, metadata.text("name")));
        }
    }
}
