//! What a server refuses in a StatefulSet.

use super::rules::{is_zero, selects_template};
use crate::apiserver::kinds::core::pod::rules as pod;
use crate::apiserver::kinds::core::pod::warnings::workload;
use crate::apiserver::kinds::core::volume::claim_spec;
use crate::apiserver::kinds::warnings;
use crate::error::Reason;
use crate::validation::enums::apps::POD_MANAGEMENT_POLICY_TYPE;
use crate::validation::{Field, Gate, formats};

const MUTABLE: [&str; 7] = [
    "replicas",
    "ordinals",
    "template",
    "updateStrategy",
    "revisionHistoryLimit",
    "persistentVolumeClaimRetentionPolicy",
    "minReadySeconds",
];

/// What the template's `spec` is held to.
#[derive(Clone, Copy, PartialEq, Eq)]
enum PodSpec {
    Checked,
    Any,
}

pub(super) fn validate(set: Field<'_>) {
    let spec = set.get("spec");
    // Old servers did not check the template, so a set that is invalid may keep any.
    let was_invalid = || spec.already_breaks(|live| mutable_rules(live, PodSpec::Checked));
    let pod_spec =
        if spec.is_since(34) && !was_invalid() { PodSpec::Checked } else { PodSpec::Any };
    mutable_rules(spec, pod_spec);
    if spec.is_update() {
        return update(spec);
    }
    if spec.is_since(33) {
        spec.get("serviceName").unless_empty().format(formats::dns_label);
    }
    if spec.is_since(34) {
        spec.get("volumeClaimTemplates").items().for_each(|claim| claim_spec(claim.get("spec")));
    }
}

fn update(spec: Field<'_>) {
    if spec.is_since(37) {
        for key in ["selector", "volumeClaimTemplates", "serviceName", "podManagementPolicy"] {
            spec.get(key).immutable();
        }
        return;
    }
    let is_mutable = |key: &&str| *key != "revisionHistoryLimit" || spec.is_since(33);
    let mutable = Vec::from_iter(MUTABLE.into_iter().filter(is_mutable));
    // Operators look for this sentence, and then delete the set and create it again.
    let (last, others) = mutable.split_last().expect("some fields are mutable");
    let rule = format!(
        "updates to statefulset spec for fields other than '{}' and '{last}' are forbidden",
        others.join("', '")
    );
    spec.immutable_except(Reason::Forbidden, &mutable, rule);
}

/// The rules that an update is held to.
fn mutable_rules(spec: Field<'_>, pod_spec: PodSpec) {
    spec.nonnegative(&["replicas", "minReadySeconds"]).at(&["ordinals", "start"]).at_least(0);
    let policy = spec.get("podManagementPolicy");
    policy.must(
        policy.is_in_enum(POD_MANAGEMENT_POLICY_TYPE),
        "must be 'OrderedReady' or 'Parallel'",
    );
    update_strategy(spec.get("updateStrategy"));
    for (_, policy) in spec.get("persistentVolumeClaimRetentionPolicy").members() {
        policy.one_of(&["Retain", "Delete"]);
    }
    let template = spec.get("template");
    if selects_template(spec) {
        pod::template_metadata(template);
        if pod_spec == PodSpec::Checked {
            pod::stateful_template_spec(template, spec.get("volumeClaimTemplates"));
        }
    }
    pod::runs_forever(template.get("spec"));
}

fn update_strategy(strategy: Field<'_>) {
    let kind = strategy.get("type").unnamed();
    let rolling = strategy.get("rollingUpdate");
    let may_recreate = kind.is_enabled(Gate::StatefulSetRecreateStrategy)
        || (kind.is_since(37) && !kind.is_changed() && kind.is_update());
    match kind.text() {
        other if other == "OnDelete" || (other == "Recreate" && may_recreate) => {
            rolling.must(!rolling.is_set(), "only allowed for updateStrategy 'RollingUpdate'");
        }
        "RollingUpdate" => {
            rolling.get("partition").at_least(0);
            if let Some(most) = rolling.optional("maxUnavailable") {
                most.int_or_percent().at_most_100_percent().must(!is_zero(most), "cannot be 0");
            }
        }
        _ => kind.invalid("must be 'RollingUpdate' or 'OnDelete'"),
    }
}

pub(super) fn warn(set: Field<'_>) {
    workload(set);
    let spec = set.get("spec");
    for claim in spec.get("volumeClaimTemplates").items() {
        // The server leaves this step out on a create, and spells it as Go does on an update.
        let claim_spec = claim.get("spec");
        warnings::claim_spec(if set.is_update() {
            claim_spec.renamed("Spec")
        } else {
            claim_spec.unnamed()
        });
    }
    let limit = spec.get("revisionHistoryLimit");
    if limit.int() < 0 && set.is_since(33) {
        limit.warn_of("with a negative limit, no revision is ever removed");
    }
}
