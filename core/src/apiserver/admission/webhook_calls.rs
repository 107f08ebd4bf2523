//! Taking a write through its webhooks, for a host that can call them.

use super::webhooks::WebhookStage;
use super::{Admission, Webhook};
use crate::apiserver::refusal::internal_error;
use crate::apiserver::status::Status;
use crate::document::Map;
use crate::error::{Error, ErrorKind, Result};
use crate::path::Path;

/// Makes the calls for a server that can.
pub trait Webhooks {
    /// What `webhook` says of an `AdmissionRequest` that lacks its `uid`, or why the call failed.
    ///
    /// With `None`, the write ends at once and stores nothing. The host makes the call, and repeats
    /// the write when it has the answer.
    fn ask(&self, webhook: &Webhook, request: Map<'_>) -> Option<Result<Verdict, String>>;
}

/// What a webhook has said.
#[derive(Clone)]
pub struct Verdict {
    /// They are sent even with a refusal.
    pub warnings: Vec<String>,
    /// `None` if the write is allowed.
    pub refusal: Option<Status>,
    /// A JSON patch that has operations.
    pub patch: Option<Vec<u8>>,
}

/// Which mutating webhooks the second round calls: those that ask for it, if the object has changed
/// since they saw it. Each is known by its place among the configured ones.
#[derive(Default)]
pub(super) struct Reinvocation<'a> {
    up_to_date: Vec<usize>,
    due: Vec<usize>,
    /// The object as the first round left it. Built-in plugins and policies may change it again.
    last_output: Option<Map<'a>>,
}

impl Reinvocation<'_> {
    fn note_change(&mut self) {
        self.due.append(&mut self.up_to_date);
    }
}

pub(super) fn mutate(host: &dyn Webhooks, admission: &mut Admission<'_>) -> Result<()> {
    let webhooks = admission.configured_webhooks(WebhookStage::Mutating);
    if webhooks.is_empty() {
        return Ok(());
    }
    let mut reinvocation = std::mem::take(&mut admission.webhook_reinvocation);
    if reinvocation.last_output.is_some_and(|output| output != admission.object) {
        reinvocation.note_change();
    }
    for (place, webhook) in webhooks.iter().enumerate() {
        let Some(request) = admission.request_for(webhook)? else { continue };
        if admission.is_reinvoked && !reinvocation.due.contains(&place) {
            continue;
        }
        let before = admission.object;
        let verdict = host.ask(webhook, request).ok_or_else(waiting)?;
        if let Some(patch) = follow(admission, webhook, verdict)? {
            admission.apply_webhook_patch(webhook, request, &patch)?;
        }
        if admission.object != before {
            reinvocation.note_change();
        }
        if webhook.is_reinvocable {
            reinvocation.up_to_date.push(place);
        }
    }
    reinvocation.last_output = Some(admission.object);
    admission.webhook_reinvocation = reinvocation;
    Ok(())
}

pub(super) fn validate(host: &dyn Webhooks, admission: &mut Admission<'_>) -> Result<()> {
    let webhooks = admission.configured_webhooks(WebhookStage::Validating);
    let mut matched = Vec::new();
    for webhook in &webhooks {
        matched.extend(admission.request_for(webhook)?.map(|request| (webhook, request)));
    }
    // All are asked before any answer is missed, so that they are called side by side.
    let asked = matched.iter().map(|&(webhook, request)| host.ask(webhook, request));
    let verdicts: Option<Vec<_>> = Vec::from_iter(asked).into_iter().collect();
    // Each one's warnings are sent. Of several refusals, a server gives the quickest.
    let mut outcome = Ok(());
    for ((webhook, _), verdict) in matched.into_iter().zip(verdicts.ok_or_else(waiting)?) {
        outcome = outcome.and(follow(admission, webhook, verdict).map(drop));
    }
    outcome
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
        Err(_) if webhook.ignores_failure => {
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
