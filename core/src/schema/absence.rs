//! Whether a kind that a schema lacks is a mistake, or may be a custom resource.

use super::{Kind, Schema, kind};
use crate::path::{Printable, Quoted};
use crate::spelling::nearest;

pub(crate) enum Absence {
    /// No cluster of this schema has it: the member at fault, and why.
    Certain(&'static str, String),
    MayBeCustom(String),
}

impl Schema {
    /// `None` if the schema has the kind.
    pub(crate) fn absence(&self, api_version: &str, name: &str) -> Option<Absence> {
        if self.find_kind(api_version, name).is_some() {
            return None;
        }
        if api_version.is_empty() || name.is_empty() {
            let key = if name.is_empty() { "kind" } else { "apiVersion" };
            return Some(Absence::Certain(key, "an object needs its apiVersion and kind".into()));
        }
        let group = kind::group_of(api_version);
        let resources = self.0.base.kinds.iter().filter(|kind| !kind.plural.is_empty());
        let neighbours: Vec<_> = resources.filter(|kind| kind.group() == group).collect();
        let namesakes: Vec<_> = self.kinds_named(name).filter(|kind| kind.served).collect();
        // A custom group has a dot. A cluster's schema may be given in part, and so lack a group.
        let is_closed_group = neighbours.iter().any(|kind| !kind.custom)
            || !group.contains('.')
                && Self::shared_builtin().find_kind(api_version, name).is_none();
        let missing = format!("kind {} in {}", Quoted(name), Quoted(api_version));
        if !is_closed_group && !namesakes.iter().any(|kind| kind.group() == group) {
            let similar = nearest(api_version, namesakes.iter().map(|kind| &*kind.api_version));
            let guess = similar.map(|known| format!(" (did you mean {}?)", Quoted(known)));
            let problem = format!("there is no schema for {missing}{}", guess.unwrap_or_default());
            return Some(Absence::MayBeCustom(problem));
        }
        let (key, cure) = if namesakes.is_empty() {
            let similar = nearest(name, neighbours.iter().map(|kind| &*kind.name));
            ("kind", similar.map(|name| format!("; did you mean {}?", Quoted(name))))
        } else {
            ("apiVersion", Some(format!("; use {}", Printable(&versions(&namesakes)))))
        };
        Some(Absence::Certain(
            key,
            format!("a server has no {missing}{}", cure.unwrap_or_default()),
        ))
    }
}

fn versions(kinds: &[&Kind]) -> String {
    Vec::from_iter(kinds.iter().map(|kind| &*kind.api_version)).join(" or ")
}
