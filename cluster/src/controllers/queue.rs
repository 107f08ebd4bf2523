//! What the controllers have left to do. An object is in it at most once for each controller.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use super::{Controller, enabled};
use crate::Controllers;
use crate::exchange::Exchange;
use crate::store::{Change, Id, Store};

/// How many reconciles have a webhook call under way at one time.
const MAX_CALLING: usize = 8;
const LONGEST_BACKOFF_SECONDS: i64 = 60;
/// With the policies and webhooks, what admission reads. A change here may cure a refusal.
const READ_BY_ADMISSION: [&str; 7] = [
    "limitranges",
    "namespaces",
    "priorityclasses.scheduling.k8s.io",
    "resourcequotas",
    "runtimeclasses.node.k8s.io",
    "serviceaccounts",
    "storageclasses.storage.k8s.io",
];

/// An object for a controller to look at.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Task {
    /// Its place among those that run.
    controller: usize,
    pub(super) id: Id,
}

/// A reconcile that waits for a webhook.
pub(crate) struct Suspended {
    pub(crate) task: Task,
    pub(crate) exchange: Exchange,
}

struct Backoff {
    seconds: i64,
    /// In Unix seconds.
    until: i64,
}

#[derive(Default)]
pub(crate) struct Queue {
    controllers: Vec<&'static Controller>,
    ready: BTreeSet<Task>,
    postponed: BTreeSet<Task>,
    /// The server has no timer, so one is tried again at the first request after its backoff.
    refused: BTreeMap<Task, Backoff>,
    /// Those in `unsent`, and those whose call is under way. Waking one does nothing, as it will run.
    suspended: BTreeSet<Task>,
    unsent: VecDeque<Suspended>,
    /// The answers for tasks that are ready again.
    answered: BTreeMap<Task, Exchange>,
}

impl Queue {
    pub(crate) fn new(controllers: Controllers) -> Self {
        Self { controllers: enabled(controllers), ..Self::default() }
    }

    pub(super) fn controller(&self, task: &Task) -> &'static Controller {
        self.controllers[task.controller]
    }

    pub(super) fn wake(&mut self, store: &Store, change: &Change) {
        for (controller, Controller { wake, .. }) in self.controllers.iter().enumerate() {
            self.ready.extend(wake(store, change).into_iter().map(|id| Task { controller, id }));
        }
        let collection = &*change.id.collection;
        if READ_BY_ADMISSION.contains(&collection)
            || collection.ends_with(".admissionregistration.k8s.io")
        {
            self.retry_refused();
        }
    }

    /// Makes ready what was postponed, and what has waited out its backoff.
    pub(super) fn add_due(&mut self, clock: fn() -> i64) {
        self.ready.append(&mut self.postponed);
        let due = self.refused.iter().filter(|(_, backoff)| backoff.until <= clock());
        self.ready.extend(due.map(|(task, _)| task.clone()));
    }

    pub(crate) fn retry_refused(&mut self) {
        self.ready.extend(self.refused.keys().cloned());
    }

    pub(super) fn pop(&mut self) -> Option<Task> {
        std::iter::from_fn(|| self.ready.pop_first()).find(|task| !self.suspended.contains(task))
    }

    pub(super) fn finish(&mut self, task: &Task) {
        self.refused.remove(task);
    }

    pub(super) fn retry_later(&mut self, task: Task, now: i64) {
        let backoff = self.refused.entry(task).or_insert(Backoff { seconds: 0, until: 0 });
        backoff.seconds = (backoff.seconds * 2).clamp(1, LONGEST_BACKOFF_SECONDS);
        backoff.until = now + backoff.seconds;
    }

    pub(super) fn postpone(&mut self, task: Task) {
        self.postponed.insert(task);
    }

    pub(super) fn is_postponed(&self, collection: &str, name: &str) -> bool {
        let mut ids = self.postponed.iter().map(|task| &task.id);
        ids.any(|id| &*id.collection == collection && id.name() == name)
    }

    pub(super) fn suspend(&mut self, suspended: Suspended) {
        self.suspended.insert(suspended.task.clone());
        self.unsent.push_back(suspended);
    }

    /// The reconciles whose calls may start. Each must come back through [`Queue::resume`].
    pub(crate) fn take_ready_calls(&mut self) -> Vec<Suspended> {
        let calling = self.suspended.len() - self.unsent.len();
        let count = self.unsent.len().min(MAX_CALLING - calling);
        self.unsent.drain(..count).collect()
    }

    pub(crate) fn resume(&mut self, Suspended { task, exchange }: Suspended) {
        self.suspended.remove(&task);
        self.answered.insert(task.clone(), exchange);
        self.ready.insert(task);
    }

    pub(super) fn take_answered(&mut self, task: &Task) -> Option<Exchange> {
        self.answered.remove(task)
    }
}
