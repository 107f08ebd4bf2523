//! Which manager of a live object is that of a deployed `*Patch` resource.
//!
//! The provider makes up a name for each resource, and keeps it only in the stack's state. So the
//! manager is known by what it owns.

use super::PatchResource;
use crate::document::hash::HashSet;
use crate::document::{Map, Node};
use crate::fieldmanager::ManagedFields;
use crate::kubectl;
use crate::operation::Operation;

impl<'a> PatchResource<'a> {
    /// Of Pulumi's managers, the one with the largest share of its fields in `body`, if that is at
    /// least half.
    pub(super) fn deployed_manager(self, live: Map<'a>, body: Map<'a>) -> Option<&'a str> {
        let arena = self.arena;
        let entries = ManagedFields::of(arena, live.into()).ok()?;
        let appliers = entries.iter().filter(|entry| entry.operation == Operation::Apply);
        let candidates = Vec::from_iter(appliers.map(|it| it.manager).filter(|it| is_made_up(it)));
        if candidates.is_empty() {
            return None;
        }
        let wanted = kubectl::owners(arena, self.created(body)?.into()).ok()?;
        let wanted: HashSet<_> = wanted.into_iter().map(|owner| owner.path).collect();
        let owners = kubectl::owners(arena, live.into()).ok()?;
        let is_body_whole = self.is_whole(body.into());
        let percent_wanted = |manager: &str| {
            let owned = owners.iter().filter(|owner| owner.manager == manager);
            let common = owned.clone().filter(|owner| wanted.contains(&owner.path)).count();
            100 * common / owned.count().max(1)
        };
        // The resource that created the object is another one, though it has such a name too.
        let is_creator = |manager: &str| {
            let manifest = kubectl::extract(arena, self.schema, live.into(), manager);
            !is_body_whole && manifest.is_ok_and(|manifest| self.is_whole(manifest))
        };
        let likely =
            candidates.into_iter().filter(|it| percent_wanted(it) >= 50 && !is_creator(it));
        likely.max_by_key(|manager| percent_wanted(manager))
    }

    /// Whether a server would create an object from this manifest alone.
    fn is_whole(self, manifest: Node<'a>) -> bool {
        kubectl::validate(self.arena, self.schema, None, manifest).is_ok_and(|it| it.is_empty())
    }
}

/// Such as `pulumi-kubernetes-1a2b3c4d`.
fn is_made_up(manager: &str) -> bool {
    let suffix = manager.strip_prefix("pulumi-kubernetes-").unwrap_or_default();
    !suffix.is_empty() && suffix.bytes().all(|byte| byte.is_ascii_hexdigit())
}
