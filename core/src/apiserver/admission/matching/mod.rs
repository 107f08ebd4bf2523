//! What policies and webhooks share: which writes they are for, and what they see of one.
//!
//! [`Criteria`] are the rules and selectors, and `conditions` the expressions that may follow them.
//! Where a snapshot does not know enough to tell, a write matches with a [`Doubt`].

mod conditions;
mod expression;
mod rules;
mod selectors;
mod view;

use std::sync::Arc;

pub(super) use self::conditions::Conditions;
pub(super) use self::expression::{Compiler, Expression, Trouble};
use self::rules::Rule;
use self::selectors::{NamespaceSelector, ObjectSelector};
pub(super) use self::view::{Inputs, View, converted};
use super::{Admission, GroupKind, Known};
use crate::document::{Decoded, Map};
use crate::schema::Kind;

pub(super) const REGISTRATION_GROUP: &str = "admissionregistration.k8s.io";

/// Why we cannot tell what a server would do, as in "it reads the requester".
pub(super) type Doubt = String;

pub(super) struct Criteria {
    /// `None` is for every resource.
    rules: Option<Vec<Rule>>,
    exclusions: Vec<Rule>,
    /// `matchPolicy: Equivalent`: a rule for one version of a resource holds for the others too.
    covers_other_versions: bool,
    namespaces: NamespaceSelector,
    objects: ObjectSelector,
}

pub(super) struct Match<'a> {
    /// The resource, at the version that the rule names.
    pub(super) resource: &'a Kind,
    pub(super) doubt: Option<Doubt>,
}

impl Criteria {
    /// From a webhook, or from a policy's `matchConstraints`.
    pub(super) fn new(fields: Map<'_>, rules_key: &str) -> Self {
        let rules = |key| fields.objects(key).map(Rule::new).collect();
        Self {
            rules: Some(rules(rules_key)),
            exclusions: rules("excludeResourceRules"),
            covers_other_versions: fields.text("matchPolicy") != "Exact",
            namespaces: NamespaceSelector::new(fields.part(&["namespaceSelector"])),
            objects: ObjectSelector::new(fields.part(&["objectSelector"])),
        }
    }

    /// From `matchResources`, which only narrow what the policy matches.
    pub(super) fn of_binding(fields: Map<'_>) -> Self {
        let criteria = Self::new(fields, "resourceRules");
        Self { rules: criteria.rules.filter(|rules| !rules.is_empty()), ..criteria }
    }

    pub(super) fn matches<'a>(&self, admission: &mut Admission<'a>) -> Option<Match<'a>> {
        let find = |rules| rules::find(rules, admission, self.covers_other_versions);
        let resource = self.rules.as_deref().map_or(Some(admission.resource), find)?;
        if find(&self.exclusions).is_some() {
            return None;
        }
        match (self.objects.selects(admission), self.namespaces.selects(admission)) {
            (Ok(false), _) | (_, Ok(false)) => None,
            (objects, namespaces) => Some(Match { resource, doubt: objects.and(namespaces).err() }),
        }
    }
}

impl<'a> Admission<'a> {
    /// What `compile` makes of a known object. It runs once for each state of the object.
    pub(super) fn compiled<T: Send + Sync + 'static>(
        &mut self,
        kind: GroupKind<'_>,
        known: Known<'a>,
        compile: impl FnOnce(Map<'a>) -> T,
    ) -> Option<Arc<T>> {
        let release = self.release();
        let read = || self.read(kind, known).map(compile).map(Arc::new);
        let compiled = Option::clone(&*known.prepared(release, read));
        if compiled.is_none() {
            // Every write names it, and not just the first.
            self.read(kind, known);
        }
        compiled
    }
}
