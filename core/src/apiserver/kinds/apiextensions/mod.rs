//! CustomResourceDefinitions.

mod defaults;
mod keywords;
mod schemas;
mod structural;
mod validation;

use crate::apiserver::kinds::strategy::*;
use crate::document::Map;

pub(crate) const GROUP: Group = Group {
    name: "apiextensions.k8s.io",
    strategies: &[Strategy::of("CustomResourceDefinition")
        .with(&[
            RequiresResourceVersion,
            GenerationStartsAtOne,
            GenerationFollowsSpec,
            StatusResetField(METADATA),
        ])
        .prepare(definition)
        .validate(validation::definition)
        .validate_status(validation::status)],
    defaults: include_str!("defaults.txt"),
    defaulters: &[
        ("apiextensions.CustomResourceDefinition", defaults::stored_versions),
        ("apiextensions.CustomResourceDefinitionSpec", defaults::names),
    ],
    ..Group::EMPTY
};

fn definition<'a>(request: &Preparation<'a>, new: Map<'a>) -> Map<'a> {
    if request.to_status { new } else { defaults::with_storage_version(request.arena, new) }
}
