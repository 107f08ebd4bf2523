//! ValidatingAdmissionPolicy and MutatingAdmissionPolicy.
//!
//! A policy acts once for each of its bindings that matches a write, and for each of the binding's
//! parameters. This file finds those [`Invocation`]s, which `validating` and `mutating` then run.

mod definition;
mod mutating;
mod params;
mod patch;
mod validating;

use std::fmt;
use std::sync::Arc;

use self::definition::{Binding, Policy};
pub(super) use self::mutating::{Reinvocable, mutate};
pub(super) use self::validating::validate;
use super::kinds::{MUTATING_POLICY, VALIDATING_POLICY};
use super::matching::{Doubt, Inputs, Trouble, View};
use super::{Admission, GroupKind, Presence};
use crate::apiserver::status::{Status, StatusCause};
use crate::document::Map;
use crate::error::{Error, ErrorKind};
use crate::path::{Path, Printable};
use crate::schema::Kind;
use crate::sort::Sort;

/// The two kinds that configure one of the plugins.
#[derive(Clone, Copy)]
struct Kinds {
    policy: GroupKind<'static>,
    binding: GroupKind<'static>,
}

impl Kinds {
    const fn new(policy: GroupKind<'static>, binding: &'static str) -> Self {
        Self { policy, binding: GroupKind { kind: binding, ..policy } }
    }

    fn include(self, admission: &Admission<'_>) -> bool {
        admission.is_for(self.policy) || admission.is_for(self.binding)
    }
}

const VALIDATING: Kinds = Kinds::new(VALIDATING_POLICY, "ValidatingAdmissionPolicyBinding");
const MUTATING: Kinds = Kinds::new(MUTATING_POLICY, "MutatingAdmissionPolicyBinding");

/// A policy with a binding, both of which match the write.
struct Invocation<'a> {
    policy: Arc<Policy>,
    binding: Arc<Binding>,
    /// At the version that the policy names.
    resource: &'a Kind,
    /// Why a server might not run it.
    doubt: Option<Doubt>,
    /// One run for each, or why the binding is unusable.
    params: Result<Vec<Option<Map<'a>>>, Trouble>,
}

/// By the names of the policy and the binding. A server keeps to no order.
fn invocations<'a>(admission: &mut Admission<'a>, kinds: Kinds) -> Vec<Invocation<'a>> {
    if !admission.may_know_any(kinds.binding) {
        return Vec::new();
    }
    // Otherwise a broken policy could prevent its own removal.
    if VALIDATING.include(admission) || MUTATING.include(admission) {
        return Vec::new();
    }
    let bound = admission.gathered(kinds.binding, |admission| bound_policies(admission, kinds));
    let invocation = |(policy, binding)| Invocation::new(admission, policy, binding);
    bound.items.iter().cloned().filter_map(invocation).collect()
}

/// Those that concern the write's resource, each with one of its bindings.
fn bound_policies(admission: &mut Admission<'_>, kinds: Kinds) -> Vec<(Arc<Policy>, Arc<Binding>)> {
    let release = admission.release();
    let mut bound = Vec::new();
    for known in admission.known(kinds.binding, "") {
        let Some(binding) = admission.compiled(kinds.binding, known, Binding::new) else {
            continue;
        };
        let found = admission.objects.map(|it| it.get(kinds.policy, "", &binding.policy_name));
        let Some(Presence::Found(known)) = found else { continue };
        let policy = admission.compiled(kinds.policy, known, |it| Policy::new(it, release));
        if let Some(policy) = policy.filter(|it| it.criteria.concern(&admission.resource.plural)) {
            bound.push((policy, binding));
        }
    }
    bound.order_by(|(a, _), (b, _)| a.name.cmp(&b.name));
    bound
}

impl<'a> Invocation<'a> {
    fn new(
        admission: &mut Admission<'a>,
        policy: Arc<Policy>,
        binding: Arc<Binding>,
    ) -> Option<Self> {
        let by_policy = policy.criteria.matches(admission)?;
        let mut doubt = policy.refusal.clone().or(by_policy.doubt);
        // A server notices this before it looks at the binding.
        let params = match params::check_kind(admission, &policy) {
            Err(trouble) => Err(trouble),
            Ok(()) => {
                doubt = doubt.or(binding.criteria.matches(admission)?.doubt);
                params::collect(admission, &policy, &binding)
            }
        };
        Some(Self { policy, binding, resource: by_policy.resource, doubt, params })
    }

    fn inputs<'s>(
        &'s self,
        admission: &mut Admission<'a>,
        view: View<'a>,
        params: Option<Map<'a>>,
    ) -> Inputs<'s> {
        let mut inputs = Inputs::new(view);
        inputs.params = params;
        inputs.variables = &self.policy.variables;
        inputs.hides_managed_fields = self.policy.names_managed_fields;
        if admission.resource.namespaced {
            inputs.namespace = match admission.own_namespace() {
                // A server that has the object has its namespace, whatever a snapshot says.
                Presence::Absent => Presence::Unknown,
                other => other,
            };
        }
        inputs
    }
}

/// As in `'limits' with binding 'limits-prod'`.
impl fmt::Display for Invocation<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let policy = Printable(&self.policy.name);
        write!(f, "'{policy}' with binding '{}'", Printable(&self.binding.name))
    }
}

/// Starts from the 403 about this object, which `edit` then makes a policy's own answer.
fn refusal(admission: &Admission<'_>, why: &str, edit: impl FnOnce(&mut Status)) -> Error {
    let forbidden = admission.forbidden(Path::default(), why);
    let mut status = forbidden.status().map(Status::from_value).unwrap_or_default();
    edit(&mut status);
    Error::new(ErrorKind::Rejected, &status.message).with_status(status.to_value())
}

fn add_cause(status: &mut Status, message: &str) {
    let cause = StatusCause { message: message.to_owned(), ..StatusCause::default() };
    status.details.get_or_insert_default().causes.push(cause);
}
