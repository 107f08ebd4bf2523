//! What a server knows about a kind besides its type.

use std::sync::Arc;

use super::{Constraints, Name, TypeId};
use crate::document::group_of;

/// One version of a kind.
#[derive(Clone, Debug)]
pub(crate) struct Kind {
    pub(crate) api_version: Name,
    /// As in an object's `kind`.
    pub(crate) name: Name,
    pub(crate) ty: TypeId,
    /// A custom resource, for which a server refuses strategic patches.
    pub(crate) custom: bool,
    /// The resource's name in URLs and messages. Empty for a list, a `Scale` and the like.
    pub(crate) plural: Name,
    pub(crate) namespaced: bool,
    /// It has the `status` subresource.
    pub(crate) status: bool,
    pub(crate) scale: Option<Scale>,
    /// False for a version that its CustomResourceDefinition keeps but does not serve, and for a
    /// built-in one that only an earlier release has.
    pub(crate) served: bool,
    /// What validation needs of a custom resource's schema.
    pub(crate) constraints: Option<Arc<Constraints>>,
    /// Its CustomResourceDefinition stores objects at this version.
    pub(crate) storage: bool,
    pub(crate) conversion: Conversion,
    /// The warning for a version that its CustomResourceDefinition has deprecated.
    pub(super) deprecation: Option<Name>,
    /// For a kind from a catalogue, the type with only the fields that it lists. `ty` keeps all.
    pub(crate) catalogued: Option<TypeId>,
}

/// A CustomResourceDefinition's `spec.conversion.strategy`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Conversion {
    /// Only the `apiVersion` changes.
    None,
    Webhook,
    /// The kind does not come from a CustomResourceDefinition, and OpenAPI does not say.
    Unknown,
}

/// Where the `scale` subresource finds its numbers in the parent, as chains of keys.
#[derive(Clone, Debug)]
pub(crate) struct Scale {
    pub(crate) spec_replicas: Box<[Name]>,
    pub(crate) status_replicas: Box<[Name]>,
    /// Empty unless a CustomResourceDefinition gives it.
    pub(crate) label_selector: Box<[Name]>,
}

impl Default for Scale {
    fn default() -> Self {
        Self {
            spec_replicas: ["spec".into(), "replicas".into()].into(),
            status_replicas: ["status".into(), "replicas".into()].into(),
            label_selector: Box::default(),
        }
    }
}

impl Kind {
    pub(super) fn new(api_version: Name, name: Name, ty: TypeId) -> Self {
        Self {
            api_version,
            name,
            ty,
            custom: false,
            plural: Name::default(),
            namespaced: false,
            status: false,
            scale: None,
            deprecation: None,
            served: true,
            storage: false,
            conversion: Conversion::Unknown,
            constraints: None,
            catalogued: None,
        }
    }

    /// Empty for the core group.
    pub(crate) fn group(&self) -> &str {
        group_of(&self.api_version)
    }

    /// A custom resource, or a built-in kind at a version that is neither alpha nor beta.
    pub(crate) fn is_stable(&self) -> bool {
        self.custom || !(self.version().contains("alpha") || self.version().contains("beta"))
    }

    pub(crate) fn version(&self) -> &str {
        self.api_version.rsplit('/').next().unwrap_or_default()
    }

    /// The order of a schema's kinds. The versions of one kind are neighbours, and most comparisons
    /// end at the length or the first letter.
    pub(super) fn key(&self) -> (usize, Option<u8>, &str, &str) {
        (self.name.len(), self.name.bytes().next(), &self.name, &self.api_version)
    }
}

/// The name that a server's OpenAPI gives a custom resource, such as `com.example.v1.Widget`.
pub(super) fn custom_definition_name(group: &str, version: &str, kind: &str) -> String {
    group.rsplit('.').chain([version, kind]).collect::<Vec<_>>().join(".")
}
