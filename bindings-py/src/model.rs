//! What an official model's class says about its kind.
//!
//! Models built by hand, and the items of a list that a server returned, have no `apiVersion` and
//! `kind`, and fragments such as `V1PodSpec` never do.

use kubepatch::Schema;
use kubepatch::internal::{Arena, Node};
use pyo3::prelude::*;

use crate::package;

pub(crate) struct ModelClass {
    /// The group's first label, where the class name needs it to be unique. Otherwise empty.
    group: String,
    version: String,
    name: String,
}

impl ModelClass {
    /// `None` unless `value` is an official model.
    pub(crate) fn of(value: &Bound<'_, PyAny>) -> PyResult<Option<Self>> {
        let parts = package::definition_of(value)?;
        Ok(parts.map(|[group, version, name]| Self { group, version, name }))
    }

    /// The name for `kind=`, such as `v1.PodSpec`. `None` when the class name does not tell.
    pub(crate) fn definition(&self) -> Option<String> {
        let Self { group, version, name } = self;
        let dot = if group.is_empty() { "" } else { "." };
        (!name.is_empty()).then(|| format!("{group}{dot}{version}.{name}"))
    }

    /// `object` with the `apiVersion` and `kind` that it lacks, if this is a built-in kind.
    pub(crate) fn identify<'a>(&self, arena: &'a Arena, object: Node<'a>) -> Node<'a> {
        let Some(map) = object.as_map().filter(|_| !is_identified(object)) else { return object };
        let schema = Schema::builtin();
        let mut candidates = schema.api_versions(&self.name).filter(|api_version| {
            let (group, version) = api_version.split_once('/').unwrap_or(("core", api_version));
            version == self.version && group.starts_with(&self.group)
        });
        let (Some(api_version), None) = (candidates.next(), candidates.next()) else {
            return object;
        };
        let identity = [("apiVersion", api_version), ("kind", &self.name)]
            .into_iter()
            .filter(|(key, _)| map.get(key).is_none())
            .map(|(key, value)| (key, arena.str(value)).into());
        arena.map(identity.chain(map)).into()
    }
}

pub(crate) fn is_identified(object: Node<'_>) -> bool {
    object.get("apiVersion").is_some() && object.get("kind").is_some()
}
