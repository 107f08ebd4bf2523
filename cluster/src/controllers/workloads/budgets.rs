//! The status of a PodDisruptionBudget, by which an eviction is allowed or refused.

use std::collections::BTreeMap;
use std::sync::Arc;

use kubepatch::internal::server::Decoded;
use kubepatch::internal::{Arena, LabelSelector, Node};

use super::pod::Pod;
use super::{PODS, REPLICA_SETS, Rounding, count, ids, scaled, with_counts};
use crate::controllers::conditions::{Condition, with_conditions};
use crate::controllers::{Client, Controller, Program};
use crate::status::Result;
use crate::store::{Change, Id, Store, Stored};

const BUDGETS: &str = "poddisruptionbudgets.policy";

pub(super) static CONTROLLER: Controller =
    Controller { program: Program::ControllerManager("disruption-controller"), wake, reconcile };

fn wake(store: &Store, Change { id, .. }: &Change) -> Vec<Id> {
    match &*id.collection {
        BUDGETS => vec![id.clone()],
        PODS => ids(store, BUDGETS, id.namespace()),
        _ => Vec::new(),
    }
}

fn reconcile(client: &mut Client<'_>, id: &Id) -> Result<()> {
    let Some(stored) = client.store().get(id) else { return Ok(()) };
    let arena = &Arena::new();
    let budget = stored.object(arena);
    let spec = budget.part(&["spec"]);
    let pods = match spec.get_map("selector") {
        Some(selector) => {
            Pod::selected(client.store(), id.namespace(), &LabelSelector::from_object(selector)?)
        }
        None => Vec::new(),
    };
    let expected = match spec.get("minAvailable") {
        Some(Node::Int(_)) => pods.len() as i64,
        _ => replicas_of_owners(client.store(), &pods),
    };
    let desired = match spec.get("maxUnavailable") {
        Some(most) => (expected - scaled(Some(most), expected, Rounding::Up)).max(0),
        None => scaled(spec.get("minAvailable"), expected, Rounding::Up),
    };
    let healthy = count(&pods, Pod::is_healthy);
    let allowed = if expected > 0 { (healthy - desired).max(0) } else { 0 };
    let counts = [
        ("observedGeneration", budget.part(&["metadata"]).number("generation")),
        ("expectedPods", expected),
        ("desiredHealthy", desired),
        ("currentHealthy", healthy),
        ("disruptionsAllowed", allowed),
    ];
    let condition = match allowed {
        0 => Condition::unmet("DisruptionAllowed", "InsufficientPods", ""),
        _ => Condition::met("DisruptionAllowed", "SufficientPods", ""),
    };
    let now = client.now();
    client.edit_status(arena, id, |budget| {
        // An evicted Pod is gone by now, so none is awaited.
        let status =
            with_counts(arena, budget.part(&["status"]), &counts).without(arena, "disruptedPods");
        with_conditions(arena, budget.with(arena, "status", status), &[condition], &now)
    })
}

/// A Deployment counts in place of its ReplicaSets.
fn replicas_of_owners(store: &Store, pods: &[Pod]) -> i64 {
    let controller = |stored: &Stored| store.with_uid(&stored.controller()?.uid);
    let topmost = |owner: Arc<Stored>| match &*owner.id.collection {
        REPLICA_SETS => controller(&owner).unwrap_or(owner),
        _ => owner,
    };
    let owners = pods.iter().filter_map(|pod| controller(&pod.stored)).map(topmost);
    let owners: BTreeMap<_, _> = owners.map(|owner| (owner.uid.clone(), owner)).collect();
    owners
        .values()
        .map(|owner| owner.object(&Arena::new()).part(&["spec"]).number("replicas"))
        .sum()
}
