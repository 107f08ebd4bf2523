//! Storing: whether a prepared object is written, and with which `managedFields`.

use super::kinds::strategy::SubresourcesRecordNoOwner;
use super::prepare::Prepared;
use super::{Effect, Endpoint, Outcome, Proposal, ReadLive, Request, Verb, set};
use crate::document::{Decoded, Map, Member, Node};
use crate::fieldmanager::{EntryIdentity, MANAGED_FIELDS, ManagedFields};
use crate::sort::Sort;
use crate::time::Time;
use crate::validation::Findings;

impl<'a> Endpoint<'a> {
    pub(super) fn store(
        &self,
        proposal: Proposal<'a>,
        prepared: Prepared<'a>,
        findings: Findings,
    ) -> Outcome<'a> {
        let arena = self.request.arena;
        let Proposal { undecoded, mut entries, before, conflicts, .. } = proposal;
        let object = self.versions().through_storage(self.live, prepared.object);
        let applier = EntryIdentity::of_applier(self.request.manager, self.request.subresource);
        let applied = entries.find(applier).map(|entry| entry.fields).unwrap_or_default();
        if self.special_subresource().is_some() && self.strategy.has(SubresourcesRecordNoOwner) {
            entries = before.clone();
        }
        entries.sort();
        let only_times_differ = entries.equal_but_for_times(&before)
            && self.live.is_some_and(|live| self.is_unchanged(live, object));
        // The server puts the old times back, unless it saw a change that storage then drops.
        if only_times_differ && !prepared.has_unstored_change && !self.has_blank_metadata(undecoded)
        {
            entries = before.clone();
        }
        let effect = match self.live {
            None => Effect::Created,
            Some(live) if is_finalized(live, object) => Effect::Deleted,
            Some(live) if has_repeated_entries(live, &before) => Effect::Updated,
            _ if only_times_differ && times(&entries) == times(&before) => Effect::Unchanged,
            _ => Effect::Updated,
        };
        // What is deleted is answered as it came, and never goes through storage.
        let object =
            if effect == Effect::Deleted && self.kind.custom { prepared.object } else { object };
        let encoded = (!entries.is_empty()).then(|| entries.encode(arena).into());
        let object = set(arena, object, &MANAGED_FIELDS, encoded);
        let live = self.live.zip(self.form.decoded_live.get());
        let live =
            live.map(|(given, decoded)| ReadLive { given, decoded, entries: before.0.leak() });
        Outcome { effect, object, live, applied, conflicts, findings }
    }

    fn is_unchanged(&self, live: Map<'a>, object: Map<'a>) -> bool {
        let metadata = |object: Map<'a>| {
            object
                .get_map("metadata")
                .map(|metadata| metadata.without(self.request.arena, MANAGED_FIELDS[1]))
        };
        metadata(live) == metadata(object) && self.same_members(live, object, |_| false)
    }

    /// Only storage drops the nulls and empty values from the metadata of an applied custom resource.
    fn has_blank_metadata(&self, undecoded: Map<'a>) -> bool {
        let Request { verb, subresource, .. } = self.request;
        let is_blank = |Member { key, value }: Member<'_>| match value {
            _ if ["creationTimestamp", "generation", "managedFields", "namespace", "uid"]
                .contains(&key) =>
            {
                false
            }
            Node::Map(map) => map.is_empty() || holds_null(value),
            Node::List(list) => list.is_empty() || holds_null(value),
            _ => matches!(value, Node::Null | Node::Str("")),
        };
        let metadata = || undecoded.get_map("metadata").unwrap_or(Map::EMPTY);
        self.kind.custom
            && verb == Verb::Apply
            && subresource.is_empty()
            && metadata().into_iter().any(is_blank)
    }
}

fn times(entries: &ManagedFields<'_>) -> Vec<Option<Time>> {
    let mut times: Vec<_> = entries.iter().map(|entry| entry.time).collect();
    times.order();
    times
}

/// A write to `scale` can leave two entries with one identity, and the next write drops the first.
fn has_repeated_entries(live: Map<'_>, distinct: &ManagedFields<'_>) -> bool {
    let listed = live.get_at(&MANAGED_FIELDS).and_then(Node::as_list);
    listed.is_some_and(|listed| listed.len() > distinct.len())
        && ManagedFields::listed(live.into()).is_ok()
}

/// `ShouldDeleteDuringUpdate`: the object was waiting only for finalizers, and has none left.
fn is_finalized(live: Map<'_>, object: Map<'_>) -> bool {
    let old = live.part(&["metadata"]);
    let is_held = |keys| !object.part(keys).items("finalizers").is_empty();
    let is_namespace = (object.text("apiVersion"), object.text("kind")) == ("v1", "Namespace");
    old.get("deletionTimestamp").is_some()
        && old.number("deletionGracePeriodSeconds") == 0
        && !(is_held(&["metadata"]) || (is_namespace && is_held(&["spec"])))
}

pub(super) fn holds_null(node: Node<'_>) -> bool {
    match node {
        Node::Map(map) => map.iter().any(|member| holds_null(member.value)),
        Node::List(list) => list.into_iter().any(holds_null),
        _ => node.is_null(),
    }
}
