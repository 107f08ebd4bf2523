//! The controllers, which run right after the request that wakes them.
//!
//! Each has a `wake`, which names the objects to look at after a change, and a `reconcile`, which
//! looks at one of them through a [`Client`]. A reconcile starts from what is stored and keeps
//! nothing, so it can always run again: after a webhook call, or after a refusal.

mod aggregation;
mod client;
mod conditions;
pub(crate) mod definitions;
mod endpoints;
mod garbage;
mod namespaces;
mod protection;
mod queue;
pub(crate) mod quotas;
pub(crate) mod workloads;

use std::collections::BTreeMap;

pub(crate) use self::client::{Client, Program};
pub(crate) use self::namespaces::pace_after;
use self::queue::Task;
pub(crate) use self::queue::{Queue, Suspended};
use crate::Controllers;
use crate::state::State;
use crate::status::Result;
use crate::store::{Change, Id, Store};

/// How often one object is reconciled after one request. More means that two controllers, or a
/// controller and a policy, undo each other's work.
const MAX_RECONCILES_OF_AN_OBJECT: u32 = 5_000;
/// How many reconciles one request waits for. The next request goes on with the rest.
const MAX_RECONCILES: usize = 1_000_000;

pub(crate) struct Controller {
    program: Program,
    wake: fn(&Store, &Change) -> Vec<Id>,
    /// After an error it is tried again later.
    reconcile: fn(&mut Client<'_>, &Id) -> Result<()>,
}

/// Earlier ones run first, so that one that looks at many objects runs when those are done.
fn enabled(controllers: Controllers) -> Vec<&'static Controller> {
    match controllers {
        Controllers::None => vec![&endpoints::CONTROLLER, &definitions::CONTROLLER],
        Controllers::Basic => vec![
            &endpoints::CONTROLLER,
            &aggregation::CONTROLLER,
            &garbage::DEPENDENTS,
            &garbage::OWNERS,
            &protection::CLAIMS,
            &protection::VOLUMES,
            &protection::ATTRIBUTES_CLASSES,
            &namespaces::DEFAULT_ACCOUNTS,
            &namespaces::DELETIONS,
            &definitions::CONTROLLER,
        ],
        // After the garbage collector, or they would replace the Pods of an owner that is gone.
        Controllers::Workloads => [
            enabled(Controllers::Basic),
            vec![&quotas::CONTROLLER],
            workloads::CONTROLLERS.to_vec(),
        ]
        .concat(),
    }
}

/// Whether work that a real controller starts only after some seconds is done now.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Pace {
    AtOnce,
    /// Nobody would see it done, and the next request may count on its not being done.
    MayPostpone,
}

/// Reconciles what the store's pending changes call for, and all that follows from that.
pub(crate) fn run(state: &mut State, pace: Pace) {
    state.queue.add_due(state.clock);
    let mut seen = 0;
    let mut reconciles = BTreeMap::<Task, u32>::new();
    for count in 0.. {
        for change in &state.store.pending()[seen..] {
            state.queue.wake(&state.store, change);
        }
        seen = state.store.pending().len();
        if count == MAX_RECONCILES {
            return;
        }
        let Some(task) = state.queue.pop() else { return };
        let times = reconciles.entry(task.clone()).or_default();
        *times += 1;
        if *times > MAX_RECONCILES_OF_AN_OBJECT {
            state.queue.retry_later(task, (state.clock)());
        } else {
            reconcile(state, task, pace);
        }
    }
}

fn reconcile(state: &mut State, task: Task, pace: Pace) {
    let controller = state.queue.controller(&task);
    let exchange = match state.queue.take_answered(&task) {
        Some(exchange) => exchange,
        None => controller.program.begin(state),
    };
    let mut client = Client::new(state, &exchange, controller.program).at_pace(pace);
    let result = (controller.reconcile)(&mut client, &task.id);
    if client.is_postponed() {
        state.queue.postpone(task);
    } else if exchange.is_waiting() {
        state.queue.suspend(Suspended { task, exchange });
    } else if result.is_err() {
        state.queue.retry_later(task, (state.clock)());
    } else {
        state.queue.finish(&task);
    }
}
