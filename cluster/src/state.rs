//! All that a cluster holds, and the way of a request through it.

use std::collections::HashSet;
use std::sync::Arc;

use bytes::Bytes;
use http::{Request, Response};
use kubepatch::internal::server::{ServiceRange, User};

use crate::access::Tokens;
use crate::builder::{Authorization, Host};
use crate::controllers::{self, Pace, Queue, Suspended};
use crate::exchange::Exchange;
use crate::query::Query;
use crate::registry::Registry;
use crate::response::{self, Body};
use crate::route::{self, Route};
use crate::status::{Result, Status};
use crate::store::Store;
use crate::testing::{Failures, RequestLog};
use crate::watch::Watchers;
use crate::webhooks::{Calls, Outbound};
use crate::{ClusterBuilder, MAX_BODY_BYTES, bootstrap, discovery};

/// How often a request waits for webhooks. It starts again whenever its object has changed meanwhile.
const MAX_WAITS: u32 = 256;

pub(crate) struct State {
    pub(crate) registry: Registry,
    pub(crate) store: Store,
    pub(crate) watchers: Watchers,
    pub(crate) queue: Queue,
    pub(crate) outbound: Arc<Outbound>,
    pub(crate) tokens: Tokens,
    pub(crate) log: RequestLog,
    pub(crate) failures: Failures,
    /// The uids of owners that a seed named and did not hold. They count as present.
    pub(crate) assumed_owners: HashSet<String>,
    pub(crate) service_range: ServiceRange,
    pub(crate) authorization: Authorization,
    pub(crate) enforces_owner_permissions: bool,
    /// In Unix seconds.
    pub(crate) clock: fn() -> i64,
    random: fastrand::Rng,
}

/// How far a request has come.
pub(crate) enum Step {
    Answered(Response<Body>),
    /// It has stored nothing, and runs again once its webhook calls are made.
    Waiting(Box<Exchange>),
}

impl State {
    pub(crate) fn new(options: &ClusterBuilder, host: Host) -> Self {
        let mut state = Self {
            registry: Registry::new(&options.release, &options.runtime_config),
            store: Store::default(),
            watchers: Watchers::default(),
            queue: Queue::new(options.controllers),
            outbound: Outbound::new(host.webhook_client).into(),
            tokens: Tokens::new(host.seed),
            log: RequestLog::default(),
            failures: Failures::default(),
            assumed_owners: HashSet::new(),
            service_range: options.service_range,
            authorization: options.authorization,
            enforces_owner_permissions: options.enforces_owner_permissions,
            clock: host.clock,
            random: fastrand::Rng::with_seed(host.seed),
        };
        bootstrap::create_objects(&mut state, options.controllers)
            .expect("every release takes these objects");
        state.settle();
        state
    }

    pub(crate) fn begin(&mut self, user: User) -> Exchange {
        let calls = Calls::new(self.outbound.clone(), self.random.u64(..));
        Exchange { calls: Some(calls), ..self.begin_without_webhooks(user) }
    }

    pub(crate) fn begin_without_webhooks(&mut self, user: User) -> Exchange {
        Exchange {
            user,
            now: (self.clock)(),
            seed: self.random.u64(..).into(),
            revision: None,
            options: Default::default(),
            calls: None,
        }
    }

    pub(crate) fn step(&mut self, request: &Request<Bytes>, mut exchange: Exchange) -> Step {
        if request.body().len() > MAX_BODY_BYTES {
            return Step::Answered(Status::body_too_large().into_response());
        }
        let segments = route::segments(request.uri().path());
        let path: Vec<&str> = segments.iter().map(|segment| &**segment).collect();
        let query = Query::of(request.uri());
        let route = Route::of(request.method(), &path, &query);
        let is_first_step = exchange.revision.is_none();
        let access = match is_first_step {
            true => self.authorize(&mut exchange, request, &route, &query),
            false => Ok(()),
        };
        if let ["kubepatch", control] = path[..] {
            let answer = access.and_then(|()| self.control(control, request));
            return Step::Answered(answer.unwrap_or_else(Status::into_response));
        }
        let pace = controllers::pace_after(&route, &self.queue, &self.watchers);
        if pace == Pace::AtOnce {
            self.settle();
        }

        exchange.revision.get_or_insert(self.store.revision());
        let seed = exchange.seed.get();
        let mut warnings = Vec::new();
        let mut answer = access.and_then(|()| {
            if is_first_step && let Some(failure) = self.injected_failure(request, route) {
                return Err(failure);
            }
            if route.resource.is_empty() {
                return discovery::answer(&self.registry, &self.store, request, &path);
            }
            self.answer(&exchange, request, &route, &query, &mut warnings)
        });
        if exchange.is_waiting() {
            self.store.roll_back();
            exchange.seed.set(seed);
            if exchange.calls.as_ref().is_some_and(|calls| calls.rounds() < MAX_WAITS) {
                return Step::Waiting(exchange.into());
            }
            let problem = "the object changed each time that a webhook was called for it";
            answer = Err(Status::new(504, format!("Timeout: {problem}")));
        }

        controllers::run(self, pace);
        self.publish();
        let mut response = answer.unwrap_or_else(Status::into_response);
        response::encode_as_accepted(&mut response, request.headers());
        response::warn(&mut response, warnings);
        self.log.add(request, &route, response.status());
        Step::Answered(response)
    }

    /// Runs the controllers until they have nothing to do, and tells the watchers of every change.
    pub(crate) fn settle(&mut self) {
        controllers::run(self, Pace::AtOnce);
        self.publish();
    }

    /// Goes on with a reconcile whose webhook calls have been answered.
    pub(crate) fn resume(&mut self, suspended: Suspended) {
        self.queue.resume(suspended);
        self.settle();
    }

    pub(crate) fn route_service(&mut self, namespace: &str, name: &str, url: &str) -> Result<()> {
        self.outbound.route_service(namespace, name, url)?;
        self.queue.retry_refused();
        self.settle();
        Ok(())
    }

    fn publish(&mut self) {
        if !self.store.pending().is_empty() {
            self.watchers.notify(self.store.pending(), &self.registry);
            self.store.commit();
        }
    }
}
