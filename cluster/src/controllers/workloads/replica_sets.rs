//! A ReplicaSet keeps a number of Pods.

use kubepatch::internal::server::{Decoded, Replica};
use kubepatch::internal::{Arena, LabelSelector};

use super::owner::{self, Owner};
use super::pod::Pod;
use super::{PODS, REPLICA_SETS, count, with_counts};
use crate::controllers::{Client, Controller, Program};
use crate::status::Result;
use crate::store::Id;

pub(super) static CONTROLLER: Controller = Controller {
    program: Program::ControllerManager("replicaset-controller"),
    wake: |store, change| owner::wake(store, change, REPLICA_SETS, PODS),
    reconcile,
};

fn reconcile(client: &mut Client<'_>, id: &Id) -> Result<()> {
    let Some(stored) = client.store().get(id) else { return Ok(()) };
    let arena = &Arena::new();
    let set = Owner::new(arena, &stored);
    let pods = set.claim_pods(client)?;
    let before = client.store().revision();
    let outcome = if stored.is_deleting { Ok(()) } else { scale(client, set, &pods) };
    // Its new Pods wake it again.
    if client.store().revision() > before && outcome.is_ok() {
        return Ok(());
    }

    let template_labels =
        LabelSelector::from_labels(set.spec.part(&["template", "metadata", "labels"]));
    let counts = [
        ("replicas", count(&pods, Pod::is_active)),
        ("fullyLabeledReplicas", count(&pods, |it| it.is_active() && it.matches(&template_labels))),
        ("readyReplicas", count(&pods, Pod::is_healthy)),
        ("availableReplicas", count(&pods, Pod::is_healthy)),
        ("observedGeneration", set.generation()),
    ];
    let now = client.now();
    let counts_terminating = client.minor_version() >= 35;
    client.edit_status(arena, id, |object| {
        let mut status = with_counts(arena, object.part(&["status"]), &counts);
        if counts_terminating {
            let is_terminating = |it: &Pod| it.stored.is_deleting && !it.facts.phase.is_final();
            status = status.with(arena, "terminatingReplicas", count(&pods, is_terminating));
        }
        set.with_failure(object.with(arena, "status", status), &outcome, &now)
    })?;
    outcome
}

fn scale(client: &mut Client<'_>, set: Owner<'_>, pods: &[Pod]) -> Result<()> {
    let wanted = set.spec.number("replicas") as usize;
    let mut active: Vec<_> = pods.iter().filter(|pod| pod.is_active()).collect();
    // Those that serve are the last to go.
    active.sort_by_key(|pod| (!pod.facts.is_ready, pod.facts.node.is_empty()));
    for surplus in active.iter().skip(wanted) {
        client.delete(&surplus.stored, None)?;
    }
    let pod = set.pod(Replica { index: 0, revision: "", node: "" });
    for added in 0..wanted.saturating_sub(active.len()) {
        set.create_pod(client, pod, pods.len() + added)?;
    }
    Ok(())
}
