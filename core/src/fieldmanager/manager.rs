//! How applies and updates move paths between managers (`merge.Updater`).

use super::compare::Changes;
use super::merge::merge_members;
use super::prune::prune;
use super::prune_versions::{VersionedSet, prune_across_versions};
use super::set::Branch;
use super::{
    Converter, EntryVersion, FieldSet, ManagedFields, ManagedFieldsEntry, Operation, PathElement,
    TypeRef, compare, to_field_set,
};
use crate::document::{Arena, Map};
use crate::error::Result;
use crate::schema::Shape;
use crate::sort::Sort;
use crate::time::Time;

const fn leaf(name: &'static str) -> Branch<'static> {
    Branch::leaf(PathElement::field(name))
}

/// The object's identity and the server's bookkeeping have no owner (`stripFields`). The names must
/// stay sorted.
static NEVER_OWNED: FieldSet<'static> = FieldSet::sorted(&[
    leaf("apiVersion"),
    leaf("kind"),
    Branch::new(
        PathElement::field("metadata"),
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
pub(crate) struct FieldManager<'a> {
    pub(crate) arena: &'a Arena,
    pub(crate) type_ref: TypeRef<'a>,
    pub(crate) manager: &'a str,
    pub(crate) api_version: &'a str,
    pub(crate) subresource: &'a str,
    pub(crate) now: Time,
    /// The reset fields: subtrees that this write neither owns nor takes from others, such as
    /// `status`.
    pub(crate) ignored: FieldSet<'a>,
    /// If false, `ignored` applies only to the entries that have this write's apiVersion.
    pub(crate) ignored_at_every_version: bool,
    pub(crate) converter: &'a dyn Converter<'a>,
}

/// An API version other than the writer's that some entry has, and that objects convert to.
#[derive(Clone, Copy)]
struct OtherVersion<'a> {
    api_version: &'a str,
    type_ref: TypeRef<'a>,
    live: Map<'a>,
}

/// What a forced apply does.
pub(crate) struct Applied<'a> {
    pub(crate) object: Map<'a>,
    pub(crate) is_changed: bool,
    /// The entries that lose paths to the applier, each with only those paths.
    pub(crate) conflicts: Vec<ManagedFieldsEntry<'a>>,
}

impl<'a> FieldManager<'a> {
    pub(crate) fn apply(
        &self,
        live: Map<'a>,
        manifest: Map<'a>,
        entries: &mut ManagedFields<'a>,
    ) -> Result<Applied<'a>> {
        let Self { arena, type_ref, .. } = *self;
        let applied = to_field_set(arena, type_ref, manifest)?;
        let claimed = applied.fields.without_subtrees(arena, self.ignored);
        let mut entry = self.entry(Operation::Apply);
        let place = entries.iter().position(|other| other.identity() == entry.identity());
        entry.fields = claimed.difference(arena, NEVER_OWNED);
        if let Some(previous) = place.map(|index| &entries[index]) {
            entry.fields = entry.fields.sharing(arena, previous.fields);
        }
        let versions = self.reconcile_with_schema(live, entries, entry.fields)?;
        let previous = place.map_or(self.entry(Operation::Apply), |index| entries.0.remove(index));

        let mut object = merge_members(arena, type_ref, live, manifest);
        // The first step is quick, as the two sets share all that they have in common.
        let dropped = previous.fields.difference(arena, entry.fields).difference(arena, claimed);
        // When `a: {b: 1}` becomes `a: {}`, pruning empties `a` too, though it has not been dropped.
        let at_risk = dropped.union(arena, previous.fields.along(arena, applied.bare_maps));
        if !versions.is_empty() && !previous.fields.is_empty() {
            let applier = ManagedFieldsEntry { fields: claimed, ..entry };
            object = self.prune_with_conversion(object, &versions, [previous, applier], entries)?;
        } else if !at_risk.is_empty() {
            let others =
                FieldSet::union_of(arena, &arena.collect(entries.iter().map(|entry| entry.fields)));
            let owned = others.union(arena, claimed);
            debug_assert!(
                applied.bare_maps.is_empty()
                    || prune(arena, type_ref, object, at_risk, owned)
                        == prune(arena, type_ref, object, previous.fields, owned)
            );
            object = prune(arena, type_ref, object, at_risk, owned);
        }

        let changes = compare(arena, type_ref, Some(live.into()), Some(object.into()));
        let conflicts = self.take_fields(changes, object, &versions, entries)?;
        let is_changed = !changes.changed.is_empty() || object != live;
        entry.time = if is_changed { Some(self.now) } else { previous.time };
        entries.0.extend(Some(entry).filter(|entry| !entry.fields.is_empty()));
        Ok(Applied { object, is_changed, conflicts })
    }

    pub(crate) fn update(
        &self,
        live: Map<'a>,
        object: Map<'a>,
        entries: &mut ManagedFields<'a>,
    ) -> Result<()> {
        let arena = self.arena;
        let versions = self.reconcile_with_schema(live, entries, FieldSet::EMPTY)?;
        let changes = compare(arena, self.type_ref, Some(live.into()), Some(object.into()));
        self.take_fields(changes, object, &versions, entries)?;
        let fields =
            changes.changed.without_subtrees(arena, self.ignored).difference(arena, NEVER_OWNED);
        if !fields.is_empty() {
            let entry = ManagedFieldsEntry {
                time: Some(self.now),
                fields,
                ..self.entry(Operation::Update)
            };
            match entries.find(entry.identity()) {
                Some(own) => {
                    *own = ManagedFieldsEntry { fields: own.fields.union(arena, fields), ..entry }
                }
                None => entries.0.push(entry),
            }
        }
        entries.cap_update_managers(arena);
        Ok(())
    }

    fn entry(&self, operation: Operation) -> ManagedFieldsEntry<'a> {
        let Self { manager, api_version, subresource, .. } = *self;
        ManagedFieldsEntry {
            manager,
            operation,
            api_version,
            subresource,
            time: None,
            fields: FieldSet::EMPTY,
        }
    }

    /// Prunes what `previous` owned. `applier` is the entry that replaces it.
    fn prune_with_conversion(
        &self,
        merged: Map<'a>,
        versions: &[OtherVersion<'a>],
        [previous, applier]: [ManagedFieldsEntry<'a>; 2],
        others: &ManagedFields<'a>,
    ) -> Result<Map<'a>> {
        let arena = self.arena;
        let versioned = |entry: &ManagedFieldsEntry<'a>| {
            let other = versions.iter().find(|other| other.api_version == entry.api_version);
            let (api_version, type_ref) =
                other.map_or((self.api_version, self.type_ref), |it| (it.api_version, it.type_ref));
            VersionedSet { api_version, type_ref, fields: entry.fields }
        };
        let mut sets = arena.collect(others.iter().chain([&applier]).map(versioned));
        sets.order_by_key(|set| set.api_version);
        let owned =
            arena.collect(sets.chunk_by(|a, b| a.api_version == b.api_version).map(|same| {
                let fields = arena.collect(same.iter().map(|set| set.fields));
                VersionedSet { fields: FieldSet::union_of(arena, &fields), ..same[0] }
            }));
        let merged = (merged, self.api_version);
        prune_across_versions(arena, self.converter, merged, versioned(&previous), &owned)
    }

    /// Takes changed and removed paths from every entry (`Updater.update`). `changes` lead to
    /// `object` at the writer's version. Returns the entries that lost changed paths, each with only
    /// those.
    fn take_fields(
        &self,
        changes: Changes<'a>,
        object: Map<'a>,
        versions: &[OtherVersion<'a>],
        entries: &mut ManagedFields<'a>,
    ) -> Result<Vec<ManagedFieldsEntry<'a>>> {
        let arena = self.arena;
        let heeded = |changes: Changes<'a>| Changes {
            changed: changes.changed.without_subtrees(arena, self.ignored),
            removed: changes.removed.without_subtrees(arena, self.ignored),
        };
        let elsewhere = |all| if self.ignored_at_every_version { heeded(all) } else { all };
        let is_used = |other: &&OtherVersion<'a>| {
            entries.iter().any(|entry| entry.api_version == other.api_version)
        };
        let mut converted = Vec::new();
        for other in versions.iter().filter(is_used) {
            let object = self.converter.convert(object, self.api_version, other.api_version)?;
            let changes =
                compare(arena, other.type_ref, Some(other.live.into()), Some(object.into()));
            converted.push((other.api_version, elsewhere(changes)));
        }
        let own = heeded(changes);
        let unconverted = if self.ignored_at_every_version { own } else { changes };
        let mut losers = Vec::new();
        for entry in entries.0.iter_mut() {
            let changes = match converted.iter().find(|other| other.0 == entry.api_version) {
                Some(&(_, changes)) => changes,
                None if entry.api_version == self.api_version => own,
                None => unconverted,
            };
            let taken = entry.fields.intersection(arena, changes.changed);
            if !taken.is_empty() {
                losers.push(ManagedFieldsEntry { fields: taken, ..*entry });
            }
            entry.fields = entry.fields.difference(arena, taken).difference(arena, changes.removed);
        }
        entries.0.retain(|entry| !entry.fields.is_empty());
        Ok(losers)
    }

    /// Brings entries up to date with a schema that changed after they were written, and empties
    /// those whose version is gone (`reconcileManagedFieldsWithSchemaChanges`). Returns the other
    /// versions that the write must be judged at, which are usually none. `fitting` is known to fit
    /// the schema, so the parts that an entry shares with it need no look.
    fn reconcile_with_schema(
        &self,
        live: Map<'a>,
        entries: &mut ManagedFields<'a>,
        fitting: FieldSet<'a>,
    ) -> Result<Vec<OtherVersion<'a>>> {
        let mut versions: Vec<OtherVersion<'a>> = Vec::new();
        for entry in entries.0.iter_mut() {
            let api_version = entry.api_version;
            if api_version == self.api_version {
                entry.fields = collapse_atomic(self.arena, self.type_ref, entry.fields, fitting);
                continue;
            }
            match self.converter.version(api_version)? {
                EntryVersion::Opaque => {}
                EntryVersion::Missing => entry.fields = FieldSet::EMPTY,
                EntryVersion::Convertible(type_ref) => {
                    if versions.iter().all(|other| other.api_version != api_version) {
                        let live = self.converter.convert(live, self.api_version, api_version)?;
                        versions.push(OtherVersion { api_version, type_ref, live });
                    }
                    entry.fields =
                        collapse_atomic(self.arena, type_ref, entry.fields, FieldSet::EMPTY);
                }
            }
        }
        Ok(versions)
    }
}

/// Whoever owned a part of what is now atomic owns the whole.
fn collapse_atomic<'a>(
    arena: &'a Arena,
    type_ref: TypeRef<'a>,
    set: FieldSet<'a>,
    fitting: FieldSet<'a>,
) -> FieldSet<'a> {
    if set.same(fitting) {
        return set;
    }
    set.edit(arena, |branch| {
        let below = if branch.children.is_empty() { None } else { type_ref.below(branch.element) };
        match below.map(|below| (below, below.shape)) {
            None | Some((_, Shape::Any { .. } | Shape::Scalar(_))) => {
                (branch.member, branch.children)
            }
            Some((below, _)) if below.is_granular_map() || below.associative_list().is_some() => {
                let fitting = fitting.below(branch.element);
                (branch.member, collapse_atomic(arena, below, branch.children, fitting))
            }
            Some(_) => (true, FieldSet::EMPTY),
        }
    })
}
