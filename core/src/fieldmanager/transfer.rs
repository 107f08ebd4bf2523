//! How applies and updates move paths between managers (`merge.Updater`).

use super::compare::Changes;
use super::merge::merge_members;
use super::prune::prune;
use super::set::Branch;
use super::{Element, Entries, Entry, FieldSet, Operation, Typed, claim, compare};
use crate::document::{Arena, Map};
use crate::error::Result;
use crate::schema::Shape;
use crate::time::Time;

const fn leaf(name: &'static str) -> Branch<'static> {
    Branch::leaf(Element::field(name))
}

/// The object's identity and the server's bookkeeping have no owner (`stripFields`). The names must
/// stay sorted.
static NEVER_OWNED: FieldSet<'static> = FieldSet::sorted(&[
    leaf("apiVersion"),
    leaf("kind"),
    Branch::new(
        Element::field("metadata"),
        true,
        FieldSet::sorted(&[
            leaf("clusterName"),
            leaf("creationTimestamp"),
            leaf("generation"),
            leaf("managedFields"),
            leaf("name"),
            leaf("namespace"),
            leaf("resourceVersion"),
            leaf("selfLink"),
            leaf("uid"),
        ]),
    ),
]);

/// Tracks ownership through one manager's write to one object.
#[derive(Clone, Copy)]
pub(crate) struct Writer<'a> {
    pub(crate) arena: &'a Arena,
    pub(crate) typed: Typed<'a>,
    pub(crate) manager: &'a str,
    pub(crate) api_version: &'a str,
    pub(crate) subresource: &'a str,
    pub(crate) now: Time,
    /// The reset fields: subtrees that this write neither owns nor takes from others, such as
    /// `status`.
    pub(crate) ignored: FieldSet<'a>,
    /// If false, `ignored` applies only to the entries that have this write's apiVersion.
    pub(crate) ignored_at_every_version: bool,
}

/// What a forced apply does.
pub(crate) struct Applied<'a> {
    pub(crate) object: Map<'a>,
    /// The entries that lose paths to the applier, each with only those paths.
    pub(crate) conflicts: Vec<Entry<'a>>,
}

impl<'a> Writer<'a> {
    pub(crate) fn apply(
        &self,
        live: Map<'a>,
        manifest: Map<'a>,
        entries: &mut Entries<'a>,
    ) -> Result<Applied<'a>> {
        let Self { arena, typed, .. } = *self;
        let claim = claim(arena, typed, manifest)?;
        let claimed = claim.fields.without_subtrees(arena, self.ignored);
        self.reconcile_with_schema(entries);
        let mut entry = self.entry(Operation::Apply);
        let previous = entries.iter().position(|other| other.identity() == entry.identity());
        let previous = previous.map_or(entry, |index| entries.0.remove(index));

        let mut object = merge_members(arena, typed, live, manifest);
        // Usually only the paths that the manifest has dropped can be pruned. But when `a: {b: 1}`
        // becomes `a: {}`, pruning empties `a` too, so then all earlier paths are looked at.
        let at_risk = if claim.has_bare_map {
            previous.fields
        } else {
            previous.fields.difference(arena, claimed)
        };
        if !at_risk.is_empty() {
            let others =
                FieldSet::union_of(arena, &arena.collect(entries.iter().map(|entry| entry.fields)));
            object = prune(arena, typed, object, at_risk, others.union(arena, claimed));
        }

        let changes = compare(arena, typed, Some(live.into()), Some(object.into()));
        let conflicts = self.take_fields(changes, entries);
        entry.time = if object == live { previous.time } else { Some(self.now) };
        entry.fields = claimed.difference(arena, NEVER_OWNED);
        entries.0.extend(Some(entry).filter(|entry| !entry.fields.is_empty()));
        Ok(Applied { object, conflicts })
    }

    pub(crate) fn update(&self, live: Map<'a>, object: Map<'a>, entries: &mut Entries<'a>) {
        let arena = self.arena;
        self.reconcile_with_schema(entries);
        let changes = compare(arena, self.typed, Some(live.into()), Some(object.into()));
        self.take_fields(changes, entries);
        let fields =
            changes.changed.without_subtrees(arena, self.ignored).difference(arena, NEVER_OWNED);
        if !fields.is_empty() {
            let entry = Entry { time: Some(self.now), fields, ..self.entry(Operation::Update) };
            match entries.find(entry.identity()) {
                Some(own) => *own = Entry { fields: own.fields.union(arena, fields), ..entry },
                None => entries.0.push(entry),
            }
        }
        entries.cap_update_managers(arena);
    }

    fn entry(&self, operation: Operation) -> Entry<'a> {
        let Self { manager, api_version, subresource, .. } = *self;
        Entry { manager, operation, api_version, subresource, time: None, fields: FieldSet::EMPTY }
    }

    /// Takes changed and removed paths from every entry (`Updater.update`). Returns the entries
    /// that lost changed paths, each with only those.
    fn take_fields(&self, changes: Changes<'a>, entries: &mut Entries<'a>) -> Vec<Entry<'a>> {
        let arena = self.arena;
        let heeded = Changes {
            changed: changes.changed.without_subtrees(arena, self.ignored),
            removed: changes.removed.without_subtrees(arena, self.ignored),
        };
        let mut losers = Vec::new();
        for entry in entries.0.iter_mut() {
            let ignores = self.ignored_at_every_version || entry.api_version == self.api_version;
            let changes = if ignores { heeded } else { changes };
            let taken = entry.fields.intersection(arena, changes.changed);
            if !taken.is_empty() {
                losers.push(Entry { fields: taken, ..*entry });
            }
            entry.fields = entry.fields.difference(arena, taken).difference(arena, changes.removed);
        }
        entries.0.retain(|entry| !entry.fields.is_empty());
        losers
    }

    /// Brings entries up to date with a schema that changed after they were written
    /// (`reconcileManagedFieldsWithSchemaChanges`).
    fn reconcile_with_schema(&self, entries: &mut Entries<'a>) {
        for entry in entries.0.iter_mut().filter(|entry| entry.api_version == self.api_version) {
            entry.fields = collapse_atomic(self.arena, self.typed, entry.fields);
        }
    }
}

/// Whoever owned a part of what is now atomic owns the whole.
fn collapse_atomic<'a>(arena: &'a Arena, typed: Typed<'a>, set: FieldSet<'a>) -> FieldSet<'a> {
    set.edit(arena, |branch| {
        let below = if branch.children.is_empty() { None } else { typed.below(branch.element) };
        match below.map(|below| (below, below.shape)) {
            None | Some((_, Shape::Any { .. } | Shape::Scalar(_))) => {
                (branch.member, branch.children)
            }
            Some((below, _)) if below.is_granular_map() || below.associative_list().is_some() => {
                (branch.member, collapse_atomic(arena, below, branch.children))
            }
            Some(_) => (true, FieldSet::EMPTY),
        }
    })
}
