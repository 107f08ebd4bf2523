//! The subresources that change a Pod's spec after its creation.

use crate::apiserver::kinds::strategy::*;
use crate::fieldmanager::EACH_ITEM;

pub(super) const UNMODELLED: &[&str] =
    &["attach", "binding", "eviction", "exec", "log", "portforward", "proxy"];

pub(super) const MODELLED: &[Subresource] = &[
    Subresource {
        name: "ephemeralcontainers",
        takes: &[METADATA, EPHEMERAL_CONTAINERS],
        preserves: CLIENTS_METADATA,
        owns: Owns::Only(&[EPHEMERAL_CONTAINERS]),
        only_put: false,
        prepare: |_, pod| pod,
        validate: |_| {},
    },
    Subresource {
        name: "resize",
        takes: &[METADATA, RESIZABLE[0], RESIZABLE[1], RESIZABLE[2], RESIZABLE[3]],
        preserves: CLIENTS_METADATA,
        owns: Owns::Only(RESIZABLE),
        only_put: false,
        prepare: |_, pod| pod,
        validate: |_| {},
    },
];

/// What `ResetObjectMetaForStatus` restores.
const CLIENTS_METADATA: &[Keys] =
    &[LABELS, ANNOTATIONS, FINALIZERS, OWNER_REFERENCES, DELETION_TIMESTAMP];
const EPHEMERAL_CONTAINERS: Keys = &["spec", "ephemeralContainers"];
const RESIZABLE: &[Keys] = &[
    &["spec", "containers", EACH_ITEM, "resources"],
    &["spec", "containers", EACH_ITEM, "resizePolicy"],
    &["spec", "initContainers", EACH_ITEM, "resources"],
    &["spec", "initContainers", EACH_ITEM, "resizePolicy"],
];
