//! EndpointSlices.

use crate::apiserver::kinds::strategy::*;
use crate::document::{Decoded, Map};

pub(crate) const GROUP: Group = Group {
    name: "discovery.k8s.io",
    strategies: &[Strategy::of("EndpointSlice")
        .with(&[
            GenerationStartsAtOne,
            GenerationFollowsSpec,
            GenerationFollows(LABELS),
            GenerationFollowsDroppedFields,
        ])
        .prepare(endpoint_slice)],
    defaults: DEFAULTS,
    ..Group::EMPTY
};

const DEFAULTS: &str = r#"
[discovery.EndpointPort]
protocol = "TCP"

[discovery.EndpointPort]
name = ""
"#;

/// `deprecatedTopology` cannot be written, and survives only while no endpoint changes.
fn endpoint_slice<'a>(request: &Preparation<'a>, new: Map<'a>) -> Map<'a> {
    if request.live.is_some_and(|live| live.get("endpoints") == new.get("endpoints")) {
        return new;
    }
    let arena = request.arena;
    new.edit_each(arena, "endpoints", |endpoint| endpoint.without(arena, "deprecatedTopology"))
}
