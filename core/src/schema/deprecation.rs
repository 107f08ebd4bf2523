//! The warning with which a server answers every request to a deprecated API version.

use std::cmp::Reverse;

use super::{Kind, Schema};
use crate::document::{Decoded, Map, Node};
use crate::release::Api;

impl Schema {
    /// The words are the server's, since tools look for them before an upgrade.
    pub(crate) fn deprecation(&self, kind: &Kind) -> Option<String> {
        let Kind { api_version, name, .. } = kind;
        if kind.custom {
            return kind.deprecation.as_ref().map(ToString::to_string);
        }
        if *name == "Endpoints" && self.release().minor() >= 33 {
            return Some(
                "v1 Endpoints is deprecated in v1.33+; use discovery.k8s.io/v1 EndpointSlice"
                    .into(),
            );
        }
        if kind.is_stable() {
            return None;
        }
        let api = Api::find(api_version, name)?;
        let since = api.deprecated_since().filter(|&since| since <= self.release().minor())?;
        let mut warning = format!(
            "{api_version} {name} is deprecated in v1.{since}+, unavailable in v1.{}+",
            api.unavailable_from()?
        );
        if let Some(replacement) = api.replacement() {
            warning += &format!("; use {replacement} {name}");
        }
        Some(warning)
    }
}

/// The warning for one of the versions in a CustomResourceDefinition's `spec`, if it is deprecated.
pub(super) fn of_version(spec: Map<'_>, version: Map<'_>) -> Option<String> {
    let is = |version: Map<'_>, key| version.get(key) == Some(Node::Bool(true));
    if !is(version, "deprecated") {
        return None;
    }
    if let Some(own) = version.get_str("deprecationWarning") {
        return Some(own.to_owned());
    }
    let group = spec.text("group");
    let kind = spec.part(&["names"]).text("kind");
    let name = version.text("name");
    let rank = |&name: &_| (version_priority(name), Reverse(name));
    let usable = spec.objects("versions").filter(|&it| is(it, "served") && !is(it, "deprecated"));
    let later =
        usable.map(|it| it.text("name")).max_by_key(rank).filter(|best| rank(best) > rank(&name));
    let advice = later.map(|later| format!("; use {group}/{later} {kind}")).unwrap_or_default();
    Some(format!("{group}/{name} {kind} is deprecated{advice}"))
}

/// Orders API versions: stable ones above betas, and those above alphas. Any other name is lowest.
pub(crate) fn version_priority(version: &str) -> Option<impl Ord + use<>> {
    let version = version.strip_prefix('v')?;
    let (stability, (major, minor)) =
        match (version.split_once("beta"), version.split_once("alpha")) {
            (Some(numbers), _) => (1, numbers),
            (_, Some(numbers)) => (0, numbers),
            _ => (2, (version, "0")),
        };
    Some((stability, major.parse::<u32>().ok()?, minor.parse::<u32>().ok()?))
}
