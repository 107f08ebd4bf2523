//! What policies and webhooks share: which writes they are for, and what they see of one.
//!
//! [`Criteria`] are the rules and selectors, and `conditions` the expressions that may follow them.
//! Where a snapshot does not know enough to tell, a write matches with a [`Doubt`].

mod conditions;
mod expression;
mod rules;
mod selectors;
mod view;

use std::mem;
use std::sync::Arc;

pub(super) use self::conditions::Conditions;
pub(super) use self::expression::{Compiler, Expression, Trouble};
use self::rules::Rule;
use self::selectors::{NamespaceSelector, ObjectSelector};
pub(super) use self::view::{Inputs, View, converted};
use super::{Admission, GroupKind, Known, Lookup};
use crate::document::{Decoded, Map};
use crate::schema::Kind;
use crate::validation::Unchecked;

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

    /// Whether they may match any write to a resource with this plural name.
    pub(super) fn concern(&self, plural: &str) -> bool {
        self.rules.as_ref().is_none_or(|rules| rules.iter().any(|rule| rule.concerns(plural)))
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

/// The webhooks or the policies that concern one resource.
pub(super) struct Gathered<T> {
    pub(super) items: Vec<T>,
    /// About the objects that could not be read.
    notes: Vec<Unchecked>,
}

impl<'a> Admission<'a> {
    /// What `gather` finds for this write's resource among the objects of a kind. It runs once for
    /// each resource, unless the objects change.
    pub(super) fn gathered<T: Send + Sync + 'static>(
        &mut self,
        kind: GroupKind<'_>,
        gather: impl FnOnce(&mut Self) -> Vec<T>,
    ) -> Arc<Gathered<T>> {
        let release = self.release();
        let label = self.arena.concat(&[&self.resource.plural, "/", kind.kind]);
        let cache = self.objects.and_then(Lookup::cache);
        let prepare = || {
            let earlier_notes = mem::take(&mut self.findings.unchecked);
            let items = gather(self);
            Gathered { items, notes: mem::replace(&mut self.findings.unchecked, earlier_notes) }
        };
        let gathered = match cache {
            Some(cache) => cache.prepared(label, release, prepare),
            None => Arc::new(prepare()),
        };
        for Unchecked { path, message } in &gathered.notes {
            self.unchecked(path.clone(), message.clone());
        }
        gathered
    }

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
