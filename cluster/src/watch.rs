//! Open watches. Each has a queue of its own, so that a slow reader holds up nobody.

use std::collections::VecDeque;
use std::fmt;
use std::pin::Pin;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::task::{Context, Poll, Waker, ready};
use std::time::Duration;

use bytes::Bytes;
use futures_channel::oneshot;
use serde_json::json;

use crate::registry::Registry;
use crate::selector::Selector;
use crate::status::Status;
use crate::store::{Change, Stored};
use crate::view::View;
use crate::webhooks::Calls;

/// A watcher that already has this much unread when more comes is dropped.
const MAX_UNREAD_EVENTS: usize = 10_000;
const MAX_UNREAD_BYTES: usize = 32 << 20;

pub(crate) enum Event {
    Added(Arc<Stored>),
    Modified(Arc<Stored>),
    /// The last state that was selected, and the revision that ended it.
    Deleted(Arc<Stored>, u64),
    Bookmark(u64),
    InitialEventsEnd(u64),
    Error(Status),
}

impl Event {
    /// What a change is to a watcher. An object that stops being selected is deleted for it.
    pub(crate) fn of(change: &Change, selector: &Selector) -> Option<Self> {
        let selected =
            |state: &Option<Arc<Stored>>| state.clone().filter(|it| selector.selects(it));
        match (selected(&change.old), selected(&change.new)) {
            (None, None) => None,
            (None, Some(new)) => Some(Self::Added(new)),
            (Some(_), Some(new)) => Some(Self::Modified(new)),
            (Some(old), None) => Some(Self::Deleted(old, change.revision)),
        }
    }

    fn name(&self) -> &'static str {
        match self {
            Self::Added(_) => "ADDED",
            Self::Modified(_) => "MODIFIED",
            Self::Deleted(..) => "DELETED",
            Self::Bookmark(_) | Self::InitialEventsEnd(_) => "BOOKMARK",
            Self::Error(_) => "ERROR",
        }
    }

    fn bytes(&self) -> usize {
        match self {
            Self::Added(stored) | Self::Modified(stored) | Self::Deleted(stored, _) => {
                stored.text.len()
            }
            _ => 0,
        }
    }
}

/// What the server and a [`Watch`] share.
pub(crate) struct Watcher {
    view: View,
    selector: Selector,
    queue: Mutex<Queue>,
}

#[derive(Default)]
struct Queue {
    events: VecDeque<Event>,
    bytes: usize,
    /// Every change up to this one has been queued, or was not asked for.
    revision: u64,
    is_ended: bool,
    is_abandoned: bool,
    reader: Option<Waker>,
    connection: Option<Waker>,
}

impl Queue {
    fn push(&mut self, event: Event) {
        self.bytes += event.bytes();
        self.events.push_back(event);
        self.reader.take().into_iter().for_each(Waker::wake);
    }

    fn end(&mut self) {
        self.is_ended = true;
        self.reader.take().into_iter().for_each(Waker::wake);
    }

    fn clear(&mut self) {
        self.events = VecDeque::new();
        self.bytes = 0;
    }

    fn abandon(&mut self) {
        self.clear();
        self.is_abandoned = true;
        self.end();
        self.connection.take().into_iter().for_each(Waker::wake);
    }
}

impl Watcher {
    /// It is told of the changes after `revision`.
    pub(crate) fn new(view: View, selector: Selector, revision: u64) -> Arc<Self> {
        Arc::new(Self { view, selector, queue: Queue { revision, ..Queue::default() }.into() })
    }

    fn queue(&self) -> MutexGuard<'_, Queue> {
        self.queue.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Returns whether it wants to hear of more.
    fn notify(&self, changes: &[Change], registry: &Registry) -> bool {
        let mut queue = self.queue();
        // One request may bring any number of events, so only the backlog before it counts.
        let is_behind = queue.events.len() >= MAX_UNREAD_EVENTS || queue.bytes >= MAX_UNREAD_BYTES;
        for change in changes {
            if queue.is_ended || change.revision <= queue.revision {
                continue;
            }
            queue.revision = change.revision;
            if change.id.collection == self.view.served.collection
                && let Some(event) = Event::of(change, &self.selector)
            {
                if is_behind { queue.abandon() } else { queue.push(event) }
            }
        }
        // The client comes back, and then gets what the changed definition says.
        if !registry.is_current(&self.view.served) {
            queue.end();
        }
        !queue.is_ended
    }
}

#[derive(Default)]
pub(crate) struct Watchers(Vec<Weak<Watcher>>);

impl Watchers {
    pub(crate) fn add(&mut self, watcher: &Arc<Watcher>) {
        self.0.retain(|watcher| watcher.strong_count() > 0);
        self.0.push(Arc::downgrade(watcher));
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.iter().filter_map(Weak::upgrade).all(|watcher| watcher.queue().is_ended)
    }

    pub(crate) fn notify(&mut self, changes: &[Change], registry: &Registry) {
        self.0.retain(|watcher| watcher.upgrade().is_some_and(|it| it.notify(changes, registry)));
    }
}

impl Drop for Watchers {
    fn drop(&mut self) {
        self.0.iter().filter_map(Weak::upgrade).for_each(|watcher| watcher.queue().end());
    }
}

/// The events of one watch request. It has no clock: whoever carries it to the client keeps time.
pub struct Watch {
    pub(crate) watcher: Arc<Watcher>,
    /// The events from before the request.
    pub(crate) initial: std::vec::IntoIter<Event>,
    pub(crate) allows_bookmarks: bool,
    pub(crate) timeout: Option<Duration>,
    /// Set if a webhook converts the resource. Each event starts from a fresh copy.
    pub(crate) calls: Option<Box<Calls>>,
    pub(crate) converting: Option<Converting>,
    /// The last event marked an object as deleted, and the next, which is already there, removes it.
    pub(crate) is_before_removal: bool,
}

/// An event that waits for a conversion webhook, and holds up those behind it.
pub(crate) struct Converting {
    event: Event,
    answered: oneshot::Receiver<Calls>,
}

impl Watch {
    /// The next event, as JSON and a newline, or `None` at the end.
    pub fn poll_next(&mut self, context: &mut Context<'_>) -> Poll<Option<Bytes>> {
        loop {
            let mut calls = self.calls.as_deref().map(Calls::fresh);
            if let Some(converting) = &mut self.converting {
                calls = ready!(Pin::new(&mut converting.answered).poll(context)).ok();
            }
            let event = match self.converting.take() {
                Some(converting) => Some(converting.event),
                None => ready!(self.poll_event(context)),
            };
            let Some(event) = event else { return Poll::Ready(None) };
            let object = self.object_of(&event, calls.as_ref());
            match calls.filter(Calls::is_waiting) {
                Some(calls) => {
                    self.converting = Some(Converting { event, answered: calls.make_wanted() });
                }
                None => return Poll::Ready(Some(self.line(&event, object))),
            }
        }
    }

    fn poll_event(&mut self, context: &mut Context<'_>) -> Poll<Option<Event>> {
        let mut queue = self.watcher.queue();
        let event = match self.initial.next().filter(|_| !queue.is_abandoned) {
            Some(event) => Some(event),
            None => queue.events.pop_front().inspect(|event| queue.bytes -= event.bytes()),
        };
        self.is_before_removal = match (&event, queue.events.front()) {
            (Some(Event::Modified(marked)), Some(Event::Deleted(removed, _))) => {
                marked.is_deleting && Arc::ptr_eq(marked, removed)
            }
            _ => false,
        };
        if event.is_none() && !queue.is_ended {
            queue.reader = Some(context.waker().clone());
            return Poll::Pending;
        }
        Poll::Ready(event)
    }

    /// Whether the only waiting event removes the object that the last one marked as deleted. If so,
    /// the task is woken when another event comes.
    #[cfg(feature = "tower")]
    pub(crate) fn has_only_removal(&self, context: &Context<'_>) -> bool {
        if !self.is_before_removal {
            return false;
        }
        let mut queue = self.watcher.queue();
        queue.reader = Some(context.waker().clone());
        queue.events.len() == 1 && !queue.is_ended
    }

    /// The client's `timeoutSeconds`, after which to call [`Watch::end`].
    pub fn timeout(&self) -> Option<Duration> {
        self.timeout
    }

    /// Tells the client how far it has come, if it allows bookmarks. A real server does so each minute.
    pub fn bookmark(&mut self) {
        let mut queue = self.watcher.queue();
        if self.allows_bookmarks && !queue.is_ended {
            let revision = queue.revision;
            queue.push(Event::Bookmark(revision));
        }
    }

    /// Ends the stream after the events so far, and a last bookmark.
    pub fn end(&mut self) {
        self.bookmark();
        self.watcher.queue().end();
    }

    /// Completes when the server has dropped this watch, because it was not read.
    pub fn abandoned(&self) -> impl Future<Output = ()> + Send + 'static + use<> {
        let watcher = self.watcher.clone();
        std::future::poll_fn(move |context| {
            let mut queue = watcher.queue();
            queue.connection = Some(context.waker().clone());
            if queue.is_abandoned { Poll::Ready(()) } else { Poll::Pending }
        })
    }

    fn object_of(&self, event: &Event, calls: Option<&Calls>) -> Result<String, Status> {
        let view = &self.watcher.view;
        let at = |revision: &u64| json!({"resourceVersion": revision.to_string()});
        match event {
            Event::Added(stored) | Event::Modified(stored) => view.object(stored, calls),
            Event::Deleted(stored, revision) => view.object(&stored.seen_at(*revision), calls),
            Event::Bookmark(revision) => Ok(view.bookmark(at(revision))),
            Event::InitialEventsEnd(revision) => {
                let mut metadata = at(revision);
                metadata["annotations"] = json!({"k8s.io/initial-events-end": "true"});
                Ok(view.bookmark(metadata))
            }
            Event::Error(status) => Err(status.clone()),
        }
    }

    fn line(&mut self, event: &Event, object: Result<String, Status>) -> Bytes {
        let name = if object.is_ok() { event.name() } else { "ERROR" };
        let object = object.unwrap_or_else(|status| {
            // Nothing may follow a gap.
            self.initial = Default::default();
            let mut queue = self.watcher.queue();
            queue.clear();
            queue.end();
            status.to_text()
        });
        format!("{{\"type\":\"{name}\",\"object\":{object}}}\n").into()
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        // A future of `abandoned` may keep the watcher, but nobody will read its events.
        let mut queue = self.watcher.queue();
        queue.clear();
        queue.is_ended = true;
    }
}

impl fmt::Debug for Watch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let collection = &self.watcher.view.served.collection;
        f.debug_struct("Watch").field("resource", collection).finish_non_exhaustive()
    }
}
