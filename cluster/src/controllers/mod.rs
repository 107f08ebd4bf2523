//! The few controllers that run, right after the request that wakes them.
//!
//! They write as clients do, through the engine. Like a real controller, one whose write is refused
//! leaves the object as it is, and tries again when something changes.

mod bootstrap;
mod definitions;
mod endpoints;
mod garbage;
mod namespaces;

use std::collections::BTreeSet;

use kubepatch::internal::server::{Decoded, DeleteOptions, Propagation, Verb, time_text};
use kubepatch::internal::{Arena, Map, Node};

use crate::registry::Target;
use crate::state::State;
use crate::store::{Id, Stored};
use crate::verbs::WriteOptions;

const API_SERVER: &str = "kube-apiserver";
const CONTROLLER_MANAGER: &str = "kube-controller-manager";

/// Earlier variants run first, so that a task that looks at many objects runs once they are done.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Task {
    Endpoints(Id),
    /// Deletes an object if its owners are gone.
    Dependent(Id),
    /// Lets a deleted object go if it has no dependents to wait for.
    Owner(Id),
    Namespace(String),
    Definition(String),
}

type Tasks = BTreeSet<Task>;

impl State {
    pub(crate) fn run_controllers(&mut self, postpones_namespaces: bool) {
        let postponed = std::mem::take(&mut self.postponed).into_iter().map(Task::Namespace);
        let (mut tasks, mut seen) = (Tasks::from_iter(postponed), 0);
        loop {
            for change in &self.store.pending()[seen..] {
                endpoints::wake(change, &mut tasks);
                garbage::wake(self, change, &mut tasks);
                namespaces::wake(self, change, &mut tasks);
                definitions::wake(self, change, &mut tasks);
            }
            seen = self.store.pending().len();
            match tasks.pop_first() {
                Some(Task::Endpoints(id)) => self.delete_endpoints(&id),
                Some(Task::Dependent(id)) => self.collect_dependent(&id),
                Some(Task::Owner(id)) => self.release_owner(&id),
                Some(Task::Namespace(name)) => {
                    self.reconcile_namespace(&name, postpones_namespaces)
                }
                Some(Task::Definition(name)) => self.reconcile_definition(&name),
                None => return,
            }
        }
    }

    /// Updates an object, if it exists and `edit` changes it.
    fn edit(
        &mut self,
        id: &Id,
        subresource: &str,
        manager: &str,
        edit: impl for<'a> FnOnce(&'a Arena, Map<'a>) -> Map<'a>,
    ) {
        let Some(stored) = self.store.get(id) else { return };
        let Some(served) = self.registry.serving(&stored) else { return };
        let (arena, target) = (&Arena::for_text(stored.text.len()), id.target(&served));
        let Ok(object) = target.url(arena).read(stored.object(arena)) else { return };
        let edited = edit(arena, object);
        if edited != object {
            let options = WriteOptions { manager, ..WriteOptions::default() };
            let target = Target { subresource, ..target };
            let _ = self.write(target, Verb::Update, edited.into(), options, &mut Vec::new());
        }
    }

    fn remove_finalizer(&mut self, id: &Id, subresource: &str, manager: &str, finalizer: &str) {
        self.edit(id, subresource, manager, |arena, object| {
            retain(arena, object, ["metadata", "finalizers"], |name| {
                name.as_str() != Some(finalizer)
            })
        });
    }

    fn delete_with(&mut self, stored: &Stored, propagation: Option<Propagation>) {
        let options = DeleteOptions { propagation, ..DeleteOptions::default() };
        match self.registry.serving(stored) {
            Some(served) => {
                drop(self.delete(stored.id.target(&served), &options, false, &mut Vec::new()))
            }
            // With no version served, nobody could ever take a finalizer off.
            None => self.store.remove(&stored.id),
        }
    }

    /// Sets these conditions of an object's status.
    fn set_conditions(&mut self, id: &Id, manager: &str, conditions: &[Condition<'_>]) {
        let now = time_text((self.clock)());
        self.edit(id, "status", manager, |arena, object| {
            with_conditions(arena, object, conditions, &now)
        });
    }
}

/// `object` with the items of one list that pass, and without the list if none do.
fn retain<'a>(
    arena: &'a Arena,
    object: Map<'a>,
    [parent, key]: [&'static str; 2],
    keep: impl Fn(Node<'a>) -> bool,
) -> Map<'a> {
    object.edit(arena, &[parent], |parent| {
        let kept = arena.list(parent.items(key).iter().copied().filter(|&item| keep(item)));
        parent.set(arena, key, (!kept.is_empty()).then_some(kept.into()))
    })
}

/// A condition's type, status, reason and message.
type Condition<'a> = (&'static str, bool, &'static str, &'a str);

fn with_conditions<'a>(
    arena: &'a Arena,
    object: Map<'a>,
    conditions: &[Condition<'_>],
    now: &str,
) -> Map<'a> {
    let mut all: Vec<_> = object.part(&["status"]).objects("conditions").collect();
    for &(name, is_true, reason, message) in conditions {
        let status = if is_true { "True" } else { "False" };
        let position = all.iter().position(|it| it.text("type") == name);
        let unchanged = position.map(|at| all[at]).filter(|it| it.text("status") == status);
        let condition = arena.map([
            ("type", name),
            ("status", status),
            (
                "lastTransitionTime",
                unchanged.map_or_else(|| arena.str(now), |it| it.text("lastTransitionTime")),
            ),
            ("reason", reason),
            ("message", arena.str(message)),
        ]);
        match position {
            Some(at) => all[at] = condition,
            None => all.push(condition),
        }
    }
    object.with_at(arena, &["status", "conditions"], arena.list(all))
}
