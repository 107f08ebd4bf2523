//! The Endpoints that go with their Service.

use super::{Task, Tasks};
use crate::state::State;
use crate::store::{Change, Id};

pub(super) fn wake(Change { id, new, .. }: &Change, tasks: &mut Tasks) {
    if &*id.collection == "services" && new.is_none() {
        tasks.insert(Task::Endpoints(Id::new("endpoints", id.namespace(), id.name())));
    }
}

impl State {
    pub(super) fn delete_endpoints(&mut self, id: &Id) {
        if let Some(endpoints) = self.store.get(id) {
            self.delete_with(&endpoints, None);
        }
    }
}
