//! What every workload's controller does: find its Pods, make more, and say why it cannot.

use std::sync::Arc;

use kubepatch::internal::server::{Decoded, Replica, Workload};
use kubepatch::internal::{Arena, LabelSelector, Map, Node};
use serde_json::json;

use super::pod::Pod;
use super::{PODS, hash, ids};
use crate::controllers::Client;
use crate::controllers::client::retain;
use crate::controllers::conditions::{Condition, find, with_conditions, without_condition};
use crate::registry::EVENTS;
use crate::status::{Result, Status};
use crate::store::{Change, Id, Store, Stored};

/// Past either, a workload gets the condition `ReplicaFailure` in place of more Pods.
const MAX_PODS_OF_A_WORKLOAD: usize = 1_000;
const MAX_PODS: usize = 10_000;
const POD_LIMIT: &str = "PodLimit";
pub(super) const REPLICA_FAILURE: &str = "ReplicaFailure";

/// For a change to one of the `owners`, or to one of the `dependents` that it has or could adopt.
pub(super) fn wake(store: &Store, change: &Change, owners: &str, dependents: &str) -> Vec<Id> {
    let collection = &*change.id.collection;
    if collection == owners {
        return vec![change.id.clone()];
    }
    if collection != dependents {
        return Vec::new();
    }
    if change.new.as_ref().is_some_and(|new| new.controller().is_none() && !new.is_deleting) {
        return ids(store, owners, change.id.namespace());
    }
    let references = change.old.iter().chain(&change.new).filter_map(|state| state.controller());
    let found = references.filter_map(|reference| store.with_uid(&reference.uid));
    found.filter(|it| &*it.id.collection == owners).map(|it| it.id.clone()).collect()
}

/// A workload, as one reconcile has read it.
#[derive(Clone, Copy)]
pub(super) struct Owner<'a> {
    pub(super) arena: &'a Arena,
    pub(super) stored: &'a Stored,
    pub(super) object: Map<'a>,
    pub(super) spec: Map<'a>,
}

impl<'a> Owner<'a> {
    pub(super) fn new(arena: &'a Arena, stored: &'a Stored) -> Self {
        let object = stored.object(arena);
        Self { arena, stored, object, spec: object.part(&["spec"]) }
    }

    pub(super) fn name(self) -> &'a str {
        self.stored.id.name()
    }

    pub(super) fn namespace(self) -> &'a str {
        self.stored.id.namespace()
    }

    pub(super) fn generation(self) -> i64 {
        self.object.part(&["metadata"]).number("generation")
    }

    /// For the `ownerReferences` of what it controls.
    pub(super) fn reference(self) -> Map<'a> {
        self.arena.map([
            ("apiVersion", Node::Str(self.object.text("apiVersion"))),
            ("kind", self.object.text("kind").into()),
            ("name", self.name().into()),
            ("uid", self.stored.uid.as_str().into()),
            ("controller", true.into()),
            ("blockOwnerDeletion", true.into()),
        ])
    }

    /// The objects that it controls now.
    pub(super) fn controlled(self, store: &Store, collection: &str) -> Vec<Arc<Stored>> {
        let is_ours = |it: &Arc<Stored>| {
            &*it.id.collection == collection
                && it.id.namespace() == self.namespace()
                && it.controller().is_some_and(|owner| owner.uid == self.stored.uid)
        };
        store.dependents(&self.stored.uid).filter(is_ours).collect()
    }

    /// As [`Owner::controlled`], once it has adopted the orphans that its selector matches, and let
    /// go of those that it no longer matches.
    pub(super) fn claim(
        self,
        client: &mut Client<'_>,
        collection: &str,
    ) -> Result<Vec<Arc<Stored>>> {
        if self.stored.is_deleting {
            return Ok(self.controlled(client.store(), collection));
        }
        let selector = LabelSelector::from_object(self.spec.part(&["selector"]))?;
        let matches = |stored: &Arc<Stored>| match collection {
            PODS => Pod::of(stored).matches(&selector),
            _ => selector.selects(stored.object(&Arena::new()).part(&["metadata", "labels"])),
        };
        let candidates = client.store().list(collection, self.namespace());
        let orphans = candidates.filter(|it| it.controller().is_none() && !it.is_deleting);
        for orphan in Vec::from_iter(orphans.filter(|it| matches(it)).cloned()) {
            self.set_reference(client, &orphan.id, Some(self.reference()))?;
        }
        for stray in self.controlled(client.store(), collection).iter().filter(|it| !matches(it)) {
            self.set_reference(client, &stray.id, None)?;
        }
        Ok(self.controlled(client.store(), collection))
    }

    pub(super) fn claim_pods(self, client: &mut Client<'_>) -> Result<Vec<Pod>> {
        Ok(self.claim(client, PODS)?.iter().map(Pod::of).collect())
    }

    fn set_reference(self, client: &mut Client<'_>, id: &Id, new: Option<Map<'a>>) -> Result<()> {
        let arena = self.arena;
        let is_other = |it: Node<'_>| it.get("uid") != Some(Node::Str(&self.stored.uid));
        client.edit_in(arena, id, "", |object| {
            let metadata = retain(arena, object.part(&["metadata"]), "ownerReferences", is_other);
            let references = arena.list(metadata.objects("ownerReferences").chain(new));
            object.with_at(arena, &["metadata", "ownerReferences"], references)
        })
    }

    /// It is the Pod that `check` judges.
    pub(super) fn pod(self, replica: Replica<'a>) -> Map<'a> {
        Workload::of(self.object).map_or(Map::EMPTY, |workload| workload.pod(self.arena, replica))
    }

    /// `existing` counts the Pods that it has. A refusal is also left as an Event.
    pub(super) fn create_pod(
        self,
        client: &mut Client<'_>,
        pod: Map<'_>,
        existing: usize,
    ) -> Result<()> {
        let created =
            if existing >= MAX_PODS_OF_A_WORKLOAD || client.store().count(PODS) >= MAX_PODS {
                let message = format!(
                    "kubepatch's controllers stop at {MAX_PODS_OF_A_WORKLOAD} Pods for a workload, \
                and at {MAX_PODS} in all"
                );
                Err(Status::new(403, message).with_reason(POD_LIMIT))
            } else {
                client.create(PODS, self.namespace(), pod.into()).map(drop)
            };
        created.inspect_err(|refusal| self.note_refusal(client, refusal))
    }

    /// There is one Event for each generation, however often the write is tried again.
    pub(super) fn note_refusal(self, client: &mut Client<'_>, refusal: &Status) {
        let name = format!("{}.{}", self.stored.uid, hash(&self.generation().to_string()));
        if client.store().get(&Id::new(EVENTS, self.namespace(), &name)).is_some() {
            return;
        }
        let kind = self.object.text("kind");
        let component = format!("{}-controller", kind.to_lowercase());
        let event = json!({
            "metadata": {"name": name},
            "involvedObject": {
                "apiVersion": self.object.text("apiVersion"),
                "kind": kind,
                "namespace": self.namespace(),
                "name": self.name(),
                "uid": self.stored.uid,
            },
            "type": "Warning",
            "reason": "FailedCreate",
            "message": format!("Error creating: {refusal}"),
            "source": {"component": component},
            "reportingComponent": component,
            "firstTimestamp": client.now(),
            "lastTimestamp": client.now(),
            "count": 1,
        });
        // As on a cluster, an Event that is refused is lost.
        let _ = client.create_value(EVENTS, self.namespace(), &event);
    }

    /// The workload with `ReplicaFailure` if its Pods were refused, and without it otherwise.
    ///
    /// Of the real controllers only a ReplicaSet's has this condition, but each tells of our own limit.
    pub(super) fn with_failure(self, object: Map<'a>, outcome: &Result<()>, now: &str) -> Map<'a> {
        let is_replica_set = object.text("kind") == "ReplicaSet";
        let refusal =
            outcome.as_ref().err().filter(|it| is_replica_set || it.reason() == POD_LIMIT);
        let Some(refusal) = refusal else {
            return without_condition(self.arena, object, REPLICA_FAILURE);
        };
        // Each attempt names another Pod, and a new message would wake the controller again.
        if find(object, REPLICA_FAILURE).is_some() {
            return object;
        }
        let condition = Condition::met(REPLICA_FAILURE, "FailedCreate", refusal.message());
        with_conditions(self.arena, object, &[condition], now)
    }
}
