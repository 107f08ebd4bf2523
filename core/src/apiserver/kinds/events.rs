//! Events of their own group.

use crate::apiserver::kinds::core::event::{EventKeys, common_rules};
use crate::apiserver::kinds::strategy::*;
use crate::document::{Arena, Map, Member, is_zero};
use crate::validation::Field;

pub(crate) const GROUP: Group = Group {
    name: "events.k8s.io",
    strategies: &[Strategy::of("Event")
        .on_delete(&OnDelete::IGNORE_PROPAGATION)
        .with(&[AllowCreateOnUpdate])
        .converted(CONVERSION)
        .validate(validate)],
    ..Group::EMPTY
};

/// The fields that only older clients set, and the core group's names for them, which errors use.
const DEPRECATED: [(&str, &str); 4] = [
    ("deprecatedCount", "count"),
    ("deprecatedFirstTimestamp", "firstTimestamp"),
    ("deprecatedLastTimestamp", "lastTimestamp"),
    ("deprecatedSource", "source"),
];

/// The other fields that the core group names differently.
const RENAMED: [(&str, &str); 3] = [
    ("regarding", "involvedObject"),
    ("note", "message"),
    ("reportingController", "reportingComponent"),
];

/// Both groups serve the same objects, which are stored in the core group.
pub(super) const CONVERSION: &[BuiltinConversion] = &[BuiltinConversion {
    when: &[],
    older: "events.k8s.io/v1",
    storage: "v1",
    to_storage: |arena, event| renamed(arena, event, |names| names),
    to_older: |arena, event| renamed(arena, event, |(own, core)| (core, own)),
    counterparts: &[
        (&["regarding"], &["involvedObject"]),
        (&["note"], &["message"]),
        (&["reportingController"], &["reportingComponent"]),
        (&["deprecatedCount"], &["count"]),
        (&["deprecatedFirstTimestamp"], &["firstTimestamp"]),
        (&["deprecatedLastTimestamp"], &["lastTimestamp"]),
        (&["deprecatedSource"], &["source"]),
    ],
}];

type Names = (&'static str, &'static str);

fn renamed<'a>(arena: &'a Arena, event: Map<'a>, direction: fn(Names) -> Names) -> Map<'a> {
    arena.map(event.into_iter().map(|Member { key, value }| {
        let mut names = RENAMED.into_iter().chain(DEPRECATED).map(direction);
        (names.find(|(from, _)| *from == key).map_or(key, |(_, to)| to), value)
    }))
}

fn validate(event: Field<'_>) {
    common_rules(
        event,
        EventKeys { subject: "regarding", controller: "reportingController", message: "note" },
    );
    let series = event.get("series");
    if series.is_set() && (!event.is_update() || series.is_changed()) {
        series.get("count").or_zero().at_least(2);
        series.get("lastObservedTime").required();
    }
    if event.is_update() {
        return only_series_changes(event);
    }
    event.get("eventTime").required();
    let is_known = matches!(event.get("type").text(), "Normal" | "Warning");
    event.get("type").must(is_known, "must be Normal or Warning");
    for field in DEPRECATED.map(|(key, name)| event.get(key).renamed(name)) {
        field.must(is_zero(field.value), "needs to be unset");
    }
}

fn only_series_changes(event: Field<'_>) {
    for (key, name) in
        [("regarding", "involvedObject"), ("note", "message")].iter().chain(&DEPRECATED)
    {
        event.get(key).renamed(name).immutable();
    }
    for key in [
        "action",
        "eventTime",
        "reason",
        "related",
        "reportingController",
        "reportingInstance",
        "type",
    ] {
        event.get(key).immutable();
    }
}
