//! A Deployment has a ReplicaSet for each of its templates.
//!
//! A rollout takes one step: the new ReplicaSet gets all the replicas at once, whatever `maxSurge`
//! says. The old ones give theirs up as the new Pods are ready, so a faulty rollout still leaves them.

use kubepatch::internal::server::Decoded;
use kubepatch::internal::{Arena, Map, Node, json};

use super::owner::{self, Owner, REPLICA_FAILURE};
use super::{REPLICA_SETS, Rounding, hash, scaled, with_counts};
use crate::controllers::conditions::{Condition, find, with_conditions, without_condition};
use crate::controllers::{Client, Controller, Program};
use crate::status::Result;
use crate::store::Id;

const HASH: &str = "pod-template-hash";
const REVISION: &str = "deployment.kubernetes.io/revision";
const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";

pub(super) static CONTROLLER: Controller = Controller {
    program: Program::ControllerManager("deployment-controller"),
    wake: |store, change| owner::wake(store, change, "deployments.apps", REPLICA_SETS),
    reconcile,
};

/// A Deployment and its ReplicaSets.
struct Rollout<'a> {
    deployment: Owner<'a>,
    /// The one that has the Deployment's template.
    new: Option<Owner<'a>>,
    /// By their revisions.
    old: Vec<Owner<'a>>,
}

fn reconcile(client: &mut Client<'_>, id: &Id) -> Result<()> {
    let Some(stored) = client.store().get(id) else { return Ok(()) };
    let arena = &Arena::new();
    let deployment = Owner::new(arena, &stored);
    let sets = deployment.claim(client, REPLICA_SETS)?;
    let mut old: Vec<_> = sets.iter().map(|set| Owner::new(arena, set)).collect();
    old.sort_by_key(|&set| revision(set));
    let new = old.iter().position(|&set| template(set) == template(deployment));
    let rollout = Rollout { deployment, new: new.map(|place| old.remove(place)), old };

    let before = client.store().revision();
    let outcome = if stored.is_deleting { Ok(()) } else { rollout.advance(client) };
    // A ReplicaSet that it has changed wakes it again.
    if client.store().revision() == before || outcome.is_err() {
        rollout.report(client)?;
    }
    outcome
}

impl<'a> Rollout<'a> {
    fn advance(&self, client: &mut Client<'_>) -> Result<()> {
        if self.is_paused() {
            // It can still be scaled.
            let mut running = self.sets().filter(|&set| replicas(set) > 0);
            return match (running.next().or(self.new), running.next()) {
                (Some(only), None) => self.scale(client, only, self.wanted()),
                _ => Ok(()),
            };
        }
        let mut spare = match self.strategy().text("type") {
            "Recreate" => 0,
            _ => {
                self.least_available()
                    - self.new.map_or(0, |it| status(it).number("availableReplicas"))
            }
        };
        for &set in self.old.iter().rev() {
            let kept = replicas(set).min(spare.max(0));
            spare -= kept.min(status(set).number("availableReplicas"));
            if kept != replicas(set) {
                self.scale(client, set, kept)?;
            }
        }
        let has_old_pods = self.old.iter().any(|&set| status(set).number("replicas") > 0);
        if self.strategy().text("type") == "Recreate" && has_old_pods {
            return Ok(());
        }
        match self.new {
            Some(new) => self.update_new(client, new)?,
            None => self.create_new(client)?,
        }
        self.forget_old(client)
    }

    fn create_new(&self, client: &mut Client<'_>) -> Result<()> {
        let Owner { arena, spec, .. } = self.deployment;
        let (name, hash) = self.free_name(client);
        let template =
            template(self.deployment).with_at(arena, &["metadata", "labels", HASH], hash);
        let metadata = arena.map([
            ("name", Node::Str(name)),
            ("labels", template.part(&["metadata", "labels"]).into()),
            ("ownerReferences", arena.list([self.deployment.reference()]).into()),
        ]);
        let selector = spec.part(&["selector"]).with_at(arena, &["matchLabels", HASH], hash);
        let spec = arena.map([("selector", selector), ("template", template)]);
        let set = self.as_new(arena.map([("metadata", metadata), ("spec", spec)]), 0);
        let created = client.create(REPLICA_SETS, self.deployment.namespace(), set.into());
        created.map(drop).inspect_err(|refusal| self.deployment.note_refusal(client, refusal))
    }

    /// A name and its hash. Somebody may have changed the template of the ReplicaSet that has the usual one.
    fn free_name(&self, client: &Client<'_>) -> (&'a str, &'a str) {
        let arena = self.deployment.arena;
        let prefix = self.deployment.name();
        let prefix = prefix.get(..240).unwrap_or(prefix).trim_end_matches(['.', '-']);
        let mut text = json::write(template(self.deployment).into());
        loop {
            let hash = arena.str(&hash(&text));
            let name = arena.concat(&[prefix, "-", hash]);
            if client
                .store()
                .get(&Id::new(REPLICA_SETS, self.deployment.namespace(), name))
                .is_none()
            {
                return (name, hash);
            }
            text.push('+');
        }
    }

    fn update_new(&self, client: &mut Client<'_>, new: Owner<'a>) -> Result<()> {
        client.edit_in(new.arena, &new.stored.id, "", |set| self.as_new(set, revision(new)))
    }

    /// `set` as the Deployment's current one. After a rollback, an old one gets the next revision.
    fn as_new(&self, set: Map<'a>, revision_so_far: i64) -> Map<'a> {
        let Owner { arena, object, spec, .. } = self.deployment;
        let next = self.old.last().map_or(0, |&latest| revision(latest)).saturating_add(1);
        let inherited = object.part(&["metadata", "annotations"]).without(arena, LAST_APPLIED);
        let annotations = inherited
            .filled_from(arena, set.part(&["metadata", "annotations"]))
            .with(arena, REVISION, arena.str(&revision_so_far.max(next).to_string()));
        let set = set.with_at(arena, &["metadata", "annotations"], annotations);
        let set = set.edit(arena, &["spec"], |it| {
            it.set(arena, "minReadySeconds", spec.get("minReadySeconds"))
        });
        self.with_replicas(set, self.wanted())
    }

    fn scale(&self, client: &mut Client<'_>, set: Owner<'a>, replicas: i64) -> Result<()> {
        client.edit_in(set.arena, &set.stored.id, "", |set| self.with_replicas(set, replicas))
    }

    fn with_replicas(&self, set: Map<'a>, replicas: i64) -> Map<'a> {
        let arena = self.deployment.arena;
        let most = self.wanted() + self.rolling("maxSurge", Rounding::Up);
        let annotate = |set: Map<'a>, key, number: i64| {
            set.with_at(arena, &["metadata", "annotations", key], arena.str(&number.to_string()))
        };
        let set = annotate(set, "deployment.kubernetes.io/desired-replicas", self.wanted());
        let set = annotate(set, "deployment.kubernetes.io/max-replicas", most);
        set.with_at(arena, &["spec", "replicas"], replicas)
    }

    fn forget_old(&self, client: &mut Client<'_>) -> Result<()> {
        let kept = self.deployment.spec.number("revisionHistoryLimit") as usize;
        for &set in &self.old[..self.old.len().saturating_sub(kept)] {
            if replicas(set) == 0 && status(set).number("replicas") == 0 && !set.stored.is_deleting
            {
                client.delete(set.stored, None)?;
            }
        }
        Ok(())
    }

    fn report(&self, client: &mut Client<'_>) -> Result<()> {
        let Owner { arena, stored, .. } = self.deployment;
        // Through the status, so that the generation stays. `kubectl rollout` reads it.
        if let Some(new) = self.new {
            let revision = arena.str(&revision(new).to_string());
            client.edit_in(arena, &stored.id, "status", |object| {
                object.with_at(arena, &["metadata", "annotations", REVISION], revision)
            })?;
        }
        let total = |key: &str| self.sets().map(|set| status(set).number(key)).sum::<i64>();
        let available = total("availableReplicas");
        let updated = self.new.map_or(0, |new| status(new).number("replicas"));
        let counts = [
            ("observedGeneration", self.deployment.generation()),
            ("replicas", total("replicas")),
            ("updatedReplicas", updated),
            ("readyReplicas", total("readyReplicas")),
            ("availableReplicas", available),
            (
                "unavailableReplicas",
                (self.sets().map(replicas).sum::<i64>() - available).clamp(0, i32::MAX.into()),
            ),
        ];
        let is_complete = [updated, total("replicas"), available] == [self.wanted(); 3];
        let mut conditions = vec![self.availability(available), self.progress(is_complete)];
        let failure = self.sets().find_map(|set| find(set.object, REPLICA_FAILURE));
        conditions.extend(
            failure.map(|it| Condition::met(REPLICA_FAILURE, "FailedCreate", it.text("message"))),
        );
        let conditions: Vec<_> =
            conditions.into_iter().map(|it| it.stamped("lastUpdateTime")).collect();

        let now = client.now();
        let counts_terminating = client.minor_version() >= 35;
        client.edit_status(arena, &stored.id, |object| {
            let mut status = with_counts(arena, object.part(&["status"]), &counts);
            if counts_terminating {
                status = status.with(arena, "terminatingReplicas", total("terminatingReplicas"));
            }
            let mut object = object.with(arena, "status", status);
            if failure.is_none() {
                object = without_condition(arena, object, REPLICA_FAILURE);
            }
            with_conditions(arena, object, &conditions, &now)
        })
    }

    fn availability(&self, available: i64) -> Condition<'a> {
        if available >= self.least_available() {
            Condition::met(
                "Available",
                "MinimumReplicasAvailable",
                "Deployment has minimum availability.",
            )
        } else {
            let message = "Deployment does not have minimum availability.";
            Condition::unmet("Available", "MinimumReplicasUnavailable", message)
        }
    }

    fn progress(&self, is_complete: bool) -> Condition<'a> {
        const PROGRESSING: &str = "Progressing";
        if self.is_paused() {
            return Condition::unknown(PROGRESSING, "DeploymentPaused", "Deployment is paused");
        }
        let subject = match self.new {
            Some(new) => format!("ReplicaSet {:?}", new.name()),
            None => format!("Deployment {:?}", self.deployment.name()),
        };
        let arena = self.deployment.arena;
        let done = arena.concat(&[&subject, " has successfully progressed."]);
        // A rollout that has ended stays so, when a Pod fails later or the Deployment is scaled.
        let was_done =
            find(self.deployment.object, PROGRESSING).is_some_and(|it| it.text("message") == done);
        if is_complete || was_done {
            Condition::met(PROGRESSING, "NewReplicaSetAvailable", done)
        } else {
            Condition::met(
                PROGRESSING,
                "ReplicaSetUpdated",
                arena.concat(&[&subject, " is progressing."]),
            )
        }
    }

    fn sets(&self) -> impl Iterator<Item = Owner<'a>> {
        self.new.into_iter().chain(self.old.iter().copied())
    }

    fn wanted(&self) -> i64 {
        replicas(self.deployment)
    }

    fn is_paused(&self) -> bool {
        self.deployment.spec.get("paused") == Some(Node::Bool(true))
    }

    fn strategy(&self) -> Map<'a> {
        self.deployment.spec.part(&["strategy"])
    }

    fn rolling(&self, key: &str, rounding: Rounding) -> i64 {
        scaled(self.strategy().part(&["rollingUpdate"]).get(key), self.wanted(), rounding)
    }

    fn least_available(&self) -> i64 {
        (self.wanted() - self.rolling("maxUnavailable", Rounding::Down)).max(0)
    }
}

/// Without the label that tells a Deployment's ReplicaSets apart.
fn template(owner: Owner<'_>) -> Map<'_> {
    owner.spec.part(&["template"]).without_at(owner.arena, &["metadata", "labels", HASH])
}

fn replicas(owner: Owner<'_>) -> i64 {
    owner.spec.number("replicas")
}

fn status(set: Owner<'_>) -> Map<'_> {
    set.object.part(&["status"])
}

fn revision(set: Owner<'_>) -> i64 {
    set.object.part(&["metadata", "annotations"]).text(REVISION).parse().unwrap_or(0)
}
