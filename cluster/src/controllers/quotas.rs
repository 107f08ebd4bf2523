//! Keeps the status of each ResourceQuota, which is all that admission reads of it.

use kubepatch::internal::server::Quota;
use kubepatch::internal::{Arena, Map, json};

use super::{Client, Controller, Program};
use crate::registry::Target;
use crate::state::State;
use crate::status::Result;
use crate::store::{Change, Id, Store, Stored};

const QUOTAS: &str = "resourcequotas";

pub(super) static CONTROLLER: Controller =
    Controller { program: Program::ControllerManager("resourcequota-controller"), wake, reconcile };

/// What admission does to the quotas when it lets a write in. This is the server's own work, so it
/// needs no controller.
pub(crate) fn charge(state: &mut State, target: Target<'_>, old: Option<&Stored>, new: &Stored) {
    if !matches!(target.subresource, "" | "resize") {
        return;
    }
    for id in quotas_in(&state.store, target.namespace) {
        let exchange = Program::ApiServer.begin(state);
        let mut client = Client::new(state, &exchange, Program::ApiServer);
        // The write that is being charged stands, even if a policy refuses this one.
        let _ = client.edit(&id, "status", |arena, quota| {
            let object = |stored: &Stored| read(arena, &stored.text);
            Quota::new(quota).charged(arena, &target.served.schema, old.map(object), object(new))
        });
    }
}

fn read<'a>(arena: &'a Arena, text: &str) -> Map<'a> {
    json::parse(arena, arena.str(text)).ok().and_then(|it| it.as_map()).unwrap_or(Map::EMPTY)
}

fn wake(store: &Store, change: &Change) -> Vec<Id> {
    quotas_in(store, change.id.namespace())
}

/// An object that has no namespace has no quotas.
fn quotas_in(store: &Store, namespace: &str) -> Vec<Id> {
    if namespace.is_empty() {
        return Vec::new();
    }
    store.list(QUOTAS, namespace).map(|quota| quota.id.clone()).collect()
}

fn reconcile(client: &mut Client<'_>, id: &Id) -> Result<()> {
    let Some(quota) = client.store().get(id).filter(|it| !it.has_clients_status) else {
        return Ok(());
    };
    let arena = &Arena::new();
    let mut tally = Quota::new(quota.object(arena));
    let mut resources: Vec<_> = client.served().filter(|it| it.resource.namespaced).collect();
    // The versions of a resource share its objects.
    resources.dedup_by_key(|served| &served.collection);
    for served in resources {
        let objects = client.store().list(&served.collection, id.namespace());
        tally.add(&served.schema, &served.resource, objects.map(|stored| stored.known()));
    }
    let status = json::write(tally.status(arena).into());
    client.edit(id, "status", |arena, quota| quota.with(arena, "status", read(arena, &status)))
}
