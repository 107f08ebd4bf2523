//! A namespace's default ServiceAccount, and the deletion of its contents.

use std::collections::BTreeMap;
use std::sync::Arc;

use kubepatch::internal::Arena;
use kubepatch::internal::server::{Decoded, Propagation, minor_version};
use serde_json::json;

use super::{CONTROLLER_MANAGER, Task, Tasks, retain};
use crate::registry::NAMESPACES;
use crate::route::Route;
use crate::state::State;
use crate::store::{Change, Id, Stored};

const ACCOUNTS: &str = "serviceaccounts";
const PODS: &str = "pods";
const FINALIZER: &str = "kubernetes";

pub(super) fn wake(state: &State, Change { id, old, new, .. }: &Change, tasks: &mut Tasks) {
    let name = match &*id.collection {
        NAMESPACES => id.name(),
        ACCOUNTS if new.is_none() => id.namespace(),
        _ if old.as_ref().is_some_and(|old| old.is_deleting) => id.namespace(),
        _ => return,
    };
    if state.store.get(&Id::new(NAMESPACES, "", name)).is_some() {
        tasks.insert(Task::Namespace(name.to_owned()));
    }
}

impl State {
    /// A real controller starts on a namespace five seconds after its deletion, and `kubectl delete -f`
    /// counts on finding the contents meanwhile. We have no timer, so it waits while nobody looks.
    pub(crate) fn may_postpone_namespaces(&self, route: &Route<'_>) -> bool {
        let goes_on = match route.verb {
            _ if route.resource.is_empty() => true,
            "delete" => route.resource != NAMESPACES || !self.postponed.contains(route.name),
            "create" => self.postponed.contains(route.namespace),
            _ => false,
        };
        goes_on && self.watchers.is_empty()
    }

    pub(super) fn reconcile_namespace(&mut self, name: &str, may_postpone: bool) {
        let Some(namespace) = self.store.get(&Id::new(NAMESPACES, "", name)) else { return };
        if namespace.is_deleting && may_postpone {
            self.postponed.insert(name.to_owned());
        } else if namespace.is_deleting {
            self.empty_namespace(&namespace);
        } else if self.store.get(&Id::new(ACCOUNTS, name, "default")).is_none() {
            let account = json!({"metadata": {"name": "default"}});
            let _ = self.create(ACCOUNTS, name, CONTROLLER_MANAGER, &account);
        }
    }

    fn empty_namespace(&mut self, namespace: &Stored) {
        let id = &namespace.id;
        if namespace.object(&Arena::new()).part(&["spec"]).items("finalizers").is_empty() {
            return;
        }
        let waits_for_pods = minor_version(&self.registry.schema) >= 33 && {
            self.delete_all(self.store.list(PODS, id.name()).cloned().collect());
            self.store.list(PODS, id.name()).next().is_some()
        };
        // Meanwhile nothing else is deleted, and the conditions count nothing.
        let mut remaining = Vec::new();
        if !waits_for_pods {
            self.delete_all(self.contents(id.name()));
            remaining = self.contents(id.name());
        }
        let resources = tally(remaining.iter().map(|it| &*it.id.collection), |name, count| {
            let dot = if name.contains('.') { "" } else { "." };
            format!("{name}{dot} has {count} resource instances")
        });
        let finalizers = remaining.iter().flat_map(|it| &it.finalizers).map(String::as_str);
        let finalizers =
            tally(finalizers, |name, count| format!("{name} in {count} resource instances"));
        let resources = resources.map(|list| format!("Some resources are remaining: {list}"));
        let finalizers = finalizers
            .map(|list| format!("Some content in the namespace has finalizers remaining: {list}"));
        let conditions = [
            (
                "NamespaceDeletionDiscoveryFailure",
                false,
                "ResourcesDiscovered",
                "All resources successfully discovered",
            ),
            (
                "NamespaceDeletionGroupVersionParsingFailure",
                false,
                "ParsedGroupVersions",
                "All legacy kube types successfully parsed",
            ),
            (
                "NamespaceDeletionContentFailure",
                false,
                "ContentDeleted",
                "All content successfully deleted, may be waiting on finalization",
            ),
            match &resources {
                Some(message) => {
                    ("NamespaceContentRemaining", true, "SomeResourcesRemain", message)
                }
                None => (
                    "NamespaceContentRemaining",
                    false,
                    "ContentRemoved",
                    "All content successfully removed",
                ),
            },
            match &finalizers {
                Some(message) => {
                    ("NamespaceFinalizersRemaining", true, "SomeFinalizersRemain", message)
                }
                None => (
                    "NamespaceFinalizersRemaining",
                    false,
                    "ContentHasNoFinalizers",
                    "All content-preserving finalizers finished",
                ),
            },
        ];
        self.set_conditions(id, CONTROLLER_MANAGER, &conditions);
        if remaining.is_empty() && !waits_for_pods {
            self.edit(id, "finalize", CONTROLLER_MANAGER, |arena, namespace| {
                retain(arena, namespace, ["spec", "finalizers"], |name| {
                    name.as_str() != Some(FINALIZER)
                })
            });
        }
    }

    fn delete_all(&mut self, objects: Vec<Arc<Stored>>) {
        for stored in objects.iter().filter(|stored| !stored.is_deleting) {
            self.delete_with(stored, Some(Propagation::Background));
        }
    }

    fn contents(&self, namespace: &str) -> Vec<Arc<Stored>> {
        let collections = self.store.collections();
        collections.flat_map(|collection| self.store.list(collection, namespace)).cloned().collect()
    }
}

/// Each name with how often it comes, unless there is none.
fn tally<'a>(
    names: impl Iterator<Item = &'a str>,
    words: impl Fn(&str, usize) -> String,
) -> Option<String> {
    let mut counts = BTreeMap::new();
    names.for_each(|name| *counts.entry(name).or_insert(0) += 1);
    let parts: Vec<_> = counts.into_iter().map(|(name, count)| words(name, count)).collect();
    (!parts.is_empty()).then(|| parts.join(", "))
}
