//! What a plugin sees of a write, and what it can do about it.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::fmt::Display;

use super::kinds::NAMESPACE;
use super::policy::Reinvocable;
use super::webhook_calls::Reinvocation;
use super::{GroupKind, Known, Lookup, Presence, Webhooks};
use crate::apiserver::environment::Origin;
use crate::apiserver::refusal::{Code, RefusedObject};
use crate::apiserver::stored::StoredForm;
use crate::apiserver::undeclared::with_undeclared;
use crate::apiserver::{Environment, metadata_text};
use crate::cel::Authorizer;
use crate::document::{Arena, Decoded, Map, Node, json, same_name};
use crate::error::{Error, ErrorKind, Result};
use crate::path::{Path, Printable, Quoted};
use crate::release::Release;
use crate::schema::{Kind, Schema};
use crate::validation::{Findings, ServerWarning, Unchecked};

/// What admission can see and call, besides the write. A call with no snapshot has none of it.
#[derive(Clone, Copy, Default)]
pub struct Surroundings<'a> {
    /// With none, every object is unknown.
    pub objects: Option<&'a dyn Lookup>,
    /// With none, what depends on the requester is unchecked.
    pub user: Option<&'a User>,
    /// It answers for `user`. With none, what a policy asks it is unchecked.
    pub authorizer: Option<&'a dyn Authorizer>,
    /// With none, what a webhook would say is unchecked.
    pub webhooks: Option<&'a dyn Webhooks>,
}

/// Who sends a request.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct User {
    /// As in `system:serviceaccount:shop:web`.
    pub name: String,
    /// It may be empty.
    pub uid: String,
    /// As in `system:authenticated`.
    pub groups: Vec<String>,
    /// What else the authenticator knows.
    pub extra: BTreeMap<String, Vec<String>>,
}

/// A request as admission classes it. An apply or a PUT of a new object creates it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum AdmissionOperation {
    /// There is no old object.
    Create,
    /// Any write to an object that exists.
    Update,
    /// There is only an old object.
    Delete,
}

/// One write on its way through the plugins.
pub(crate) struct Admission<'a> {
    /// Holds what the plugins make.
    pub arena: &'a Arena,
    /// It knows the kind that is written.
    pub schema: &'a Schema,
    /// What the request does.
    pub operation: AdmissionOperation,
    /// Empty for a kind that has none, and `default` for an object that names none.
    pub namespace: &'a str,
    /// Empty until validation, if the name is generated.
    pub name: &'a str,
    /// Empty for the object itself.
    pub subresource: &'a str,
    /// Decoded, with its defaults. It is empty for a deletion, and a `Scale` for that subresource.
    pub object: Map<'a>,
    /// With none, what depends on the requester is unchecked.
    pub user: Option<&'a User>,
    /// The request has `dryRun`.
    pub dry_run: bool,
    /// This is the second round of the mutating plugins.
    pub is_reinvoked: bool,
    /// The resource that the URL names. For a `Scale`, its parent's.
    pub(crate) resource: &'a Kind,
    pub(super) environment: &'a dyn Environment,
    pub(super) field_manager: &'a str,
    /// The old object as it was given, which may lack defaults.
    pub(super) live: Option<Map<'a>>,
    pub(super) decoded_live: OnceCell<Option<Map<'a>>>,
    /// The Namespace of the object, once it has been looked up.
    pub(super) own_namespace: Option<Presence<Map<'a>>>,
    pub(super) objects: Option<&'a dyn Lookup>,
    pub(super) authorizer: Option<&'a dyn Authorizer>,
    pub(super) webhooks: Option<&'a dyn Webhooks>,
    /// A policy or a webhook has changed the object, so the mutating plugins run once more.
    pub(in crate::apiserver) is_replaced: bool,
    /// The runs of mutating policies that the second round repeats.
    pub(super) reinvocable: Reinvocable,
    pub(super) webhook_reinvocation: Reinvocation<'a>,
    /// Names a mutating webhook or policy whose change is not known. It might prevent any refusal.
    pub(super) uncalled_mutator: Option<String>,
    pub(super) findings: Findings,
}

impl<'a> Admission<'a> {
    /// The object before the write, decoded like [`object`](Self::object).
    pub fn old_object(&self) -> Option<Map<'a>> {
        *self.decoded_live.get_or_init(|| self.live.map(|live| self.decode(live).unwrap_or(live)))
    }

    /// Takes the result of a policy or a webhook, and gives it its defaults.
    ///
    /// # Errors
    ///
    /// When it does not fit its kind's type.
    pub fn replace_object(&mut self, object: Map<'a>) -> Result<()> {
        let mut decoded = self.decode(object)?;
        if let Some(kind) = self.schema.kind_of(object).ok().filter(|kind| kind.custom) {
            decoded = with_undeclared(self.arena, self.schema, kind, decoded, object);
        }
        self.is_replaced |= decoded != self.object;
        self.object = decoded;
        Ok(())
    }

    /// Adds a `Warning` header.
    pub fn warn(&mut self, path: Path, message: String) {
        self.findings.warnings.push(ServerWarning { path, message });
    }

    /// Says that a server may answer otherwise, and why.
    pub fn unchecked(&mut self, path: Path, message: String) {
        let note = Unchecked { path, message };
        if !self.findings.unchecked.contains(&note) {
            self.findings.unchecked.push(note);
        }
    }

    /// Another object, decoded. One that cannot be read is unknown, and is named in the findings.
    pub fn get(&mut self, kind: GroupKind<'_>, namespace: &str, name: &str) -> Presence<Map<'a>> {
        match self.objects.map_or(Presence::Unknown, |it| it.get(kind, namespace, name)) {
            Presence::Found(known) => {
                self.read(kind, known).map_or(Presence::Unknown, Presence::Found)
            }
            // A seed may name what it does not hold, but it must have a place to go.
            Presence::Absent
                if self.environment.origin() != Origin::Request && kind != NAMESPACE =>
            {
                Presence::Unknown
            }
            Presence::Absent => Presence::Absent,
            Presence::Unknown => Presence::Unknown,
        }
    }

    /// As policies and webhooks have it. A server takes a Namespace to be in itself.
    pub(super) fn request_namespace(&self) -> &'a str {
        if self.is_for(NAMESPACE) { self.name } else { self.namespace }
    }

    /// The Namespace that holds the object, which must be of a kind that has one.
    pub(super) fn own_namespace(&mut self) -> Presence<Map<'a>> {
        let found = self.own_namespace.unwrap_or_else(|| self.get(NAMESPACE, "", self.namespace));
        *self.own_namespace.insert(found)
    }

    /// The known objects of a kind, decoded. Those that cannot be read are named in the findings.
    pub fn list(&mut self, kind: GroupKind<'_>, namespace: &str) -> Vec<Map<'a>> {
        self.known(kind, namespace).into_iter().filter_map(|known| self.read(kind, known)).collect()
    }

    /// As [`list`](Self::list), but unread, for a plugin that keeps what it made of each.
    pub fn known(&self, kind: GroupKind<'_>, namespace: &str) -> Vec<Known<'a>> {
        self.objects.map_or_else(Vec::new, |objects| objects.list(kind, namespace))
    }

    /// Most clusters have no policies or webhooks, which this tells sooner than a list of them.
    pub(super) fn may_know_any(&self, kind: GroupKind<'_>) -> bool {
        self.objects.is_some_and(|objects| objects.may_have_any(kind))
    }

    /// Decodes a known object, or names it in the findings.
    pub fn read(&mut self, kind: GroupKind<'_>, known: Known<'a>) -> Option<Map<'a>> {
        let parsed =
            json::parse(self.arena, known.text).map(|it| it.as_map().unwrap_or(Map::EMPTY));
        let error = match parsed.and_then(|object| self.decode(object)) {
            Ok(object) => return Some(object),
            Err(error) => error,
        };
        let (kind, name) = (Printable(kind.kind), Quoted(known.name));
        let message = format!("the {kind} {name} is left out, as it cannot be read: {error}");
        self.unchecked(Path::default(), message);
        None
    }

    /// An object of a kind that the schema lacks stays as it is.
    fn decode(&self, object: Map<'a>) -> Result<Map<'a>> {
        let text = |key| object.get(key).and_then(Node::as_str).unwrap_or_default();
        match self.schema.find_kind(text("apiVersion"), text("kind")) {
            Some(kind) => StoredForm::new(self.arena, self.schema, kind).decode(object),
            None => Ok(object),
        }
    }

    pub(crate) fn release(&self) -> &'a Release {
        self.schema.release()
    }

    /// Whether the URL names this built-in kind, or one of its subresources.
    pub(crate) fn is_for(&self, kind: GroupKind<'_>) -> bool {
        same_name(&self.resource.name, kind.kind) && same_name(self.resource.group(), kind.group)
    }

    pub(super) fn creates(&self, kind: GroupKind<'_>) -> bool {
        self.operation == AdmissionOperation::Create && self.writes(kind)
    }

    /// Whether this creates or updates an object of this kind, and not through a subresource.
    pub(super) fn writes(&self, kind: GroupKind<'_>) -> bool {
        self.operation != AdmissionOperation::Delete
            && self.subresource.is_empty()
            && self.is_for(kind)
    }

    pub(super) fn edit_spec(&mut self, edit: impl FnOnce(Map<'a>) -> Map<'a>) {
        self.object = self.object.edit(self.arena, &["spec"], edit);
    }

    /// The server's 403, which says `why` after the object's name.
    #[cold]
    pub(crate) fn forbidden(&self, path: Path, why: impl Display) -> Error {
        let names = [self.name, metadata_text(self.object, "generateName")];
        let name = names.into_iter().find(|name| !name.is_empty()).unwrap_or("Unknown");
        let subject =
            RefusedObject { group: self.resource.group(), kind: &self.resource.plural, name };
        let message = format!("{subject} is forbidden: {why}");
        subject.refuse(ErrorKind::Rejected, Code::Forbidden, message).at(path)
    }
}
