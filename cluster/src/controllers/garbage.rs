//! The garbage collector, which follows owner references.

use kubepatch::internal::server::{Decoded, FOREGROUND_FINALIZER, ORPHAN_FINALIZER, Propagation};
use kubepatch::internal::{Arena, Map, Node};

use super::{CONTROLLER_MANAGER, Task, Tasks, retain};
use crate::registry::EVENTS;
use crate::state::State;
use crate::store::{Change, Id, OwnerReference, Stored};

const OWNER_REFERENCES: [&str; 2] = ["metadata", "ownerReferences"];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Owner {
    Present,
    Gone,
    /// It is being deleted in the foreground.
    Waiting,
}

pub(super) fn wake(state: &State, Change { id, old, new, .. }: &Change, tasks: &mut Tasks) {
    if &*id.collection == EVENTS {
        return;
    }
    if let Some(new) = new {
        tasks.extend((!new.owners.is_empty()).then(|| Task::Dependent(id.clone())));
        tasks.extend(new.is_deleting.then(|| Task::Owner(id.clone())));
    }
    let Some(old) = old else { return };
    if new.as_ref().is_none_or(|new| new.waits_for(FOREGROUND_FINALIZER)) {
        tasks.extend(
            state.collectable(&old.uid).map(|dependent| Task::Dependent(dependent.id.clone())),
        );
    }
    let owners = old.owners.iter().filter_map(|owner| state.store.with_uid(&owner.uid));
    tasks.extend(
        owners.filter(|owner| owner.is_deleting).map(|owner| Task::Owner(owner.id.clone())),
    );
}

impl State {
    /// The dependents of an owner. The collector does not watch Events.
    fn collectable(&self, uid: &str) -> impl Iterator<Item = std::sync::Arc<Stored>> {
        self.store.dependents(uid).filter(|dependent| &*dependent.id.collection != EVENTS)
    }

    pub(super) fn collect_dependent(&mut self, id: &Id) {
        let Some(object) = self.store.get(id).filter(|it| !it.is_deleting && !it.owners.is_empty())
        else {
            return;
        };
        let owners = object.owners.iter().map(|reference| self.owner(id, reference));
        let Some(owners) = owners.collect::<Option<Vec<_>>>() else { return };
        if owners.contains(&Owner::Present) {
            let lost =
                object.owners.iter().zip(owners).filter(|(_, owner)| *owner != Owner::Present);
            let lost: Vec<_> = lost.map(|(reference, _)| &*reference.uid).collect();
            if !lost.is_empty() {
                self.disown(id, &lost);
            }
            return;
        }
        let has = |finalizer| object.finalizers.iter().any(|name| name == finalizer);
        let policy =
            if owners.contains(&Owner::Waiting) && self.collectable(&object.uid).next().is_some() {
                // It may be in a cycle of owners, each of which would wait for the next for ever.
                if self.collectable(&object.uid).any(|it| it.waits_for(FOREGROUND_FINALIZER)) {
                    self.edit(id, "", CONTROLLER_MANAGER, without_blocking);
                }
                Propagation::Foreground
            } else if has(ORPHAN_FINALIZER) {
                Propagation::Orphan
            } else if has(FOREGROUND_FINALIZER) {
                Propagation::Foreground
            } else {
                Propagation::Background
            };
        self.delete_with(&object, Some(policy));
    }

    pub(super) fn release_owner(&mut self, id: &Id) {
        let Some(owner) = self.store.get(id) else { return };
        if owner.waits_for(ORPHAN_FINALIZER) {
            for dependent in Vec::from_iter(self.collectable(&owner.uid)) {
                self.disown(&dependent.id, &[&owner.uid]);
            }
            if self.collectable(&owner.uid).next().is_none() {
                self.remove_finalizer(id, "", CONTROLLER_MANAGER, ORPHAN_FINALIZER);
            }
        } else if owner.waits_for(FOREGROUND_FINALIZER) {
            let blocks = |it: &OwnerReference| it.uid == owner.uid && it.blocks_owner_deletion;
            if !self.collectable(&owner.uid).any(|dependent| dependent.owners.iter().any(blocks)) {
                self.remove_finalizer(id, "", CONTROLLER_MANAGER, FOREGROUND_FINALIZER);
            }
        }
    }

    /// `None` when it cannot be looked up: its kind is unknown, or has namespaces and the dependent none.
    fn owner(&self, dependent: &Id, reference: &OwnerReference) -> Option<Owner> {
        let served = self.registry.find_kind(&reference.api_version, &reference.kind)?;
        let namespace = match served.resource.namespaced {
            true => Some(dependent.namespace()).filter(|namespace| !namespace.is_empty())?,
            false => "",
        };
        let owner = self.store.get(&Id::new(served.collection.clone(), namespace, &reference.name));
        Some(match owner.filter(|owner| owner.uid == reference.uid) {
            Some(owner) if owner.waits_for(FOREGROUND_FINALIZER) => Owner::Waiting,
            Some(_) => Owner::Present,
            None if self.assumed_owners.contains(&reference.uid) => Owner::Present,
            None => Owner::Gone,
        })
    }

    fn disown(&mut self, dependent: &Id, uids: &[&str]) {
        self.edit(dependent, "", CONTROLLER_MANAGER, |arena, object| {
            let uid = |reference: Node<'_>| {
                reference.get("uid").and_then(Node::as_str).is_some_and(|it| uids.contains(&it))
            };
            retain(arena, object, OWNER_REFERENCES, |reference| !uid(reference))
        });
    }
}

fn without_blocking<'a>(arena: &'a Arena, object: Map<'a>) -> Map<'a> {
    object.edit(arena, &["metadata"], |metadata| {
        metadata.edit_each(arena, "ownerReferences", |reference| {
            match reference.get("blockOwnerDeletion") {
                Some(_) => reference.with(arena, "blockOwnerDeletion", false),
                None => reference,
            }
        })
    })
}
