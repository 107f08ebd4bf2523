//! Calling admission webhooks. The engine says which of them a write is for, and follows their verdicts.

use std::time::Duration;

use kubepatch::internal::server::{Decoded, Verdict, Webhook, Webhooks};
use kubepatch::internal::{Arena, Map, Node, json, value};
use serde_json::Value;

use super::review::Review;
use super::{Calls, ClientConfig};

/// Answers for the webhooks of one write, from the calls that its request has made so far.
pub(crate) struct Reviewer<'a> {
    calls: &'a Calls,
    /// Those that the client gave.
    options: Option<&'a Value>,
}

impl Webhooks for Reviewer<'_> {
    fn ask(&self, webhook: &Webhook, request: Map<'_>) -> Option<Result<Verdict, String>> {
        let arena = &Arena::new();
        let request = json::write(self.with_given_options(arena, request).into());
        let question = format!("{} {request}", webhook.id());
        if let Some(verdict) = self.calls.verdicts.get(&question) {
            return Some(verdict.clone());
        }
        let fields = webhook.fields(arena);
        let config = ClientConfig::of(fields.part(&["clientConfig"]));
        let timeout = Duration::from_secs(fields.number("timeoutSeconds").unsigned_abs());
        let call = match self.calls.outbound.prepare(&config, timeout) {
            Ok(call) => call,
            Err(cause) => return Some(Err(format!("failed to call webhook: {cause}"))),
        };
        let versions = fields.items("admissionReviewVersions").iter().copied();
        let review = Review::new(webhook, versions.filter_map(Node::as_str), request, question);
        self.calls.wanted().reviews.push((call, review));
        None
    }
}

impl<'a> Reviewer<'a> {
    pub(crate) fn new(calls: &'a Calls, options: Option<&'a Value>) -> Self {
        Self { calls, options }
    }

    /// The engine knows only the options that change a write, and not which of those were given.
    fn with_given_options<'b>(&'b self, arena: &'b Arena, request: Map<'b>) -> Map<'b> {
        let given = self.options.and_then(|options| value::read(arena, options).ok()?.as_map());
        let mut options = request.part(&["options"]);
        for member in given.unwrap_or(Map::EMPTY) {
            options = options.set(arena, member.key, Some(member.value).filter(|it| !it.is_null()));
        }
        request.with(arena, "options", options)
    }
}
