//! Get, list and watch.

use std::sync::Arc;
use std::time::Duration;

use http::Response;
use kubepatch::internal::server::{StatusCause, minor_version};
use serde_json::{Value, json};

use super::Routed;
use super::list_options::{self, Continue, ListOptions};
use crate::registry::Target;
use crate::response::{self, Body};
use crate::state::State;
use crate::status::{Result, Status};
use crate::store::{Id, Stored};
use crate::watch::{Event, Watch, Watcher};
use crate::webhooks::Calls;

pub(super) struct Page {
    pub(super) metadata: Value,
    pub(super) items: Vec<Arc<Stored>>,
}

impl State {
    pub(super) fn existing(&self, target: Target<'_>) -> Result<Arc<Stored>> {
        if let Some(sign) = ['/', '%'].into_iter().find(|&sign| target.name.contains(sign)) {
            let problem = format!("{}: may not contain '{sign}'", json!(target.name));
            return Err(Status::bad_request(format!("Name parameter invalid: {problem}")));
        }
        let stored = self.store.get(&Id::of(target));
        stored.ok_or_else(|| Status::not_found(&target.served.resource, target.name))
    }

    pub(super) fn answer_get(&self, routed: Routed<'_>) -> Result<Response<Body>> {
        self.check_reached(list_options::resource_version(routed.query)?)?;
        Ok(response::json(
            200,
            routed.view.object(&*self.existing(routed.target)?, routed.calls())?,
        ))
    }

    pub(super) fn answer_list(&self, routed: Routed<'_>) -> Result<Response<Body>> {
        let page = self.page(routed)?;
        Ok(response::json(200, routed.view.list(page.metadata, &page.items, routed.calls())?))
    }

    pub(super) fn page(&self, routed: Routed<'_>) -> Result<Page> {
        let target = routed.target;
        let options = &ListOptions::of(routed)?;
        let ListOptions { selector, resume, .. } = options;
        let chosen = resume.as_ref().map(|resume| resume.revision);
        self.check_reached(chosen.or(options.resource_version))?;
        let chosen = chosen.or(options.resource_version.filter(|_| options.is_exact));
        let revision = chosen.or(routed.exchange.revision).unwrap_or(self.store.revision());
        let objects = self.store.list_at(&target.served.collection, target.namespace, revision);
        let objects = objects.ok_or_else(|| {
            let what = if resume.is_some() { "continue parameter" } else { "resourceVersion" };
            Status::new(
                410,
                format!("The provided {what} is too old; start a new list without it."),
            )
        })?;
        let start = resume
            .as_ref()
            .map_or(0, |it| objects.partition_point(|stored| stored.id.key <= it.after));
        let mut rest = objects[start..].iter().copied();
        let selected = rest.by_ref().filter(|stored| selector.selects(stored));
        let items: Vec<_> = selected.take(options.limit.unwrap_or(usize::MAX)).cloned().collect();
        let mut metadata = json!({"resourceVersion": revision.to_string()});
        if let Some(last) = items.last().filter(|_| rest.len() > 0 && !selector.names_one(target)) {
            metadata["continue"] =
                Continue { revision, after: last.id.key.clone() }.encode().into();
            if selector.is_empty() {
                metadata["remainingItemCount"] = rest.len().into();
            }
        }
        Ok(Page { metadata, items })
    }

    pub(super) fn answer_watch(&mut self, routed: Routed<'_>) -> Result<Response<Body>> {
        let Routed { query, target, view, .. } = routed;
        let options = ListOptions::of(routed)?;
        let seconds = options.timeout_seconds;
        let allows_bookmarks = query.flag("allowWatchBookmarks") == Some(true);
        let initial = self.initial_events(target, &options, allows_bookmarks);
        let start = self.store.revision().max(options.resource_version.unwrap_or(0));
        let watcher = Watcher::new(view.clone(), options.selector, start);
        self.watchers.add(&watcher);
        let watch = Watch {
            watcher,
            initial: initial.unwrap_or_else(|status| vec![Event::Error(status)]).into_iter(),
            allows_bookmarks,
            calls: routed
                .calls()
                .filter(|_| target.served.has_conversion_webhook())
                .map(Calls::fresh)
                .map(Box::new),
            converting: None,
            is_before_removal: false,
            // A year is as good as for ever, and no clock overflows with it.
            timeout: seconds.map(|seconds| Duration::from_secs(seconds.min(365 * 86_400) as u64)),
        };
        Ok(response::new(200, "application/json", Body::Watch(watch)))
    }

    /// The objects as they are, or what has happened since the client's `resourceVersion`.
    fn initial_events(
        &self,
        target: Target<'_>,
        ListOptions { selector, resource_version, send_initial_events, .. }: &ListOptions,
        allows_bookmarks: bool,
    ) -> Result<Vec<Event>> {
        let collection = &target.served.collection;
        let now = self.store.revision();
        let since = resource_version.filter(|&version| version > 0);
        if send_initial_events.unwrap_or(since.is_none()) {
            self.check_reached(since)?;
            let objects = self.store.list(collection, target.namespace);
            let added = objects.filter(|it| selector.selects(it)).cloned().map(Event::Added);
            // With the gate `WatchList`, a watch from no version asks for them too.
            let has_gate = matches!(minor_version(&self.registry.schema), 32 | 34..);
            let is_marked = (has_gate || send_initial_events.is_some()) && allows_bookmarks;
            return Ok(added.chain(is_marked.then_some(Event::InitialEventsEnd(now))).collect());
        }
        let since = since.unwrap_or(now);
        let changes = self.store.history.since(collection, since).map_err(|oldest| {
            Status::new(410, format!("too old resource version: {since} ({oldest})"))
        })?;
        Ok(changes.filter_map(|change| Event::of(change, selector)).collect())
    }

    /// A real server would wait three seconds for that revision, and then say this.
    fn check_reached(&self, revision: Option<u64>) -> Result<()> {
        let current = self.store.revision();
        let Some(asked) = revision.filter(|&asked| asked > current) else { return Ok(()) };
        let message = format!("Timeout: Too large resource version: {asked}, current: {current}");
        let cause = StatusCause {
            reason: "ResourceVersionTooLarge".to_owned(),
            message: "Too large resource version".to_owned(),
            field: String::new(),
        };
        Err(Status::new(504, message).with_retry_after(1).with_cause(cause))
    }
}
