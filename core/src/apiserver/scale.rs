//! The `scale` subresource: a write to a small stand-in object, carried back to its parent.

use super::preconditions::VERSION;
use super::refusal::{Code, Refusal, RefusedObject, internal_error};
use super::{Endpoint, Proposal, Request, Target, Validation, Verb, set};
use crate::document::hash::HashSet;
use crate::document::{Map, Node};
use crate::error::{Error, ErrorKind, FieldError, Reason, Result};
use crate::fieldmanager::{Converter, FieldSet, MANAGED_FIELDS, ManagedFields, ManagedFieldsEntry};
use crate::schema::{Name, Scale};
use crate::validation::{Context, LabelSelector, formats, metadata};

const SCALE_VERSION: &str = "autoscaling/v1";
const REPLICAS: [&str; 2] = ["spec", "replicas"];
/// Stands for the count of a custom resource that has none.
const UNSET: i64 = i32::MIN as i64;

impl<'a> Endpoint<'a> {
    pub(super) fn scale(
        &self,
        paths: &'a Scale,
        live: Map<'a>,
        body: Node<'a>,
    ) -> Result<Proposal<'a>> {
        let arena = self.request.arena;
        if let Verb::Patch(patch_type) = self.request.verb {
            self.check_patch_type(patch_type)?;
        }
        let before = ManagedFields::of(arena, live.into())
            .map_err(|error| error.answered(Code::Internal))?;
        // `ScaleHandler` drops the entries at a version that the CRD no longer lists.
        let mut listed = before.clone();
        listed.0.retain(|entry| self.versions().version(entry.api_version).is_ok());
        let scale = self.stand_in(paths, live, &listed);
        let endpoint = self.for_scale(Some(scale))?;
        let written = endpoint.propose(body)?;
        if !self.kind.custom {
            self.check_uid(written.object)?;
        }

        let keys = self.keys(&paths.spec_replicas);
        let replicas = written.object.get_at(&REPLICAS).and_then(Node::as_int).unwrap_or(0);
        if replicas == UNSET {
            let error = Error::new(ErrorKind::Rejected, "the replicas field cannot be empty");
            return Err(error.at(keys.iter().copied().collect()).answered(Code::BadRequest));
        }
        let mut causes =
            if self.kind.custom { Vec::new() } else { endpoint.metadata_errors(written.object) };
        // Validation refuses it in a custom resource, with more causes.
        if replicas < 0 && !(self.kind.custom && self.request.validation == Validation::Refuse) {
            let detail = format!("{replicas}: must be greater than or equal to 0");
            causes.push(FieldError::at(keys.iter().copied().collect(), Reason::Invalid, &detail));
        }
        if !causes.is_empty() {
            let of_scale = RefusedObject { group: "autoscaling", kind: "Scale", name: self.name };
            return Err(if self.kind.custom { self.subject() } else { of_scale }.invalid(causes));
        }
        let version = written.object.get_at(&VERSION).or(live.get_at(&VERSION));
        let object = set(arena, live.with_at(arena, keys, replicas), &VERSION, version);
        let object = self.decode_live(object).map_err(|error| error.answered(Code::Invalid))?;
        let entries = self.carried_back(paths, &listed, &written.entries);
        Ok(Proposal { object, undecoded: object, entries, before, conflicts: written.conflicts })
    }

    /// The same request, to the stand-in.
    pub(super) fn for_scale(&self, scale: Option<Map<'a>>) -> Result<Self> {
        let request = Request { schema: self.request.schema.builtin_kinds(), ..self.request };
        let target =
            Target { api_version: SCALE_VERSION, kind: "Scale", namespace: "", name: self.name };
        let endpoint = Endpoint::route(request, target, scale)?;
        Ok(Self { namespace: self.namespace, resource: self.kind, ..endpoint })
    }

    /// A server checks the metadata of a `Scale`, though it stores none of it.
    fn metadata_errors(&self, scale: Map<'a>) -> Vec<FieldError> {
        let Request { arena, schema, subresource, validation, .. } = self.request;
        if validation != Validation::Refuse {
            return Vec::new();
        }
        let context =
            Context { arena, schema, kind: self.kind, subresource, undecoded: scale, live: None };
        let findings = context.validate(scale, |scale| {
            metadata::object_meta(
                scale.get("metadata"),
                formats::dns_subdomain,
                formats::dns_subdomain,
            );
            scale.at(&["metadata", "finalizers"]).items().for_each(metadata::standard_finalizer);
        });
        findings.errors
    }

    /// What a client reads at the subresource.
    pub(super) fn read_scale(&self, paths: &'a Scale, live: Map<'a>) -> Result<Map<'a>> {
        let arena = self.request.arena;
        let scale = self.stand_in(paths, live, &ManagedFields::none(arena));
        let scale = scale.without_at(arena, &MANAGED_FIELDS);
        if scale.get_at(&REPLICAS) == Some(UNSET.into()) {
            let field = paths.spec_replicas.join(".");
            let message = format!("the spec replicas field \".{field}\" does not exist");
            return Err(internal_error(&message));
        }
        let selector = match self.kind.custom {
            true => live.get_at(self.keys(&paths.label_selector)).and_then(Node::as_str),
            false => live.get_at(&["spec", "selector"]).map(|it| arena.str(&selector_text(it))),
        };
        let selector = selector.filter(|text| !text.is_empty()).map(Node::Str);
        Ok(set(arena, scale, &["status", "selector"], selector))
    }

    pub(super) fn keys(&self, names: &'a [Name]) -> &'a [&'a str] {
        self.request.arena.collect(names.iter().map(|name| &**name)).leak()
    }

    /// The parent's replicas field, which the versions of a custom resource may keep in different places.
    fn replicas_field(&self, paths: &'a Scale, api_version: &str) -> FieldSet<'a> {
        let kind = self.request.schema.find_kind(api_version, &self.kind.name);
        let paths = kind.and_then(|kind| kind.scale.as_ref()).unwrap_or(paths);
        FieldSet::of_fields(self.request.arena, self.keys(&paths.spec_replicas))
    }

    fn owns_replicas(&self, paths: &'a Scale, entry: &ManagedFieldsEntry<'a>) -> bool {
        let replicas = self.replicas_field(paths, entry.api_version);
        !entry.fields.intersection(self.request.arena, replicas).is_empty()
    }

    /// The `Scale` object of `live`, with the owners of its replicas.
    fn stand_in(&self, paths: &'a Scale, live: Map<'a>, entries: &ManagedFields<'a>) -> Map<'a> {
        let arena = self.request.arena;
        let count = |names| live.get_at(self.keys(names)).and_then(Node::as_int);
        let replicas =
            count(&paths.spec_replicas).unwrap_or(if self.kind.custom { UNSET } else { 0 });
        let copied = ["name", "namespace", "uid", "resourceVersion", "creationTimestamp"];
        let metadata =
            copied.into_iter().filter_map(|key| Some((key, live.get_at(&["metadata", key])?)));
        let scale = arena.map([
            ("kind", Node::Str("Scale")),
            ("apiVersion", SCALE_VERSION.into()),
            ("metadata", arena.map(metadata).into()),
            ("spec", arena.map((replicas != 0).then_some(("replicas", replicas))).into()),
            (
                "status",
                arena.map([("replicas", count(&paths.status_replicas).unwrap_or(0))]).into(),
            ),
        ]);
        let fields = FieldSet::of_fields(arena, &REPLICAS);
        let owners = entries.iter().filter(|entry| self.owns_replicas(paths, entry));
        let owners = arena.collect(owners.map(|entry| ManagedFieldsEntry {
            api_version: SCALE_VERSION,
            fields,
            ..*entry
        }));
        scale.with_at(arena, &MANAGED_FIELDS, ManagedFields(owners).encode(arena))
    }

    /// The parent's entries after the write. Only an applier's identity is the same on both
    /// objects, so an updater that keeps the replicas gets a second entry for them, as on a server.
    fn carried_back(
        &self,
        paths: &'a Scale,
        parent: &ManagedFields<'a>,
        scale: &ManagedFields<'a>,
    ) -> ManagedFields<'a> {
        let arena = self.request.arena;
        let in_scale = FieldSet::of_fields(arena, &REPLICAS);
        let owners =
            || scale.iter().filter(|entry| !entry.fields.intersection(arena, in_scale).is_empty());
        let mut unplaced: HashSet<_> = owners().map(ManagedFieldsEntry::identity).collect();
        let mut entries = arena.collect(parent.iter().map(|entry| {
            if !self.owns_replicas(paths, entry) || unplaced.remove(&entry.identity()) {
                return *entry;
            }
            let replicas = self.replicas_field(paths, entry.api_version);
            ManagedFieldsEntry { fields: entry.fields.difference(arena, replicas), ..*entry }
        }));
        entries.retain(|entry| !entry.fields.is_empty());
        let (api_version, fields) = (&*self.kind.api_version, self.replicas_field(paths, ""));
        let added = owners().filter(|entry| unplaced.contains(&entry.identity()));
        entries.extend(added.map(|entry| ManagedFieldsEntry {
            api_version,
            fields,
            time: None,
            ..*entry
        }));
        ManagedFields(entries)
    }
}

/// A label selector, or a ReplicationController's plain labels, as `kubectl -l` takes it.
fn selector_text(selector: Node<'_>) -> String {
    let selector = selector.as_map().unwrap_or(Map::EMPTY);
    // A ReplicationController's selector is a plain map of labels.
    let parsed = if selector.iter().any(|member| member.value.is_container()) {
        LabelSelector::from_object(selector).unwrap_or_default()
    } else {
        LabelSelector::from_labels(selector)
    };
    parsed.to_string()
}
