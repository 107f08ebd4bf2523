//! The subresources that change a Pod's spec after its creation.

use super::rules;
use crate::apiserver::kinds::strategy::*;

pub(super) const UNMODELLED: &[&str] =
    &["attach", "binding", "eviction", "exec", "log", "portforward", "proxy"];

/// Their strategies declare reset fields (`GetResetFieldsFilter`), but the server never asks for
/// them. So a write owns, and conflicts on, even what it cannot change.
pub(super) const MODELLED: &[Subresource] = &[
    Subresource {
        name: "ephemeralcontainers",
        takes: &[METADATA, &["spec", "ephemeralContainers"]],
        preserves: CLIENTS_METADATA,
        reset_fields: &[],
        only_put: false,
        prepare: |_, pod| pod,
        validate: rules::ephemeral_containers,
    },
    Subresource {
        name: "resize",
        takes: &[
            METADATA,
            &["spec", "containers", EACH_ITEM, "resources"],
            &["spec", "containers", EACH_ITEM, "resizePolicy"],
            &["spec", "initContainers", EACH_ITEM, "resources"],
            &["spec", "initContainers", EACH_ITEM, "resizePolicy"],
        ],
        preserves: CLIENTS_METADATA,
        reset_fields: &[],
        only_put: false,
        prepare: |_, pod| pod,
        validate: rules::resize,
    },
];

/// What `ResetObjectMetaForStatus` restores.
const CLIENTS_METADATA: &[Keys] =
    &[LABELS, ANNOTATIONS, FINALIZERS, OWNER_REFERENCES, DELETION_TIMESTAMP];
