//! Hands the fields of client-side managers to a server-side one
//! (`csaupgrade.UpgradeManagedFields`).

use super::{EntryIdentity, FieldSet, ManagedFields, ManagedFieldsEntry, Operation, TypeRef};
use crate::document::Arena;

/// Folds the Update entries of `from` into the Apply entry of `to`, and tells whether there were
/// any. `type_ref` is the object's type at `api_version`, if the schema has it. `convert` gives an
/// entry's paths at another version, if it can.
pub(crate) fn migrate<'a>(
    arena: &'a Arena,
    (type_ref, api_version): (Option<TypeRef<'a>>, &str),
    entries: &mut ManagedFields<'a>,
    from: &[&str],
    to: &'a str,
    convert: impl Fn(&ManagedFieldsEntry<'a>, &str) -> Option<FieldSet<'a>>,
) -> bool {
    let is_source = |entry: &ManagedFieldsEntry<'a>| {
        entry.operation == Operation::Update
            && entry.subresource.is_empty()
            && from.contains(&entry.manager)
    };
    // Paths that cannot be converted move between versions only if they need no conversion.
    let is_portable = |entry: &ManagedFieldsEntry<'a>| {
        entry.api_version == api_version
            || type_ref.is_some_and(|type_ref| fits(type_ref, entry.fields))
    };
    let applier =
        entries.iter().position(|entry| entry.identity() == EntryIdentity::of_applier(to, ""));
    let first_source = || {
        let current =
            entries.iter().position(|entry| is_source(entry) && entry.api_version == api_version);
        current.or_else(|| entries.iter().position(is_source))
    };
    let Some(index) = applier.or_else(first_source) else { return false };
    let target = ManagedFieldsEntry { manager: to, operation: Operation::Apply, ..entries[index] };
    entries.0[index] = target;

    for entry in entries.0.iter_mut().filter(|entry| entry.api_version != target.api_version) {
        if is_source(entry)
            && let Some(fields) = convert(entry, target.api_version)
        {
            *entry = ManagedFieldsEntry { api_version: target.api_version, fields, ..*entry };
        }
    }
    let target_is_portable = is_portable(&target);
    let moves = |entry: &ManagedFieldsEntry<'a>| {
        is_source(entry)
            && (entry.api_version == target.api_version
                || (target_is_portable && is_portable(entry)))
    };
    let moved =
        arena.collect(entries.iter().filter(|entry| moves(entry)).map(|entry| entry.fields));
    entries.0[index].fields = target.fields.union(arena, FieldSet::union_of(arena, &moved));
    entries.0.retain(|entry| !moves(entry));
    applier.is_none() || !moved.is_empty()
}

/// Whether the type has a place for every path of the set.
pub(crate) fn fits<'a>(type_ref: TypeRef<'a>, set: FieldSet<'a>) -> bool {
    let fits_below = |branch: &super::set::Branch<'a>| {
        type_ref.below(branch.element).is_some_and(|below| fits(below, branch.children))
    };
    set.branches().iter().all(fits_below)
}
