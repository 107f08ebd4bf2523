//! How a server that stores objects treats single built-in resources.

use super::catalog::Entry;
use super::{DeleteOptions, Resource, qualified};
use crate::apiserver::prepare::TEMPLATE_GENERATION;
use crate::document::{Arena, Decoded, Map};

impl Resource {
    /// As in `deployments.apps`.
    pub fn qualified_name(&self) -> String {
        qualified(&self.plural, self.group())
    }

    /// The name under which its objects are stored. Its versions share it, and so do both groups' Events.
    pub fn collection(&self) -> String {
        if self.is_builtin("Event") { self.plural.clone() } else { self.qualified_name() }
    }

    /// Its short names, categories and selectable fields, if it is built in.
    pub fn catalog_entry(&self) -> Entry {
        Entry::find(&self.qualified_name())
    }

    /// Whether a server stores it. A review, say, is only a question.
    pub fn is_stored(&self) -> bool {
        let is_review = matches!(self.group(), "authentication.k8s.io" | "authorization.k8s.io");
        !(is_review || self.is_builtin("Binding") || self.is_builtin("ComponentStatus"))
    }

    /// Namespaces cannot be deleted all at once.
    pub fn has_delete_collection(&self) -> bool {
        !self.is_builtin("Namespace")
    }

    /// A server stores a new claim without its phase, so even a write that changes nothing is stored.
    pub fn first_update_is_stored(&self) -> bool {
        self.is_builtin("PersistentVolumeClaim")
    }

    /// The `Warning` header of a deletion, which is sent even if nothing is found.
    pub fn deletion_warning(&self, options: &DeleteOptions) -> Option<&'static str> {
        let warning = "child pods are preserved by default when jobs are deleted; \
            set propagationPolicy=Background to remove them \
            or set propagationPolicy=Orphan to suppress this warning";
        (self.is_builtin("Job") && options.propagation.is_none()).then_some(warning)
    }

    /// The `metadata` of an object, for a client that asks for nothing else.
    pub fn metadata_alone<'a>(&self, arena: &'a Arena, object: Map<'a>) -> Map<'a> {
        let metadata = object.part(&["metadata"]);
        if !self.is_builtin("DaemonSet") {
            return metadata;
        }
        // A server makes this annotation only when it converts a whole DaemonSet.
        let [.., annotation] = TEMPLATE_GENERATION;
        let others = metadata.part(&["annotations"]).without(arena, annotation);
        metadata.set(arena, "annotations", (!others.is_empty()).then_some(others.into()))
    }

    fn is_builtin(&self, kind: &str) -> bool {
        !self.custom && self.kind == kind
    }
}
