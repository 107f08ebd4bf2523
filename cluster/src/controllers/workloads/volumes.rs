//! Binds each claim to a volume, which is made for it unless one of the two names the other.

use std::sync::Arc;

use kubepatch::internal::server::Decoded;
use kubepatch::internal::{Arena, Map, Node};

use super::CLAIMS;
use crate::controllers::{Client, Controller, Program};
use crate::status::Result;
use crate::store::{Change, Id, Store, Stored};

const VOLUMES: &str = "persistentvolumes";
const PROGRAM: Program = Program::ControllerManager("persistent-volume-binder");

pub(super) static BINDER: Controller =
    Controller { program: PROGRAM, wake: wake_claims, reconcile: bind };
pub(super) static RECLAIMER: Controller =
    Controller { program: PROGRAM, wake: wake_volumes, reconcile: reclaim };

fn wake_claims(store: &Store, Change { id, old, .. }: &Change) -> Vec<Id> {
    match &*id.collection {
        CLAIMS => vec![id.clone()],
        VOLUMES if old.is_none() => {
            let waiting = store.list(CLAIMS, "").filter(|claim| links(claim).volume == id.name());
            waiting.map(|claim| claim.id.clone()).collect()
        }
        _ => Vec::new(),
    }
}

fn wake_volumes(_: &Store, Change { id, old, new, .. }: &Change) -> Vec<Id> {
    match (&*id.collection, old, new) {
        (VOLUMES, ..) => vec![id.clone()],
        (CLAIMS, Some(old), None) => vec![Id::new(VOLUMES, "", &links(old).volume)],
        _ => Vec::new(),
    }
}

/// What a claim or a volume says of the other.
struct Links {
    volume: String,
    claim: Option<Id>,
    claim_uid: String,
}

fn links(stored: &Stored) -> Arc<Links> {
    stored.derived(|object| {
        let spec = object.part(&["spec"]);
        let reference = spec.get_map("claimRef");
        Links {
            volume: spec.text("volumeName").to_owned(),
            claim: reference.map(|it| Id::new(CLAIMS, it.text("namespace"), it.text("name"))),
            claim_uid: spec.part(&["claimRef"]).text("uid").to_owned(),
        }
    })
}

fn is_reserved_for(volume: &Stored, claim: &Stored) -> bool {
    let links = links(volume);
    links.claim.as_ref() == Some(&claim.id) && ["", &claim.uid].contains(&links.claim_uid.as_str())
}

fn bind(client: &mut Client<'_>, id: &Id) -> Result<()> {
    let claim = client.store().get(id).filter(|it| !it.is_deleting && !it.has_clients_status);
    let Some(claim) = claim else { return Ok(()) };
    let arena = &Arena::new();
    let spec = claim.object(arena).part(&["spec"]);
    let reference = arena.map([
        ("apiVersion", "v1"),
        ("kind", "PersistentVolumeClaim"),
        ("namespace", id.namespace()),
        ("name", id.name()),
        ("uid", claim.uid.as_str()),
    ]);
    let volume = match spec.text("volumeName") {
        "" => {
            let reserved = client.store().list(VOLUMES, "").find(|it| is_reserved_for(it, &claim));
            match reserved.cloned() {
                Some(volume) => volume,
                None => client.create(VOLUMES, "", new_volume(arena, spec, reference).into())?,
            }
        }
        name => match client.store().get(&Id::new(VOLUMES, "", name)) {
            Some(it) if links(&it).claim.is_none() || is_reserved_for(&it, &claim) => it,
            _ => return Ok(()),
        },
    };
    // A volume that was made here grows with its claim.
    let mut capacity = volume.object(arena).part(&["spec", "capacity"]);
    if volume.id.name().ends_with(&claim.uid) {
        capacity = spec.part(&["resources", "requests"]);
    }
    client.edit_in(arena, &volume.id, "", |volume| {
        volume.with_at(arena, &["spec", "claimRef"], reference).with_at(
            arena,
            &["spec", "capacity"],
            capacity,
        )
    })?;
    client.edit_in(arena, id, "", |claim| {
        let claim = claim.with_at(
            arena,
            &["metadata", "annotations", "pv.kubernetes.io/bind-completed"],
            "yes",
        );
        claim.with_at(arena, &["spec", "volumeName"], volume.id.name())
    })?;
    client.edit_status(arena, id, |claim| {
        let status =
            claim.part(&["status"]).with(arena, "phase", "Bound").with(arena, "capacity", capacity);
        claim.with(arena, "status", status.set(arena, "accessModes", spec.get("accessModes")))
    })
}

fn new_volume<'a>(arena: &'a Arena, claim_spec: Map<'a>, claim: Map<'a>) -> Map<'a> {
    let name = arena.concat(&["pvc-", claim.text("uid")]);
    let mut spec = arena.map([
        ("capacity", Node::Map(claim_spec.part(&["resources", "requests"]))),
        ("claimRef", claim.into()),
        ("csi", arena.map([("driver", "kubepatch.io"), ("volumeHandle", name)]).into()),
        ("persistentVolumeReclaimPolicy", "Delete".into()),
    ]);
    for key in ["accessModes", "storageClassName", "volumeMode"] {
        spec = spec.set(arena, key, claim_spec.get(key));
    }
    arena.map([("metadata", arena.map([("name", name)])), ("spec", spec)])
}

fn reclaim(client: &mut Client<'_>, id: &Id) -> Result<()> {
    let Some(volume) = client.store().get(id) else { return Ok(()) };
    let phase = match links(&volume).claim_uid.as_str() {
        "" => "Available",
        uid if client.store().with_uid(uid).is_some() => "Bound",
        _ => "Released",
    };
    let arena = &Arena::new();
    client.edit_status(arena, id, |volume| volume.with_at(arena, &["status", "phase"], phase))?;
    let policy = volume.object(arena).part(&["spec"]).text("persistentVolumeReclaimPolicy");
    if phase == "Released"
        && policy == "Delete"
        && !volume.is_deleting
        && !volume.has_clients_status
    {
        client.delete(&volume, None)?;
    }
    Ok(())
}
