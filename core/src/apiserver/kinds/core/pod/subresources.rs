//! The subresources that change a Pod's spec after its creation.

use super::{prepare, rules};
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
        when: &[],
        prepare: prepare::ephemeral_containers,
        validate: rules::ephemeral_containers,
    },
    Subresource {
        takes: RESIZED,
        when: &[On(Gate::InPlacePodLevelResourcesVerticalScaling)],
        ..RESIZE
    },
    RESIZE,
];

const RESIZE: Subresource = Subresource {
    name: "resize",
    takes: RESIZED.split_last().expect("it is not empty").1,
    preserves: CLIENTS_METADATA,
    reset_fields: &[],
    only_put: false,
    when: &[Since(32), On(Gate::InPlacePodVerticalScaling)],
    prepare: prepare::resize,
    validate: rules::resize,
};

/// The pod's own resources come last, as only later releases take them.
const RESIZED: &[Keys] = &[
    METADATA,
    &["spec", "containers", EACH_ITEM, "resources"],
    &["spec", "containers", EACH_ITEM, "resizePolicy"],
    &["spec", "initContainers", EACH_ITEM, "resources"],
    &["spec", "initContainers", EACH_ITEM, "resizePolicy"],
    &["spec", "resources"],
];

/// What `ResetObjectMetaForStatus` restores.
const CLIENTS_METADATA: &[Keys] =
    &[LABELS, ANNOTATIONS, FINALIZERS, OWNER_REFERENCES, DELETION_TIMESTAMP];
