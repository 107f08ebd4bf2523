//! All that a cluster holds, and the way of a request through it.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashSet};

use bytes::Bytes;
use http::{Request, Response};
use kubepatch::Release;
use kubepatch::internal::server::{Address, Choices, Surroundings};

use crate::query::Query;
use crate::registry::Registry;
use crate::response::{self, Body};
use crate::route::{self, Route};
use crate::status::{Result, Status};
use crate::store::Store;
use crate::testing::{Failures, RequestLog};
use crate::verbs::Contents;
use crate::watch::Watchers;
use crate::{MAX_BODY_BYTES, discovery};

pub(crate) struct State {
    pub(crate) registry: Registry,
    pub(crate) store: Store,
    pub(crate) watchers: Watchers,
    pub(crate) log: RequestLog,
    pub(crate) failures: Failures,
    /// Deleted namespaces that have not been emptied yet.
    pub(crate) postponed: BTreeSet<String>,
    /// The uids of owners that a seed named and did not hold. They count as present.
    pub(crate) assumed_owners: HashSet<String>,
    /// In Unix seconds.
    pub(crate) clock: fn() -> i64,
    random: RefCell<fastrand::Rng>,
}

impl State {
    pub(crate) fn new(release: &Release, clock: fn() -> i64, seed: u64) -> Self {
        let mut state = Self {
            registry: Registry::new(release),
            store: Store::default(),
            watchers: Watchers::default(),
            log: RequestLog::default(),
            failures: Failures::default(),
            postponed: BTreeSet::new(),
            assumed_owners: HashSet::new(),
            clock,
            random: fastrand::Rng::with_seed(seed).into(),
        };
        state.bootstrap();
        state
    }

    pub(crate) fn handle(&mut self, request: &Request<Bytes>) -> Response<Body> {
        if request.body().len() > MAX_BODY_BYTES {
            return Status::body_too_large().into_response();
        }
        let (path, query) = (route::segments(request.uri().path()), Query::of(request.uri()));
        let path: Vec<&str> = path.iter().map(|segment| &**segment).collect();
        if let ["kubepatch", control] = path[..] {
            return self.control(control, request).unwrap_or_else(Status::into_response);
        }
        let route = Route::of(request.method(), &path, &query);
        let (postpones, mut warnings) = (self.may_postpone_namespaces(&route), Vec::new());
        if !postpones {
            self.settle();
        }
        let answer = match self.injected_failure(request, route) {
            Some(failure) => Err(failure),
            None if route.resource.is_empty() => discovery::answer(&self.registry, request, &path),
            None => self.answer(request, &route, &query, &mut warnings),
        };
        self.run_controllers(postpones);
        self.publish();
        let mut response = answer.unwrap_or_else(Status::into_response);
        response::warn(&mut response, warnings);
        self.log.add(request, &route, response.status());
        response
    }

    /// Runs the controllers until they have nothing to do, and tells the watchers of every change.
    pub(crate) fn settle(&mut self) {
        self.run_controllers(false);
        self.publish();
    }

    fn publish(&mut self) {
        if !self.store.pending().is_empty() {
            self.watchers.notify(self.store.pending(), &self.registry);
            self.store.commit();
        }
    }

    /// Lends the engine this cluster's clock, randomness, addresses and objects.
    pub(crate) fn choose<T>(&self, run: impl FnOnce(Choices<'_>) -> Result<T>) -> Result<T> {
        let random = &|| self.random.borrow_mut().u64(..);
        let is_taken = &|address: Address| self.store.is_taken(address);
        let objects = &Contents { registry: &self.registry, store: &self.store };
        run(Choices {
            now: (self.clock)(),
            random,
            is_taken,
            uid: None,
            dry_run: false,
            is_seed: false,
            surroundings: Surroundings { objects: Some(objects), ..Surroundings::default() },
        })
    }
}
