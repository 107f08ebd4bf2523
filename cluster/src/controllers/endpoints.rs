//! The Endpoints that go with their Service. The API server itself deletes them.

use super::{Client, Controller, Program};
use crate::status::Result;
use crate::store::{Change, Id, Store};

pub(super) static CONTROLLER: Controller =
    Controller { program: Program::ApiServer, wake, reconcile };

fn wake(_: &Store, Change { id, new, .. }: &Change) -> Vec<Id> {
    if &*id.collection == "services" && new.is_none() {
        return vec![Id::new("endpoints", id.namespace(), id.name())];
    }
    Vec::new()
}

fn reconcile(client: &mut Client<'_>, id: &Id) -> Result<()> {
    match client.store().get(id) {
        Some(endpoints) => client.delete(&endpoints, None),
        None => Ok(()),
    }
}
