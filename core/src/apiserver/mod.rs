//! What kube-apiserver does with a write, in the server's order.
//!
//! | Stage | Module | Does |
//! |---|---|---|
//! | Route | `endpoint`, `subresource`, `conversion` | Finds the kind and the subresource that the URL names, and the object at that version |
//! | Decode and manage fields | `apply`, `update`, `scale` | Makes a [`Proposal`]: the typed, defaulted object and its owners |
//! | Admit | `admission` | Runs the mutating plugins, whose changes nobody owns |
//! | Check preconditions | `preconditions` | Compares the `resourceVersion` and `uid` |
//! | Prepare | `prepare` | Adds what the server decides, such as the generation, and runs the kind's strategy |
//! | Validate | `validate` | Runs the kind's rules on what would be stored |
//! | Admit again | `admission` | Runs the validating plugins |
//! | Store | `store` | Takes the object through its storage version, and tells whether anything is written |
//!
//! An apply records ownership before it decodes, and every other write after, so those two steps
//! share a stage. What differs between kinds is in [`kinds`]. A server that has a store enters
//! through [`serving`], which also reads and deletes.

pub(crate) mod admission;
mod apply;
mod conversion;
mod conversion_webhook;
mod custom;
mod delete;
mod endpoint;
mod environment;
mod features;
mod kinds;
pub(crate) mod last_applied;
mod older;
mod preconditions;
mod prepare;
mod refusal;
mod request;
mod scale;
pub(crate) mod serving;
mod status;
mod store;
pub(crate) mod stored;
mod subresource;
mod undeclared;
mod update;
mod validate;

use self::admission::{Admission, AdmissionOperation};
pub(crate) use self::conversion::{VersionConverter, at_version_of};
use self::endpoint::Endpoint;
pub(crate) use self::endpoint::{Target, typed_like};
pub(crate) use self::environment::Environment;
pub(crate) use self::features::gate_that_drops;
pub(crate) use self::kinds::offspring::{Replica, Workload, ephemeral_claim};
pub(crate) use self::refusal::unreadable;
pub(crate) use self::request::{
    Effect, NewOwners, OnConflict, Outcome, ReadLive, Request, Validation, Verb, WriteOptions,
};
pub(crate) use self::subresource::writable_through;
use crate::document::{Arena, Map, Node};
use crate::error::{Conflict, Error, ErrorKind, Result};
use crate::fieldmanager::ManagedFields;
use crate::schema::Kind;

/// A write's result before the server's own steps. The object's `managedFields` are out of date.
struct Proposal<'a> {
    object: Map<'a>,
    /// `object` before decoding. The server notices some of what that drops.
    undecoded: Map<'a>,
    entries: ManagedFields<'a>,
    /// The live object's entries.
    before: ManagedFields<'a>,
    conflicts: Vec<Conflict>,
}

impl<'a> Request<'a> {
    /// Sends `body` to the object that `live` names, or else that `body` names. Every error has a `Status`.
    pub(crate) fn send(self, live: Option<Node<'a>>, body: Node<'a>) -> Result<Outcome<'a>> {
        let send = || {
            self.check_manager()?;
            let live = live.map(|live| typed_like(self.arena, live, body, self.subresource));
            let live = live.map(|live| object(live, "the live object")).transpose()?;
            let live = live.map(|it| older::without_null_timestamps(self.arena, self.schema, it));
            let seen = live.map(|live| self.at_requested_version(live, body)).transpose()?;
            let mut outcome = self.send_to(Target::of(self.verb, seen, body)?, seen, body)?;
            if let Some((live, seen)) = live.zip(seen).filter(|(live, seen)| !live.same(*seen)) {
                self.note_unseen_fields(live, seen, &mut outcome)?;
            }
            Ok(outcome)
        };
        send().map_err(unreadable)
    }

    /// A client sends a body to the URL of the body's own API version.
    fn at_requested_version(self, live: Map<'a>, body: Node<'a>) -> Result<Map<'a>> {
        let converted = at_version_of(self.arena, self.schema, live, body);
        // A patch need not name its version, so it may also be meant for the live object's.
        if matches!(self.verb, Verb::Patch(_)) { converted.or(Ok(live)) } else { converted }
    }

    /// A write that changes nothing at its own version still drops what that version lacks.
    fn note_unseen_fields(
        self,
        live: Map<'a>,
        seen: Map<'a>,
        outcome: &mut Outcome<'a>,
    ) -> Result<()> {
        let Self { arena, schema, .. } = self;
        let unseen =
            VersionConverter::new(arena, schema, schema.kind_of(live)?).unseen_fields(live, seen);
        if !unseen.is_empty() && outcome.effect == Effect::Unchanged {
            outcome.effect = Effect::Updated;
        }
        outcome.findings.unchecked.extend(unseen);
        self.count_unseen_change(schema.kind_of(live)?, live, outcome)
    }

    /// A server compares a built-in kind's spec as it is stored, so what conversion loses is a change.
    fn count_unseen_change(
        self,
        kind: &'a Kind,
        live: Map<'a>,
        outcome: &mut Outcome<'a>,
    ) -> Result<()> {
        const GENERATION: [&str; 2] = ["metadata", "generation"];
        let Self { arena, schema, subresource, .. } = self;
        let strategy = kinds::strategy_of(kind, schema.release());
        let is_stored = strategy.conversion().is_some_and(|it| kind.api_version == it.storage);
        if !is_stored
            || !subresource.is_empty()
            || !strategy.has(kinds::strategy::GenerationFollowsSpec)
        {
            return Ok(());
        }
        let form = stored::StoredForm::new(arena, schema, kind);
        let written = form.decode(at_version_of(arena, schema, outcome.object, live.into())?)?;
        if !form.same_meaning(form.decode(live)?, written, "spec") {
            let next =
                live.get_at(&GENERATION).and_then(Node::as_int).unwrap_or(0).saturating_add(1);
            outcome.object = outcome.object.with_at(arena, &GENERATION, next);
            outcome.effect =
                if outcome.effect == Effect::Unchanged { Effect::Updated } else { outcome.effect };
        }
        Ok(())
    }

    fn send_to(
        self,
        target: Target<'a>,
        live: Option<Map<'a>>,
        body: Node<'a>,
    ) -> Result<Outcome<'a>> {
        let endpoint = Endpoint::route(self, target, live)?;
        let proposal = endpoint.decode_and_manage_fields(body)?;
        endpoint.accept(proposal, &mut endpoint.write_admission())
    }
}

impl<'a> Endpoint<'a> {
    fn write_admission(&self) -> Admission<'a> {
        self.admission(match self.live {
            Some(_) => AdmissionOperation::Update,
            None => AdmissionOperation::Create,
        })
    }

    /// The stages that follow decoding. After a refusal, `admission` still has the warnings so far.
    fn accept(
        &self,
        mut proposal: Proposal<'a>,
        admission: &mut Admission<'a>,
    ) -> Result<Outcome<'a>> {
        self.mutate_proposal(admission, &mut proposal)?;
        self.check_resource_version(proposal.object)?;
        if admission.is_replaced {
            proposal.object = self.in_url_namespace(proposal.object)?;
        }
        let prepared = self.prepare(&proposal, admission)?;
        if admission.is_replaced {
            self.check_not_renamed(proposal.object)?;
        }
        self.validate(&proposal, prepared.object, admission)?;
        self.validating_admission(admission, prepared.object)?;
        self.check_unversioned(proposal.object)?;
        Ok(self.store(proposal, prepared, std::mem::take(admission.findings())))
    }
}

pub(crate) fn object<'a>(node: Node<'a>, what: &str) -> Result<Map<'a>> {
    node.as_map().ok_or_else(|| {
        let message = format!("{what} must be an object, not {}", node.type_name());
        Error::new(ErrorKind::InvalidValue, message)
    })
}

/// A text field of `metadata`, which like Go's is empty when absent.
fn metadata_text<'a>(object: Map<'a>, key: &str) -> &'a str {
    object.get_at(&["metadata", key]).and_then(Node::as_str).unwrap_or_default()
}

/// `object` with `value` below a chain of keys, or with nothing there.
fn set<'a>(
    arena: &'a Arena,
    object: Map<'a>,
    keys: &[&'a str],
    value: Option<Node<'a>>,
) -> Map<'a> {
    match value {
        Some(value) => object.with_at(arena, keys, value),
        None => object.without_at(arena, keys),
    }
}
