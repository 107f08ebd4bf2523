//! The public face of the server, and its one lock.

use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use bytes::Bytes;
use http::{Request, Response};
use kubepatch::Release;
use kubepatch::internal::Map;
use kubepatch::internal::server::User;

use crate::builder::Host;
use crate::controllers::Suspended;
use crate::state::{State, Step};
use crate::{Body, ClusterBuilder, Failure, SeenRequest, Status, access};

/// A Kubernetes API server and its objects, in memory. Clones share them.
#[derive(Clone)]
pub struct Cluster(Arc<Mutex<State>>);

impl Cluster {
    /// A cluster of Kubernetes 1.37 with the usual namespaces.
    pub fn new() -> Self {
        Self::builder().build()
    }

    /// A cluster that serves the kinds of this release, with its defaults and rules.
    pub fn for_release(release: &Release) -> Self {
        Self::builder().release(release).build()
    }

    /// For a cluster with other options.
    pub fn builder() -> ClusterBuilder {
        ClusterBuilder::default()
    }

    pub(crate) fn start(options: &ClusterBuilder, host: Host) -> Self {
        Self(Arc::new(Mutex::new(State::new(options, host))))
    }

    /// Stores the objects of a YAML or JSON text, in place of any that have their names.
    ///
    /// Definitions and namespaces go first, and an object with no namespace goes to `default`. A
    /// `status`, `uid`, `generation`, timestamp or address that is given is kept. No webhook is called.
    ///
    /// # Errors
    ///
    /// The refusal of the first object that a server would not take. Nothing is then stored.
    pub fn seed(&self, manifests: impl AsRef<[u8]>) -> Result<(), Status> {
        self.change(|state| state.seed(manifests.as_ref()))
    }

    /// As [`Cluster::seed`]. A refusal comes with the index of its object.
    #[doc(hidden)]
    pub fn seed_objects(&self, objects: &[Map<'_>]) -> Result<(), (usize, Status)> {
        self.change(|state| state.seed_objects(objects))
    }

    /// The latest requests of clients, oldest first.
    pub fn requests(&self) -> Vec<SeenRequest> {
        let state = self.state();
        state.log.requests(&state.registry.schema)
    }

    /// Forgets the requests so far.
    pub fn clear_requests(&self) {
        self.state().log = Default::default();
    }

    /// Makes the requests that match fail. Where several failures match, the first counts.
    ///
    /// # Errors
    ///
    /// A 400 for a failure that could never happen, such as one with an unknown verb.
    pub fn fail(&self, failure: Failure) -> Result<(), Status> {
        let state = &mut *self.state();
        state.failures.add(failure, &state.registry)
    }

    /// Lets every request through again.
    pub fn clear_failures(&self) {
        self.state().failures = Default::default();
    }

    /// Says where the webhooks that name this `service` are, as in `https://127.0.0.1:9443`.
    ///
    /// # Errors
    ///
    /// A 400 unless `url` is HTTPS on loopback.
    pub fn route_service(&self, namespace: &str, name: &str, url: &str) -> Result<(), Status> {
        self.change(|state| state.route_service(namespace, name, url))
    }

    /// The user of a bearer token that this cluster has given out.
    #[doc(hidden)]
    pub fn user_of(&self, token: &str) -> Result<User, Status> {
        self.state().user_of(token)
    }

    /// Answers one request of the administrator. The next one sees all that follows from it, such as
    /// garbage collection. It blocks while a webhook is called.
    pub fn handle(&self, request: Request<Bytes>) -> Response<Body> {
        pollster::block_on(self.respond(request, access::administrator()))
    }

    /// Answers one request, step by step. The future needs no particular executor.
    #[doc(hidden)]
    pub async fn respond(&self, request: Request<Bytes>, user: User) -> Response<Body> {
        let mut suspended = None;
        loop {
            let step = self.change(|state| {
                let exchange = suspended.take().unwrap_or_else(|| state.begin(user.clone()));
                state.step(&request, exchange)
            });
            match step {
                Step::Answered(response) => return response,
                Step::Waiting(mut exchange) => {
                    if let Some(calls) = exchange.calls.take() {
                        let answered = calls.make_wanted().await;
                        exchange.calls = Some(answered.expect("every call gets a reply"));
                    }
                    suspended = Some(*exchange);
                }
            }
        }
    }

    /// Runs `change` under the lock, and then starts the webhook calls that controllers wait for.
    ///
    /// No request waits for those: a webhook may be slow, or be served by the thread that asks.
    pub(crate) fn change<T>(&self, change: impl FnOnce(&mut State) -> T) -> T {
        let mut state = self.state();
        let result = change(&mut state);
        let suspended = state.queue.take_ready_calls();
        drop(state);
        for reconcile in suspended {
            self.call_for(reconcile);
        }
        result
    }

    fn call_for(&self, Suspended { task, mut exchange }: Suspended) {
        let Some(calls) = exchange.calls.take() else { return };
        let cluster = Arc::downgrade(&self.0);
        calls.make_wanted_then(move |calls| {
            exchange.calls = Some(calls);
            if let Some(cluster) = cluster.upgrade() {
                Self(cluster).change(|state| state.resume(Suspended { task, exchange }));
            }
        });
    }

    pub(crate) fn state(&self) -> MutexGuard<'_, State> {
        // The store changes by whole objects, so it is still sound after a panic.
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Default for Cluster {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for Cluster {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Cluster").finish_non_exhaustive()
    }
}
