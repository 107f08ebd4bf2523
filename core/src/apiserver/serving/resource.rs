//! The resources that a server has.

use crate::apiserver::kinds::strategy_of;
use crate::document::group_of;
use crate::release::Api;
use crate::schema::{Kind, Schema, version_priority};

/// One version of a resource.
#[derive(Clone, Debug)]
pub struct Resource {
    /// As in `apps/v1`.
    pub api_version: String,
    /// As in `Deployment`.
    pub kind: String,
    /// Its name in URLs.
    pub plural: String,
    /// Its objects are in namespaces.
    pub namespaced: bool,
    /// It comes from a CustomResourceDefinition.
    pub custom: bool,
    /// Those that are read and written as the object's fields.
    pub subresources: Vec<&'static str>,
    /// Those that a real server has for other things, such as `exec`.
    pub unmodelled_subresources: &'static [&'static str],
    /// The warning for every request, if the version is deprecated.
    pub deprecation: Option<String>,
}

impl Resource {
    /// The built-in resources that the schema's release serves by default.
    pub fn builtin(schema: &Schema) -> Vec<Self> {
        let kinds = schema.base_kinds().iter().filter(|kind| !kind.plural.is_empty());
        let served = kinds.filter(|kind| is_served(schema, &kind.api_version, &kind.name));
        served.map(|kind| Self::of(schema, kind)).collect()
    }

    /// Those that it serves only when `--runtime-config` asks.
    pub fn off_by_default(schema: &Schema) -> Vec<Self> {
        let is_off = |kind: &&Kind| {
            let api = Api::find(&kind.api_version, &kind.name);
            !kind.plural.is_empty()
                && api.is_some_and(|api| api.is_off_by_default(schema.release()))
        };
        schema.base_kinds().iter().filter(is_off).map(|kind| Self::of(schema, kind)).collect()
    }

    /// The served versions of a custom resource.
    pub fn versions(schema: &Schema, group: &str, kind: &str) -> Vec<Self> {
        let served = schema.versions(group, kind).filter(|kind| kind.served);
        served.map(|kind| Self::of(schema, kind)).collect()
    }

    fn of(schema: &Schema, kind: &Kind) -> Self {
        let strategy = strategy_of(kind, schema.release());
        let common = [("scale", kind.scale.is_some()), ("status", kind.status)];
        let common = common.into_iter().filter_map(|(name, has)| has.then_some(name));
        let common = common
            .filter(|name| is_served(schema, &kind.api_version, &format!("{}/{name}", kind.name)));
        let special = strategy.subresources.iter().map(|subresource| subresource.name);
        let mut subresources: Vec<_> =
            special.filter(|name| strategy.subresource(name).is_some()).chain(common).collect();
        subresources.dedup();
        Self {
            api_version: kind.api_version.to_string(),
            kind: kind.name.to_string(),
            plural: kind.plural.to_string(),
            namespaced: kind.namespaced,
            custom: kind.custom,
            subresources,
            unmodelled_subresources: strategy.unmodelled_subresources,
            deprecation: schema.deprecation(kind),
        }
    }

    /// Empty for the core group.
    pub fn group(&self) -> &str {
        group_of(&self.api_version)
    }

    /// As in `v1`.
    pub fn version(&self) -> &str {
        self.api_version.rsplit('/').next().unwrap_or_default()
    }

    /// Of a group's versions, clients prefer the one for which this is greatest.
    pub fn version_priority(&self) -> impl Ord + use<> {
        version_priority(self.version())
    }
}

fn is_served(schema: &Schema, api_version: &str, kind: &str) -> bool {
    let release = schema.release();
    Api::find(api_version, kind)
        .is_none_or(|it| it.is_in(release) && !it.is_off_by_default(release))
}
