//! Converting an object between the API versions of its kind.
//!
//! A server converts at three points: when it reads the live object for a request, when the field
//! manager looks at an entry of another version, and when it stores the result. The functions of a
//! built-in kind are in its strategy. A custom resource without a webhook only changes its
//! `apiVersion`, and storage prunes what a version does not declare.

use super::conversion_webhook::ConversionWebhook;
use super::kinds::strategy::BuiltinConversion;
use super::kinds::strategy_of;
use super::refusal::{Code, Refusal};
use super::stored::StoredForm;
use crate::document::{Arena, Decoded, Map, Node};
use crate::error::{Error, ErrorKind, Result};
use crate::fieldmanager::{Converter, EntryVersion, FieldSet, Leniency, TypeRef, check, compare};
use crate::path::{Printable, Quoted};
use crate::schema::{Conversion, Kind, Schema};
use crate::validation::Unchecked;

/// The versions of one kind, seen from the version of `kind`.
#[derive(Clone, Copy)]
pub(crate) struct VersionConverter<'a> {
    pub(crate) arena: &'a Arena,
    pub(crate) schema: &'a Schema,
    pub(crate) kind: &'a Kind,
    /// With none, a kind that needs one cannot be converted.
    pub(super) webhook: Option<&'a dyn ConversionWebhook>,
}

/// `live` as a client reads it at the API version of `body`, if that is another version of its
/// kind. A body of any other type is left for the request to refuse.
pub(crate) fn at_version_of<'a>(
    arena: &'a Arena,
    schema: &'a Schema,
    live: Map<'a>,
    body: Node<'a>,
) -> Result<Map<'a>> {
    let wanted = body.get("apiVersion").and_then(Node::as_str);
    let Some(wanted) = wanted.filter(|&wanted| wanted != live.text("apiVersion")) else {
        return Ok(live);
    };
    let Ok(kind) = schema.kind_of(live) else { return Ok(live) };
    let is_same_kind = body.get("kind").is_none_or(|name| name.as_str() == Some(&kind.name));
    // Events are the one built-in kind that two groups serve.
    let is_version =
        |other: &&Kind| other.group() == kind.group() || !(kind.custom || other.custom);
    match schema.find_kind(wanted, &kind.name).filter(is_version) {
        Some(other) if is_same_kind => {
            VersionConverter::new(arena, schema, kind).read_at(live, other)
        }
        _ => Ok(live),
    }
}

impl<'a> VersionConverter<'a> {
    pub(crate) fn new(arena: &'a Arena, schema: &'a Schema, kind: &'a Kind) -> Self {
        Self { arena, schema, kind, webhook: None }
    }

    /// The stored object `live`, as a request at the version of `to` finds it.
    pub(crate) fn read_at(self, live: Map<'a>, to: &'a Kind) -> Result<Map<'a>> {
        if !self.converts_to(to) {
            return Err(self.cannot_convert(to));
        }
        // A webhook gets the object as it is stored, even if the definition now stores another version.
        let storage = if self.webhook.is_some() { self.kind } else { self.storage().unwrap_or(to) };
        let stored = self.form(storage).decode(self.converted(live, self.kind, storage)?)?;
        self.form(to).without_defaults(self.converted(stored, storage, to)?)
    }

    /// A stored custom resource at its own version, whose schema may have changed since.
    pub(super) fn read(self, stored: Map<'a>) -> Result<Map<'a>> {
        self.form(self.kind).decode(stored)
    }

    /// `object` as it is stored: at the storage version, or at its own if it cannot be converted.
    pub(super) fn as_stored(self, object: Map<'a>) -> Result<Map<'a>> {
        let Some(storage) = self.storage().filter(|storage| storage.ty != self.kind.ty) else {
            return Ok(object);
        };
        let (form, converted) = (self.form(storage), self.converted(object, self.kind, storage)?);
        // A custom resource gets that version's defaults only when it is read.
        if self.kind.custom { form.without_defaults(converted) } else { form.decode(converted) }
    }

    /// What a client reads back after `object` is stored at the kind's storage version, whose
    /// defaults it gains and whose schema prunes it.
    pub(super) fn through_storage(self, live: Option<Map<'a>>, object: Map<'a>) -> Map<'a> {
        let Some(storage) = self.storage().filter(|storage| storage.ty != self.kind.ty) else {
            return object;
        };
        // A server that calls the webhook converts once each way: to store the object, and to answer.
        if self.webhook.is_some() {
            return object;
        }
        let round_trip = || {
            let form = self.form(storage);
            let live = live.and_then(|live| self.converted(live, self.kind, storage).ok());
            let decoded = form.decode(self.converted(object, self.kind, storage)?)?;
            let read = self.converted(form.store(live, decoded, false), storage, self.kind)?;
            self.form(self.kind).without_defaults(read)
        };
        round_trip().ok().filter(|&read| read != object).unwrap_or(object)
    }

    /// Whether a stored object may lack this version's defaults. A custom resource gets them only
    /// in a request's body; what is read has those of the storage version.
    pub(super) fn reads_without_defaults(self) -> bool {
        self.kind.custom && self.storage().is_some_and(|storage| storage.ty != self.kind.ty)
    }

    /// The fields of `live` that a write at the version of `seen` drops, as it never sees them.
    pub(super) fn unseen_fields(self, live: Map<'a>, seen: Map<'a>) -> Vec<Unchecked> {
        let Ok(other) = self.schema.kind_of(seen) else { return Vec::new() };
        let Ok(kept) = Self { kind: other, ..self }.read_at(seen, self.kind) else {
            return Vec::new();
        };
        let live = self.form(self.kind).without_defaults(live).unwrap_or(live);
        let changes =
            compare(self.arena, self.type_ref(self.kind), Some(live.into()), Some(kept.into()));
        let message = format!(
            "{} has no such field, so a write at that version drops it from the stored object; \
            write at {}",
            Printable(&other.api_version),
            Printable(&self.kind.api_version),
        );
        let paths = changes.removed.paths(&Default::default(), message.len()).unwrap_or_default();
        paths.into_iter().map(|path| Unchecked { path, message: message.clone() }).collect()
    }

    /// The paths at version `to` that stand for `fields` at version `from`, if the kind's strategy
    /// says. `live` has the version of `self.kind`.
    pub(crate) fn convert_fields(
        self,
        live: Map<'a>,
        fields: FieldSet<'a>,
        [from, to]: [&str; 2],
    ) -> Option<FieldSet<'a>> {
        let (arena, builtin) = (self.arena, self.builtin()?);
        let (_, to) = (self.convertible(from)?, self.convertible(to)?);
        let live = self.converted(live, self.kind, to).ok()?;
        let present = crate::fieldmanager::stored_fields(arena, self.type_ref(to), live).ok()?;
        let (mut replaced, mut added) = (FieldSet::EMPTY, FieldSet::EMPTY);
        for &(older, stored) in builtin.counterparts {
            let ends = if from == builtin.storage { [stored, older] } else { [older, stored] };
            let [source, target] = ends.map(|keys| FieldSet::of_fields(arena, keys));
            if fields.without_subtrees(arena, source) != fields {
                let below = present.difference(arena, present.without_subtrees(arena, target));
                (replaced, added) = (replaced.union(arena, source), added.union(arena, below));
            }
        }
        Some(fields.without_subtrees(arena, replaced).union(arena, added))
    }

    /// The kind at `api_version`, if objects can be converted to it.
    pub(crate) fn convertible(self, api_version: &str) -> Option<&'a Kind> {
        self.schema.find_kind(api_version, &self.kind.name).filter(|other| self.converts_to(other))
    }

    fn converts_to(self, other: &Kind) -> bool {
        match self.builtin() {
            Some(builtin) => [self.kind, other]
                .iter()
                .all(|kind| [builtin.older, builtin.storage].contains(&&*kind.api_version)),
            None => self.converts_custom() && other.group() == self.kind.group(),
        }
    }

    fn converts_custom(self) -> bool {
        self.kind.conversion == Conversion::None || self.webhook.is_some()
    }

    fn builtin(self) -> Option<&'static BuiltinConversion> {
        strategy_of(self.kind, self.schema.release()).conversion()
    }

    /// The kind at its storage version, if that is known and objects can be converted to it.
    fn storage(self) -> Option<&'a Kind> {
        if self.converts_custom() {
            self.schema.versions(self.kind.group(), &self.kind.name).find(|kind| kind.storage)
        } else {
            self.convertible(self.builtin()?.storage)
        }
    }

    /// Conversion alone: nothing is defaulted, and a custom resource is not pruned.
    fn converted(self, object: Map<'a>, from: &'a Kind, to: &'a Kind) -> Result<Map<'a>> {
        if from.api_version == to.api_version {
            return Ok(object);
        }
        if let Some(webhook) = self.webhook {
            return self.converted_by(webhook, object, to);
        }
        let labelled = |object: Map<'a>| object.with(self.arena, "apiVersion", &*to.api_version);
        let Some(builtin) = self.builtin() else { return Ok(labelled(object)) };
        let convert =
            if to.api_version == builtin.storage { builtin.to_storage } else { builtin.to_older };
        let converted = convert(self.arena, self.form(from).without_defaults(object)?);
        let (form, converted) = (self.form(to), labelled(converted));
        form.without_defaults(converted).map(|decoded| form.as_compared(converted, decoded))
    }

    fn form(self, kind: &'a Kind) -> StoredForm<'a> {
        StoredForm::new(self.arena, self.schema, kind)
    }

    fn type_ref(self, kind: &Kind) -> TypeRef<'a> {
        TypeRef::root(self.schema, kind.ty)
    }

    #[cold]
    fn cannot_convert(self, to: &Kind) -> Error {
        let (live, body) = (Quoted(&self.kind.api_version), Quoted(&to.api_version));
        let (cause, other_cure) = match self.kind.conversion {
            Conversion::Webhook => ("only the cluster's webhook converts between them", ""),
            _ if self.kind.custom => {
                ("OpenAPI does not say how they convert", ", or load the kind's CRD")
            }
            _ => ("conversion between them is not modelled", ""),
        };
        let resource = format!("{}.{}.{}", to.plural, to.version(), to.group());
        let message = format!(
            "the live object is at {live} and the body at {body}, and {cause}; read the object at \
            {body} (`kubectl get {}`){other_cure}",
            Printable(resource.trim_end_matches('.')),
        );
        Error::new(ErrorKind::Rejected, message).within("apiVersion").answered(Code::BadRequest)
    }
}

impl<'a> Converter<'a> for VersionConverter<'a> {
    fn version(&self, api_version: &str) -> Result<EntryVersion<'a>> {
        let Kind { name, conversion, custom, .. } = self.kind;
        if let Some(other) = self.convertible(api_version) {
            return Ok(EntryVersion::Convertible(self.type_ref(other)));
        }
        if *conversion != Conversion::Unknown
            && !self
                .schema
                .versions(self.kind.group(), name)
                .any(|it| it.api_version == api_version)
        {
            let message = format!(
                "request to convert CR to an invalid group/version: {}",
                Printable(api_version)
            );
            let cure = "a `managedFields` entry has this version, which the CRD does not list; \
                remove the entry, or give it a listed version";
            let refusal = Error::new(ErrorKind::Rejected, message.clone()).answered(Code::Internal);
            let error = Error::new(ErrorKind::Rejected, format!("{message}; {cure}"));
            return Err(refusal.status().cloned().into_iter().fold(error, Error::with_status));
        }
        // An OpenAPI document may hold only some of a kind's versions, so only the built-in table
        // can tell that there is no such version.
        let builtin = Schema::shared_builtin();
        let is_missing = !custom
            && builtin.find_kind(&self.kind.api_version, name).is_some()
            && [self.schema, builtin].iter().all(|it| it.find_kind(api_version, name).is_none());
        Ok(if is_missing { EntryVersion::Missing } else { EntryVersion::Opaque })
    }

    fn convert(&self, object: Map<'a>, from: &str, to: &str) -> Result<Map<'a>> {
        if from == to {
            return Ok(object);
        }
        let (source, target) =
            (self.schema.kind(from, &self.kind.name)?, self.schema.kind(to, &self.kind.name)?);
        let convert = || {
            let converted = self.converted(object, source, target)?;
            // Nothing prunes here, so a field that only one version declares fails the server's
            // type check. One that neither declares may come from a newer CRD than ours.
            let check = |object| check(self.arena, self.type_ref(target), object, Leniency::None);
            let checked = check(converted).or_else(|error| match error.kind() {
                ErrorKind::UnknownField => check(self.form(self.kind).without_defaults(converted)?),
                _ => Err(error),
            });
            checked.map(|()| converted)
        };
        convert().map_err(|error: Error| {
            // A webhook's failure has the server's words already.
            if error.status().is_some() {
                return error;
            }
            let message = format!(
                "{} at {}, the version of a `managedFields` entry; write at that version, or have \
                the entry's manager move to {}",
                error.problem(),
                Quoted(to),
                Quoted(&self.kind.api_version),
            );
            Error::new(error.kind(), message).at(error.path().clone()).answered(Code::Internal)
        })
    }
}
