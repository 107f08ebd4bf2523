//! Create, update and patch. The engine decides what is stored.

use std::sync::Arc;

use http::header::USER_AGENT;
use http::{HeaderMap, Method, Response};
use kubepatch::internal::server::{
    Choices, Decoded, Effect, FieldCheck, FieldValidation, Verb, Write, text_problems,
};
use kubepatch::internal::{Arena, Map, Node};

use super::Routed;
use crate::registry::Target;
use crate::response::{self, Body};
use crate::state::State;
use crate::status::{Cause, Result, Status};
use crate::store::{Id, Stored};
use crate::{body, query};

/// What etcd takes. A custom resource is stored there as JSON.
const MAX_CUSTOM_BYTES: usize = 3 << 19;
/// A built-in object is smaller in etcd than here, so this only keeps patches from growing one for ever.
const MAX_BUILTIN_BYTES: usize = 8 << 20;
const NAME_ATTEMPTS: usize = 8;

#[derive(Clone, Copy, Default)]
pub(crate) struct WriteOptions<'a> {
    pub(crate) manager: &'a str,
    pub(crate) force: bool,
    pub(crate) dry_run: bool,
    pub(crate) field_validation: FieldValidation,
    /// Such as a field that the body has twice.
    pub(crate) text_problems: &'a [String],
    /// For a new object, in place of a random one.
    pub(crate) uid: Option<&'a str>,
    pub(crate) is_seed: bool,
}

impl<'a> WriteOptions<'a> {
    fn of(Routed { request, query, .. }: Routed<'a>, verb: Verb) -> Result<Self> {
        let mut causes = Vec::new();
        let force = query.flag("force");
        if force.is_some() && matches!(verb, Verb::Patch(_)) {
            causes.push(Cause::forbidden("force", "may not be specified for non-apply patch"));
        }
        let dry_run = query::dry_run(query.all("dryRun").collect(), &mut causes);
        let field_validation = match query.text("fieldValidation") {
            "Ignore" => FieldValidation::Ignore,
            "" | "Warn" => FieldValidation::Warn,
            "Strict" => FieldValidation::Strict,
            other => {
                let supported = ["", "Ignore", "Strict", "Warn"];
                causes.push(Cause::unsupported("fieldValidation", other.into(), &supported));
                FieldValidation::Ignore
            }
        };
        Status::check_options(verb.options(), causes)?;
        let manager = match query.text("fieldManager") {
            "" if verb != Verb::Apply => program(request.headers()),
            given => given,
        };
        Ok(Self {
            manager,
            force: force == Some(true),
            dry_run,
            field_validation,
            ..Self::default()
        })
    }
}

/// The start of the `User-Agent`, which stands in for a field manager.
fn program(headers: &HeaderMap) -> &str {
    let agent = headers.get(USER_AGENT).and_then(|value| value.to_str().ok()).unwrap_or_default();
    let name = agent.split(['/', '\t']).next().unwrap_or_default();
    &name[..name.len().min(128)]
}

impl State {
    pub(super) fn answer_write(
        &mut self,
        routed: Routed<'_>,
        warnings: &mut Vec<String>,
    ) -> Result<Response<Body>> {
        let Routed { request, target, view, .. } = routed;
        let media_type = body::media_type(request.headers());
        let verb = match *request.method() {
            Method::POST => Verb::Create,
            Method::PUT => Verb::Update,
            _ => body::patch_verb(media_type, target.served.resource.custom)?,
        };
        let options = WriteOptions::of(routed, verb)?;
        let arena = &Arena::for_text(request.body().len());
        let body = match verb {
            Verb::Create | Verb::Update => body::object(arena, target, media_type, request.body())?,
            _ => body::document(arena, media_type, request.body())?,
        };
        let is_yaml = media_type.ends_with("yaml");
        let text_problems = &match options.field_validation {
            FieldValidation::Ignore => Vec::new(),
            _ => text_problems(verb, is_yaml, request.body(), body),
        };
        let options = WriteOptions { text_problems, ..options };
        let (effect, stored) = self.write(target, verb, body, options, warnings)?;
        // A write that cannot be answered, as through a Scale that cannot be read, is taken back.
        let text = view.object(&stored).inspect_err(|_| self.store.roll_back())?;
        Ok(response::json(if effect == Effect::Created { 201 } else { 200 }, text))
    }

    /// Returns the object to answer with.
    pub(crate) fn write(
        &mut self,
        target: Target<'_>,
        verb: Verb,
        body: Node<'_>,
        options: WriteOptions<'_>,
        warnings: &mut Vec<String>,
    ) -> Result<(Effect, Arc<Stored>)> {
        let live = match verb {
            Verb::Create => None,
            _ => self.store.get(&Id::of(target)),
        };
        let metadata = body.as_map().map_or(Map::EMPTY, |it| it.part(&["metadata"]));
        let generates_name = metadata.text("name").is_empty();
        let (earlier, mut attempts) = (warnings.len(), 1);
        let (effect, stored) = loop {
            let (effect, stored) =
                self.decide(target, live.as_ref(), verb, body, options, warnings)?;
            let Some(existing) = self.store.get(&stored.id).filter(|_| effect == Effect::Created)
            else {
                break (effect, stored);
            };
            if !generates_name || attempts == NAME_ATTEMPTS {
                return Err(already_exists(target, &existing, metadata));
            }
            attempts += 1;
            warnings.truncate(earlier);
        };
        match effect {
            _ if options.dry_run => {}
            Effect::Created | Effect::Updated => self.store.put(stored.clone()),
            Effect::Deleted => self.store.remove(&stored.id),
            Effect::Unchanged => {}
        }
        Ok((effect, stored))
    }

    fn decide(
        &self,
        target: Target<'_>,
        live: Option<&Arc<Stored>>,
        verb: Verb,
        body: Node<'_>,
        options: WriteOptions<'_>,
        warnings: &mut Vec<String>,
    ) -> Result<(Effect, Arc<Stored>)> {
        let WriteOptions { manager, force, field_validation, text_problems, .. } = options;
        let fields = &FieldCheck {
            validation: field_validation,
            text_problems,
            warnings: Vec::new().into(),
        };
        let write = Write { verb, body, manager, force, fields };
        self.choose(|choices| {
            let arena = &Arena::for_text(live.map_or(0, |live| live.text.len()));
            let WriteOptions { uid, dry_run, is_seed, .. } = options;
            let choices = Choices { uid, dry_run, is_seed, ..choices };
            let proposed =
                target.url(arena).propose(choices, live.map(|it| it.object(arena)), write);
            warnings.extend(fields.warnings.take());
            let proposed = proposed?;
            if live.is_none() {
                self.admit_creation(target, proposed.name())?;
            }
            let accepted = proposed.accept(warnings)?;
            let collection = &target.served.collection;
            let effect = match accepted.effect {
                Effect::Unchanged if live.is_some_and(|it| it.is_new_claim) => Effect::Updated,
                effect => effect,
            };
            let stored = match (effect, live) {
                (Effect::Unchanged, Some(live)) => live.clone(),
                (Effect::Created | Effect::Updated, _) if !options.dry_run => {
                    self.store.next(arena, collection, accepted.stored)
                }
                _ => Stored::new(arena, collection.clone(), accepted.stored).into(),
            };
            check_storable(target, &stored)?;
            Ok((effect, stored))
        })
    }
}

fn already_exists(target: Target<'_>, existing: &Stored, metadata: Map<'_>) -> Status {
    let status = Status::already_exists(&target.served.resource, existing.id.name());
    let start = if existing.is_deleting { "object is being deleted: " } else { "" };
    let message = format!("{start}{status}");
    if metadata.text("generateName").is_empty() {
        return status.with("message", message);
    }
    let end = "the server was not able to generate a unique name for the object";
    status.with("message", format!("{message}, {end}")).with_detail("retryAfterSeconds", 1)
}

fn check_storable(target: Target<'_>, stored: &Stored) -> Result<()> {
    let limit = if target.served.resource.custom { MAX_CUSTOM_BYTES } else { MAX_BUILTIN_BYTES };
    if stored.text.len() > limit {
        return Err(Status::new(500, "etcdserver: request is too large"));
    }
    // Its `managedFields` nest deeper than the object itself, and may pass the limit that it kept.
    let arena = &Arena::for_text(stored.text.len());
    kubepatch::internal::json::parse(arena, &stored.text)?;
    Ok(())
}
