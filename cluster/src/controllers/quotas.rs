//! Keeps the status of each ResourceQuota, which is all that admission reads of it.

use kubepatch::internal::server::{Decoded, QuotaTally, charged_quota};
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
    if !target.served.resource.namespaced || !matches!(target.subresource, "" | "resize") {
        return;
    }
    let quotas: Vec<_> = state.store.list(QUOTAS, target.namespace).cloned().collect();
    for quota in quotas {
        // A charge may take the last field from a test, and must not make the status the controller's.
        let is_a_clients = has_status_of_a_client(quota.object(&Arena::new()));
        let program = if is_a_clients { Program::ApiServer } else { CONTROLLER.program };
        let exchange = Program::ApiServer.begin(state);
        let mut client = Client::new(state, &exchange, program);
        // The write that is being charged stands, even if a policy refuses this one.
        let _ = client.edit(&quota.id, "status", |arena, quota| {
            let object = |stored: &Stored| read(arena, &stored.text);
            charged_quota(arena, &target.served.schema, quota, old.map(object), object(new))
        });
    }
}

fn read<'a>(arena: &'a Arena, text: &str) -> Map<'a> {
    json::parse(arena, arena.str(text)).ok().and_then(|it| it.as_map()).unwrap_or(Map::EMPTY)
}

fn wake(store: &Store, change: &Change) -> Vec<Id> {
    match change.id.namespace() {
        "" => Vec::new(),
        namespace => store.list(QUOTAS, namespace).map(|quota| quota.id.clone()).collect(),
    }
}

fn reconcile(client: &mut Client<'_>, id: &Id) -> Result<()> {
    let Some(quota) = client.store().get(id) else { return Ok(()) };
    let arena = &Arena::new();
    let quota = quota.object(arena);
    if has_status_of_a_client(quota) {
        return Ok(());
    }
    let mut tally = QuotaTally::new(quota);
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

/// A test that has written the status itself means it to stay.
fn has_status_of_a_client(quota: Map<'_>) -> bool {
    let mut entries = quota.part(&["metadata"]).objects("managedFields");
    let own = CONTROLLER.program.field_manager();
    entries.any(|entry| entry.text("subresource") == "status" && entry.text("manager") != own)
}
