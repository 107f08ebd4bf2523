//! The public face of the server.

use std::fmt;
use std::hash::{BuildHasher, RandomState};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{SystemTime, UNIX_EPOCH};

use bytes::Bytes;
use http::{Request, Response};
use kubepatch::Release;
use kubepatch::internal::Map;

use crate::state::State;
use crate::{Body, Failure, SeenRequest, Status};

/// A Kubernetes API server and its objects, in memory. Clones share them.
#[derive(Clone)]
pub struct Cluster(Arc<Mutex<State>>);

impl Cluster {
    /// A cluster of Kubernetes 1.34 with the usual namespaces.
    pub fn new() -> Self {
        Self::for_release(&Release::default())
    }

    /// A cluster that serves the kinds of this release, with its defaults and rules.
    pub fn for_release(release: &Release) -> Self {
        let clock =
            || SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |it| it.as_secs() as i64);
        Self::on_host(release, clock, RandomState::new().hash_one(()))
    }

    /// For a host where the standard library has no clock, in Unix seconds, and no randomness.
    #[doc(hidden)]
    pub fn on_host(release: &Release, clock: fn() -> i64, seed: u64) -> Self {
        Self(Arc::new(Mutex::new(State::new(release, clock, seed))))
    }

    /// Stores the objects of a YAML or JSON text, in place of any that have their names.
    ///
    /// Definitions and namespaces go first, and an object with no namespace goes to `default`. A
    /// `status`, `uid`, `generation`, timestamp or address that is given is kept.
    ///
    /// # Errors
    ///
    /// The refusal of the first object that a server would not take. Nothing is then stored.
    pub fn seed(&self, manifests: impl AsRef<[u8]>) -> Result<(), Status> {
        self.state().seed(manifests.as_ref())
    }

    /// As [`Cluster::seed`]. A refusal comes with the index of its object.
    #[doc(hidden)]
    pub fn seed_objects(&self, objects: &[Map<'_>]) -> Result<(), (usize, Status)> {
        self.state().seed_objects(objects)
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

    /// Answers one request. The next one sees all that follows from it, such as garbage collection.
    pub fn handle(&self, request: Request<Bytes>) -> Response<Body> {
        self.state().handle(&request)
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
