//! Storage that is in use cannot be deleted. Admission gives each claim, volume and
//! VolumeAttributesClass a finalizer, and these controllers take it off when nothing uses the object.
//! Until it is deleted, they put back one that a client has dropped.

use kubepatch::internal::server::Decoded;
use kubepatch::internal::{Arena, Map};

use super::{Client, Controller, Program};
use crate::status::Result;
use crate::store::{Change, Id, Store};

const PODS: &str = "pods";
const CLAIM: &str = "persistentvolumeclaims";
const VOLUME: &str = "persistentvolumes";
const CLASS: &str = "volumeattributesclasses.storage.k8s.io";

pub(super) static CLAIMS: Controller = Controller {
    program: Program::ControllerManager("pvc-protection-controller"),
    wake: |store, change| wake(store, change, CLAIM, &[PODS]),
    reconcile: |client, id| protect(client, id, "kubernetes.io/pvc-protection", is_mounted),
};

pub(super) static VOLUMES: Controller = Controller {
    program: Program::ControllerManager("pv-protection-controller"),
    wake: |store, change| wake(store, change, VOLUME, &[]),
    reconcile: |client, id| protect(client, id, "kubernetes.io/pv-protection", is_bound),
};

pub(super) static ATTRIBUTES_CLASSES: Controller = Controller {
    program: Program::ControllerManager("volumeattributesclass-protection-controller"),
    wake: |store, change| wake(store, change, CLASS, &[CLAIM, VOLUME]),
    reconcile: |client, id| protect(client, id, "kubernetes.io/vac-protection", is_named),
};

/// `users` are the collections whose objects may use a `protected` one.
fn wake(store: &Store, change: &Change, protected: &str, users: &[&str]) -> Vec<Id> {
    let collection = &*change.id.collection;
    if collection == protected && change.new.is_some() {
        return vec![change.id.clone()];
    }
    if !users.contains(&collection) || change.old.is_none() {
        return Vec::new();
    }
    let namespace = if protected == CLAIM { change.id.namespace() } else { "" };
    let deleted = store.list(protected, namespace).filter(|it| it.is_deleting);
    deleted.map(|it| it.id.clone()).collect()
}

fn protect(
    client: &mut Client<'_>,
    id: &Id,
    finalizer: &'static str,
    is_used: fn(&Store, &Id) -> bool,
) -> Result<()> {
    let Some(stored) = client.store().get(id) else { return Ok(()) };
    let is_protected = stored.finalizers.iter().any(|name| name == finalizer);
    match (stored.is_deleting, is_protected) {
        (true, true) if !is_used(client.store(), id) => client.remove_finalizer(id, finalizer),
        (false, false) => client.add_finalizer(id, finalizer),
        _ => Ok(()),
    }
}

/// Only a Pod that has a Node holds its claims.
fn is_mounted(store: &Store, claim: &Id) -> bool {
    any_object(store, PODS, claim.namespace(), |pod| {
        let metadata = pod.part(&["metadata"]);
        let spec = pod.part(&["spec"]);
        // An ephemeral claim belongs to its Pod, so it must be able to go before the Pod does.
        let has_stopped = metadata.get("deletionTimestamp").is_some()
            && metadata.number("deletionGracePeriodSeconds") == 0;
        let is_claim = |volume: Map<'_>| match volume.get("ephemeral") {
            Some(_) if has_stopped => false,
            Some(_) => format!("{}-{}", metadata.text("name"), volume.text("name")) == claim.name(),
            None => volume.part(&["persistentVolumeClaim"]).text("claimName") == claim.name(),
        };
        !spec.text("nodeName").is_empty() && spec.objects("volumes").any(is_claim)
    })
}

fn is_bound(store: &Store, volume: &Id) -> bool {
    let volume = store.get(volume);
    volume.is_some_and(|it| it.object(&Arena::new()).part(&["status"]).text("phase") == "Bound")
}

fn is_named(store: &Store, class: &Id) -> bool {
    let names_class = |object: Map<'_>| {
        let status = object.part(&["status"]);
        let names = [
            object.part(&["spec"]).text("volumeAttributesClassName"),
            status.text("currentVolumeAttributesClassName"),
            status.part(&["modifyVolumeStatus"]).text("targetVolumeAttributesClassName"),
        ];
        names.contains(&class.name())
    };
    any_object(store, CLAIM, "", names_class) || any_object(store, VOLUME, "", names_class)
}

fn any_object(
    store: &Store,
    collection: &str,
    namespace: &str,
    test: impl Fn(Map<'_>) -> bool,
) -> bool {
    store.list(collection, namespace).any(|it| test(it.object(&Arena::for_text(it.text.len()))))
}
