//! The resources that the server has: the built-in ones, and those of its CustomResourceDefinitions.

mod served;

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

pub(crate) use kubepatch::internal::server::qualified;
use kubepatch::internal::server::{Decoded, GroupKind, Resource};
use kubepatch::internal::{Map, json};
use kubepatch::{Release, Schema};

pub(crate) use self::served::{DEFINITIONS, EVENTS, NAMESPACES, Served, Target};
use crate::runtime_config::RuntimeConfig;
use crate::store::Stored;

/// The served versions of each resource, by names such as `deployments.apps`.
type Resources = BTreeMap<String, Vec<Arc<Served>>>;

#[derive(Clone)]
pub(crate) struct Registry {
    /// The built-in kinds.
    pub(crate) schema: Schema,
    builtin: Arc<Resources>,
    /// `builtin` again, by kind, since admission looks several up for each write.
    builtin_by_kind: Arc<HashMap<String, Vec<Arc<Served>>>>,
    /// What a real server has and this one does not.
    unsupported: Arc<Resources>,
    custom: Resources,
    /// What each entry of `custom` was made from.
    sources: BTreeMap<String, String>,
}

impl Registry {
    pub(crate) fn new(release: &Release, runtime_config: &RuntimeConfig) -> Self {
        let schema = Schema::for_release(release);
        let mut builtin = Resources::new();
        let mut unsupported = Resources::new();
        for resource in runtime_config.resources(&schema) {
            let name = resource.qualified_name();
            let served = Served::builtin(&schema, resource);
            let is_served = served.resource.is_stored() || served.action("").is_some();
            let resources = if is_served { &mut builtin } else { &mut unsupported };
            resources.entry(name).or_default().push(served.into());
        }
        let mut by_kind = HashMap::<_, Vec<_>>::new();
        for served in builtin.values().flatten() {
            by_kind.entry(served.resource.kind.clone()).or_default().push(served.clone());
        }
        Self {
            schema,
            builtin: builtin.into(),
            builtin_by_kind: by_kind.into(),
            unsupported: unsupported.into(),
            custom: Resources::new(),
            sources: BTreeMap::new(),
        }
    }

    /// Each served version of each resource, the built-in ones first.
    pub(crate) fn served(&self) -> impl Iterator<Item = &Arc<Served>> {
        self.builtin.values().chain(self.custom.values()).flatten()
    }

    fn versions(&self, name: &str) -> &[Arc<Served>] {
        self.builtin.get(name).or_else(|| self.custom.get(name)).map_or(&[], Vec::as_slice)
    }

    pub(crate) fn find(&self, group: &str, version: &str, plural: &str) -> Option<&Arc<Served>> {
        let mut versions = self.versions(&qualified(plural, group)).iter();
        versions.find(|it| it.resource.version() == version && it.resource.plural == plural)
    }

    pub(crate) fn find_kind(&self, api_version: &str, kind: &str) -> Option<&Arc<Served>> {
        let mut stored = self.served().filter(|it| it.action("").is_none());
        stored.find(|it| it.resource.kind == kind && it.resource.api_version == api_version)
    }

    /// Where the objects of a kind are stored.
    pub(crate) fn collection_of(&self, kind: GroupKind<'_>) -> Option<&Arc<str>> {
        let builtin = self.builtin_by_kind.get(kind.kind).into_iter().flatten();
        let mut candidates = builtin.chain(self.custom.values().flatten());
        let served = candidates
            .find(|it| it.resource.kind == kind.kind && it.resource.group() == kind.group);
        served.map(|it| &it.collection)
    }

    pub(crate) fn is_unsupported(&self, group: &str, plural: &str) -> bool {
        self.unsupported.contains_key(&qualified(plural, group))
    }

    /// A resource that every release has, in one version.
    pub(crate) fn builtin(&self, name: &str) -> Arc<Served> {
        self.builtin[name][0].clone()
    }

    /// A version at which to change an object: its own, if that is served.
    pub(crate) fn serving(&self, stored: &Stored) -> Option<Arc<Served>> {
        let versions = self.versions(&stored.id.collection);
        let own = versions.iter().find(|it| it.resource.api_version == stored.api_version);
        own.or(versions.first()).cloned()
    }

    /// Whether this is still how its resource is served.
    pub(crate) fn is_current(&self, served: &Arc<Served>) -> bool {
        let versions = || self.versions(&served.collection).iter();
        !served.resource.custom || versions().any(|it| Arc::ptr_eq(it, served))
    }

    /// Serves what a definition says, unless it does already.
    pub(crate) fn define(&mut self, definition: Map<'_>) -> kubepatch::Result<()> {
        let metadata = definition.part(&["metadata"]);
        let spec = definition.part(&["spec"]);
        let name = metadata.text("name");
        let generation = metadata.number("generation");
        let names = json::write(definition.part(&["status", "acceptedNames"]).into());
        let source = format!("{} {generation} {names}", metadata.text("uid"));
        if self.sources.get(name) == Some(&source) {
            return Ok(());
        }
        self.undefine(name);
        let schema = self.schema.with_crds(json::write(definition.into()).as_str())?;
        let versions =
            Resource::versions(&schema, spec.text("group"), spec.part(&["names"]).text("kind"));
        let served = versions.into_iter().map(|it| Served::custom(&schema, it, definition).into());
        self.custom.insert(name.to_owned(), served.collect());
        self.sources.insert(name.to_owned(), source);
        Ok(())
    }

    pub(crate) fn undefine(&mut self, name: &str) {
        self.custom.remove(name);
        self.sources.remove(name);
    }

    /// Whether the objects stored under this name are a definition's.
    pub(crate) fn is_custom(&self, name: &str) -> bool {
        self.custom.contains_key(name) && !self.builtin.contains_key(name)
    }
}
