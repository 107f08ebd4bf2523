//! A DaemonSet has a Pod on each Node that its template fits.

use std::collections::BTreeMap;

use kubepatch::internal::server::{Decoded, Replica};
use kubepatch::internal::{Arena, Node};

use super::node::{REQUIRED_TERMS, fits};
use super::owner::{self, Owner};
use super::pod::Pod;
use super::revisions::{self, REVISION_LABEL};
use super::{NODES, PODS, count, ids, with_counts};
use crate::controllers::{Client, Controller, Program};
use crate::status::Result;
use crate::store::{Change, Id, Store};

const DAEMON_SETS: &str = "daemonsets.apps";

pub(super) static CONTROLLER: Controller =
    Controller { program: Program::ControllerManager("daemon-set-controller"), wake, reconcile };

fn wake(store: &Store, change: &Change) -> Vec<Id> {
    match &*change.id.collection {
        NODES => ids(store, DAEMON_SETS, ""),
        _ => owner::wake(store, change, DAEMON_SETS, PODS),
    }
}

fn reconcile(client: &mut Client<'_>, id: &Id) -> Result<()> {
    let Some(stored) = client.store().get(id) else { return Ok(()) };
    let arena = &Arena::new();
    let set = Owner::new(arena, &stored);
    let hash = revisions::record(client, set, REVISION_LABEL)?;
    let nodes = nodes_for(client.store(), set);
    let pods = set.claim_pods(client)?;
    let before = client.store().revision();
    let outcome = if stored.is_deleting { Ok(()) } else { place(client, set, hash, &nodes, &pods) };
    // A Pod that it has made or deleted wakes it again.
    if client.store().revision() > before && outcome.is_ok() {
        return Ok(());
    }

    let ready = count(&pods, Pod::is_healthy);
    let counts = [
        ("observedGeneration", set.generation()),
        ("desiredNumberScheduled", nodes.len() as i64),
        ("currentNumberScheduled", count(&pods, Pod::is_active)),
        (
            "updatedNumberScheduled",
            count(&pods, |it| it.is_active() && it.label(REVISION_LABEL) == hash),
        ),
        ("numberReady", ready),
        ("numberAvailable", ready),
        ("numberUnavailable", (nodes.len() as i64 - ready).max(0)),
    ];
    let now = client.now();
    client.edit_status(arena, id, |object| {
        let status = with_counts(arena, object.part(&["status"]), &counts);
        set.with_failure(object.with(arena, "status", status), &outcome, &now)
    })?;
    outcome
}

fn nodes_for(store: &Store, set: Owner<'_>) -> Vec<String> {
    // The Pod has the tolerations that the controller adds, but its affinity is for one Node.
    let pod = set.pod(Replica { index: 0, revision: "", node: "" });
    let tolerations = pod.part(&["spec"]).get("tolerations");
    let spec = set.spec.part(&["template", "spec"]).set(set.arena, "tolerations", tolerations);
    let fitting = store.list(NODES, "").filter(|node| fits(spec, node.object(&Arena::new())));
    fitting.map(|node| node.id.name().to_owned()).collect()
}

fn place<'a>(
    client: &mut Client<'_>,
    set: Owner<'a>,
    hash: &'a str,
    nodes: &[String],
    pods: &[Pod],
) -> Result<()> {
    let is_rolling = set.spec.part(&["updateStrategy"]).text("type") != "OnDelete";
    let mut occupied = BTreeMap::new();
    for pod in pods {
        let node = node_of(pod);
        let is_outdated = is_rolling && pod.label(REVISION_LABEL) != hash;
        let is_surplus = !nodes.contains(&node) || occupied.insert(node, pod).is_some();
        // A failed Pod stays. With no backoff, one that always fails would be replaced for ever.
        if (is_surplus || is_outdated) && !pod.stored.is_deleting {
            client.delete(&pod.stored, None)?;
        }
    }
    let vacant = nodes.iter().filter(|&node| !occupied.contains_key(node));
    for (added, node) in vacant.enumerate() {
        let pod = set.pod(Replica { index: 0, revision: hash, node: set.arena.str(node) });
        set.create_pod(client, pod, pods.len() + added)?;
    }
    Ok(())
}

/// Until it is scheduled, only its affinity tells.
fn node_of(pod: &Pod) -> String {
    if !pod.facts.node.is_empty() {
        return pod.facts.node.clone();
    }
    let arena = &Arena::new();
    let required = pod.stored.object(arena).part(&["spec"]).part(&REQUIRED_TERMS);
    let mut fields =
        required.objects("nodeSelectorTerms").flat_map(|term| term.objects("matchFields"));
    let name = fields.next().and_then(|field| field.items("values").first().copied());
    name.and_then(Node::as_str).unwrap_or_default().to_owned()
}
