//! Mutating and validating webhooks. The engine says which of them a write is for.

use std::cell::RefCell;
use std::collections::HashSet;
use std::time::Duration;

use kubepatch::internal::server::{
    Admission, Decoded, Status, Webhook, WebhookStage, Webhooks, internal_error,
};
use kubepatch::internal::{Arena, Map, Node, json, value};
use kubepatch::{Error, ErrorKind, Path, Result};
use serde_json::Value;

use super::review::{Review, Verdict};
use super::{Calls, ClientConfig};

/// Takes one write through its webhooks, with the answers that its request has so far.
pub(crate) struct Reviewer<'a> {
    calls: &'a Calls,
    /// Those that the client gave.
    options: Option<&'a Value>,
    reinvocation: RefCell<Reinvocation>,
}

/// Which mutating webhooks the second round calls: those that ask for it, if the object has changed
/// since they saw it. Each is known by its place among the configured ones.
#[derive(Default)]
struct Reinvocation {
    up_to_date: Vec<usize>,
    due: HashSet<usize>,
    /// The object as the first round left it. Built-in plugins and policies may change it again.
    last_output: String,
}

impl Reinvocation {
    fn note_change(&mut self) {
        self.due.extend(self.up_to_date.drain(..));
    }
}

impl Webhooks for Reviewer<'_> {
    fn mutate(&self, admission: &mut Admission<'_>) -> Result<()> {
        let webhooks = admission.configured_webhooks(WebhookStage::Mutating);
        if webhooks.is_empty() {
            return Ok(());
        }
        let reinvocation = &mut *self.reinvocation.borrow_mut();
        if admission.is_reinvoked
            && json::write(admission.object.into()) != reinvocation.last_output
        {
            reinvocation.note_change();
        }
        for (place, webhook) in webhooks.iter().enumerate() {
            let Some(request) = admission.request_for(webhook)? else { continue };
            if admission.is_reinvoked && !reinvocation.due.contains(&place) {
                continue;
            }
            let before = admission.object;
            let verdict = self.ask(WebhookStage::Mutating, webhook, request).ok_or_else(waiting)?;
            if let Some(patch) = follow(admission, webhook, verdict)? {
                admission.apply_webhook_patch(webhook, request, &patch)?;
            }
            if admission.object != before {
                reinvocation.note_change();
            }
            if webhook.fields(&Arena::new()).text("reinvocationPolicy") == "IfNeeded" {
                reinvocation.up_to_date.push(place);
            }
        }
        reinvocation.last_output = json::write(admission.object.into());
        Ok(())
    }

    fn validate(&self, admission: &mut Admission<'_>) -> Result<()> {
        let webhooks = admission.configured_webhooks(WebhookStage::Validating);
        let mut matched = Vec::new();
        for webhook in &webhooks {
            matched.extend(admission.request_for(webhook)?.map(|request| (webhook, request)));
        }
        // All are asked before any answer is missed, so that they are called side by side.
        let mut verdicts = Vec::new();
        for &(webhook, request) in &matched {
            verdicts.push(self.ask(WebhookStage::Validating, webhook, request));
        }
        let verdicts: Vec<_> = verdicts.into_iter().collect::<Option<_>>().ok_or_else(waiting)?;
        // Each one's warnings are sent. Of several refusals, a server gives the quickest.
        let mut outcome = Ok(());
        for ((webhook, _), verdict) in matched.into_iter().zip(verdicts) {
            outcome = outcome.and(follow(admission, webhook, verdict).map(drop));
        }
        outcome
    }
}

impl<'a> Reviewer<'a> {
    pub(crate) fn new(calls: &'a Calls, options: Option<&'a Value>) -> Self {
        Self { calls, options, reinvocation: RefCell::default() }
    }

    /// The verdict, or why the call failed. With `None`, the call is now wanted.
    fn ask(
        &self,
        stage: WebhookStage,
        webhook: &Webhook,
        request: Map<'_>,
    ) -> Option<Result<Verdict, String>> {
        let arena = &Arena::new();
        let request = json::write(self.with_given_options(arena, request).into());
        let question = format!("{stage:?} {} {} {request}", webhook.configuration, webhook.name);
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
        let review = Review::new(stage, versions.filter_map(Node::as_str), request, question);
        self.calls.wanted().reviews.push((call, review));
        None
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

/// Passes on the warnings, and gives the patch if there is one.
fn follow(
    admission: &mut Admission<'_>,
    webhook: &Webhook,
    verdict: Result<Verdict, String>,
) -> Result<Option<Vec<u8>>> {
    let name = &webhook.name;
    let Verdict { warnings, refusal, patch } = match verdict {
        Ok(verdict) => verdict,
        Err(_) if webhook.fields(&Arena::new()).text("failurePolicy") == "Ignore" => {
            return Ok(None);
        }
        Err(cause) => {
            return Err(internal_error(&format!("failed calling webhook {name:?}: {cause}")));
        }
    };
    for warning in warnings {
        admission.warn(Path::default(), warning);
    }
    match refusal {
        Some(status) => Err(denial(name, status)),
        None => Ok(patch),
    }
}

/// The webhook's own `Status`, in the server's words, which clients match on.
fn denial(webhook: &str, status: Status) -> Error {
    let start = format!("admission webhook {webhook:?} denied the request");
    let message = match [&status.message, &status.reason].into_iter().find(|it| !it.is_empty()) {
        Some(why) => format!("{start}: {why}"),
        None => format!("{start} without explanation"),
    };
    let code = if (400..=999).contains(&status.code) { status.code } else { 400 };
    Error::new(ErrorKind::Rejected, "").answered_with(Status { code, message, ..status }.to_value())
}

/// It ends this step, and no client sees it.
fn waiting() -> Error {
    internal_error("a webhook has not answered yet")
}
