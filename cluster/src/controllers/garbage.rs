//! The garbage collector, as two rules over owner references.
//!
//! - An object lives as long as one of its owners does.
//! - A deleted owner that has one of the collector's finalizers goes when no dependent holds it.

use std::sync::Arc;

use kubepatch::internal::server::{Decoded, Propagation};
use kubepatch::internal::{Map, Node};

use super::client::retain;
use super::{Client, Controller, Program};
use crate::registry::EVENTS;
use crate::status::Result;
use crate::store::{Change, Id, OwnerReference, Store, Stored};

const COLLECTOR: Program = Program::ControllerManager("generic-garbage-collector");

pub(super) static DEPENDENTS: Controller =
    Controller { program: COLLECTOR, wake: wake_dependents, reconcile: follow_owners };
pub(super) static OWNERS: Controller =
    Controller { program: COLLECTOR, wake: wake_owners, reconcile: release_owner };

/// The collector does not watch Events, so they neither follow an owner nor hold it.
fn is_watched(id: &Id) -> bool {
    &*id.collection != EVENTS
}

fn dependents(store: &Store, uid: &str) -> impl Iterator<Item = Arc<Stored>> {
    store.dependents(uid).filter(|dependent| is_watched(&dependent.id))
}

fn wake_dependents(store: &Store, Change { id, old, new, .. }: &Change) -> Vec<Id> {
    let mut woken = Vec::new();
    if !is_watched(id) {
        return woken;
    }
    if new.as_ref().is_some_and(|new| !new.owners.is_empty()) {
        woken.push(id.clone());
    }
    let is_living =
        new.as_ref().is_some_and(|new| !new.waits_for(Propagation::FOREGROUND_FINALIZER));
    if !is_living && let Some(old) = old {
        woken.extend(dependents(store, &old.uid).map(|dependent| dependent.id.clone()));
    }
    woken
}

fn wake_owners(store: &Store, Change { id, old, new, .. }: &Change) -> Vec<Id> {
    if !is_watched(id) {
        return Vec::new();
    }
    let references = old.iter().flat_map(|old| &old.owners);
    let former_owners = references.filter_map(|reference| store.with_uid(&reference.uid));
    let candidates = former_owners.chain(new.clone());
    candidates.filter(|it| it.is_deleting).map(|it| it.id.clone()).collect()
}

/// An object's owners that are still stored.
struct Owners(Vec<Arc<Stored>>);

impl Owners {
    /// `None` if one cannot be looked up. Deleting on a guess would lose data.
    fn of(client: &Client<'_>, object: &Stored) -> Option<Self> {
        let mut found = Vec::new();
        for reference in &object.owners {
            let owner = client.store().get(&place_of(client, reference, &object.id)?);
            found.extend(owner.filter(|owner| owner.uid == reference.uid));
        }
        Some(Self(found))
    }

    /// One that is deleted in the foreground is only waiting for its dependents, so it keeps none.
    fn is_living(&self, uid: &str) -> bool {
        self.0
            .iter()
            .any(|owner| owner.uid == uid && !owner.waits_for(Propagation::FOREGROUND_FINALIZER))
    }
}

/// `None` if the owner's kind is unknown, or has namespaces and the dependent none.
fn place_of(client: &Client<'_>, owner: &OwnerReference, dependent: &Id) -> Option<Id> {
    let served = client.find_kind(&owner.api_version, &owner.kind)?;
    let namespace = match dependent.namespace() {
        _ if !served.resource.namespaced => "",
        "" => return None,
        namespace => namespace,
    };
    Some(Id::new(served.collection.clone(), namespace, &owner.name))
}

fn follow_owners(client: &mut Client<'_>, id: &Id) -> Result<()> {
    let Some(object) = client.store().get(id).filter(|it| !it.is_deleting) else { return Ok(()) };
    let Some(owners) = Owners::of(client, &object) else { return Ok(()) };
    let uids = object.owners.iter().map(|reference| reference.uid.as_str());
    let lost: Vec<_> =
        uids.filter(|uid| !owners.is_living(uid) && !client.is_assumed_owner(uid)).collect();
    if lost.is_empty() {
        Ok(())
    } else if lost.len() < object.owners.len() {
        disown(client, id, &lost)
    } else if owners.0.is_empty() || dependents(client.store(), &object.uid).next().is_none() {
        client.delete(&object, Some(object.implied_propagation()))
    } else {
        pass_on_foreground_deletion(client, &object, &owners)
    }
}

/// An owner that waits for this object waits for all below it too.
fn pass_on_foreground_deletion(
    client: &mut Client<'_>,
    object: &Arc<Stored>,
    owners: &Owners,
) -> Result<()> {
    // A dependent that is waiting already may also be an owner, and neither would ever go.
    if dependents(client.store(), &object.uid)
        .any(|it| it.waits_for(Propagation::FOREGROUND_FINALIZER))
    {
        unblock_owners(client, &object.id)?;
    }
    if client.store().borrow(&object.id).is_some_and(|now| Arc::ptr_eq(now, object)) {
        return client.delete(object, Some(Propagation::Foreground));
    }
    // A real collector's deletion conflicts with its own edit, and the owners go before it tries again.
    owners.0.iter().try_for_each(|owner| release_owner(client, &owner.id))
}

fn release_owner(client: &mut Client<'_>, id: &Id) -> Result<()> {
    let Some(owner) = client.store().get(id) else { return Ok(()) };
    if owner.waits_for(Propagation::ORPHAN_FINALIZER) {
        for dependent in Vec::from_iter(dependents(client.store(), &owner.uid)) {
            disown(client, &dependent.id, &[&owner.uid])?;
        }
        if dependents(client.store(), &owner.uid).next().is_none() {
            client.remove_finalizer(id, Propagation::ORPHAN_FINALIZER)?;
        }
    } else if owner.waits_for(Propagation::FOREGROUND_FINALIZER) {
        let blocks = |it: &OwnerReference| it.uid == owner.uid && it.blocks_owner_deletion;
        if !dependents(client.store(), &owner.uid).any(|it| it.owners.iter().any(blocks)) {
            client.remove_finalizer(id, Propagation::FOREGROUND_FINALIZER)?;
        }
    }
    Ok(())
}

fn disown(client: &mut Client<'_>, dependent: &Id, uids: &[&str]) -> Result<()> {
    let stays = |reference: Node<'_>| {
        reference.get("uid").and_then(Node::as_str).is_none_or(|uid| !uids.contains(&uid))
    };
    client.edit(dependent, "", |arena, object| {
        object.edit(arena, &["metadata"], |it| retain(arena, it, "ownerReferences", stays))
    })
}

/// A custom resource takes no strategic patch, so a real collector rewrites all its references.
fn unblock_owners(client: &mut Client<'_>, id: &Id) -> Result<()> {
    let is_custom = client.is_custom(id);
    client.edit(id, "", |arena, object| {
        let unblocked = |reference| match Map::get(reference, "blockOwnerDeletion") {
            None if !is_custom => reference,
            _ => reference.with(arena, "blockOwnerDeletion", false),
        };
        object.edit(arena, &["metadata"], |it| it.edit_each(arena, "ownerReferences", unblocked))
    })
}
