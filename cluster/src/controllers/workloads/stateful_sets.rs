//! A StatefulSet's Pods have lasting names and claims, and come and go in order.

use std::collections::BTreeMap;

use kubepatch::internal::server::{Decoded, Replica, Workload};
use kubepatch::internal::{Arena, Map};

use super::owner::{self, Owner};
use super::pod::Pod;
use super::revisions::{self, REVISION_LABEL};
use super::{CLAIMS, PODS, count, with_counts};
use crate::controllers::{Client, Controller, Program};
use crate::status::Result;
use crate::store::Id;

pub(super) static CONTROLLER: Controller = Controller {
    program: Program::ControllerManager("statefulset-controller"),
    wake: |store, change| owner::wake(store, change, "statefulsets.apps", PODS),
    reconcile,
};

struct StatefulSet<'a> {
    set: Owner<'a>,
    /// By their index, which counts from the first ordinal.
    pods: BTreeMap<i64, Pod>,
    /// The name of the revision that all Pods had before the rollout.
    current: &'a str,
    /// The name of the one that has its template.
    update: &'a str,
}

fn reconcile(client: &mut Client<'_>, id: &Id) -> Result<()> {
    let Some(stored) = client.store().get(id) else { return Ok(()) };
    let arena = &Arena::new();
    let set = Owner::new(arena, &stored);
    let hash = revisions::record(client, set, "controller.kubernetes.io/hash")?;
    let update = arena.concat(&[set.name(), "-", hash]);
    let first = set.spec.part(&["ordinals"]).number("start");
    let indexed = set.claim_pods(client)?.into_iter().filter_map(|pod| {
        let ordinal: u32 = pod.name().strip_prefix(set.name())?.strip_prefix('-')?.parse().ok()?;
        Some((i64::from(ordinal) - first, pod))
    });
    let current = set.object.part(&["status"]).get_str("currentRevision").unwrap_or(update);
    let state = StatefulSet { set, pods: indexed.collect(), current, update };

    let before = client.store().revision();
    let outcome = if stored.is_deleting { Ok(()) } else { state.advance(client) };
    // A Pod that it has made or deleted wakes it again.
    if client.store().revision() == before || outcome.is_err() {
        state.report(client, &outcome)?;
    }
    outcome
}

impl<'a> StatefulSet<'a> {
    fn advance(&self, client: &mut Client<'_>) -> Result<()> {
        let is_ordered = self.set.spec.text("podManagementPolicy") != "Parallel";
        let mut existing = self.pods.len();
        for index in 0..self.wanted() {
            match self.pods.get(&index) {
                Some(pod) if pod.is_healthy() => continue,
                Some(pod) if pod.facts.phase.is_final() => delete(client, pod)?,
                Some(_) => {}
                None => {
                    self.create(client, index, existing)?;
                    existing += 1;
                }
            }
            if is_ordered {
                return Ok(());
            }
        }
        let surplus =
            self.pods.iter().rev().filter(|(index, _)| !(0..self.wanted()).contains(index));
        for (&index, pod) in surplus {
            if self.retention("whenScaled") == "Delete" {
                self.delete_claims(client, index)?;
            }
            delete(client, pod)?;
            if is_ordered {
                return Ok(());
            }
        }
        self.replace_one(client)
    }

    /// From the last Pod down, and only while those above it are ready.
    fn replace_one(&self, client: &mut Client<'_>) -> Result<()> {
        if self.set.spec.part(&["updateStrategy"]).text("type") == "OnDelete" {
            return Ok(());
        }
        for index in (self.partition()..self.wanted()).rev() {
            match self.pods.get(&index) {
                Some(pod) if pod.label(REVISION_LABEL) != self.update => {
                    return delete(client, pod);
                }
                Some(pod) if pod.is_healthy() => {}
                _ => break,
            }
        }
        Ok(())
    }

    fn create(&self, client: &mut Client<'_>, index: i64, existing: usize) -> Result<()> {
        let Owner { arena, object, .. } = self.set;
        for mut claim in self.claims(index) {
            if client.store().get(&self.claim_id(claim)).is_some() {
                continue;
            }
            if self.retention("whenDeleted") == "Delete" {
                let owners = arena.list([self.set.reference()]);
                claim = claim.with_at(arena, &["metadata", "ownerReferences"], owners);
            }
            let created = client.create(CLAIMS, self.set.namespace(), claim.into());
            created.inspect_err(|refusal| self.set.note_refusal(client, refusal))?;
        }
        let mut source = self.set;
        let mut revision = self.update;
        if index < self.partition()
            && let Some(template) = revisions::template_of(client, self.set, self.current)
        {
            source.object = object.with_at(arena, &["spec", "template"], template);
            revision = self.current;
        }
        let hash = revision.rsplit('-').next().unwrap_or_default();
        self.set.create_pod(
            client,
            source.pod(Replica { index, revision: hash, node: "" }),
            existing,
        )
    }

    fn delete_claims(&self, client: &mut Client<'_>, index: i64) -> Result<()> {
        for claim in self.claims(index) {
            if let Some(stored) = client.store().get(&self.claim_id(claim)) {
                client.delete(&stored, None)?;
            }
        }
        Ok(())
    }

    fn report(&self, client: &mut Client<'_>, outcome: &Result<()>) -> Result<()> {
        let Owner { arena, stored, .. } = self.set;
        let pods = Vec::from_iter(self.pods.values());
        let at = |revision: &str| {
            count(&pods, |pod| !pod.stored.is_deleting && pod.label(REVISION_LABEL) == revision)
        };
        let ready = count(&pods, |pod| pod.is_healthy());
        let is_complete = [pods.len() as i64, ready, at(self.update)] == [self.wanted(); 3];
        let current = if is_complete { self.update } else { self.current };
        let counts = [
            ("observedGeneration", self.set.generation()),
            ("replicas", pods.len() as i64),
            ("readyReplicas", ready),
            ("availableReplicas", ready),
            ("currentReplicas", at(current)),
            ("updatedReplicas", at(self.update)),
        ];
        let now = client.now();
        client.edit_status(arena, &stored.id, |object| {
            let status = with_counts(arena, object.part(&["status"]), &counts)
                .with(arena, "currentRevision", current)
                .with(arena, "updateRevision", self.update)
                .or_set(arena, "collisionCount", 0_i64);
            self.set.with_failure(object.with(arena, "status", status), outcome, &now)
        })
    }

    fn claims(&self, index: i64) -> Vec<Map<'a>> {
        Workload::of(self.set.object).map_or_else(Vec::new, |it| it.claims(self.set.arena, index))
    }

    fn claim_id(&self, claim: Map<'_>) -> Id {
        Id::new(CLAIMS, self.set.namespace(), claim.part(&["metadata"]).text("name"))
    }

    fn wanted(&self) -> i64 {
        self.set.spec.number("replicas")
    }

    fn partition(&self) -> i64 {
        self.set.spec.part(&["updateStrategy", "rollingUpdate"]).number("partition")
    }

    fn retention(&self, key: &str) -> &'a str {
        self.set.spec.part(&["persistentVolumeClaimRetentionPolicy"]).text(key)
    }
}

fn delete(client: &mut Client<'_>, pod: &Pod) -> Result<()> {
    if pod.stored.is_deleting { Ok(()) } else { client.delete(&pod.stored, None) }
}
