//! What a server refuses in Deployments, DaemonSets, ReplicaSets and ControllerRevisions.

use crate::apiserver::kinds::core::pod::rules as pod;
use crate::error::Reason;
use crate::validation::enums::apps::{DAEMON_SET_UPDATE_STRATEGY_TYPE, DEPLOYMENT_STRATEGY_TYPE};
use crate::validation::{Field, selectors};

pub(super) fn replica_set(set: Field<'_>) {
    let spec = set.get("spec").nonnegative(&["replicas", "minReadySeconds"]);
    spec.get("selector").immutable();
    if selects_template(spec) {
        pod::template(spec.get("template"));
        pod::runs_forever(spec.at(&["template", "spec"]));
    }
}

/// Checks the selector, and tells whether it is sound enough for the server to go on to the template.
pub(super) fn selects_template(spec: Field<'_>) -> bool {
    let selector = spec.get("selector");
    selectors::label_selector(selector.required());
    let is_usable = nonempty_selector(spec);
    selector.must(is_usable, "invalid label selector");
    is_usable
}

fn nonempty_selector(spec: Field<'_>) -> bool {
    let selector = spec.get("selector");
    let template = spec.get("template");
    selector.must(!selector.is_set() || !selectors::is_empty(selector), "must not be empty");
    let is_selected = selectors::selects(selector, template.at(&["metadata", "labels"]).map());
    pod::must_be_selected(template, is_selected != Some(false));
    is_selected.is_some()
}

pub(super) fn deployment(deployment: Field<'_>) {
    replica_set(deployment);
    let spec = deployment.get("spec").nonnegative(&["revisionHistoryLimit"]);
    let deadline = spec.get("progressDeadlineSeconds").at_least(0);
    deadline.must(
        deadline.int() > spec.get("minReadySeconds").int(),
        "must be greater than minReadySeconds",
    );
    let rolling = spec.at(&["strategy", "rollingUpdate"]);
    match spec.at(&["strategy", "type"]).unnamed().in_enum(DEPLOYMENT_STRATEGY_TYPE).text() {
        "Recreate" => {
            rolling.not_allowed("may not be specified when strategy `type` is 'Recreate'")
        }
        "RollingUpdate" => {
            let surge = rolling.get("maxSurge").int_or_percent();
            let unavailable = rolling.get("maxUnavailable").int_or_percent().at_most_100_percent();
            unavailable.must(
                !is_zero(unavailable) || !is_zero(surge),
                "may not be 0 when `maxSurge` is 0",
            );
        }
        _ => {}
    }
}

/// A text that is no percentage counts as the number that it spells, or else as zero.
pub(super) fn is_zero(amount: Field<'_>) -> bool {
    amount.percent().or(amount.text().parse().ok()).unwrap_or(amount.int()) == 0
}

pub(super) fn daemon_set(set: Field<'_>) {
    let spec = set.get("spec").nonnegative(&["minReadySeconds", "revisionHistoryLimit"]);
    pod::ratcheted_selector(spec.get("selector").immutable(), spec.get("template"));
    nonempty_selector(spec);
    pod::template(spec.get("template"));
    pod::runs_forever(spec.at(&["template", "spec"]));
    let strategy = spec.get("updateStrategy");
    if strategy.get("type").unnamed().in_enum(DAEMON_SET_UPDATE_STRATEGY_TYPE).text()
        == "RollingUpdate"
    {
        let [unavailable, surge] = ["maxUnavailable", "maxSurge"]
            .map(|key| strategy.at(&["rollingUpdate", key]).int_or_percent().at_most_100_percent());
        match (is_zero(unavailable), is_zero(surge)) {
            (false, false) => surge.invalid("may not be set when maxUnavailable is non-zero"),
            (true, true) => unavailable.missing("cannot be 0 when maxSurge is 0"),
            _ => {}
        }
    }
}

pub(super) fn controller_revision(revision: Field<'_>) {
    revision.get("revision").at_least(0);
    let data = revision.get("data").immutable();
    if !revision.is_update() && data.value.as_map().is_none() {
        data.error(Reason::Required, "must be a JSON object");
    }
}

/// The status of every controller of pods: counts, of which none is negative.
pub(crate) fn counts(object: Field<'_>) {
    const PARTS: [&str; 5] = [
        "availableReplicas",
        "currentReplicas",
        "fullyLabeledReplicas",
        "readyReplicas",
        "updatedReplicas",
    ];
    let status = object.get("status");
    let all = status.get("replicas").int();
    for (_, count) in status.members() {
        count.at_least(0);
    }
    for count in PARTS.into_iter().filter(|key| status.declares(key)).map(|key| status.get(key)) {
        count.or_zero().must(count.int() <= all, "cannot be greater than status.replicas");
    }
    let available = status.get("availableReplicas");
    let ready = status.get("readyReplicas");
    available
        .or_zero()
        .must(available.int() <= ready.int(), "cannot be greater than readyReplicas");
    let collisions = status.get("collisionCount");
    collisions.must(collisions.value.as_int() >= collisions.old.as_int(), "cannot be decremented");
}
