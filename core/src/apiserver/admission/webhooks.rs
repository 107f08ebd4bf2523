//! MutatingAdmissionWebhook and ValidatingAdmissionWebhook: the places where a server calls out.
//!
//! With no host to make the calls, each webhook that would see a write leaves it unchecked.

use std::sync::Arc;

use super::matching::{Compiler, Conditions, Criteria, Doubt, Inputs, Match};
use super::matching::{REGISTRATION_GROUP, Trouble, View, converted};
use super::{Admission, GroupKind, webhook_calls};
use crate::apiserver::refusal::{Code, RefusedObject, internal_error};
use crate::apiserver::serving::qualified;
use crate::document::{Arena, Decoded, Map, Node, json};
use crate::error::{Error, ErrorKind, Result};
use crate::path::{Path, Quoted};
use crate::release::Release;

/// The two kinds of webhook.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum WebhookStage {
    /// Before validation.
    Mutating,
    /// After it.
    Validating,
}

/// One item of a configuration's `webhooks`.
pub struct Webhook {
    stage: WebhookStage,
    /// The name of the configuration that lists it.
    configuration: String,
    /// Its own name.
    pub name: String,
    text: String,
    criteria: Criteria,
    conditions: Conditions,
    pub(super) ignores_failure: bool,
    pub(super) is_reinvocable: bool,
}

impl Webhook {
    fn new(stage: WebhookStage, configuration: &str, fields: Map<'_>, release: &Release) -> Self {
        Self {
            stage,
            configuration: configuration.to_owned(),
            name: fields.text("name").to_owned(),
            text: json::write(fields.into()),
            criteria: Criteria::new(fields, "rules"),
            conditions: Conditions::new(&mut Compiler::new(release), fields),
            ignores_failure: fields.text("failurePolicy") == "Ignore",
            is_reinvocable: fields.text("reinvocationPolicy") == "IfNeeded",
        }
    }

    /// Tells it from every other webhook of a cluster.
    pub fn id(&self) -> String {
        format!("{:?} {} {}", self.stage, self.configuration, self.name)
    }

    /// Only such a webhook may answer with a patch.
    pub fn is_mutating(&self) -> bool {
        self.stage == WebhookStage::Mutating
    }

    /// As its configuration has it, with the defaults.
    pub fn fields<'a>(&'a self, arena: &'a Arena) -> Map<'a> {
        json::parse(arena, &self.text).ok().and_then(Node::as_map).unwrap_or(Map::EMPTY)
    }

    /// What it is sent, if it is for this write.
    fn view<'a>(&self, admission: &mut Admission<'a>) -> Result<Option<View<'a>>, Trouble> {
        let Some(Match { resource, doubt }) = self.criteria.matches(admission) else {
            return Ok(None);
        };
        let view = View::new(admission, resource).map_err(Trouble::Unknown)?;
        match (self.conditions.hold(Inputs::new(view)), doubt) {
            (Ok(false), _) => Ok(None),
            (Err(Trouble::Failed(_)), _) if self.ignores_failure => Ok(None),
            (_, Some(doubt)) => Err(Trouble::Unknown(doubt)),
            (holds, None) => holds.map(|_| Some(view)),
        }
    }
}

impl<'a> Admission<'a> {
    /// In the order in which a server calls them.
    pub(super) fn configured_webhooks(&mut self, stage: WebhookStage) -> Vec<Arc<Webhook>> {
        let kind = match stage {
            WebhookStage::Mutating => "MutatingWebhookConfiguration",
            WebhookStage::Validating => "ValidatingWebhookConfiguration",
        };
        let kind = GroupKind { group: REGISTRATION_GROUP, kind };
        // A broken webhook must not prevent its own removal.
        if !self.may_know_any(kind) || self.resource.group() == REGISTRATION_GROUP {
            return Vec::new();
        }
        self.gathered(kind, |admission| admission.webhooks_for_resource(stage, kind)).items.clone()
    }

    fn webhooks_for_resource(
        &mut self,
        stage: WebhookStage,
        kind: GroupKind<'_>,
    ) -> Vec<Arc<Webhook>> {
        let release = self.release();
        let mut webhooks = Vec::new();
        for known in self.known(kind, "") {
            let compile = |configuration: Map<'_>| {
                let new = |fields| Arc::new(Webhook::new(stage, known.name, fields, release));
                Vec::from_iter(configuration.objects("webhooks").map(new))
            };
            if let Some(listed) = self.compiled(kind, known, compile) {
                webhooks.extend_from_slice(&listed);
            }
        }
        webhooks.retain(|webhook| webhook.criteria.concern(&self.resource.plural));
        webhooks
    }

    /// Whether a host can call webhooks, and any is configured.
    pub(super) fn may_call_webhooks(&mut self) -> bool {
        let stages = [WebhookStage::Mutating, WebhookStage::Validating];
        self.webhooks.is_some()
            && stages.into_iter().any(|stage| !self.configured_webhooks(stage).is_empty())
    }

    /// Unlike a plugin's refusal, it never names the object by its `generateName`.
    fn failed_condition(&self, why: &str) -> Error {
        if !self.name.is_empty() {
            return self.forbidden(Path::default(), why);
        }
        let subject =
            RefusedObject { group: self.resource.group(), kind: &self.resource.plural, name: "" };
        let message = format!("{} is forbidden: {why}", qualified(subject.kind, subject.group));
        subject.refuse(ErrorKind::Rejected, Code::Forbidden, message)
    }

    /// The `AdmissionRequest` for this webhook, less its `uid`. `None` if it is not for this write.
    ///
    /// # Errors
    ///
    /// When a match condition fails, and the webhook's failures are not ignored.
    pub(super) fn request_for(&mut self, webhook: &Webhook) -> Result<Option<Map<'a>>> {
        let view = webhook.view(self).map_err(|trouble| match trouble {
            Trouble::Failed(why) => self.failed_condition(&why),
            Trouble::Unknown(doubt) => undecided(webhook, &doubt),
        })?;
        Ok(view.map(|View { object, old_object, request, .. }| {
            let node = |object: Option<Map<'a>>| object.map_or(Node::Null, Node::Map);
            request.with(self.arena, "object", node(object)).with(
                self.arena,
                "oldObject",
                node(old_object),
            )
        }))
    }

    /// As [`replace_object`](Self::replace_object), for an object at the version that a rule matched.
    ///
    /// # Errors
    ///
    /// When it cannot be converted, or does not fit its kind's type.
    pub(super) fn replace_converted(&mut self, object: Map<'a>) -> Result<()> {
        let object = converted(self, object, self.object.text("apiVersion"));
        self.replace_object(object.map_err(|doubt| internal_error(&doubt))?)
    }
}

fn undecided(webhook: &Webhook, doubt: &Doubt) -> Error {
    let name = Quoted(&webhook.name);
    internal_error(&format!("cannot tell whether the webhook {name} is for this write: {doubt}"))
}

pub(super) fn mutate(admission: &mut Admission<'_>) -> Result<()> {
    match admission.webhooks {
        Some(host) => webhook_calls::mutate(host, admission),
        None => note_uncalled(admission, WebhookStage::Mutating),
    }
}

pub(super) fn validate(admission: &mut Admission<'_>) -> Result<()> {
    match admission.webhooks {
        Some(host) => webhook_calls::validate(host, admission),
        None => note_uncalled(admission, WebhookStage::Validating),
    }
}

fn note_uncalled(admission: &mut Admission<'_>, stage: WebhookStage) -> Result<()> {
    for webhook in admission.configured_webhooks(stage) {
        let verb = match webhook.view(admission) {
            Ok(None) => continue,
            Ok(Some(_)) => "would",
            Err(Trouble::Unknown(_)) => "might",
            Err(Trouble::Failed(why)) => return Err(admission.failed_condition(&why)),
        };
        let name = format!("the webhook {}", Quoted(&webhook.name));
        let power = match stage {
            WebhookStage::Mutating => "change or refuse",
            WebhookStage::Validating => "refuse",
        };
        let note = format!("{name} {verb} see this write, and may {power} it; it was not called");
        admission.unchecked(Path::default(), note);
        if stage == WebhookStage::Mutating {
            admission.uncalled_mutator.get_or_insert(name);
        }
    }
    Ok(())
}
