//! The rules for PersistentVolumes.

use super::claim::access_modes;
use super::sources::{self, SOURCES};
use crate::apiserver::kinds::strategy::ANNOTATIONS;
use crate::apiserver::kinds::warnings;
use crate::error::Reason;
use crate::validation::enums::core as enums;
use crate::validation::{Field, Gate, formats, selectors};

/// The sources that take no mount options from an annotation.
const WITHOUT_MOUNT_OPTIONS: [&str; 9] = [
    "hostPath",
    "flocker",
    "fc",
    "flexVolume",
    "portworxVolume",
    "scaleIO",
    "local",
    "storageos",
    "csi",
];

/// The one change that a node affinity allows: from a beta label to its successor.
const RENAMED_LABELS: [(&str, &str); 5] = [
    ("beta.kubernetes.io/arch", "kubernetes.io/arch"),
    ("beta.kubernetes.io/instance-type", "node.kubernetes.io/instance-type"),
    ("beta.kubernetes.io/os", "kubernetes.io/os"),
    ("failure-domain.beta.kubernetes.io/region", "topology.kubernetes.io/region"),
    ("failure-domain.beta.kubernetes.io/zone", "topology.kubernetes.io/zone"),
];

pub(super) fn validate(volume: Field<'_>) {
    let spec = volume.get("spec");
    access_modes(spec.get("accessModes"));
    capacity(spec.get("capacity"));
    sources::one_source(spec, volume.at(&["metadata", "name"]).text());
    let policy =
        spec.get("persistentVolumeReclaimPolicy").in_enum(enums::PERSISTENT_VOLUME_RECLAIM_POLICY);
    if policy.text() == "Recycle" && is_root(spec.at(&["hostPath", "path"]).text()) {
        policy.forbidden("'Recycle' would empty the host's root directory");
    }
    if let Some(affinity) = spec.optional("nodeAffinity") {
        let required = affinity.get("required").required();
        if required.is_set() {
            selectors::node_selector(required);
        }
    }
    spec.get("storageClassName").format(formats::dns_subdomain);
    spec.get("volumeMode").in_enum(enums::PERSISTENT_VOLUME_MODE);
    if let Some(class) = spec.optional("volumeAttributesClassName") {
        class.required().format(formats::dns_subdomain);
        spec.get("csi").required();
    }
    if spec.count_set(&SOURCES) == spec.count_set(&WITHOUT_MOUNT_OPTIONS) {
        let options = volume.at(ANNOTATIONS).get("volume.beta.kubernetes.io/mount-options");
        options.not_allowed("may not specify mount options for this volume type");
    }
    if volume.is_update() {
        update_limits(spec);
    }
}

/// The spec that a VolumeAttachment holds for a Pod's inline volume.
pub(crate) fn inline_volume_spec(spec: Field<'_>) {
    for key in ["claimRef", "capacity", "nodeAffinity", "storageClassName"] {
        spec.get(key).not_allowed("an inline volume cannot have it");
    }
    for (key, only) in [("persistentVolumeReclaimPolicy", "Retain"), ("volumeMode", "Filesystem")] {
        if spec.get(key).text() != only {
            spec.get(key).not_allowed(format_args!("is always {only} in an inline volume"));
        }
    }
    spec.get("csi").required();
    access_modes(spec.get("accessModes"));
    sources::one_source(spec, "");
}

fn capacity(capacity: Field<'_>) {
    if capacity.required().map().len() != 1 || !capacity.key("storage").is_set() {
        capacity.error(Reason::NotSupported, "must give an amount of storage, and nothing else");
    }
    for (_, amount) in capacity.entries() {
        amount.positive_amount();
    }
}

fn is_root(path: &str) -> bool {
    path.starts_with('/') && path.split('/').all(|part| matches!(part, "" | "." | ".."))
}

fn update_limits(spec: Field<'_>) {
    let mut changes = Vec::from_iter(SOURCES.iter().flat_map(|key| spec.get(key).changes(&[])));
    // A volume that was made without this reference may gain it.
    let secret = spec.at(&["csi", "controllerExpandSecretRef"]);
    if secret.is_set() && !secret.previous().is_set() {
        changes.retain(|change| !change.value.same(secret.value));
    }
    let source = spec.reported_as("spec.persistentvolumesource");
    source.refuse_changes(Reason::Forbidden, &changes, "a volume's source is immutable");
    spec.get("volumeMode").reported_as("volumeMode").immutable();
    let affinity = spec.get("nodeAffinity").reported_as("nodeAffinity");
    if affinity.previous().is_set() && !affinity.is_enabled(Gate::MutablePVNodeAffinity) {
        let mut changes = affinity.changes(&[]);
        changes.retain(|it| !RENAMED_LABELS.contains(&(it.previous().text(), it.text())));
        affinity.refuse_changes(Reason::Invalid, &changes, "field is immutable");
    }
    // Gate: without VolumeAttributesClass, this field may not change at all.
    let class = spec.get("volumeAttributesClassName");
    if !class.is_set() {
        class.immutable_except(Reason::Forbidden, &[], "may not be removed");
    }
}

pub(super) fn warn(volume: Field<'_>) {
    warnings::class_annotation(volume);
    let options = volume.at(ANNOTATIONS).key("volume.beta.kubernetes.io/mount-options");
    options.warn_if_set(r#"deprecated since v1.31; use "mountOptions" attribute instead"#);
    let spec = volume.get("spec");
    let policy = spec.get("persistentVolumeReclaimPolicy");
    if policy.text() == "Recycle" {
        policy.warn_of("Recycle is deprecated; provision volumes dynamically instead");
    }
    spec.at(&["nodeAffinity", "required", "nodeSelectorTerms"])
        .items()
        .for_each(warnings::node_expressions);
    // The server warns of these two only in a pod.
    for (key, source) in spec.members().filter(|(key, _)| !matches!(*key, "flocker" | "quobyte")) {
        warnings::retired_source(key, source);
    }
}
