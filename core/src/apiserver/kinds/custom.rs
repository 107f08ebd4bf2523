//! Custom resources, which all have one strategy.

use crate::apiserver::kinds::strategy::*;
use crate::path::Quoted;
use crate::validation::{Field, metadata, openapi};

pub(super) const STRATEGY: Strategy = Strategy::of("")
    .with(&[
        RequiresResourceVersion,
        GenerationStartsAtOne,
        GenerationFollowsSpec,
        StatusUpdatePreserves(METADATA),
        Only(Since(36), &[StatusResetField(METADATA)]),
        ListItemsMayLackKeys,
    ])
    .validate(openapi::custom_resource)
    .validate_status(openapi::custom_resource)
    .warn(bare_finalizers);

/// What most built-in kinds refuse. The words are the server's, which operators' logs are searched for.
fn bare_finalizers(object: Field<'_>) {
    for finalizer in
        object.at(FINALIZERS).added_items().filter(|it| !metadata::is_standard_finalizer(it.text()))
    {
        let path = if finalizer.text().contains('.') { " including a path (/)" } else { "" };
        finalizer.unnamed().warn_of(format_args!(
            "{}: prefer a domain-qualified finalizer name{path} \
            to avoid accidental conflicts with other finalizer writers",
            Quoted(finalizer.text()),
        ));
    }
}
