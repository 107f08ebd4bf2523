//! What the engine needs of a cluster to admit a write. The plugins are the engine's.

use std::cell::RefCell;

use kubepatch::internal::server::{
    Address, Choices, GroupKind, Known, Lookup, Presence, Surroundings,
};

use super::Run;
use crate::exchange::Exchange;
use crate::registry::{DEFINITIONS, Registry, Target};
use crate::state::State;
use crate::status::{self, Result, Status};
use crate::store::{Id, Store};
use crate::uuid;
use crate::webhooks::Reviewer;

/// A cluster's objects. Nothing about them is unknown.
pub(crate) struct Contents<'a> {
    pub(crate) registry: &'a Registry,
    pub(crate) store: &'a Store,
}

impl Lookup for Contents<'_> {
    fn get(&self, kind: GroupKind<'_>, namespace: &str, name: &str) -> Presence<Known<'_>> {
        let id = self.registry.collection_of(kind).map(|it| Id::new(it.clone(), namespace, name));
        let stored = id.and_then(|id| self.store.borrow(&id));
        stored.map_or(Presence::Absent, |stored| Presence::Found(stored.known()))
    }

    fn list(&self, kind: GroupKind<'_>, namespace: &str) -> Vec<Known<'_>> {
        let Some(collection) = self.registry.collection_of(kind) else { return Vec::new() };
        self.store.list(collection, namespace).map(|stored| stored.known()).collect()
    }
}

impl State {
    /// Lends the engine the exchange's clock, randomness and user, and this cluster's objects.
    pub(super) fn choose<T>(
        &self,
        exchange: &Exchange,
        run: Run,
        decide: impl FnOnce(Choices<'_>) -> Result<T>,
    ) -> Result<T> {
        let random = RefCell::new(fastrand::Rng::with_seed(exchange.seed.get()));
        let reviewer = exchange.calls.as_ref().map(|it| Reviewer::new(it, exchange.options.get()));
        decide(Choices {
            now: exchange.now,
            random: &|| random.borrow_mut().u64(..),
            is_taken: &|address: Address| self.store.is_taken(address),
            service_range: self.service_range,
            uid: None,
            new_uid: &|| uuid::random(&mut random.borrow_mut()),
            dry_run: run == Run::Dry,
            is_seed: false,
            surroundings: Surroundings {
                objects: Some(&Contents { registry: &self.registry, store: &self.store }),
                user: Some(&exchange.user),
                authorizer: Some(&self.permissions(&exchange.user)),
                webhooks: reviewer.as_ref().map(|reviewer| reviewer as _),
            },
        })
    }

    /// A definition that is being deleted takes no new objects. This is no plugin, so it is always on.
    ///
    /// `name` is the new object's, or the start of it.
    pub(super) fn admit_creation(&self, target: Target<'_>, name: &str) -> Result<()> {
        let served = target.served;
        let definition = || self.store.get(&Id::new(DEFINITIONS, "", &served.collection));
        if served.resource.custom && definition().is_some_and(|it| it.is_deleting) {
            let why = "create not allowed while custom resource definition is terminating";
            return Err(Status::forbidden(status::details(&served.resource, name), why));
        }
        Ok(())
    }
}
