//! Create, update and patch. The engine decides what is stored.

use std::sync::Arc;

use http::header::USER_AGENT;
use http::{HeaderMap, Method, Response};
use kubepatch::internal::server::{Choices, Decoded, Effect, FieldValidation, Verb, Write};
use kubepatch::internal::{Arena, Map, Node};
use serde_json::json;

use super::{Routed, Run};
use crate::controllers::quotas;
use crate::exchange::Exchange;
use crate::registry::{Served, Target};
use crate::response::{self, Body};
use crate::state::State;
use crate::status::{Result, Status, cause};
use crate::store::{Id, Stored};
use crate::{body, query};

/// What etcd takes. A custom resource is stored there as JSON.
const MAX_CUSTOM_BYTES: usize = 3 << 19;
/// A built-in object is smaller in etcd than here, so this only keeps patches from growing one for ever.
const MAX_BUILTIN_BYTES: usize = 8 << 20;
const NAME_ATTEMPTS: usize = 8;

/// Where a write comes from.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Origin {
    /// The server itself, or one of its controllers.
    #[default]
    Cluster,
    Client,
    Seed,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct WriteOptions<'a> {
    pub(crate) manager: &'a str,
    pub(crate) force: bool,
    pub(crate) run: Run,
    pub(crate) field_validation: FieldValidation,
    /// The body as a client sent it.
    pub(crate) text: &'a [u8],
    pub(crate) media_type: &'a str,
    /// For a new object, in place of a random one.
    pub(crate) uid: Option<&'a str>,
    pub(crate) origin: Origin,
}

pub(crate) struct Written {
    effect: Effect,
    /// The object to answer with.
    pub(crate) stored: Arc<Stored>,
}

impl<'a> WriteOptions<'a> {
    fn of(Routed { request, query, .. }: Routed<'a>, verb: Verb) -> Result<Self> {
        let mut causes = Vec::new();
        let force = query.flag("force");
        if force.is_some() && matches!(verb, Verb::Patch(_)) {
            causes.push(cause::forbidden("force", "may not be specified for non-apply patch"));
        }
        let run = query::dry_run(query.all("dryRun").collect(), &mut causes);
        let field_validation = match query.text("fieldValidation") {
            "Ignore" => FieldValidation::Ignore,
            "" | "Warn" => FieldValidation::Warn,
            "Strict" => FieldValidation::Strict,
            other => {
                let supported = ["", "Ignore", "Strict", "Warn"];
                causes.push(cause::unsupported("fieldValidation", other.into(), &supported));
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
            run,
            field_validation,
            origin: Origin::Client,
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
        let Routed { exchange, request, target, view, .. } = routed;
        let media_type = body::media_type(request.headers());
        let verb = match *request.method() {
            Method::POST => Verb::Create,
            Method::PUT => Verb::Update,
            _ => body::patch_verb(media_type, target.served.resource.custom)?,
        };
        let options = WriteOptions::of(routed, verb)?;
        let given = |key| routed.query.get(key).filter(|value| !value.is_empty());
        exchange.options.get_or_init(|| json!({"fieldManager": given("fieldManager"), "fieldValidation": given("fieldValidation")}));
        let arena = &Arena::for_text(request.body().len());
        let body = match verb {
            Verb::Create | Verb::Update => body::object(arena, target, media_type, request.body())?,
            _ => body::document(arena, media_type, request.body())?,
        };
        let options = WriteOptions { text: request.body(), media_type, ..options };
        let Written { effect, stored } =
            self.write(exchange, target, verb, body, options, warnings)?;
        // A write that cannot be answered, as through a Scale that cannot be read, is taken back.
        let text = view.object(&stored, routed.calls()).inspect_err(|_| self.store.roll_back())?;
        Ok(response::json(if effect == Effect::Created { 201 } else { 200 }, text))
    }

    pub(crate) fn write(
        &mut self,
        exchange: &Exchange,
        target: Target<'_>,
        verb: Verb,
        body: Node<'_>,
        options: WriteOptions<'_>,
        warnings: &mut Vec<String>,
    ) -> Result<Written> {
        let metadata = body.as_map().map_or(Map::EMPTY, |it| it.part(&["metadata"]));
        let generates_name = metadata.text("name").is_empty();
        let earlier_warnings = warnings.len();
        let mut attempts = 1;
        let written = loop {
            let written = self.decide(exchange, target, verb, body, options, warnings)?;
            let existing = self.store.borrow(&written.stored.id);
            let Some(existing) = existing.filter(|_| written.effect == Effect::Created) else {
                break written;
            };
            if !generates_name || attempts == NAME_ATTEMPTS {
                return Err(already_exists(target, existing, metadata));
            }
            attempts += 1;
            exchange.advance_seed();
            warnings.truncate(earlier_warnings);
        };
        match written.effect {
            _ if options.run == Run::Dry => {}
            Effect::Created | Effect::Updated => {
                let old = self.store.get(&written.stored.id);
                self.store.put(written.stored.clone());
                // The quotas of a dump have counted its objects.
                if !(options.origin == Origin::Seed && options.uid.is_some()) {
                    quotas::charge(self, target, old.as_deref(), &written.stored);
                }
                exchange.advance_seed();
            }
            Effect::Deleted => self.store.remove(&written.stored.id),
            Effect::Unchanged => {}
        }
        Ok(written)
    }

    /// It leaves the store alone.
    fn decide(
        &self,
        exchange: &Exchange,
        target: Target<'_>,
        verb: Verb,
        body: Node<'_>,
        options: WriteOptions<'_>,
        warnings: &mut Vec<String>,
    ) -> Result<Written> {
        let WriteOptions { manager, force, run, uid, origin, .. } = options;
        let live = if verb == Verb::Create { None } else { self.store.borrow(&Id::of(target)) };
        let WriteOptions { field_validation, text, media_type, .. } = options;
        let write = Write { verb, body, manager, force, field_validation, text, media_type };
        self.choose(exchange, run, |choices| {
            let arena = &Arena::for_text(live.map_or(0, |live| live.text.len()));
            let url = target.url(arena, exchange.calls.as_ref());
            let choices = Choices { uid, is_seed: origin == Origin::Seed, ..choices };
            let proposed =
                url.propose(choices, live.map(|it| it.object(arena)), write, warnings)?;
            // The field manager goes on when a conversion fails, so it may have hidden one that waits.
            exchange.check_not_waiting()?;
            if live.is_none() {
                self.admit_creation(target, proposed.name())?;
            }
            self.permissions(&exchange.user).check_escalation(
                target,
                proposed.object(),
                live.map(|live| &**live),
            )?;
            let accepted = proposed.accept(warnings)?;
            self.check_owner_references(
                &exchange.user,
                target,
                accepted.stored,
                live.map(|live| &**live),
            )?;

            let Served { collection, resource, .. } = &**target.served;
            let is_first_update = live.is_some_and(|live| live.is_as_created);
            let effect = match accepted.effect {
                Effect::Unchanged if is_first_update && resource.first_update_is_stored() => {
                    Effect::Updated
                }
                effect => effect,
            };
            let stored = match (effect, live) {
                (Effect::Unchanged, Some(live)) => live.clone(),
                (Effect::Created | Effect::Updated, _) if run == Run::Real => {
                    let mut next = self.store.next(arena, collection, accepted.stored);
                    let is_clients_status =
                        origin != Origin::Cluster && target.subresource == "status";
                    if is_clients_status && let Some(next) = Arc::get_mut(&mut next) {
                        next.has_clients_status = true;
                    }
                    next
                }
                _ => Stored::new(arena, collection.clone(), accepted.stored).into(),
            };
            check_storable(target, &stored)?;
            Ok(Written { effect, stored })
        })
    }
}

fn already_exists(target: Target<'_>, existing: &Stored, metadata: Map<'_>) -> Status {
    let status = Status::already_exists(&target.served.resource, existing.id.name());
    let start = if existing.is_deleting { "object is being deleted: " } else { "" };
    let message = format!("{start}{status}");
    if metadata.text("generateName").is_empty() {
        return status.with_message(message);
    }
    let end = "the server was not able to generate a unique name for the object";
    status.with_message(format!("{message}, {end}")).with_retry_after(1)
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
