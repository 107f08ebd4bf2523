//! A Helm release, and the marks that it leaves on its objects.

use super::{Before, CheckOptions, Deploy};
use crate::document::{Arena, Decoded, Map};
use crate::error::{Error, ErrorKind, Result};

pub(super) const MANAGER: &str = "helm";
pub(super) const HOOK: &str = "helm.sh/hook";
const MANAGED_BY: &[&str] = &["metadata", "labels", "app.kubernetes.io/managed-by"];
const NAME: &[&str] = &["metadata", "annotations", "meta.helm.sh/release-name"];
const NAMESPACE: &[&str] = &["metadata", "annotations", "meta.helm.sh/release-namespace"];

#[derive(Clone, Copy)]
pub(super) struct Release<'a> {
    name: &'a str,
    namespace: &'a str,
    /// The deploy is an upgrade, and not an install.
    pub(super) is_installed: bool,
}

impl<'a> Release<'a> {
    pub(super) fn of(deploy: &Deploy<'a>, options: &CheckOptions<'a>) -> Result<Option<Self>> {
        let Some(name) = options.helm else { return Ok(None) };
        let mut earlier = deploy.earlier.iter().map(|object| object.map);
        let is_named = |live: &Map<'_>| {
            live.get_at(NAME) == Some(name.into())
                && options.namespace.is_none_or(|it| live.get_at(NAMESPACE) == Some(it.into()))
        };
        let (member, is_installed) = match deploy.before {
            Before::Live => {
                let member = earlier.find(is_named);
                (member, member.is_some() || !deploy.released.is_empty())
            }
            Before::Base | Before::Unknown => (None, !deploy.earlier.is_empty()),
        };
        if member.is_some() && deploy.released.is_empty() && !options.server_side {
            let problem = "Helm 3 patches from the release's current manifest, which is not given";
            let error = Error::new(ErrorKind::InvalidValue, problem);
            return Err(error.with_cure("give the output of `helm get manifest` as the base"));
        }
        let recorded = member.and_then(|live| live.get_at(NAMESPACE)?.as_str());
        let namespace = options.namespace.or(recorded).unwrap_or("default");
        Ok(Some(Self { name, namespace, is_installed }))
    }

    fn marks(self) -> [(&'static [&'static str], &'a str); 3] {
        [(MANAGED_BY, "Helm"), (NAME, self.name), (NAMESPACE, self.namespace)]
    }

    /// The manifest as Helm sends it. A hook is no part of the release.
    pub(super) fn marked(self, arena: &'a Arena, manifest: Map<'a>) -> Map<'a> {
        if is_hook(manifest) || manifest.get_map("metadata").is_none() {
            return manifest;
        }
        self.marks().into_iter().fold(manifest, |map, (keys, text)| map.with_at(arena, keys, text))
    }

    pub(super) fn owns(self, live: Map<'_>) -> bool {
        self.marks().into_iter().all(|(keys, text)| live.get_at(keys) == Some(text.into()))
    }
}

pub(super) fn is_hook(object: Map<'_>) -> bool {
    object.get_at(&["metadata", "annotations", HOOK]).is_some()
}

/// Whether Helm leaves an object in the cluster when the chart drops it.
pub(super) fn is_kept(object: Map<'_>) -> bool {
    let policy = object.part(&["metadata", "annotations"]).text("helm.sh/resource-policy");
    is_hook(object) || policy == "keep"
}
