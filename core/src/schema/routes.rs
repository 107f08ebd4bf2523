//! What the paths of an OpenAPI document say about each kind.

use super::openapi::{GROUP_VERSION_KIND, KindName};
use super::{Kind, Scale};
use crate::document::hash::{HashMap, HashSet};
use crate::document::{Map, Member};

#[derive(Default)]
pub(super) struct Routes<'a> {
    collections: HashMap<KindName<'a>, Collection<'a>>,
    /// The path of a collection, and the name of one of its subresources.
    subresources: HashSet<(&'a str, &'a str)>,
}

#[derive(Clone, Copy)]
struct Collection<'a> {
    path: &'a str,
    plural: &'a str,
    namespaced: bool,
}

impl<'a> Routes<'a> {
    pub(super) fn add(&mut self, paths: Map<'a>) {
        for Member { key: path, value: operations } in paths {
            if let Some(subresource) = path.split_once("/{name}/") {
                self.subresources.insert(subresource);
                continue;
            }
            // Only a collection takes a POST, which leaves out watches and lists of all namespaces.
            let entry = operations.get("post").and_then(|post| post.get(GROUP_VERSION_KIND));
            let name = entry.and_then(|entry| KindName::read(entry.as_map()?).ok());
            if let (Some(name), Some((parent, plural))) = (name, path.rsplit_once('/')) {
                let namespaced = parent.ends_with("/{namespace}");
                self.collections.insert(name, Collection { path, plural, namespaced });
            }
        }
    }

    pub(super) fn describe(&self, kind: &mut Kind) {
        let name = KindName { group: kind.group(), version: kind.version(), kind: &kind.name };
        let Some(collection) = self.collections.get(&name) else { return };
        let has = |subresource| self.subresources.contains(&(collection.path, subresource));
        let facts = (collection.plural.to_owned().into(), collection.namespaced);
        (kind.status, kind.scale, (kind.plural, kind.namespaced)) =
            (has("status"), has("scale").then(Scale::default), facts);
    }
}
