//! Routing: the kind, object and subresource that a request is for.

use std::fmt::Display;

use super::kinds::strategy::{Behavior, StrategyIn, When};
use super::kinds::strategy_of;
use super::refusal::{Code, Refusal};
use super::stored::StoredForm;
use super::{Proposal, Request, Verb, VersionConverter, metadata_text, object};
use crate::document::{Arena, Map, Node};
use crate::error::{Error, ErrorKind, Result};
use crate::fieldmanager::{FieldManager, Leniency, TypeRef, check};
use crate::path::{Printable, Quoted};
use crate::schema::Kind;

/// What a request's URL says.
#[derive(Clone, Copy)]
pub(crate) struct Target<'a> {
    pub(crate) api_version: &'a str,
    pub(crate) kind: &'a str,
    /// Empty when nobody says, which matches any.
    pub(crate) namespace: &'a str,
    pub(crate) name: &'a str,
}

impl<'a> Target<'a> {
    /// The URL that a client would use for `live`, or else for `body`.
    pub(super) fn of(verb: Verb, live: Option<Map<'a>>, body: Node<'a>) -> Result<Self> {
        if live.is_none() && body.get("kind").is_none() && matches!(verb, Verb::Patch(_)) {
            let message = "the object to patch was not found; create it first";
            return Err(Error::new(ErrorKind::Rejected, message).answered(Code::NotFound));
        }
        let named = live.map_or_else(|| object(body, "the body"), Ok)?;
        let (Some(api_version), Some(kind)) = (named.get_str("apiVersion"), named.get_str("kind"))
        else {
            return Err(Error::new(
                ErrorKind::UnknownKind,
                "the object needs its apiVersion and kind",
            ));
        };
        let [namespace, name] = ["namespace", "name"].map(|key| metadata_text(named, key));
        Ok(Self { api_version, kind, namespace, name })
    }
}

/// `live` with the `apiVersion` and `kind` of `body`, if it lacks them as the items of a list do.
pub(crate) fn typed_like<'a>(
    arena: &'a Arena,
    live: Node<'a>,
    body: Node<'a>,
    subresource: &str,
) -> Node<'a> {
    // A `Scale` is not of its parent's kind.
    let Some(object) = live.as_map().filter(|_| subresource != "scale") else { return live };
    let fill = |object: Map<'a>, key| match (object.get(key), body.get(key)) {
        (None | Some(Node::Null | Node::Str("")), Some(given @ Node::Str(_))) => {
            object.with(arena, key, given)
        }
        _ => object,
    };
    ["apiVersion", "kind"].into_iter().fold(object, fill).into()
}

/// A request that has found its kind. Each later stage is a method of it.
pub(super) struct Endpoint<'a> {
    pub(super) request: Request<'a>,
    pub(super) kind: &'a Kind,
    /// The kind of what is stored: for a `Scale`, its parent's.
    pub(super) resource: &'a Kind,
    pub(super) strategy: StrategyIn<'a>,
    pub(super) form: StoredForm<'a>,
    pub(super) live: Option<Map<'a>>,
    pub(super) name: &'a str,
    pub(super) namespace: &'a str,
}

impl<'a> Endpoint<'a> {
    pub(super) fn route(
        request: Request<'a>,
        target: Target<'a>,
        live: Option<Map<'a>>,
    ) -> Result<Self> {
        let kind = request
            .schema
            .kind(target.api_version, target.kind)
            .map_err(|error| error.answered(Code::NotFound))?;
        if !kind.served && !kind.custom {
            let error = request.schema.unknown_kind(target.api_version, target.kind);
            return Err(error.answered(Code::NotFound));
        }
        if !kind.served {
            let message = format!("{} is not served", Quoted(&kind.api_version));
            let error = Error::new(ErrorKind::Rejected, message).with_cure("use another version");
            return Err(error.answered(Code::NotFound));
        }
        Ok(Self {
            request,
            kind,
            resource: kind,
            strategy: strategy_of(kind, request.schema.release()),
            form: StoredForm::new(request.arena, request.schema, kind),
            live,
            name: target.name,
            namespace: if kind.namespaced { target.namespace } else { "" },
        })
    }

    pub(super) fn decode_and_manage_fields(&self, body: Node<'a>) -> Result<Proposal<'a>> {
        self.check_subresource()?;
        match (self.request.subresource, &self.kind.scale, self.live) {
            ("scale", Some(scale), Some(live)) => self.scale(scale, live, body),
            ("scale", Some(_), None) => self.for_scale(None)?.propose(body),
            _ => self.propose(body),
        }
    }

    pub(super) fn versions(&self) -> VersionConverter<'a> {
        let Request { arena, schema, environment, .. } = self.request;
        let webhook = environment.conversion_webhook();
        VersionConverter { arena, schema, kind: self.kind, webhook }
    }

    pub(super) fn propose(&self, body: Node<'a>) -> Result<Proposal<'a>> {
        match self.request.verb {
            Verb::Apply => self.apply(object(body, "a manifest")?),
            Verb::Create | Verb::Update => self.replace(object(body, "the body")?),
            Verb::Patch(patch_type) => self.patch(body, patch_type),
        }
    }

    pub(super) fn writer(&self) -> FieldManager<'a> {
        let Request { arena, schema, manager, subresource, environment, .. } = self.request;
        FieldManager {
            arena,
            type_ref: TypeRef::root(schema, self.kind.ty),
            manager: if manager.is_empty() { "unknown" } else { manager },
            api_version: &self.kind.api_version,
            subresource,
            now: environment.now(),
            ignored: self.strategy.reset_fields(arena, self.kind, subresource),
            converter: arena.alloc(self.versions()),
            ignored_at_every_version: !self.kind.custom
                || (subresource == "status" && schema.release().meets(&[When::Since(35)])),
        }
    }

    pub(super) fn decode(&self, object: Map<'a>) -> Result<Map<'a>> {
        let decoded = self.form.decode(object)?;
        self.check_template_count(decoded).map(|()| decoded)
    }

    /// Decodes an object that the server took from its store, and not from the request.
    pub(super) fn decode_live(&self, object: Map<'a>) -> Result<Map<'a>> {
        match self.versions().reads_without_defaults() {
            true => self.form.without_defaults(object),
            false => self.decode(object),
        }
    }

    /// Whether the server can tell the parts of `object` apart, as it must to track their owners.
    pub(super) fn check_trackable(&self, object: Map<'a>) -> Result<()> {
        if !self.strategy.has(Behavior::ListItemsMayLackKeys) {
            return Ok(());
        }
        check(self.request.arena, self.writer().type_ref, object, Leniency::Duplicates)
    }

    /// `object` with this endpoint's `apiVersion` and `kind`.
    pub(super) fn with_type(&self, object: Map<'a>) -> Map<'a> {
        let names = [("apiVersion", &*self.kind.api_version), ("kind", &*self.kind.name)];
        names.into_iter().fold(object, |object, (key, name)| match object.get_str(key) {
            Some(given) if given == name => object,
            _ => object.with(self.request.arena, key, name),
        })
    }

    /// Refuses a body of another type. With `optional`, the body may leave its type out.
    pub(super) fn check_type(&self, body: Map<'a>, optional: bool) -> Result<()> {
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

    /// Refuses an object of another namespace, and gives one that has none that of the URL.
    pub(super) fn in_url_namespace(&self, object: Map<'a>) -> Result<Map<'a>> {
        const NAMESPACE: [&str; 2] = ["metadata", "namespace"];
        let arena = self.request.arena;
        match (metadata_text(object, "namespace"), self.namespace) {
            _ if !self.resource.namespaced => Ok(object.without_at(arena, &NAMESPACE)),
            (given, expected) if expected.is_empty() || given == expected => Ok(object),
            ("", expected) => Ok(object.with_at(arena, &NAMESPACE, expected)),
            (given, expected) => {
                let message = mismatch("namespace", &Quoted(given), &Quoted(expected));
                let answer = "the namespace of the provided object does not match \
                    the namespace sent on the request";
                Err(misplaced("namespace", message, answer.to_owned()))
            }
        }
    }

    /// Refuses an object of another name, and gives it the namespace of the URL.
    pub(super) fn identified(&self, object: Map<'a>) -> Result<Map<'a>> {
        let object = self.in_url_namespace(object)?;
        let (given, expected) = (metadata_text(object, "name"), self.name);
        // Validation asks a POST for its name, which may also be generated.
        let is_nameless =
            given.is_empty() && self.live.is_none() && self.request.verb != Verb::Create;
        if given == expected && !is_nameless {
            return Ok(object);
        }
        let answer = match given {
            "" => format!(
                "the name of the object ({} based on URL) was undeterminable: name must be provided",
                Printable(expected),
            ),
            _ => mismatch("name", &Printable(given), &Printable(expected)),
        };
        let message = match is_nameless {
            true => "name must be provided".to_owned(),
            false => mismatch("name", &Quoted(given), &Quoted(expected)),
        };
        Err(misplaced("name", message, answer))
    }
}

fn mismatch(key: &str, given: &dyn Display, expected: &dyn Display) -> String {
    format!("the {key} of the object ({given}) does not match the {key} on the URL ({expected})")
}

/// `answer` is in the server's words.
fn misplaced(key: &str, message: String, answer: String) -> Error {
    let error = Error::new(ErrorKind::Rejected, message);
    error.at(["metadata", key].into_iter().collect()).answered_as(Code::BadRequest, answer)
}
