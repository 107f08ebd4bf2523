//! What kube-apiserver does with a write.
//!
//! A write first makes a [`Proposal`]: the new object and its owners, by `apply` or by `update`.
//! Then `commit` checks the preconditions and adds what the server itself decides.

mod apply;
mod commit;
mod custom;
pub(crate) mod last_applied;
mod policy;
mod scale;
pub(crate) mod status;
pub(crate) mod stored;
mod update;

use self::policy::{Policy, Rule};
use self::status::{Code, Refusal};
use self::stored::StoredForm;
use crate::document::{Arena, Map, Node};
use crate::error::{Conflict, Error, ErrorKind, Result};
use crate::fieldmanager::{Entries, Leniency, Typed, Writer, check};
use crate::patch::PatchType;
use crate::path::Quoted;
use crate::schema::{Kind, Schema};
use crate::time::Time;

const MAX_MANAGER_BYTES: usize = 128;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Verb {
    Apply,
    /// POST.
    Create,
    /// PUT.
    Update,
    Patch(PatchType),
}

/// What an apply does about fields that others own.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum OnConflict {
    Refuse,
    Force,
    /// Force, and list them in the outcome.
    Report,
}

#[derive(Clone, Copy)]
pub(crate) struct Request<'a> {
    pub(crate) arena: &'a Arena,
    pub(crate) schema: &'a Schema,
    pub(crate) verb: Verb,
    pub(crate) manager: &'a str,
    pub(crate) on_conflict: OnConflict,
    /// Empty for the object itself.
    pub(crate) subresource: &'a str,
    pub(crate) now: Time,
}

pub(crate) struct Outcome<'a> {
    pub(crate) object: Node<'a>,
    pub(crate) conflicts: Vec<Conflict>,
}

/// A write's result before the server's own steps. The object's `managedFields` are out of date.
struct Proposal<'a> {
    object: Map<'a>,
    /// `object` before decoding. The server notices some of what that drops.
    undecoded: Map<'a>,
    entries: Entries<'a>,
    /// The live object's entries.
    before: Entries<'a>,
    conflicts: Vec<Conflict>,
}

/// A request with the kind and the object that its URL would name.
struct Endpoint<'a> {
    request: Request<'a>,
    kind: &'a Kind,
    /// The kind of what is stored: for a `Scale`, its parent's.
    resource: &'a Kind,
    policy: Policy,
    form: StoredForm<'a>,
    live: Option<Map<'a>>,
    name: &'a str,
    namespace: &'a str,
}

impl<'a> Request<'a> {
    pub(crate) fn run(self, live: Option<Node<'a>>, body: Node<'a>) -> Result<Outcome<'a>> {
        self.check_manager()?;
        let live = live.map(|live| object(live, "the live object")).transpose()?;
        let endpoint = self.endpoint(live, body)?;
        let mut proposal = match (self.subresource, &endpoint.kind.scale, live) {
            ("", ..) => endpoint.propose(body)?,
            ("status", _, Some(_)) if endpoint.kind.status => endpoint.propose(body)?,
            ("scale", Some(scale), Some(live)) => endpoint.scale(scale, live, body)?,
            (.., None) => return Err(endpoint.not_found()),
            _ => {
                let (kind, subresource) = (Quoted(&endpoint.kind.name), Quoted(self.subresource));
                let message = format!(
                    "no subresource {subresource} for kind {kind}; \
                    status and scale are known, for the kinds that have them"
                );
                return Err(Error::new(ErrorKind::Rejected, message).answered(Code::NotFound));
            }
        };
        let conflicts = std::mem::take(&mut proposal.conflicts);
        Ok(Outcome { object: endpoint.commit(proposal)?.into(), conflicts })
    }

    fn endpoint(self, live: Option<Map<'a>>, body: Node<'a>) -> Result<Endpoint<'a>> {
        let named = live.or(body.as_map()).unwrap_or(Map::EMPTY);
        if live.is_none() && named.get("kind").is_none() && matches!(self.verb, Verb::Patch(_)) {
            let message = "the object to patch was not found; create it first";
            return Err(Error::new(ErrorKind::Rejected, message).answered(Code::NotFound));
        }
        if live.is_none() {
            object(body, "the body")?;
        }
        let kind = self.schema.kind_of(named).map_err(|error| {
            let (Some(api_version), Some(name)) =
                (named.get_str("apiVersion"), named.get_str("kind"))
            else {
                let message = "the object needs its apiVersion and kind";
                return Error::new(error.kind(), message).answered(Code::BadRequest);
            };
            let message = format!(
                "no schema for kind {} of {}; load its CRD (with_crds, or --crd)",
                Quoted(name),
                Quoted(api_version)
            );
            Error::new(error.kind(), message).answered(Code::NotFound)
        })?;
        if !kind.served {
            let message =
                format!("{} is not served; use another version", Quoted(&kind.api_version));
            return Err(Error::new(ErrorKind::Rejected, message).answered(Code::NotFound));
        }
        Ok(Endpoint::new(self, kind, live, named))
    }

    fn check_manager(&self) -> Result<()> {
        let (reason, detail) = match self.manager {
            "" if self.verb == Verb::Apply => {
                ("FieldValueRequired", "Required value: is required for apply patch")
            }
            long if long.len() > MAX_MANAGER_BYTES => {
                ("FieldValueTooLong", "Too long: may not be more than 128 bytes")
            }
            name if name.chars().any(|c| c.is_control() || (c.is_whitespace() && c != ' ')) => {
                ("FieldValueInvalid", "Invalid value: only printable characters are allowed")
            }
            _ => return Ok(()),
        };
        let options = match self.verb {
            Verb::Create => "CreateOptions",
            Verb::Update => "UpdateOptions",
            Verb::Apply | Verb::Patch(_) => "PatchOptions",
        };
        let subject = status::Subject { group: "meta.k8s.io", kind: options, name: "" };
        Err(subject.invalid(&["fieldManager"], reason, detail).at(Default::default()))
    }
}

impl<'a> Endpoint<'a> {
    fn new(request: Request<'a>, kind: &'a Kind, live: Option<Map<'a>>, named: Map<'a>) -> Self {
        Self {
            request,
            kind,
            resource: kind,
            policy: Policy::of(kind),
            form: StoredForm::new(request.arena, request.schema, kind),
            live,
            name: metadata_text(named, "name"),
            namespace: if kind.namespaced { metadata_text(named, "namespace") } else { "" },
        }
    }

    fn propose(&self, body: Node<'a>) -> Result<Proposal<'a>> {
        match self.request.verb {
            Verb::Apply => self.apply(object(body, "a manifest")?),
            Verb::Create | Verb::Update => self.replace(object(body, "the body")?),
            Verb::Patch(patch_type) => self.patch(body, patch_type),
        }
    }

    fn writer(&self) -> Writer<'a> {
        let Request { arena, schema, manager, subresource, now, .. } = self.request;
        Writer {
            arena,
            typed: Typed::root(schema, self.kind.ty),
            manager: if manager.is_empty() { "unknown" } else { manager },
            api_version: &self.kind.api_version,
            subresource,
            now,
            ignored: self.policy.unowned(arena, self.kind, subresource == "status"),
            ignored_at_every_version: !self.kind.custom,
        }
    }

    fn decode(&self, object: Map<'a>) -> Result<Map<'a>> {
        let decoded = self.form.decode(object)?;
        self.check_template_count(decoded).map(|()| decoded)
    }

    /// Whether the server can tell the parts of `object` apart, as it must to track their owners.
    fn check_trackable(&self, object: Map<'a>) -> Result<()> {
        if !self.policy.has(Rule::MayLackKeys) {
            return Ok(());
        }
        check(self.request.arena, self.writer().typed, object, Leniency::Duplicates)
    }

    /// `object` with this endpoint's `apiVersion` and `kind`.
    fn with_type(&self, object: Map<'a>) -> Map<'a> {
        let names = [("apiVersion", &*self.kind.api_version), ("kind", &*self.kind.name)];
        names.into_iter().fold(object, |object, (key, name)| match object.get_str(key) {
            Some(given) if given == name => object,
            _ => object.with(self.request.arena, key, name),
        })
    }

    /// Refuses a body of another type. With `optional`, the body may leave its type out.
    fn check_type(&self, body: Map<'a>, optional: bool) -> Result<()> {
        let Kind { api_version, name, .. } = self.kind;
        for (key, expected) in [("kind", name), ("apiVersion", api_version)] {
            let is_absent = matches!(body.get(key), None | Some(Node::Null | Node::Str("")));
            if body.get_str(key) != Some(expected) && !(optional && is_absent) {
                let given = |key| Quoted(body.get_str(key).unwrap_or_default());
                let message = format!(
                    "invalid object type: expected kind {} of {}, got {} of {}",
                    Quoted(name),
                    Quoted(api_version),
                    given("kind"),
                    given("apiVersion"),
                );
                return Err(Error::new(ErrorKind::Rejected, message).within(key));
            }
        }
        Ok(())
    }

    /// Refuses an object of another name, and gives it the namespace of the URL.
    fn identified(&self, object: Map<'a>) -> Result<Map<'a>> {
        let arena = self.request.arena;
        let refuse = |key: &str, message: String| {
            let path = ["metadata", key].into_iter().collect();
            Err(Error::new(ErrorKind::Rejected, message).at(path).answered(Code::BadRequest))
        };
        let mismatch = |key: &str, given, expected| {
            let (given, expected) = (Quoted(given), Quoted(expected));
            refuse(
                key,
                format!(
                    "the {key} of the object ({given}) does not match the {key} on the URL ({expected})"
                ),
            )
        };
        let object = match (metadata_text(object, "namespace"), self.namespace) {
            _ if !self.resource.namespaced => object.without_at(arena, &["metadata", "namespace"]),
            (given, expected) if given == expected || expected.is_empty() => object,
            ("", expected) => object.with_at(arena, &["metadata", "namespace"], expected),
            (given, expected) => return mismatch("namespace", given, expected),
        };
        match metadata_text(object, "name") {
            "" if self.live.is_none() => refuse("name", "name must be provided".to_owned()),
            given if given != self.name => mismatch("name", given, self.name),
            _ => Ok(object),
        }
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
