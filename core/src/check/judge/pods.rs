//! `pods-refused`: a server accepts a workload whatever it will say to the workload's Pods.

use super::Judge;
use super::write::{Prediction, causes};
use crate::apiserver::{
    NewOwners, Replica, Request, Validation, Verb, Workload, WriteOptions, ephemeral_claim,
};
use crate::check::options::ANY_TIME;
use crate::check::{Code, Finding, Verdict, cures, path};
use crate::document::{Decoded, Identity, Map};
use crate::path::{Path, Segment};
use crate::preview::WarningCode;
use crate::validation::Findings;

/// A hash has up to ten characters, and fewer than eight only once in 400 times.
const SHORT_HASH: &str = "xxxxxxxx";
/// The lengths of a StatefulSet's name with which it depends on the hash whether `NAME-HASH` fits in a label.
const DOUBTFUL_LENGTHS: [usize; 2] = [53, 54];

/// The last Pod of a workload and its claims, as a server would store them.
#[derive(Default)]
pub(super) struct Offspring<'a> {
    /// A refused one is as if it were not.
    pub(super) objects: Vec<Map<'a>>,
    /// With the paths of the workload.
    findings: Vec<Finding>,
}

impl<'a> Judge<'a> {
    /// Adds what a server would say to the Pods and claims of an accepted workload.
    pub(super) fn judge_pods(self, live: Option<Map<'a>>, prediction: &mut Prediction<'a>) {
        let stored = prediction.object.filter(|_| prediction.verdict.is_applied());
        let Some(workload) = stored.and_then(Workload::of).filter(|it| !it.is_finished()) else {
            return;
        };
        let replicas_before = live.and_then(Workload::of).map_or(0, Workload::replicas);
        let needs_claims = live.is_none() || workload.replicas() > replicas_before;
        for finding in self.offspring(workload, needs_claims).findings {
            let is_said = |it: &Finding| it.code == finding.code && it.message == finding.message;
            match finding.code {
                Code::Refusal(reason) if workload.replicas() == 0 => {
                    let problem = format!("once it has replicas, {}", finding.message);
                    let cure = finding.cure.unwrap_or_else(|| cures::for_reason(reason).to_owned());
                    let warning = Finding::warning(WarningCode::PodsRefused, finding.path, problem);
                    prediction.findings.push(warning.with_cure(cure));
                }
                Code::Refusal(_) => {
                    prediction.verdict = Verdict::PodsRefused;
                    prediction.findings.push(finding);
                }
                _ if prediction.findings.iter().any(is_said) => {}
                _ => prediction.findings.push(finding),
            }
        }
        prediction.findings.extend(stored.and_then(doubtful_name));
    }

    /// Claims that exist already are not judged again, unless it `needs_claims`.
    pub(super) fn offspring(self, workload: Workload<'a>, needs_claims: bool) -> Offspring<'a> {
        let mut offspring = Offspring::default();
        // The last Pod has the longest name.
        let index = (workload.replicas() - 1).max(0);
        for (position, claim) in workload.claims(self.arena, index).into_iter().enumerate() {
            let template = ["spec".into(), "volumeClaimTemplates".into(), Segment::Index(position)];
            let (stored, findings) = self.create(claim);
            offspring.objects.extend(stored);
            if needs_claims {
                offspring.add("claims", findings, |in_claim| below(&template, in_claim));
            }
        }
        let replica = Replica { index, revision: SHORT_HASH, node: "any-node" };
        let (pod, findings) = self.create(workload.pod(self.arena, replica));
        offspring.add("Pods", findings, |in_pod| workload.source_of(in_pod));
        offspring.objects.extend(pod);

        let Some(pod) = pod else { return offspring };
        for volume in pod.part(&["spec"]).objects("volumes") {
            let Some(claim) = ephemeral_claim(self.arena, pod, volume) else { continue };
            let item = Segment::Key(vec![("name".into(), volume.text("name").into())]);
            let template = [
                "spec".into(),
                "volumes".into(),
                item,
                "ephemeral".into(),
                "volumeClaimTemplate".into(),
            ];
            let (stored, findings) = self.create(claim);
            offspring.objects.extend(stored);
            offspring.add("claims", findings, |in_claim| {
                workload.source_of(&below(&template, in_claim))
            });
        }
        offspring
    }

    /// What a server stores for a controller's POST, as far as it can read it, and what it finds.
    fn create(self, object: Map<'a>) -> (Option<Map<'a>>, Findings) {
        let options = WriteOptions {
            schema: Some(&self.cluster.schema),
            objects: Some(self.objects),
            manager: "kube-controller-manager",
            now: Some(ANY_TIME.into()),
            ..WriteOptions::default()
        };
        let outcome = options.request(self.arena, Verb::Create).and_then(|request| {
            Request { validation: Validation::Report, new_owners: NewOwners::Omitted, ..request }
                .send(None, object.into())
        });
        match outcome {
            Ok(it) => (Some(it.object), it.findings),
            Err(error) => (None, Findings { errors: causes(&error), ..Findings::default() }),
        }
    }
}

impl Offspring<'_> {
    /// The server's warnings are left out, as it gives the same ones for the template.
    fn add(&mut self, plural: &str, found: Findings, source_of: impl Fn(&Path) -> Path) {
        for error in found.errors {
            let error = Finding::of_error(error);
            self.findings.push(Finding {
                path: source_of(&error.path),
                message: format!("its {plural} would be refused: {}", error.message),
                ..error
            });
        }
        for note in found.unchecked {
            let path = source_of(&note.path);
            self.findings.push(Finding::warning(WarningCode::Unchecked, path, note.message));
        }
    }
}

fn below(start: &[Segment], rest: &Path) -> Path {
    start.iter().chain(rest.segments()).cloned().collect()
}

fn doubtful_name(workload: Map<'_>) -> Option<Finding> {
    let Identity { kind, name, .. } = Identity::of(workload);
    (kind == "StatefulSet" && DOUBTFUL_LENGTHS.contains(&name.len())).then(|| {
        let problem =
            "its Pods get the name and a hash as a label, which most hashes make too long";
        Finding::warning(WarningCode::PodsRefused, path(&["metadata", "name"]), problem)
            .with_cure("shorten the name to 52 characters")
    })
}
