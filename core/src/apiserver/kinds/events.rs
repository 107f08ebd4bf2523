//! Events of their own group.

use crate::apiserver::kinds::core::event::common_rules;
use crate::apiserver::kinds::strategy::*;
use crate::document::is_zero;
use crate::validation::Field;

pub(crate) const GROUP: Group = Group {
    name: "events.k8s.io",
    strategies: &[Strategy::of("Event").with(&[AllowCreateOnUpdate]).validate(validate)],
    ..Group::EMPTY
};

/// The fields that only older clients set, and the core group's names for them, which errors use.
const DEPRECATED: [(&str, &str); 4] = [
    ("deprecatedCount", "count"),
    ("deprecatedFirstTimestamp", "firstTimestamp"),
    ("deprecatedLastTimestamp", "lastTimestamp"),
    ("deprecatedSource", "source"),
];

fn validate(event: Field<'_>) {
    common_rules(event, ["regarding", "reportingController", "note"]);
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
