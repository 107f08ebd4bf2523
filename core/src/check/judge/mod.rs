//! The outcomes of one step.

mod base;
pub(super) mod charges;
mod filled_in;
mod helm;
mod pods;
mod references;
mod replaced;
mod schemaless;
mod sops;
mod write;

pub(super) use self::references::KnownNeighbours;
use self::write::Prediction;
use super::plan::{Cluster, NAMESPACE, Step};
use super::{Before, Code, Finding, Object, Outcome, Plan, Verdict, cures, path};
use crate::apiserver::NewOwners;
use crate::apiserver::admission::Snapshot;
use crate::apiserver::serving::Address;
use crate::document::{Arena, Decoded, Map, json};
use crate::path::Path;
use crate::preview::{PreviewOptions, WarningCode, data_loss};

/// What came of a step.
#[derive(Default)]
pub struct Judgement {
    /// One for each manifest of the step, or the one of its removal.
    pub(super) outcomes: Vec<Outcome>,
    /// What a Service holds after the step, if that is applied.
    pub(super) addresses: Vec<Address>,
    /// As [`Missing::elsewhere`](references::Missing::elsewhere).
    pub(super) needed_from_elsewhere: Vec<(Path, String)>,
    pub(super) charges: Vec<charges::Charge>,
}

#[derive(Clone, Copy)]
pub(super) struct Judge<'a> {
    pub(super) arena: &'a Arena,
    pub(super) plan: &'a Plan<'a>,
    pub(super) cluster: &'a Cluster,
    pub(super) step: &'a Step<'a>,
    /// What admission sees.
    pub(super) objects: &'a Snapshot,
}

impl<'a> Judge<'a> {
    pub(super) fn run(self) -> Judgement {
        let deploy = &self.plan.deploy;
        if self.step.manifests.is_empty() {
            let outcomes = vec![removal(self.plan.subject(self.step))];
            let charges = self.charges(self.stored_before(), None);
            return Judgement { outcomes, charges, ..Judgement::default() };
        }
        let mut stored = self.stored_before();
        let live = stored;
        let outcomes = Vec::with_capacity(self.step.manifests.len());
        let mut judgement = Judgement { outcomes, ..Judgement::default() };
        let mut follows_twin = false;
        for (turn, &position) in self.step.manifests.iter().enumerate() {
            let given = deploy.manifests[position];
            let placed = self.step.placed(self.arena, given);
            let dumped = live.filter(|_| deploy.before == Before::Live);
            let manifest = Object { map: self.as_sent(placed.map, dumped), ..placed };
            let prediction = match deploy.before {
                _ if follows_twin => after_twin(self.predict(stored, manifest)),
                Before::Base => self.after_base(stored, manifest),
                Before::Live | Before::Unknown => self.predict(stored, manifest),
            };
            let mut prediction = self.excusing_filled_in(stored, manifest, prediction);
            sops::drop_warnings_about_stand_ins(given.map, &mut prediction.findings);
            replaced::allow_intended(manifest.map, &mut prediction);
            if prediction.verdict.is_applied() {
                stored = prediction.object.or(stored);
                follows_twin = true;
            }
            if turn + 1 == self.step.manifests.len() && prediction.verdict.is_applied() {
                self.judge_pods(live, &mut prediction);
                prediction = self.excusing_filled_in(stored, manifest, prediction);
                let missing = self.missing_references(manifest.map);
                prediction.findings.extend(missing.findings);
                judgement.needed_from_elsewhere = missing.elsewhere;
                judgement.charges = self.charges(live, stored);
            }
            prediction.findings.extend(self.twin_warning(turn));
            judgement.outcomes.push(self.outcome(given, prediction));
        }
        judgement.addresses =
            stored.filter(|&it| is_service(it)).map(Address::held_by).unwrap_or_default();
        judgement
    }

    /// A manifest as its deploy tool sends it. `dumped` is the live object, if a dump has it.
    fn as_sent(self, manifest: Map<'a>, dumped: Option<Map<'a>>) -> Map<'a> {
        let manifest = sops::readable(self.arena, manifest, dumped);
        self.plan.helm.map_or(manifest, |release| release.marked(self.arena, manifest))
    }

    fn stored_before(self) -> Option<Map<'a>> {
        let namespace = self.plan.subject(self.step).identity().namespace;
        let mut earlier = self.step.earlier.iter().map(|&position| {
            let map = self.plan.deploy.earlier[position].map;
            if namespace.is_empty() { map } else { map.with_at(self.arena, NAMESPACE, namespace) }
        });
        match self.plan.deploy.before {
            Before::Base => earlier.fold(None, |stored, base| self.apply_base(stored, base)),
            Before::Live | Before::Unknown => earlier.next_back(),
        }
    }

    fn preview_options(self) -> PreviewOptions<'a> {
        let options = self.plan.options.for_preview(&self.cluster.schema);
        let is_last_use = self.plan.options.is_for_reading && self.step.manifests.len() == 1;
        let new_owners = if is_last_use { NewOwners::Omitted } else { NewOwners::Recorded };
        let omits_new_fields = !self.shows_new_fields();
        PreviewOptions { objects: Some(self.objects), new_owners, omits_new_fields, ..options }
    }

    /// Only data has the changes of an object that is merely taken to be new.
    fn shows_new_fields(self) -> bool {
        !self.plan.options.is_for_reading || self.plan.deploy.before != Before::Unknown
    }

    fn twin_warning(self, turn: usize) -> Option<Finding> {
        let other = *self.step.manifests.get(if turn == 0 { 1 } else { 0 })?;
        let place = self.plan.deploy.manifests[other].place();
        let problem =
            format!("{place} has the same identity, and the one that is applied last wins");
        let name = path(&["metadata", "name"]);
        Some(Finding::warning(WarningCode::DuplicateObject, name, problem).with_cure(cures::TWIN))
    }

    fn outcome(self, manifest: Object<'a>, prediction: Prediction<'a>) -> Outcome {
        let Prediction { verdict, mut findings, changes, object, exists, needs_write } = prediction;
        cures::complete(&mut findings, manifest.map, verdict);
        let is_masked = !self.plan.options.show_secrets && manifest.identity().is_secret();
        let changed = !changes.is_empty() || !exists && object.is_some();
        // Only data has the whole object.
        let object = object.filter(|_| !is_masked && !self.plan.options.is_for_reading);
        let changes = if exists || self.shows_new_fields() { &changes[..] } else { &[] };
        let mut outcome = Outcome {
            changed,
            exists,
            needs_write,
            changes: changes.iter().map(|change| change.map(|&it| json::write(it))).collect(),
            object: object.map(|object| json::write(object.into())),
            ..Outcome::new(manifest, verdict)
        };
        findings.into_iter().for_each(|finding| outcome.add(manifest, finding));
        outcome
    }
}

/// Deleting the object would not help, as the twin would create it again.
fn after_twin(mut prediction: Prediction<'_>) -> Prediction<'_> {
    if prediction.verdict == Verdict::NeedsReplace {
        prediction.verdict = Verdict::Refused;
        prediction.findings.retain(|finding| matches!(finding.code, Code::Refusal(_)));
        prediction.findings.iter_mut().for_each(|it| it.cure = Some(cures::TWIN.to_owned()));
    }
    prediction
}

fn removal(object: Object<'_>) -> Outcome {
    let mut outcome = Outcome::new(object, Verdict::Removed);
    if let Some(data) = data_loss::deleted_with(object.map) {
        let problem = format!("removing this {} deletes {data}", object.map.text("kind"));
        let warning = Finding::warning(WarningCode::DataLoss, path(&[]), problem);
        outcome
            .add(object, warning.with_cure("keep it among the manifests, or save the data first"));
    }
    outcome
}

fn is_core(object: Map<'_>, kind: &str) -> bool {
    object.text("kind") == kind && object.text("apiVersion") == "v1"
}

pub(super) fn is_service(object: Map<'_>) -> bool {
    is_core(object, "Service")
}
