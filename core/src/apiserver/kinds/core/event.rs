//! Events of the core group.

use crate::apiserver::kinds::events;
use crate::apiserver::kinds::strategy::*;
use crate::validation::{Field, formats};

pub(crate) const GROUP: Group = Group {
    name: "",
    strategies: &[Strategy::of("Event")
        .on_delete(&OnDelete::IGNORE_PROPAGATION)
        .with(&[AllowCreateOnUpdate, AnyFinalizerName])
        .converted(events::CONVERSION)
        .named(formats::path_segment)
        .validate(validate)],
    ..Group::EMPTY
};

fn validate(event: Field<'_>) {
    common_rules(event, ["involvedObject", "reportingComponent", "message"]);
}

/// The rules of both groups, which have their own keys for three fields.
pub(crate) fn common_rules(event: Field<'_>, [subject, controller, message]: [&'static str; 3]) {
    let own = event.at(&["metadata", "namespace"]).text();
    let namespace = event.get(subject).renamed("involvedObject").get("namespace");
    let is_timed = event.get("eventTime").is_set();
    let matches = match namespace.text() {
        "" => own == "default" || (is_timed && own == "kube-system"),
        other => is_timed || own == other,
    };
    // With no namespace of its own, the event goes to one that only the request names.
    namespace.must(matches || own.is_empty(), "does not match event.namespace");
    if !is_timed {
        return;
    }
    event.get(controller).required().or_empty().format(formats::qualified_name);
    for field in ["reportingInstance", "action", "reason"].map(|key| event.get(key).required()) {
        field.must(field.text().len() <= 128, "can have at most 128 characters");
    }
    let message = event.get(message).renamed("message");
    message.must(message.text().len() <= 1024, "can have at most 1024 characters");
}
