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
    common_rules(
        event,
        EventKeys {
            subject: "involvedObject",
            controller: "reportingComponent",
            message: "message",
        },
    );
}

/// The fields for which each of the two groups has a key of its own.
#[derive(Clone, Copy)]
pub(crate) struct EventKeys {
    pub(crate) subject: &'static str,
    pub(crate) controller: &'static str,
    pub(crate) message: &'static str,
}

/// The rules of both groups. A server's errors use the core group's names.
pub(crate) fn common_rules(event: Field<'_>, keys: EventKeys) {
    let own = event.at(&["metadata", "namespace"]).text();
    let namespace = event.get(keys.subject).renamed("involvedObject").get("namespace");
    // Only newer clients set `eventTime`, and their events may lie in another namespace than their subject.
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
    event.get(keys.controller).required().or_empty().format(formats::qualified_name);
    for field in ["reportingInstance", "action", "reason"].map(|key| event.get(key).required()) {
        field.must(field.text().len() <= 128, "can have at most 128 characters");
    }
    let message = event.get(keys.message).renamed("message");
    message.must(message.text().len() <= 1024, "can have at most 1024 characters");
}
