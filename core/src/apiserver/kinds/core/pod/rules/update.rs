//! The little that an update may change in a Pod's spec.

use super::scheduling::REQUIRED;
use super::texts_of;
use crate::document::hash::HashSet;
use crate::error::Reason;
use crate::validation::Field;

const ALWAYS_MUTABLE: [&str; 5] = [
    "containers.image",
    "initContainers.image",
    "activeDeadlineSeconds",
    "tolerations",
    "schedulingGates",
];

pub(super) fn check(spec: Field<'_>) {
    // The server stops at a changed number of containers, and at a deadline that is too late.
    for list in ["containers", "initContainers"].map(|key| spec.get(key)) {
        let old = list.previous().list().len();
        let new = list.list().len();
        if old != new {
            let rule =
                format!("a Pod keeps its number of containers, and {old} would become {new}");
            return list.refuse_change(Reason::Forbidden, rule);
        }
    }
    let deadline = spec.get("activeDeadlineSeconds");
    let is_raised = deadline.old.as_int().is_some_and(|most| deadline.int() > most);
    if is_raised || !deadline.is_set() {
        deadline.immutable_except(Reason::Invalid, &[], "may only be lowered");
    }
    if is_raised || !(0..=i32::MAX.into()).contains(&deadline.int()) {
        return;
    }
    only_added_tolerations(spec.get("tolerations"));
    let gates = spec.get("schedulingGates");
    let old_gates = texts_of(gates.previous().list(), "name");
    for name in
        gates.items().map(|gate| gate.get("name")).filter(|it| !old_gates.contains(it.text()))
    {
        name.refuse_change(Reason::Forbidden, "scheduling gates may only be removed");
    }
    let mut mutable = ALWAYS_MUTABLE.to_vec();
    if !old_gates.is_empty() {
        only_narrowed(spec);
        mutable.push("nodeSelector");
        // Only then does the server overlook that an empty `affinity` comes or goes.
        if spec.at(&["affinity", "nodeAffinity"]).is_changed() {
            mutable.push("affinity.nodeAffinity");
        }
    }
    spec.immutable_except(
        Reason::Forbidden,
        &mutable,
        "pod updates may only change images, lower activeDeadlineSeconds and add tolerations",
    );
}

fn only_added_tolerations(tolerations: Field<'_>) {
    let identity =
        |it| ["key", "operator", "value", "effect"].map(|key| Field::get(it, key).text());
    let kept: HashSet<_> = tolerations.items().map(identity).collect();
    if let Some(lost) = tolerations.previous().items().find(|&old| !kept.contains(&identity(old))) {
        let lost = lost.shown(lost.value);
        let rule = format!(
            "a Pod keeps each toleration, apart from its tolerationSeconds, and {lost} would be lost"
        );
        tolerations.refuse_change(Reason::Forbidden, rule);
    }
}

/// A gated Pod may be given fewer nodes to choose from.
fn only_narrowed(spec: Field<'_>) {
    const RULE: &str = "only additions are allowed";
    let selector = spec.get("nodeSelector");
    let mut changes = selector.changes(&[]);
    changes.retain(|label| !label.old.is_null());
    selector.refuse_changes(Reason::Invalid, &changes, RULE);

    let terms = spec.at(&["affinity", "nodeAffinity", REQUIRED, "nodeSelectorTerms"]);
    match terms.previous().list().len() {
        0 => {}
        count if count != terms.list().len() => {
            terms.refuse_changes(Reason::Invalid, &[terms], "terms may not be added or removed");
        }
        _ => {
            for term in terms.items() {
                let lists = ["matchExpressions", "matchFields"].map(|key| term.get(key));
                let is_extended =
                    lists.iter().all(|it| it.list().starts_with(it.previous().list()));
                // An empty term selects no node, so any addition widens it.
                if !is_extended || lists.iter().all(|list| list.old.is_null()) {
                    term.immutable_except(Reason::Invalid, &[], RULE);
                }
            }
        }
    }
}
