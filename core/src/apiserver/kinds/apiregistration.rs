//! APIServices.

use crate::apiserver::kinds::strategy::*;
use crate::document::Map;

pub(crate) const GROUP: Group = Group {
    name: "apiregistration.k8s.io",
    strategies: &[Strategy::of("APIService")
        .with(&[
            RequiresResourceVersion,
            StatusUpdatePreserves(METADATA),
            StatusResetField(METADATA),
        ])
        .prepare(api_service)],
    defaults: DEFAULTS,
    ..Group::EMPTY
};

const DEFAULTS: &str = "
[apiregistration.ServiceReference]
port = 443
";

/// An API that the server itself serves is available from the start.
fn api_service<'a>(request: &Preparation<'a>, new: Map<'a>) -> Map<'a> {
    if request.live.is_some() || new.get_at(&["spec", "service"]).is_some() {
        return new;
    }
    let arena = request.arena;
    let available = arena.map([
        ("type", "Available"),
        ("status", "True"),
        ("lastTransitionTime", request.now),
        ("reason", "Local"),
        ("message", "Local APIServices are always available"),
    ]);
    new.with_at(arena, &["status", "conditions"], arena.list([available]))
}
