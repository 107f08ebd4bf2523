//! A namespace's default ServiceAccount, and the deletion of its contents.

use std::collections::BTreeMap;
use std::sync::Arc;

use kubepatch::internal::server::{Decoded, Propagation};
use kubepatch::internal::{Arena, Map};

use super::client::without_finalizer;
use super::conditions::Condition;
use super::{Client, Controller, Pace, Program, Queue};
use crate::registry::NAMESPACES;
use crate::route::{Route, Verb};
use crate::status::Result;
use crate::store::{Change, Id, Store, Stored};
use crate::watch::Watchers;

const ACCOUNTS: &str = "serviceaccounts";
const PODS: &str = "pods";
const FINALIZER: &str = "kubernetes";

pub(super) static DEFAULT_ACCOUNTS: Controller = Controller {
    program: Program::ControllerManager("service-account-controller"),
    wake: wake_for_account,
    reconcile: create_account,
};

pub(super) static DELETIONS: Controller = Controller {
    program: Program::ControllerManager("namespace-controller"),
    wake: wake_for_deletion,
    reconcile: empty_namespace,
};

/// A real controller starts on a namespace five seconds after its deletion, and `kubectl delete -f`
/// counts on finding the contents meanwhile. We have no timer, so it waits while nobody looks.
pub(crate) fn pace_after(route: &Route<'_>, queue: &Queue, watchers: &Watchers) -> Pace {
    let is_postponed = |name| queue.is_postponed(NAMESPACES, name);
    let does_not_look = match route.verb {
        _ if route.resource.is_empty() => true,
        Some(Verb::Delete) => route.resource != NAMESPACES || !is_postponed(route.name),
        Some(Verb::Create) => is_postponed(route.namespace),
        _ => false,
    };
    if does_not_look && watchers.is_empty() { Pace::MayPostpone } else { Pace::AtOnce }
}

fn wake_for_account(_: &Store, Change { id, new, .. }: &Change) -> Vec<Id> {
    match &*id.collection {
        NAMESPACES => vec![id.clone()],
        ACCOUNTS if new.is_none() => vec![Id::new(NAMESPACES, "", id.namespace())],
        _ => Vec::new(),
    }
}

fn create_account(client: &mut Client<'_>, namespace: &Id) -> Result<()> {
    let is_active = client.store().get(namespace).is_some_and(|it| !it.is_deleting);
    let account = Id::new(ACCOUNTS, namespace.name(), "default");
    if is_active && client.store().get(&account).is_none() {
        let arena = &Arena::new();
        let account = Map::EMPTY.with_at(arena, &["metadata", "name"], "default");
        client.create(ACCOUNTS, namespace.name(), account.into())?;
    }
    Ok(())
}

fn wake_for_deletion(store: &Store, Change { id, old, new, .. }: &Change) -> Vec<Id> {
    let name = match &*id.collection {
        NAMESPACES => id.name(),
        _ if new.is_none() || old.as_ref().is_some_and(|old| old.is_deleting) => id.namespace(),
        _ => return Vec::new(),
    };
    let deleted = store.get(&Id::new(NAMESPACES, "", name)).filter(|it| it.is_deleting);
    deleted.iter().map(|namespace| namespace.id.clone()).collect()
}

fn empty_namespace(client: &mut Client<'_>, id: &Id) -> Result<()> {
    let Some(namespace) = client.store().get(id).filter(|it| it.is_deleting) else { return Ok(()) };
    let is_finalized =
        namespace.object(&Arena::new()).part(&["spec"]).items("finalizers").is_empty();
    if is_finalized || client.try_postpone() {
        return Ok(());
    }
    // Since 1.33 the Pods go first. Meanwhile nothing else is deleted, and the conditions count nothing.
    if client.minor_version() >= 33 {
        let pods = client.store().list(PODS, id.name()).cloned().collect();
        let deletion = delete_all(client, pods);
        if client.store().list(PODS, id.name()).next().is_some() {
            return report(client, id, &[], deletion);
        }
    }
    let deletion = delete_all(client, contents(client.store(), id.name()));
    let remaining = contents(client.store(), id.name());
    report(client, id, &remaining, deletion)?;
    if remaining.is_empty() {
        client.edit(id, "finalize", |arena, it| without_finalizer(arena, it, "spec", FINALIZER))?;
    }
    Ok(())
}

/// A refusal does not stop the other deletions. The first is returned.
fn delete_all(client: &mut Client<'_>, objects: Vec<Arc<Stored>>) -> Result<()> {
    let mut outcome = Ok(());
    for stored in objects.iter().filter(|stored| !stored.is_deleting) {
        outcome = outcome.and(client.delete(stored, Some(Propagation::Background)));
    }
    outcome
}

fn contents(store: &Store, namespace: &str) -> Vec<Arc<Stored>> {
    store.collections().flat_map(|collection| store.list(collection, namespace)).cloned().collect()
}

/// Says in the namespace's conditions what it waits for, and passes on the outcome of `deletion`.
fn report(
    client: &mut Client<'_>,
    id: &Id,
    remaining: &[Arc<Stored>],
    deletion: Result<()>,
) -> Result<()> {
    const FAILURE: &str = "NamespaceDeletionContentFailure";
    const CONTENT: &str = "NamespaceContentRemaining";
    const FINALIZERS: &str = "NamespaceFinalizersRemaining";

    let resources = tally(remaining.iter().map(|it| &*it.id.collection), |name, count| {
        // The controller writes the core group as an empty name after the dot.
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
        Condition::unmet(
            "NamespaceDeletionDiscoveryFailure",
            "ResourcesDiscovered",
            "All resources successfully discovered",
        ),
        Condition::unmet(
            "NamespaceDeletionGroupVersionParsingFailure",
            "ParsedGroupVersions",
            "All legacy kube types successfully parsed",
        ),
        match &deletion {
            Err(refusal) => Condition::met(FAILURE, "ContentDeletionFailed", refusal.message()),
            Ok(()) => Condition::unmet(
                FAILURE,
                "ContentDeleted",
                "All content successfully deleted, may be waiting on finalization",
            ),
        },
        match &resources {
            Some(message) => Condition::met(CONTENT, "SomeResourcesRemain", message),
            None => Condition::unmet(CONTENT, "ContentRemoved", "All content successfully removed"),
        },
        match &finalizers {
            Some(message) => Condition::met(FINALIZERS, "SomeFinalizersRemain", message),
            None => Condition::unmet(
                FINALIZERS,
                "ContentHasNoFinalizers",
                "All content-preserving finalizers finished",
            ),
        },
    ];
    client.set_conditions(id, &conditions)?;
    deletion
}

/// Each name with how often it comes, unless there is none.
fn tally<'a>(
    names: impl Iterator<Item = &'a str>,
    words: impl Fn(&str, usize) -> String,
) -> Option<String> {
    let mut counts = BTreeMap::new();
    for name in names {
        *counts.entry(name).or_insert(0) += 1;
    }
    let parts: Vec<_> = counts.into_iter().map(|(name, count)| words(name, count)).collect();
    (!parts.is_empty()).then(|| parts.join(", "))
}
