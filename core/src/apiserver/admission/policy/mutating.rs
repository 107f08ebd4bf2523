//! MutatingAdmissionPolicy: expressions that make patches, which are applied one after another.

use super::patch::{self, PatchTrouble};
use super::{Invocation, MUTATING, add_cause, invocations, refusal};
use crate::apiserver::admission::matching::{Doubt, Trouble, View};
use crate::apiserver::admission::{Admission, AdmissionOperation};
use crate::apiserver::metadata_text;
use crate::document::Map;
use crate::document::hash::HashSet;
use crate::error::Result;
use crate::path::Path;

/// What all the mutations of one round may add to the memory of a write.
const MAX_ROUND_BYTES: usize = 64 << 20;

/// The runs of the first round that are repeated in the second, by [`run_name`].
pub(crate) type Reinvocable = Option<HashSet<String>>;

/// A failure that the policy's `failurePolicy` does not ignore.
struct Failure {
    message: String,
    reason: &'static str,
}

struct Round<'r, 'a> {
    admission: &'r mut Admission<'a>,
    failures: Vec<Failure>,
    /// The size of the arena at which no further mutation runs.
    memory_limit: usize,
}

pub(crate) fn mutate(admission: &mut Admission<'_>) -> Result<()> {
    let invocations = invocations(admission, MUTATING);
    if invocations.is_empty() {
        return Ok(());
    }
    let memory_limit = admission.arena.used_bytes() + MAX_ROUND_BYTES;
    let mut round = Round { admission, failures: Vec::new(), memory_limit };
    for invocation in &invocations {
        if let Err(trouble) = &invocation.params {
            round.note(invocation, trouble.clone(), "Forbidden");
        }
    }
    for invocation in &invocations {
        for &params in invocation.params.iter().flatten() {
            round.run(invocation, params)?;
        }
    }
    let Some(first) = round.failures.first() else { return Ok(()) };
    Err(refusal(round.admission, "", |status| {
        status.message.clone_from(&first.message);
        status.reason = first.reason.to_owned();
        round.failures.iter().for_each(|failure| add_cause(status, &failure.message));
    }))
}

impl<'a> Round<'_, 'a> {
    fn run(&mut self, invocation: &Invocation<'a>, params: Option<Map<'a>>) -> Result<()> {
        let policy = &*invocation.policy;
        let holds = self.view(invocation).and_then(|view| {
            policy.conditions.hold(invocation.inputs(self.admission, view, params))
        });
        match (holds, &invocation.doubt) {
            (Ok(false), _) => return Ok(()),
            (Ok(true), None) => {}
            (Ok(true), Some(doubt)) => {
                self.doubt(invocation, doubt);
                return Ok(());
            }
            (Err(trouble), _) => {
                self.note(invocation, trouble, "Invalid");
                return Ok(());
            }
        }
        if self.admission.operation == AdmissionOperation::Delete
            || !self.is_due(invocation, params)
        {
            return Ok(());
        }
        for mutation in &policy.mutations {
            let patched = self.view(invocation).map_err(PatchTrouble::Policy).and_then(|view| {
                let inputs = invocation.inputs(self.admission, view, params);
                patch::apply(self.admission, mutation, inputs, view)
            });
            match patched {
                // A server starts its second round even if the patch has changed nothing.
                Ok(()) => self.admission.is_replaced = true,
                Err(PatchTrouble::Policy(trouble)) => self.note(invocation, trouble, "Invalid"),
                Err(PatchTrouble::Fatal(error)) => return Err(error),
            }
        }
        Ok(())
    }

    /// The write as it is now, after the mutations so far.
    fn view(&self, invocation: &Invocation<'a>) -> Result<View<'a>, Trouble> {
        if self.admission.arena.used_bytes() > self.memory_limit {
            return Err(Trouble::Unknown("the mutations take too much memory".into()));
        }
        View::new(self.admission, invocation.resource).map_err(Trouble::Unknown)
    }

    /// The second round is only for what asks for it, and ran in the first.
    fn is_due(&mut self, invocation: &Invocation<'a>, params: Option<Map<'a>>) -> bool {
        let is_first_round = !self.admission.is_reinvoked;
        if !invocation.policy.is_reinvocable {
            return is_first_round;
        }
        let name = run_name(invocation, params);
        let ran = self.admission.reinvocable.get_or_insert_default();
        if is_first_round {
            ran.insert(name);
            return true;
        }
        ran.contains(&name)
    }

    fn note(&mut self, invocation: &Invocation<'a>, trouble: Trouble, reason: &'static str) {
        match (&trouble, &invocation.doubt) {
            (Trouble::Failed(_), _) if invocation.policy.ignores_failure => {}
            (Trouble::Unknown(doubt), _) | (_, Some(doubt)) => self.doubt(invocation, doubt),
            (Trouble::Failed(why), None) => {
                let message = format!("policy {invocation} denied request: {why}");
                self.failures.push(Failure { message, reason });
            }
        }
    }

    /// The object stays as it is, and no later refusal is certain.
    fn doubt(&mut self, invocation: &Invocation<'a>, doubt: &Doubt) {
        let subject = format!("MutatingAdmissionPolicy {invocation}");
        let note = format!("{subject} may change this write: {doubt}");
        self.admission.unchecked(Path::default(), note);
        self.admission.uncalled_mutator.get_or_insert(subject);
    }
}

/// A binding has one policy, and its parameters are all in one namespace.
fn run_name(invocation: &Invocation<'_>, params: Option<Map<'_>>) -> String {
    let params = metadata_text(params.unwrap_or(Map::EMPTY), "name");
    format!("{}/{params}", invocation.binding.name)
}
