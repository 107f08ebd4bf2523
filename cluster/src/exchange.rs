//! What a request keeps from one of its steps to the next.
//!
//! A step runs under the cluster's lock, and never waits. When it needs a webhook's answer, it notes
//! the call and stores nothing. The call is made with no lock held, and the step runs again from its
//! start. As its time and its random numbers are pinned, it asks the same questions and finds their
//! answers. If an object has changed meanwhile, the question is another, and is asked anew.

use std::cell::{Cell, OnceCell};

use kubepatch::internal::server::{Time, User};
use serde_json::Value;

use crate::status::{Result, Status};
use crate::webhooks::Calls;

/// One request of a client, or one reconcile of a controller.
pub(crate) struct Exchange {
    pub(crate) user: User,
    /// In Unix seconds.
    pub(crate) now: i64,
    /// For the uid, name and addresses that the next write draws. It moves on when one is stored.
    pub(crate) seed: Cell<u64>,
    /// That of the store at the first step. A list stays at it, or writers could keep it converting.
    pub(crate) revision: Option<u64>,
    /// The options that a client gave, as webhooks see them. One that is null was not given.
    pub(crate) options: OnceCell<Value>,
    /// `None` if its writes pass no webhook, as those of a seed.
    pub(crate) calls: Option<Calls>,
}

impl Exchange {
    /// Its time, as an object spells it.
    pub(crate) fn timestamp(&self) -> String {
        Time::from_unix(self.now).to_string()
    }

    /// Gives the next write other random numbers than the last.
    pub(crate) fn advance_seed(&self) {
        // Not the generator's next state, as the last write has drawn from those.
        self.seed.set(fastrand::Rng::with_seed(!self.seed.get()).u64(..));
    }

    /// Whether this step has met a call that has no answer yet. Its result then means nothing.
    pub(crate) fn is_waiting(&self) -> bool {
        self.calls.as_ref().is_some_and(Calls::is_waiting)
    }

    /// No client sees this error.
    pub(crate) fn check_not_waiting(&self) -> Result<()> {
        if self.is_waiting() {
            return Err(Status::new(503, "a webhook has not answered yet"));
        }
        Ok(())
    }
}
