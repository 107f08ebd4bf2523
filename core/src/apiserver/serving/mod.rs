//! Reads, writes and deletions for a server that keeps the objects: the crate `kubepatch-cluster`.
//!
//! That server has the store and the resource versions. Every error here has a `Status`.

mod actions;
mod catalog;
mod choices;
mod definitions;
mod fields;
mod quirks;
mod quota;
mod resource;

pub use self::catalog::SelectableField;
pub use self::choices::Choices;
use self::choices::InCluster;
pub use self::definitions::Definitions;
use self::fields::FieldCheck;
pub use self::fields::FieldValidation;
pub use self::quota::Quota;
pub use self::resource::Resource;
use super::admission::AdmissionOperation;
pub use super::admission::{
    Cache, GroupKind, Known, Lookup, Presence, Surroundings, User, Verdict, Webhook, Webhooks,
};
pub use super::conversion_webhook::ConversionWebhook;
pub use super::delete::{DeleteOptions, Deletion, Propagation};
pub use super::kinds::offspring::{Replica, Workload};
pub use super::kinds::{Address, CLEANUP_FINALIZER, ServiceRange};
use super::refusal::{Code, Refusal, unreadable};
pub use super::request::{Effect, Verb};
pub use super::status::{Status, StatusCause, StatusDetails};
use super::{
    Endpoint, OnConflict, Proposal, Request, Target, Validation, VersionConverter, metadata_text,
};
use crate::document::{Arena, Map, Node};
use crate::error::{Error, ErrorKind, Result};
use crate::path::Quoted;
use crate::schema::{Kind, Schema};
use crate::validation::Findings;

/// What a request's URL names.
#[derive(Clone, Copy)]
pub struct Url<'a> {
    /// Holds the results.
    pub arena: &'a Arena,
    /// It knows `resource`.
    pub schema: &'a Schema,
    /// At the version of the request.
    pub resource: &'a Resource,
    /// Empty for a resource that has none.
    pub namespace: &'a str,
    /// Empty for a POST, and for a DELETE of a collection.
    pub name: &'a str,
    /// Empty for the object itself.
    pub subresource: &'a str,
    /// That of `resource`, if it has one and it may be called.
    pub conversion_webhook: Option<&'a dyn ConversionWebhook>,
}

/// A write and its options.
#[derive(Clone, Copy)]
pub struct Write<'a> {
    /// How `body` is meant.
    pub verb: Verb,
    /// An object or a patch.
    pub body: Node<'a>,
    /// The `fieldManager`.
    pub manager: &'a str,
    /// An apply takes the fields that others own.
    pub force: bool,
    /// The `fieldValidation`.
    pub field_validation: FieldValidation,
    /// What `body` was read from, which alone shows a repeated key. It is empty if there was no text.
    pub text: &'a [u8],
    /// That of `text`.
    pub media_type: &'a str,
}

/// A write that has been decoded, and waits for admission.
pub struct Proposed<'a> {
    endpoint: Endpoint<'a>,
    proposal: Proposal<'a>,
    stored: Option<Map<'a>>,
}

/// A write that the server takes.
pub struct Accepted<'a> {
    /// What the store must do.
    pub effect: Effect,
    /// The object as it is stored, with its old `resourceVersion`.
    pub stored: Map<'a>,
}

/// The minor version of the schema's release.
pub fn minor_version(schema: &Schema) -> u8 {
    schema.release().minor()
}

/// A resource's name with its group, as in `deployments.apps`.
pub fn qualified(plural: &str, group: &str) -> String {
    if group.is_empty() { plural.to_owned() } else { format!("{plural}.{group}") }
}

impl<'a> Url<'a> {
    /// What a GET gives for a stored object.
    pub fn read(self, stored: Map<'a>) -> Result<Map<'a>> {
        let live = self.converted(stored)?;
        match &self.kind()?.scale {
            Some(paths) if self.subresource == "scale" => {
                let choices = Choices {
                    now: 0,
                    random: &|| 0,
                    is_taken: &|_| false,
                    service_range: ServiceRange::default(),
                    uid: None,
                    new_uid: &String::new,
                    dry_run: false,
                    is_seed: false,
                    surroundings: Surroundings::default(),
                };
                self.route(self.request(choices), Some(live))?.read_scale(paths, live)
            }
            _ => Ok(live),
        }
    }

    /// Decodes a write to `stored`, and settles its ownership. A refused one may have `warnings` too.
    pub fn propose(
        self,
        choices: Choices<'a>,
        stored: Option<Map<'a>>,
        write: Write<'a>,
        warnings: &mut Vec<String>,
    ) -> Result<Proposed<'a>> {
        let Write { verb, body, manager, force, .. } = write;
        let fields = self.arena.alloc(FieldCheck::of(self.arena, write));
        let live = stored.map(|stored| self.converted(stored)).transpose()?;
        let on_conflict = if force { OnConflict::Force } else { OnConflict::Refuse };
        let environment = self.environment(choices, Some(fields));
        let request = Request { verb, manager, on_conflict, environment, ..self.request(choices) };
        request.check_manager()?;
        let name = match body.as_map() {
            Some(body) if verb == Verb::Create => metadata_text(body, "name"),
            _ => self.name,
        };
        let endpoint = Self { name, ..self }.route(request, live)?;
        let proposal = endpoint.decode_and_manage_fields(body);
        warnings.extend(fields.take_warnings());
        Ok(Proposed { endpoint, proposal: proposal.map_err(unreadable)?, stored })
    }

    /// What a DELETE does to `stored`.
    pub fn delete(
        self,
        choices: Choices<'a>,
        stored: Map<'a>,
        options: &DeleteOptions,
        warnings: &mut Vec<String>,
    ) -> Result<Deletion<'a>> {
        let request = self.request(choices);
        let name = metadata_text(stored, "name");
        let endpoint = Self { name, ..self }.route(request, Some(stored))?;
        let seen = self.converted(stored).ok();
        // Like any write, it stores a custom resource as its definition now says.
        let rewritten = || endpoint.versions().as_stored(seen?).ok();
        let current = endpoint.kind.custom.then(rewritten).flatten().filter(|&it| it != stored);
        let requested = self.route(request, seen.or(Some(stored)))?;
        let admission = &mut requested.admission(AdmissionOperation::Delete);
        let deletion = endpoint.delete(current.unwrap_or(stored), options, admission);
        warnings.extend(headers(admission.findings()));
        let mut deletion = deletion?;
        if !deletion.removes {
            deletion.marked = deletion.marked.or(current);
        }
        Ok(deletion)
    }

    fn kind(self) -> Result<&'a Kind> {
        self.schema.kind(&self.resource.api_version, &self.resource.kind).map_err(unreadable)
    }

    fn environment(
        self,
        choices: Choices<'a>,
        fields: Option<&'a FieldCheck<'a>>,
    ) -> &'a InCluster<'a> {
        self.arena.alloc(InCluster { choices, fields, conversion_webhook: self.conversion_webhook })
    }

    fn request(self, choices: Choices<'a>) -> Request<'a> {
        Request {
            arena: self.arena,
            schema: self.schema,
            environment: self.environment(choices, None),
            surroundings: choices.surroundings,
            verb: Verb::Update,
            manager: "",
            on_conflict: OnConflict::Refuse,
            subresource: self.subresource,
            validation: Validation::Refuse,
            strict_fields: false,
            new_owners: super::NewOwners::Recorded,
        }
    }

    fn route(self, request: Request<'a>, live: Option<Map<'a>>) -> Result<Endpoint<'a>> {
        let (Resource { api_version, kind, .. }, Self { namespace, name, .. }) =
            (self.resource, self);
        Endpoint::route(request, Target { api_version, kind, namespace, name }, live)
    }

    /// `stored` at the URL's version. A custom resource gets what its definition now says.
    fn converted(self, stored: Map<'a>) -> Result<Map<'a>> {
        let Self { arena, schema, conversion_webhook: webhook, .. } = self;
        let kind = self.kind()?;
        let from = schema.kind_of(stored).map_err(|error| error.answered(Code::Internal))?;
        let versions = VersionConverter { arena, schema, kind: from, webhook };
        let converted = if from.ty == kind.ty {
            if kind.custom { versions.read(stored) } else { Ok(stored) }
        } else if versions.convertible(&kind.api_version).is_some() {
            versions.read_at(stored, kind)
        } else {
            let version = Quoted(&from.api_version);
            let message =
                format!("the object is stored at {version}, and cannot be converted here");
            Err(Error::new(ErrorKind::Rejected, message).answered(Code::NotImplemented))
        };
        converted.map_err(|error| match error.status() {
            Some(_) => error,
            None => error.answered(Code::Internal),
        })
    }
}

impl<'a> Proposed<'a> {
    /// The name of the object, or the start of the name that it will get.
    pub fn name(&self) -> &'a str {
        let [name, start] =
            ["name", "generateName"].map(|key| metadata_text(self.proposal.object, key));
        if name.is_empty() { start } else { name }
    }

    /// The object as the write gives it, with its defaults.
    pub fn object(&self) -> Map<'a> {
        self.proposal.object
    }

    /// Runs the remaining stages, from admission on. A refused write may have `warnings` too.
    pub fn accept(self, warnings: &mut Vec<String>) -> Result<Accepted<'a>> {
        let Self { endpoint, proposal, stored } = self;
        let accept = || {
            let admission = &mut endpoint.write_admission();
            let outcome = endpoint.accept(proposal, admission);
            let mut outcome =
                outcome.inspect_err(|_| warnings.extend(headers(admission.findings())))?;
            let calls_webhook = endpoint.versions().webhook.is_some();
            if let Some((stored, seen)) = stored.zip(endpoint.live)
                && !calls_webhook
                && stored.get("apiVersion") != seen.get("apiVersion")
            {
                endpoint.request.note_unseen_fields(stored, seen, &mut outcome)?;
            }
            let kind = endpoint.kind;
            // All that is left open about a Service is its range, which the pools have settled.
            if !kind.custom && kind.name == "Service" {
                outcome.findings.unchecked.retain(|it| it.path.is_empty());
            }
            warnings.extend(headers(&outcome.findings));
            let written = match outcome.effect {
                Effect::Deleted => outcome.object,
                _ => endpoint.versions().as_stored(outcome.object)?,
            };
            let effect = match outcome.effect {
                // Any write stores what a definition has since gained: a default, or a storage version.
                Effect::Unchanged if kind.custom && stored != Some(written) => Effect::Updated,
                // A webhook may drop what the storage version has no place for.
                Effect::Updated if calls_webhook && stored == Some(written) => Effect::Unchanged,
                effect => effect,
            };
            Ok(Accepted { effect, stored: written })
        };
        accept().map_err(unreadable)
    }
}

/// A server's own warnings, and one for each rule that could not be evaluated.
fn headers(findings: &Findings) -> impl Iterator<Item = String> {
    let own = findings.warnings.iter().map(|it| it.message.clone());
    let unchecked = findings.unchecked.iter().map(|it| match it.path.is_empty() {
        true => format!("not checked: {}", it.message),
        false => format!("not checked: {}: {}", it.path, it.message),
    });
    own.chain(unchecked)
}
