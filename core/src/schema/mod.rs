//! What Kubernetes knows about each kind and field.

mod absence;
mod catalogue;
mod constraints;
mod convert;
mod crd;
mod definitions;
mod deprecation;
mod differences;
mod fields;
mod graph;
mod kind;
mod openapi;
mod read;
mod routes;
mod table;
#[cfg(test)]
mod tests;
mod types;

use std::any::Any;
use std::borrow::Cow;
use std::fmt;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

pub(crate) use absence::{Absence, NearMiss};
pub(crate) use constraints::{Constraints, Source};
use definitions::Definitions;
pub(crate) use deprecation::version_priority;
use fields::Fields;
use graph::Graph;
pub(crate) use kind::{Conversion, Kind, Scale};
use table::Table;
pub(crate) use types::*;

use crate::document::hash::HashMap;
use crate::document::{Arena, Document, Form, Map, Node, group_of, same_name};
use crate::error::{Error, ErrorKind, Hint, Result};
use crate::path::{Printable, Quoted};
use crate::release::{Api, RELEASES, Release};
use crate::sort::Sort;

/// The patch metadata and types of a set of kinds.
///
/// Load it once and share it: it never changes, and cloning is cheap.
///
/// ```
/// use kubepatch::Schema;
/// use serde_json::json;
///
/// let schema = Schema::builtin().with_crds(&json!({
///     "apiVersion": "apiextensions.k8s.io/v1",
///     "kind": "CustomResourceDefinition",
///     "spec": {
///         "group": "example.com",
///         "names": {"kind": "Widget", "plural": "widgets"},
///         "scope": "Namespaced",
///         "versions": [{"name": "v1", "schema": {"openAPIV3Schema": {
///             "type": "object",
///             "x-kubernetes-preserve-unknown-fields": true,
///         }}}],
///     },
/// }))?;
/// # Ok::<(), kubepatch::Error>(())
/// ```
#[derive(Clone)]
pub struct Schema(Arc<Contents>);

/// A copy costs little, however many definitions it has.
#[derive(Clone)]
struct Contents {
    graph: Graph,
    base: Arc<Base>,
    /// Each hides the versions of its kind in `base`.
    crds: Definitions,
}

/// What a schema knows before any CustomResourceDefinition is added.
struct Base {
    release: Release,
    /// Sorted by `Kind::key`.
    kinds: Vec<Kind>,
    /// Where in `kinds` those of each name are.
    by_name: HashMap<Name, Range<usize>>,
    /// The types that `kind=` can name.
    definitions: Vec<TypeId>,
    /// `definitions` sorted by short name, then full name.
    by_short_name: OnceLock<Vec<TypeId>>,
    derived: OnceLock<Box<dyn Any + Send + Sync>>,
}

impl Contents {
    fn new(release: Release, graph: Graph, mut kinds: Vec<Kind>, definitions: Vec<TypeId>) -> Self {
        kinds.order_by(|a, b| a.key().cmp(&b.key()));
        kinds.dedup_by(|a, b| a.key() == b.key());
        let mut by_name = HashMap::with_capacity_and_hasher(kinds.len(), Default::default());
        for (position, kind) in kinds.iter().enumerate() {
            by_name.entry(kind.name.clone()).or_insert(position..position).end += 1;
        }
        let base = Base {
            release,
            kinds,
            by_name,
            definitions,
            by_short_name: OnceLock::new(),
            derived: OnceLock::new(),
        };
        Self { graph, base: base.into(), crds: Definitions::default() }
    }

    fn builtin(release: Release, table: &'static Table) -> Self {
        let mut kinds: Vec<Kind> = table.kinds().collect();
        if release.version().is_none() {
            // This table also has the kinds that only earlier releases serve, for the patch calls.
            for (api_version, name) in Api::missing_from(&release) {
                let kind = kinds
                    .iter_mut()
                    .find(|kind| kind.name == name && kind.api_version == api_version);
                kind.into_iter().for_each(|kind| kind.served = false);
            }
        }
        Self::new(release, Graph::new(table), kinds, table.definitions().collect())
    }

    fn into_schema(self) -> Schema {
        Schema(Arc::new(self))
    }
}

impl Base {
    fn kinds_named(&self, name: &str) -> &[Kind] {
        self.by_name.get(name).map_or(&[], |range| &self.kinds[range.clone()])
    }
}

impl Schema {
    /// Predicts writes as Kubernetes 1.37 makes them, and can patch every built-in kind of 1.34 to
    /// 1.37. Every operation uses it by default.
    pub fn builtin() -> Self {
        Self::shared_builtin().clone()
    }

    /// The built-in kinds of one release, with which writes are predicted as it makes them.
    ///
    /// See [`Release`] for an example.
    pub fn for_release(release: &Release) -> Self {
        let shared = Self::with_default_gates(release);
        if shared.release() == release {
            return shared.clone();
        }
        Contents::builtin(release.clone(), shared.0.graph.builtin).into_schema()
    }

    /// The version that was chosen, as in `1.36`.
    pub fn version(&self) -> Option<&str> {
        self.release().version()
    }

    /// A cluster's own schema, with its custom resources. It knows no other kind.
    ///
    /// `documents` is what a server gives at `/openapi/v2`, one of the documents that
    /// `/openapi/v3` lists, or a list of documents.
    ///
    /// ```
    /// let schema = kubepatch::Schema::from_openapi(r#"{
    ///     "swagger": "2.0",
    ///     "definitions": {"Pool": {"properties": {"size": {"type": "integer"}}}}
    /// }"#)?;
    /// # Ok::<(), kubepatch::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`ErrorKind::InvalidSchema`], with the path in `documents`.
    pub fn from_openapi<F: Form>(documents: &(impl Document<F> + ?Sized)) -> Result<Self> {
        Self::from_openapi_for_release(documents, &Release::default())
    }

    /// [`Schema::from_openapi`] for a cluster of this release. OpenAPI does not tell its gates,
    /// defaults and rules.
    ///
    /// # Errors
    ///
    /// [`ErrorKind::InvalidSchema`], with the path in `documents`.
    pub fn from_openapi_for_release<F: Form>(
        documents: &(impl Document<F> + ?Sized),
        release: &Release,
    ) -> Result<Self> {
        Self::load_openapi(documents.read_into(&Arena::new())?, release)
    }

    /// A new schema that also knows these CustomResourceDefinitions.
    ///
    /// `crds` is one definition, a list of them, or a `List` object. A definition replaces what
    /// this schema knows of its kind. See [`Schema`] for an example.
    ///
    /// # Errors
    ///
    /// [`ErrorKind::InvalidSchema`], with the path in `crds`.
    pub fn with_crds<F: Form>(&self, crds: &(impl Document<F> + ?Sized)) -> Result<Self> {
        self.load_crds(crds.read_into(&Arena::new())?)
    }

    /// A new schema that also knows the kinds of a catalogue of JSON schemas.
    ///
    /// `schemas` has each under `GROUP/VERSION/KIND`. A CustomResourceDefinition wins over it,
    /// whichever is added first. A catalogue may be stale, so a field that it lacks is kept, and
    /// only draws a warning.
    ///
    /// ```
    /// use serde_json::json;
    ///
    /// let widget = json!({"type": "object", "properties": {"size": {"type": "integer", "maximum": 5}}});
    /// let schema = kubepatch::Schema::builtin().with_json_schemas(&json!({"example.com/v1/Widget": widget}))?;
    /// # Ok::<(), kubepatch::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`ErrorKind::InvalidSchema`], with the path in `schemas`.
    pub fn with_json_schemas<F: Form>(
        &self,
        schemas: &(impl Document<F> + ?Sized),
    ) -> Result<Self> {
        self.load_json_schemas(schemas.read_into(&Arena::new())?)
    }

    pub(crate) fn load_json_schemas(&self, schemas: Node<'_>) -> Result<Self> {
        catalogue::load(&self.0, schemas).map(Contents::into_schema)
    }

    /// Whether a catalogue's schema for this kind would be used.
    #[doc(hidden)]
    pub fn needs_json_schema(&self, api_version: &str, kind: &str) -> bool {
        self.find_kind(api_version, kind).is_none()
            && self.0.may_catalogue(group_of(api_version), kind)
    }

    pub(crate) fn load_openapi(documents: Node<'_>, release: &Release) -> Result<Self> {
        openapi::load(documents, release).map(Contents::into_schema)
    }

    pub(crate) fn load_crds(&self, crds: Node<'_>) -> Result<Self> {
        crd::load(&self.0, crds).map(Contents::into_schema)
    }

    /// Every apiVersion that has a kind of this name, for bindings whose objects may lack theirs.
    #[doc(hidden)]
    pub fn api_versions<'s>(&'s self, kind: &'s str) -> impl Iterator<Item = &'s str> {
        self.kinds_named(kind).map(|kind| &*kind.api_version)
    }

    /// The built-in kinds, without touching a reference count.
    pub(crate) fn shared_builtin() -> &'static Self {
        static BUILTIN: OnceLock<Schema> = OnceLock::new();
        BUILTIN.get_or_init(|| Contents::builtin(Release::default(), Table::shared()).into_schema())
    }

    /// The built-in kinds of a release, which are read once.
    fn with_default_gates(release: &Release) -> &'static Self {
        const COUNT: usize = (*RELEASES.end() - *RELEASES.start() + 1) as usize;
        static SHARED: [OnceLock<Schema>; COUNT] = [const { OnceLock::new() }; COUNT];
        let Some(minor) = release.chosen_minor() else { return Self::shared_builtin() };
        SHARED[usize::from(minor - RELEASES.start())].get_or_init(|| {
            Contents::builtin(Release::of_minor(minor), Table::of_release(minor)).into_schema()
        })
    }

    /// The built-in kinds alone, of this schema's release.
    pub(crate) fn builtin_kinds(&self) -> &'static Self {
        Self::with_default_gates(self.release())
    }

    pub(crate) fn release(&self) -> &Release {
        &self.0.base.release
    }

    /// The built-in ObjectMeta, which is also the metadata of every custom resource.
    pub(crate) fn object_meta(&self) -> TypeId {
        self.0.graph.builtin.object_meta()
    }

    #[inline]
    pub(crate) fn ty(&self, id: TypeId) -> &Type {
        &self.0.graph[id]
    }

    /// One more than the largest id.
    pub(crate) fn type_count(&self) -> usize {
        self.0.graph.len()
    }

    /// Every type, in the order of their ids. Several may have one name.
    #[cfg(test)]
    pub(crate) fn types(&self) -> impl ExactSizeIterator<Item = (TypeId, &Type)> {
        (0..self.type_count() as u32).map(|index| (TypeId(index), self.ty(TypeId(index))))
    }

    /// What a later module works out once for the types that are no custom resource's. Schemas that
    /// `with_crds` makes share it with their origin. There is room for one type `T`.
    pub(crate) fn derived<T: Any + Send + Sync>(&self, derive: impl FnOnce() -> T) -> &T {
        let derived = self.0.base.derived.get_or_init(|| Box::new(derive()));
        derived.downcast_ref().expect("one type is derived from a schema")
    }

    /// On the hot path of every call: it must not allocate.
    pub(crate) fn find_kind(&self, api_version: &str, name: &str) -> Option<&Kind> {
        let Contents { base, crds, .. } = &*self.0;
        let crd = if crds.is_empty() { None } else { crds.get(name, group_of(api_version)) };
        let kinds = crd.map_or_else(|| base.kinds_named(name), |crd| &crd.versions);
        kinds.iter().find(|kind| same_name(&kind.api_version, api_version))
    }

    /// Each version of a kind that this schema knows.
    pub(crate) fn versions(&self, group: &str, name: &str) -> impl Iterator<Item = &Kind> {
        let crd = self.0.crds.get(name, group);
        let kinds = crd.map_or_else(|| self.0.base.kinds_named(name), |crd| &crd.versions);
        kinds.iter().filter(move |kind| kind.group() == group)
    }

    /// The kinds that do not come from a CustomResourceDefinition.
    pub(crate) fn base_kinds(&self) -> &[Kind] {
        &self.0.base.kinds
    }

    fn kinds_named(&self, name: &str) -> impl Iterator<Item = &Kind> {
        let mut kinds = Vec::from_iter(
            self.0.base.kinds_named(name).iter().filter(|kind| !self.is_hidden(kind)),
        );
        self.0.crds.collect(name, &mut kinds);
        kinds.order_by(|a, b| a.key().cmp(&b.key()));
        kinds.into_iter()
    }

    fn is_hidden(&self, kind: &Kind) -> bool {
        self.0.crds.get(&kind.name, kind.group()).is_some()
    }

    /// The kind that `object` names, or an `unknown-kind` error.
    pub(crate) fn kind_of(&self, object: Map<'_>) -> Result<&Kind> {
        let (Some(api_version), Some(name)) =
            (object.get_str("apiVersion"), object.get_str("kind"))
        else {
            let message = "the object needs its apiVersion and kind";
            return Err(Error::new(ErrorKind::UnknownKind, message));
        };
        self.kind(api_version, name)
    }

    pub(crate) fn kind(&self, api_version: &str, name: &str) -> Result<&Kind> {
        self.find_kind(api_version, name).ok_or_else(|| self.unknown_kind(api_version, name))
    }

    #[cold]
    pub(crate) fn unknown_kind(&self, api_version: &str, name: &str) -> Error {
        let mut message = format!("no schema for kind {} of {}", Quoted(name), Quoted(api_version));
        let versions = self.versions(group_of(api_version), name);
        let others = versions.filter(|kind| kind.api_version != api_version);
        let known: Vec<_> = others.map(|kind| &*kind.api_version).collect();
        if !known.is_empty() {
            message += &format!(" (it is known in {})", Printable(&known.join(", ")));
        }
        let release = self.release();
        let absent = Api::find(api_version, name).filter(|api| !api.is_in(release));
        if let Some(api) = absent {
            message += &format!(": {release} cannot serve it, as {}", api.whereabouts());
            if let Some(next) = api.replacement().filter(|it| self.find_kind(it, name).is_some()) {
                message += &format!("; use {next}");
            }
        }
        let error = Error::new(ErrorKind::UnknownKind, message);
        if absent.is_some() { error } else { error.with_hint(Hint::LoadCrd) }
    }

    /// The definition with exactly this full name.
    pub(crate) fn named(&self, name: &str) -> Option<TypeId> {
        let namesakes = self.namesakes(name);
        let found = namesakes.binary_search_by(|&id| self.0.graph.name(id).cmp(name));
        found.ok().map(|index| namesakes[index])
    }

    /// The definition for `kind=`: a full name, or as much of the end of one as tells it apart.
    pub(crate) fn definition(&self, name: &str) -> Result<TypeId> {
        let ends_in_name = |&id: &TypeId| {
            self.0.graph.name(id).strip_suffix(name).is_some_and(|start| start.ends_with('.'))
        };
        let matches: Vec<_> = match self.named(name) {
            Some(id) => return Ok(id),
            None => self.namesakes(name).iter().copied().filter(ends_in_name).collect(),
        };
        let message = match matches[..] {
            [id] => return Ok(id),
            [] => "is not a definition of this schema, as \"PodSpec\" is".to_owned(),
            _ => {
                let names: Vec<_> = matches.iter().map(|&id| self.0.graph.name(id)).collect();
                format!("is ambiguous; use one of {}", Printable(&names.join(", ")))
            }
        };
        let error = Error::new(ErrorKind::UnknownKind, format!("kind {} {message}", Quoted(name)));
        Err(if matches.is_empty() { error.with_hint(Hint::LoadCrd) } else { error })
    }

    /// The definitions whose short name is that of `name`, sorted by full name.
    fn namesakes(&self, name: &str) -> Cow<'_, [TypeId]> {
        let short = |id: &TypeId| short_name(self.0.graph.name(*id));
        let sorted = self.0.base.by_short_name.get_or_init(|| {
            let mut ids = self.0.base.definitions.clone();
            ids.order_by_cached_key(|id| (short(id), self.0.graph.name(*id)));
            ids
        });
        let name = short_name(name);
        let rest = &sorted[sorted.partition_point(|id| short(id) < name)..];
        let in_base = &rest[..rest.partition_point(|id| short(id) == name)];
        let mut custom = Vec::new();
        self.0.crds.collect(name, &mut custom);
        if custom.is_empty() {
            return in_base.into();
        }
        let hidden = self.0.base.kinds_named(name).iter().filter(|kind| self.is_hidden(kind));
        let mut ids = in_base.to_vec();
        ids.retain(|&id| hidden.clone().all(|kind| kind.ty != id));
        ids.extend(custom.iter().map(|kind| kind.ty));
        ids.order_by_key(|&id| self.0.graph.name(id));
        ids.into()
    }
}

fn short_name(name: &str) -> &str {
    name.rsplit_once('.').map_or(name, |(_, short)| short)
}

impl Default for Schema {
    /// The same as [`Schema::builtin`].
    fn default() -> Self {
        Self::builtin()
    }
}

impl fmt::Debug for Schema {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let in_base = self.0.base.kinds.iter().filter(|kind| !self.is_hidden(kind)).count();
        let mut out = f.debug_struct("Schema");
        if let Some(version) = self.version() {
            out.field("version", &version);
        }
        out.field("kinds", &(in_base + self.0.crds.version_count())).finish_non_exhaustive()
    }
}
