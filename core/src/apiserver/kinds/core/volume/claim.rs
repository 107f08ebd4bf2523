//! The rules for PersistentVolumeClaims, and for the templates that make them.

use crate::validation::{Field, formats};

pub(super) fn validate(claim: Field<'_>) {
    claim_spec(claim.get("spec"));
}

/// The spec of a claim or of a claim's template. It holds none of the limits on updates.
pub(crate) fn claim_spec(spec: Field<'_>) {
    access_modes(spec.get("accessModes"));
    let storage = spec.get("resources").get("requests").unnamed().key("storage").required();
    if storage.text() == "0" || storage.text().starts_with('-') {
        storage.invalid("must be greater than zero");
    }
    for class in ["storageClassName", "volumeAttributesClassName"].map(|key| spec.get(key)) {
        if !class.text().is_empty() {
            class.format(formats::dns_subdomain);
        }
    }
    spec.get("volumeMode").one_of(&["Block", "Filesystem"]);
    data_sources(spec);
}

pub(super) fn access_modes(modes: Field<'_>) {
    const SHARED: [&str; 3] = ["ReadOnlyMany", "ReadWriteMany", "ReadWriteOnce"];
    for mode in modes.required().items() {
        mode.unnamed().one_of(&[
            "ReadOnlyMany",
            "ReadWriteMany",
            "ReadWriteOnce",
            "ReadWriteOncePod",
        ]);
    }
    let has = |mode: &str| modes.list().contains(&mode.into());
    if has("ReadWriteOncePod") && SHARED.into_iter().any(has) {
        modes.forbidden("may not use ReadWriteOncePod with other access modes");
    }
}

fn data_sources(spec: Field<'_>) {
    let [source, reference] = ["dataSource", "dataSourceRef"].map(|key| spec.get(key));
    let had_group = [source, reference].iter().any(|it| it.old.get("apiGroup").is_some());
    for source in [source, reference].into_iter().filter(|it| it.is_set()) {
        source.get("name").required();
        let (group, kind) = (source.get("apiGroup"), source.get("kind").required());
        if group.text().is_empty() && kind.text() != "PersistentVolumeClaim" {
            source.invalid("kind must be PersistentVolumeClaim when there is no apiGroup");
        } else if !group.text().is_empty() && !had_group {
            group.format(formats::dns_subdomain);
        }
    }
    let differs = |key| source.value.get(key) != reference.value.get(key);
    if !reference.get("namespace").text().is_empty() {
        reference.get("namespace").format(formats::dns_label);
        if source.is_set() {
            source.unnamed().invalid("dataSource may not be set with dataSourceRef.namespace");
        }
    } else if source.is_set()
        && reference.is_set()
        && ["apiGroup", "kind", "name"].into_iter().any(differs)
    {
        source.unnamed().invalid("dataSource must match dataSourceRef");
    }
}
