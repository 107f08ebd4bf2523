//! Gives a Pod the first Node that it fits, once its claims exist.

use kubepatch::internal::server::Decoded;
use kubepatch::internal::{Arena, Map};

use super::node::fits;
use super::pod::Pod;
use super::{CLAIMS, NODES, PODS};
use crate::controllers::conditions::{Condition, with_conditions};
use crate::controllers::{Client, Controller, Program};
use crate::status::Result;
use crate::store::{Change, Id, Store};

pub(super) const SCHEDULED: &str = "PodScheduled";

pub(super) static CONTROLLER: Controller =
    Controller { program: Program::Scheduler, wake, reconcile };

fn wake(store: &Store, Change { id, new, .. }: &Change) -> Vec<Id> {
    let pods = match &*id.collection {
        PODS => Vec::from_iter(new),
        NODES | CLAIMS => store.list(PODS, id.namespace()).collect(),
        _ => Vec::new(),
    };
    let waiting = pods.into_iter().filter(|pod| Pod::of(pod).facts.node.is_empty());
    waiting.map(|pod| pod.id.clone()).collect()
}

fn reconcile(client: &mut Client<'_>, id: &Id) -> Result<()> {
    let Some(stored) = client.store().get(id).filter(|it| Pod::of(it).is_active()) else {
        return Ok(());
    };
    let arena = &Arena::new();
    let pod = stored.object(arena);
    let spec = pod.part(&["spec"]);
    let is_ours =
        spec.text("nodeName").is_empty() && spec.text("schedulerName") == "default-scheduler";
    if !is_ours || !spec.items("schedulingGates").is_empty() {
        return Ok(());
    }
    let now = client.now();
    match choose_node(client.store(), id.namespace(), spec) {
        Ok(node) => {
            let pod = pod.with_at(arena, &["spec", "nodeName"], arena.str(&node));
            let scheduled = Condition::met(SCHEDULED, "", "");
            client.bind(arena, id, with_conditions(arena, pod, &[scheduled], &now))
        }
        Err(why) => client.edit_status(arena, id, |pod| {
            with_conditions(arena, pod, &[Condition::unmet(SCHEDULED, "Unschedulable", &why)], &now)
        }),
    }
}

/// The Node's name, or why there is none.
fn choose_node(
    store: &Store,
    namespace: &str,
    spec: Map<'_>,
) -> std::result::Result<String, String> {
    for claim in spec.objects("volumes").filter_map(|it| it.get_map("persistentVolumeClaim")) {
        let name = claim.text("claimName");
        if store.get(&Id::new(CLAIMS, namespace, name)).is_none_or(|claim| claim.is_deleting) {
            return Err(format!("persistentvolumeclaim {name:?} not found"));
        }
    }
    let node = store.list(NODES, "").find(|node| fits(spec, node.object(&Arena::new())));
    node.map(|node| node.id.name().to_owned()).ok_or_else(|| {
        let count = store.count(NODES);
        format!(
            "0/{count} nodes are available: each is cordoned, tainted, or not selected by the Pod"
        )
    })
}
