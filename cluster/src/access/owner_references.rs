//! The plugin OwnerReferencesPermissionEnforcement, which is off by default and on in OpenShift.
//!
//! An owner reference can get an object deleted, or hold up the deletion of its owner. So whoever
//! writes one needs the permission to do that directly.

use kubepatch::internal::server::{Decoded, User};
use kubepatch::internal::{Arena, Map, Node};

use super::rules::Question;
use crate::registry::Target;
use crate::state::State;
use crate::status::{self, Result, Status};
use crate::store::Stored;

impl State {
    /// `live` is the object that the write replaces. Operators match on the words of the refusals.
    pub(crate) fn check_owner_references(
        &self,
        user: &User,
        target: Target<'_>,
        object: Map<'_>,
        live: Option<&Stored>,
    ) -> Result<()> {
        let permissions = self.permissions(user);
        if !self.enforces_owner_permissions || permissions.are_unlimited() {
            return Ok(());
        }
        let Target { served, namespace, subresource, .. } = target;
        let resource = &served.resource;
        let metadata = object.part(&["metadata"]);
        let name = metadata.text("name");
        let refusal = |why: &str| Status::forbidden(status::details(resource, name), why);

        let arena = &Arena::new();
        let old = live.map_or(Map::EMPTY, |live| live.object(arena).part(&["metadata"]));
        let deletion = Question {
            verb: "delete",
            path: None,
            group: resource.group(),
            resource: &resource.plural,
            subresource,
            namespace,
            name,
        };
        let is_changed = metadata.items("ownerReferences") != old.items("ownerReferences");
        if live.is_some() && is_changed && !permissions.answer(&deletion).allowed {
            return Err(refusal("cannot set an ownerRef on a resource you can't delete"));
        }

        let blocked = |uid: &str| blocking(old).any(|reference| reference.text("uid") == uid);
        let mut newly_blocking = blocking(metadata).filter(|it| !blocked(it.text("uid")));
        newly_blocking
            .try_for_each(|reference| self.check_finalizes(user, reference, namespace))
            .map_err(|why| refusal(&format!("cannot set blockOwnerDeletion {why}")))
    }

    fn check_finalizes(
        &self,
        user: &User,
        reference: Map<'_>,
        namespace: &str,
    ) -> std::result::Result<(), String> {
        let api_version = reference.text("apiVersion");
        let kind = reference.text("kind");
        let owner = self.registry.find_kind(api_version, kind).map(|served| &served.resource);
        // Only who may finalize everything can name a kind that is not served.
        let question = Question {
            verb: "update",
            path: None,
            group: owner.map_or("*", |owner| owner.group()),
            resource: owner.map_or("*", |owner| &owner.plural),
            subresource: "finalizers",
            namespace: if owner.is_some_and(|owner| owner.namespaced) { namespace } else { "" },
            name: reference.text("name"),
        };
        match owner {
            _ if self.permissions(user).answer(&question).allowed => Ok(()),
            Some(_) => {
                Err("if an ownerReference refers to a resource you can't set finalizers on".into())
            }
            None => Err(format!("for the kind {kind:?} of {api_version:?}, which is not served")),
        }
    }
}

fn blocking(metadata: Map<'_>) -> impl Iterator<Item = Map<'_>> {
    let blocks =
        |reference: &Map<'_>| reference.get("blockOwnerDeletion") == Some(Node::Bool(true));
    metadata.objects("ownerReferences").filter(blocks)
}
