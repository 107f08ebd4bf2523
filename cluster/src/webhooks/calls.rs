//! The webhook calls of one request: those that have an answer, and those that it waits for.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use futures_channel::oneshot;
use kubepatch::internal::server::Verdict;

use super::conversion::{Batch, WantedConversion};
use super::outbound::Outcome;
use super::review::Review;
use super::{Outbound, WebhookCall};
use crate::uuid;

/// How many calls of one request are under way at one time.
const MAX_PARALLEL: usize = 16;

pub(crate) struct Calls {
    pub(super) outbound: Arc<Outbound>,
    /// For the uids of reviews.
    random: fastrand::Rng,
    /// By the question, the converted object or why there is none.
    pub(super) conversions: HashMap<String, Result<String, String>>,
    /// By the question, what an admission webhook said or why the call failed.
    pub(super) verdicts: HashMap<String, Result<Verdict, String>>,
    wanted: Mutex<Wanted>,
    rounds: u32,
}

/// What the current step has asked in vain.
#[derive(Default)]
pub(super) struct Wanted {
    pub(super) conversions: Vec<WantedConversion>,
    pub(super) reviews: Vec<(WebhookCall, Review)>,
}

/// What a call's answer is for.
enum Purpose {
    Conversion(Batch),
    Admission(Review),
}

impl Calls {
    pub(crate) fn new(outbound: Arc<Outbound>, seed: u64) -> Self {
        Self {
            outbound,
            random: fastrand::Rng::with_seed(seed),
            conversions: HashMap::new(),
            verdicts: HashMap::new(),
            wanted: Mutex::default(),
            rounds: 0,
        }
    }

    /// For another exchange, with no answers.
    pub(crate) fn fresh(&self) -> Self {
        Self::new(self.outbound.clone(), self.random.clone().u64(..))
    }

    pub(crate) fn is_waiting(&self) -> bool {
        let wanted = self.wanted();
        !(wanted.conversions.is_empty() && wanted.reviews.is_empty())
    }

    /// How often it has waited.
    pub(crate) fn rounds(&self) -> u32 {
        self.rounds
    }

    pub(super) fn wanted(&self) -> MutexGuard<'_, Wanted> {
        self.wanted.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Makes the calls that it waits for, and comes back with their answers.
    pub(crate) fn make_wanted(self) -> oneshot::Receiver<Self> {
        let (sender, receiver) = oneshot::channel();
        self.make_wanted_then(|calls| drop(sender.send(calls)));
        receiver
    }

    pub(crate) fn make_wanted_then(mut self, done: impl FnOnce(Self) + Send + 'static) {
        self.rounds += 1;
        let wanted = std::mem::take(&mut *self.wanted());
        let mut unsent = Vec::new();
        let mut uid = || uuid::random(&mut self.random);
        for (call, batch) in Batch::split(wanted.conversions, &mut uid) {
            unsent.push((call, Purpose::Conversion(batch)));
        }
        for (call, mut review) in wanted.reviews {
            let body = review.body(uid());
            unsent.push((WebhookCall { body, ..call }, Purpose::Admission(review)));
        }
        let count = unsent.len();
        let outbound = self.outbound.clone();
        let round = Arc::new(Mutex::new(Some(Round {
            calls: self,
            unsent: unsent.into_iter(),
            unanswered: count,
            done: Box::new(done),
        })));
        for _ in 0..count.min(MAX_PARALLEL) {
            send_next(&outbound, &round);
        }
    }

    fn record(&mut self, purpose: Purpose, outcome: Outcome) {
        match purpose {
            Purpose::Conversion(batch) => self.conversions.extend(batch.results(outcome)),
            Purpose::Admission(review) => {
                let verdict = review.verdict(outcome);
                self.verdicts.insert(review.question, verdict);
            }
        }
    }
}

/// The calls between two steps.
struct Round {
    calls: Calls,
    unsent: std::vec::IntoIter<(WebhookCall, Purpose)>,
    unanswered: usize,
    done: Box<dyn FnOnce(Calls) + Send>,
}

/// The call that ends last takes the round out.
type SharedRound = Arc<Mutex<Option<Round>>>;

fn lock(round: &SharedRound) -> MutexGuard<'_, Option<Round>> {
    round.lock().unwrap_or_else(PoisonError::into_inner)
}

fn send_next(outbound: &Arc<Outbound>, shared: &SharedRound) {
    let next = lock(shared).as_mut().and_then(|round| round.unsent.next());
    let Some((call, purpose)) = next else { return };
    let shared = shared.clone();
    let same_outbound = outbound.clone();
    outbound.send(call, move |outcome| {
        let finished = lock(&shared).take_if(|round| {
            round.unanswered -= 1;
            round.calls.record(purpose, outcome);
            round.unanswered == 0
        });
        match finished {
            Some(Round { calls, done, .. }) => done(calls),
            None => send_next(&same_outbound, &shared),
        }
    });
}
