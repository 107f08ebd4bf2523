//! Who set each field, and `foreign-field-lost`.

use super::{Advice, Context};
use crate::apiserver::last_applied::LAST_APPLIED;
use crate::document::hash::{HashSet, KeyIndex};
use crate::document::{Arena, Node, Stacks, json};
use crate::fieldmanager::{Branch, FieldSet, ManagedFieldsEntry, PathElement};
use crate::operation::Operation;
use crate::path::Quoted;
use crate::preview::Via;
use crate::preview::cursor::{Sides, Step, is_filled};

/// The entries of the live object's `managedFields`, as the author of the write sees them.
#[derive(Default)]
pub(in crate::preview) struct Managers<'a> {
    entries: Vec<(ManagedFieldsEntry<'a>, Relation)>,
}

#[derive(Clone, Copy, PartialEq)]
enum Relation {
    /// The entry that this server-side apply replaces.
    PreviousApply,
    /// A client-side apply's entry, which `kubectl apply --server-side` takes over.
    Migrated,
    Own,
    Foreign,
}

impl<'a> Managers<'a> {
    /// With no `manager`, the writer is taken to be the manager that owns the most fields.
    pub(in crate::preview) fn of(
        entries: &[ManagedFieldsEntry<'a>],
        via: Via,
        manager: Option<&str>,
        subresource: &str,
    ) -> Self {
        let peers = || entries.iter().filter(|entry| entry.subresource == subresource);
        let largest = || peers().min_by_key(|entry| std::cmp::Reverse(size(entry.fields)));
        let manager = manager.or_else(|| Some(largest()?.manager));
        // kubectl's own entry is the one that owns the last-applied annotation, whatever its name.
        let is_kubectl = via == Via::ClientSide || manager == Some("kubectl");
        let relation = |entry: &ManagedFieldsEntry<'a>| {
            let is_named = Some(entry.manager) == manager;
            let annotations = below(entry.fields, &["metadata", "annotations"]);
            let wrote_annotation = annotations.get(PathElement::field(LAST_APPLIED)).is_some();
            let migrates = via == Via::KubectlServerSide && subresource.is_empty();
            if migrates && wrote_annotation && entry.operation == Operation::Update {
                return Relation::Migrated;
            }
            if is_named && entry.subresource == subresource {
                let replaced = via.is_server_side() && entry.operation == Operation::Apply;
                return if replaced { Relation::PreviousApply } else { Relation::Own };
            }
            let is_own = is_kubectl && wrote_annotation || is_named && entry.subresource.is_empty();
            if is_own { Relation::Own } else { Relation::Foreign }
        };
        Self { entries: entries.iter().map(|entry| (*entry, relation(entry))).collect() }
    }

    /// Whether the live object says who owns what.
    pub(in crate::preview) fn are_tracked(&self) -> bool {
        !self.entries.is_empty()
    }

    /// What the previous apply of this manager claimed below a chain of fields.
    pub(in crate::preview) fn previously_applied(&self, names: &[&str]) -> FieldSet<'a> {
        let previous = self.entries.iter().find(|entry| entry.1 == Relation::PreviousApply);
        previous.map_or(FieldSet::EMPTY, |(entry, _)| below(entry.fields, names))
    }

    pub(super) fn owners(&self) -> Owners<'a> {
        let owner = |&(entry, relation): &(ManagedFieldsEntry<'a>, _)| Owner {
            manager: entry.manager,
            relation,
            member: false,
            below: entry.fields,
        };
        Owners(self.entries.iter().map(owner).collect())
    }
}

fn below<'a>(fields: FieldSet<'a>, names: &[&str]) -> FieldSet<'a> {
    names.iter().fold(fields, |fields, name| fields.below(PathElement::field(name)))
}

fn size(fields: FieldSet<'_>) -> usize {
    fields.branches().iter().map(|branch| 1 + size(branch.children)).sum()
}

/// What one entry owns at one place.
#[derive(Clone, Copy)]
struct Owner<'a> {
    manager: &'a str,
    relation: Relation,
    /// It owns the place itself.
    member: bool,
    below: FieldSet<'a>,
}

/// The entries that own something at or below one place.
#[derive(Default)]
pub(super) struct Owners<'a>(Vec<Owner<'a>>);

/// The owners of each member or item of one place.
pub(super) struct OwnersBelow<'c, 'a> {
    owners: Vec<(&'c Owner<'a>, &'a Branch<'a>)>,
    elements: KeyIndex<PathElement<'a>>,
    by_element: Stacks<'a>,
}

impl<'a> Owners<'a> {
    pub(super) fn below(&self, arena: &'a Arena) -> OwnersBelow<'_, 'a> {
        let count = self.0.iter().map(|owner| owner.below.branches().len()).sum();
        let mut owners = Vec::with_capacity(count);
        let (mut elements, mut by_element) =
            (KeyIndex::with_capacity(count), Stacks::new(arena, count, count));
        for owner in self.0.iter().rev() {
            let branches = owner.below.branches();
            elements.insert_all(branches.iter().map(|branch| branch.element), |at, number| {
                by_element.push(number, owners.len());
                owners.push((owner, &branches[at]));
            });
        }
        OwnersBelow { owners, elements, by_element }
    }

    pub(super) fn were_applied_before(&self) -> bool {
        self.0.iter().any(|owner| owner.relation == Relation::PreviousApply)
    }

    pub(super) fn are_migrated(&self) -> bool {
        self.0.iter().any(|owner| owner.relation == Relation::Migrated)
    }

    /// An owner that keeps the place when the apply gives it up.
    pub(super) fn co_owner(&self) -> Option<&'a str> {
        self.owner(|relation| matches!(relation, Relation::Own | Relation::Foreign))
    }

    fn owner(&self, wanted: impl Fn(Relation) -> bool) -> Option<&'a str> {
        self.0
            .iter()
            .find(|owner| owner.member && wanted(owner.relation))
            .map(|owner| owner.manager)
    }
}

impl<'a> OwnersBelow<'_, 'a> {
    pub(super) fn take(&mut self, arena: &'a Arena, step: Step<'a>) -> Owners<'a> {
        let element = if self.owners.is_empty() { None } else { step.element(arena) };
        let Some(number) = element.and_then(|element| self.elements.find(&element)) else {
            return Owners::default();
        };
        let inner = |(owner, branch): (&Owner<'a>, &Branch<'a>)| Owner {
            member: branch.member,
            below: branch.children,
            ..*owner
        };
        Owners(self.by_element.drain(number).map(|at| inner(self.owners[at])).collect())
    }
}

/// The other writer that loses something here, by name if the object tells it.
pub(super) fn overwritten_manager(
    Context { write, cursor, owners, .. }: &Context<'_, '_>,
) -> Option<String> {
    let Sides { before, after, kubectl_only, .. } = cursor.values;
    let is_whole = cursor.is_atomic() || cursor.is_item() && after.is_none();
    if !is_whole || cursor.inside_atomic || !is_filled(before) || before == after {
        return None;
    }
    let (writer, explained) = if write.managers.are_tracked() {
        (Quoted(owners.owner(|relation| relation == Relation::Foreign)?).to_string(), None)
    } else {
        let root = cursor.ancestors().last()?.parent?;
        root.values.kubectl_only?;
        if !cursor.is_atomic() && kubectl_only.is_some() {
            return None;
        }
        ("another writer".to_owned(), kubectl_only)
    };
    let accounted: HashSet<_> = parts(after).into_iter().chain(parts(explained)).collect();
    parts(before).iter().any(|part| !accounted.contains(part)).then_some(writer)
}

/// The items or members of a value, or the value itself. Adding to a list loses none of them.
fn parts(node: Option<Node<'_>>) -> Vec<(&str, String)> {
    match node {
        None => Vec::new(),
        Some(Node::List(list)) => {
            list.iter().map(|item| ("", json::write_like_go(*item))).collect()
        }
        Some(Node::Map(map)) => map.iter().map(|m| (m.key, json::write_like_go(m.value))).collect(),
        Some(scalar) => vec![("", json::write_like_go(scalar))],
    }
}

pub(super) fn foreign_field_lost(context: &Context<'_, '_>) -> Option<Advice> {
    let writer = overwritten_manager(context)?;
    let Sides { after, body, .. } = context.cursor.values;
    let verb = if after.is_none() { "removes" } else { "overwrites" };
    let cure = match (context.write.via, body) {
        (via, Some(_)) if via.is_apply() => {
            "leave the field to that writer, or give it the live value in the manifest"
        }
        (Via::ClientSide, None) => {
            "kubectl deletes all of whatever leaves the manifest, so take it out of the annotation \
             first (`kubectl apply edit-last-applied`), or use server-side apply"
        }
        (via, None) if via.is_server_side() => {
            "keep the enclosing item in the manifest if it is still needed"
        }
        (Via::Update, _) => "start from the live object, or send a patch of only your fields",
        (_, Some(Node::List(_))) if context.cursor.is_atomic() => {
            "a patch replaces this list whole, so repeat the live items in it, or add and remove \
             single items with a JSON patch"
        }
        (_, Some(Node::Map(_))) if context.cursor.is_atomic() => {
            "one writer owns all of this object, so leave it out of the patch"
        }
        (_, Some(_)) => "leave the field out of the patch, or give it the live value",
        (Via::Merge, None) if is_in_a_given_list(context) => {
            "a merge patch replaces a list whole, so repeat the live items in it, or add and \
             remove single items with a JSON patch"
        }
        _ => "name only your own fields and keys in the patch",
    };
    Some(Advice::new(format!("this {verb} what {writer} set"), cure))
}

fn is_in_a_given_list(context: &Context<'_, '_>) -> bool {
    context.cursor.ancestors().any(|cursor| matches!(cursor.values.body, Some(Node::List(_))))
}
