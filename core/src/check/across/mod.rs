//! What only several objects of one cluster together show.

mod addresses;
mod order;
mod quotas;
mod references;

use super::judge::Judgement;
use super::pairing::settled;
use super::plan::{Cluster, Plan, Step};
use super::{Finding, Object, Verdict};
use crate::apiserver::admission::{GroupKind, Lookup, Presence};
use crate::document::{Arena, Identity};

/// The steps of one cluster, with what came of each.
struct Judged<'j, 'a> {
    plan: &'j Plan<'a>,
    cluster: &'j Cluster,
    /// Those of every cluster, by the step's position.
    judgements: &'j mut [Judgement],
}

pub(super) fn compare(plan: &Plan<'_>, cluster: &Cluster, judgements: &mut [Judgement]) {
    let mut judged = Judged { plan, cluster, judgements };
    addresses::compare(&mut judged);
    quotas::compare(&mut judged);
    order::compare(&mut judged);
    references::compare(&mut judged);
}

impl<'j, 'a> Judged<'j, 'a> {
    /// In the order in which they are applied, with the removals last.
    fn steps(&self) -> impl Iterator<Item = usize> + use<'j> {
        self.cluster.steps.iter().copied()
    }

    fn subject(&self, step: usize) -> Object<'a> {
        self.plan.subject(&self.plan.steps[step])
    }

    fn identity(&self, step: usize) -> Identity<'a> {
        self.plan.identities[step]
    }

    /// The steps whose subject is of this kind of the core group.
    fn steps_of(&self, kind: &'static str) -> impl Iterator<Item = usize> + use<'j, 'a> {
        let identities = &self.plan.identities;
        self.steps()
            .filter(move |&it| (identities[it].kind, identities[it].api_version) == (kind, "v1"))
    }

    /// The subject, in the namespace that it goes to.
    fn placed<'r>(&self, arena: &'r Arena, step: usize) -> Object<'r>
    where
        'a: 'r,
    {
        let step: &Step<'r> = &self.plan.steps[step];
        step.placed(arena, self.plan.subject(step))
    }

    /// That of the step's last manifest.
    fn verdict(&self, step: usize) -> Verdict {
        self.judgements[step].outcomes.last().map_or(Verdict::Unchecked, |it| it.verdict)
    }

    /// Whether the object is not known to exist before the deploy.
    fn is_new(&self, step: usize) -> bool {
        let Identity { api_version, kind, namespace, name } = self.identity(step);
        let kind = GroupKind::of(api_version, kind);
        let is_in = |namespace| {
            matches!(self.cluster.earlier_objects.get(kind, namespace, name), Presence::Found(_))
        };
        self.plan.steps[step].earlier.is_empty()
            && !is_in(namespace)
            && !is_in(settled(self.identity(step)).namespace)
    }

    fn add(&mut self, step: usize, finding: Finding) {
        let subject = self.subject(step);
        if let Some(outcome) = self.judgements[step].outcomes.last_mut() {
            outcome.add(subject, finding);
        }
    }

    fn fail(&mut self, step: usize, verdict: Verdict, error: Finding) {
        self.add(step, error);
        if let Some(outcome) = self.judgements[step].outcomes.last_mut() {
            outcome.verdict = verdict;
        }
    }
}
