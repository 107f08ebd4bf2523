//! Whether a kind that a schema lacks is a mistake, or may be a custom resource.

use super::{Kind, Schema};
use crate::document::group_of;
use crate::path::{Printable, Quoted};
use crate::spelling::{is_one_slip_from, nearest};

pub(crate) enum Absence {
    /// No cluster of this schema has it. `key` is the member at fault.
    Certain {
        key: &'static str,
        problem: String,
        cure: Option<String>,
    },
    MayBeCustom {
        problem: String,
        near_miss: Option<NearMiss>,
    },
}

/// A known name from which an unknown one is only a slip away.
pub(crate) struct NearMiss {
    /// `apiVersion` or `kind`.
    pub(crate) key: &'static str,
    pub(crate) known: String,
}

impl Schema {
    /// `None` if the schema has the kind.
    pub(crate) fn absence(&self, api_version: &str, name: &str) -> Option<Absence> {
        if self.find_kind(api_version, name).is_some() {
            return None;
        }
        if api_version.is_empty() || name.is_empty() {
            let key = if name.is_empty() { "kind" } else { "apiVersion" };
            let problem = "an object needs its apiVersion and kind".to_owned();
            return Some(Absence::Certain { key, problem, cure: None });
        }
        let group = group_of(api_version);
        let resources = self.0.base.kinds.iter().filter(|kind| !kind.plural.is_empty());
        let neighbours: Vec<_> = resources.filter(|kind| kind.group() == group).collect();
        let namesakes: Vec<_> = self.kinds_named(name).filter(|kind| kind.served).collect();
        // A custom group has a dot. A cluster's schema may be given in part, and so lack a group.
        let is_closed_group = neighbours.iter().any(|kind| !kind.custom)
            || !group.contains('.')
                && Self::shared_builtin().find_kind(api_version, name).is_none();
        let missing = format!("kind {} in {}", Quoted(name), Quoted(api_version));
        // A catalogue need not have every version.
        let is_defined = |kind: &&Kind| kind.group() == group && kind.catalogued.is_none();
        if !is_closed_group && !namesakes.iter().any(is_defined) {
            let near_miss =
                misspelt_group(api_version, &namesakes).or_else(|| self.misspelt_kind(group, name));
            let problem = format!("there is no schema for {missing}");
            return Some(Absence::MayBeCustom { problem, near_miss });
        }
        let (key, cure) = if namesakes.is_empty() {
            let similar = nearest(name, neighbours.iter().map(|kind| &*kind.name));
            ("kind", similar.map(|name| format!("did you mean {}?", Quoted(name))))
        } else {
            ("apiVersion", Some(format!("use {}", Printable(&versions(&namesakes)))))
        };
        Some(Absence::Certain { key, problem: format!("a server has no {missing}"), cure })
    }

    /// The kinds of one group are often much alike, as `TCPRoute` and `UDPRoute` are, so only one
    /// slip counts.
    fn misspelt_kind(&self, group: &str, name: &str) -> Option<NearMiss> {
        let is_near = |known: &&str| *known != name && is_one_slip_from(name, known);
        let mut kinds = Vec::from_iter(self.0.base.kinds.iter().filter(|it| it.group() == group));
        self.0.crds.collect_group(group, &mut kinds);
        let known = kinds.iter().map(|kind| &*kind.name).filter(is_near).min()?;
        Some(NearMiss { key: "kind", known: known.to_owned() })
    }
}

/// `namesakes` are the kinds of this name in other groups.
fn misspelt_group(api_version: &str, namesakes: &[&Kind]) -> Option<NearMiss> {
    let group = group_of(api_version);
    // Kubernetes' own projects try out a built-in kind's successor under `x-k8s.io`.
    if group.ends_with(".x-k8s.io") {
        return None;
    }
    let built_in = namesakes.iter().find(|kind| !kind.custom && group.ends_with(".k8s.io"));
    let elsewhere = namesakes.iter().filter(|kind| kind.group() != group);
    let similar = nearest(api_version, elsewhere.map(|kind| &*kind.api_version));
    let known = similar.or(built_in.map(|kind| &*kind.api_version))?;
    Some(NearMiss { key: "apiVersion", known: known.to_owned() })
}

fn versions(kinds: &[&Kind]) -> String {
    Vec::from_iter(kinds.iter().map(|kind| &*kind.api_version)).join(" or ")
}
