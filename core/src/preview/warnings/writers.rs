//! Who set each field, and `foreign-field-lost`.

use super::Site;
use crate::apiserver::last_applied::LAST_APPLIED;
use crate::document::hash::{HashSet, KeyIndex};
use crate::document::{Arena, Node, Stacks, json};
use crate::fieldmanager::{Branch, FieldSet, ManagedFields, ManagedFieldsEntry, PathElement};
use crate::operation::Operation;
use crate::path::Quoted;
use crate::preview::Via;
use crate::preview::spot::{Step, Versions, is_filled};

/// The entries of the live object's `managedFields`, as the author of the write sees them.
#[derive(Default)]
pub(in crate::preview) struct Writers<'a> {
    entries: Vec<(ManagedFieldsEntry<'a>, Relation)>,
}

#[derive(Clone, Copy, PartialEq)]
enum Relation {
    /// The entry that this server-side apply replaces.
    PreviousApply,
    Own,
    Foreign,
}

impl<'a> Writers<'a> {
    /// With no `manager`, the author is taken to be whoever owns the most.
    pub(in crate::preview) fn of(
        arena: &'a Arena,
        live: Node<'a>,
        via: Via,
        manager: Option<&str>,
        subresource: &str,
    ) -> Self {
        let entries = ManagedFields::of(arena, live).map_or(Vec::new(), |entries| entries.to_vec());
        let peers = || entries.iter().filter(|entry| entry.subresource == subresource);
        let largest = || peers().min_by_key(|entry| std::cmp::Reverse(size(entry.fields)));
        let manager = manager.or_else(|| Some(largest()?.manager));
        // Whoever wrote kubectl's annotation is kubectl, under whichever name.
        let is_kubectl = via == Via::ClientSide || manager == Some("kubectl");
        let relation = |entry: &ManagedFieldsEntry<'a>| {
            let is_named = Some(entry.manager) == manager;
            if is_named && entry.subresource == subresource {
                let replaced = via == Via::ServerSide && entry.operation == Operation::Apply;
                return if replaced { Relation::PreviousApply } else { Relation::Own };
            }
            let annotations = below(entry.fields, &["metadata", "annotations"]);
            let wrote_annotation = annotations.get(PathElement::field(LAST_APPLIED)).is_some();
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
    pub(super) fn previously_applied(&self, names: &[&str]) -> FieldSet<'a> {
        let previous = self.entries.iter().find(|entry| entry.1 == Relation::PreviousApply);
        previous.map_or(FieldSet::EMPTY, |(entry, _)| below(entry.fields, names))
    }

    pub(super) fn claims(&self) -> Claims<'a> {
        let claim = |&(entry, relation): &(ManagedFieldsEntry<'a>, _)| Claim {
            manager: entry.manager,
            relation,
            member: false,
            below: entry.fields,
        };
        Claims(self.entries.iter().map(claim).collect())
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
struct Claim<'a> {
    manager: &'a str,
    relation: Relation,
    /// It owns the place itself.
    member: bool,
    below: FieldSet<'a>,
}

/// The entries that own something at or below one place.
#[derive(Default)]
pub(super) struct Claims<'a>(Vec<Claim<'a>>);

/// The claims one level down, by their element.
pub(super) struct ClaimsBelow<'c, 'a> {
    claims: Vec<(&'c Claim<'a>, &'a Branch<'a>)>,
    elements: KeyIndex<PathElement<'a>>,
    by_element: Stacks<'a>,
}

impl<'a> Claims<'a> {
    pub(super) fn below(&self, arena: &'a Arena) -> ClaimsBelow<'_, 'a> {
        let count = self.0.iter().map(|claim| claim.below.branches().len()).sum();
        let mut claims = Vec::with_capacity(count);
        let (mut elements, mut by_element) =
            (KeyIndex::with_capacity(count), Stacks::new(arena, count, count));
        for claim in self.0.iter().rev() {
            let branches = claim.below.branches();
            elements.insert_all(branches.iter().map(|branch| branch.element), |at, number| {
                by_element.push(number, claims.len());
                claims.push((claim, &branches[at]));
            });
        }
        ClaimsBelow { claims, elements, by_element }
    }

    pub(super) fn were_applied_before(&self) -> bool {
        self.0.iter().any(|claim| claim.relation == Relation::PreviousApply)
    }

    /// An owner that keeps the place when the apply gives it up.
    pub(super) fn co_owner(&self) -> Option<&'a str> {
        self.owner(|relation| relation != Relation::PreviousApply)
    }

    fn owner(&self, wanted: impl Fn(Relation) -> bool) -> Option<&'a str> {
        self.0
            .iter()
            .find(|claim| claim.member && wanted(claim.relation))
            .map(|claim| claim.manager)
    }
}

impl<'a> ClaimsBelow<'_, 'a> {
    pub(super) fn take(&mut self, arena: &'a Arena, step: Step<'a>) -> Claims<'a> {
        let element = match step {
            _ if self.claims.is_empty() => None,
            Step::Member(name) => Some(PathElement::field(name)),
            _ => PathElement::from_segment(arena, &step.segment()),
        };
        let Some(number) = element.and_then(|element| self.elements.find(&element)) else {
            return Claims::default();
        };
        let inner = |(claim, branch): (&Claim<'a>, &Branch<'a>)| Claim {
            member: branch.member,
            below: branch.children,
            ..*claim
        };
        Claims(self.by_element.drain(number).map(|at| inner(self.claims[at])).collect())
    }
}

/// The other writer that loses something here, by name if the object tells it.
pub(super) fn loser(Site { scene, spot, claims, .. }: &Site<'_, '_>) -> Option<String> {
    let Versions { before, after, undisturbed, .. } = spot.values;
    let is_whole = spot.is_atomic() || spot.is_item() && after.is_none();
    if !is_whole || spot.inside_atomic || !is_filled(before) || before == after {
        return None;
    }
    let (writer, explained) = if scene.writers.are_tracked() {
        (Quoted(claims.owner(|relation| relation == Relation::Foreign)?).to_string(), None)
    } else {
        let root = spot.lineage().last()?.parent?;
        root.values.undisturbed?;
        if !spot.is_atomic() && undisturbed.is_some() {
            return None;
        }
        ("another writer".to_owned(), undisturbed)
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

pub(super) fn foreign_field_lost(site: &Site<'_, '_>) -> Option<String> {
    let writer = loser(site)?;
    let Versions { after, body, .. } = site.spot.values;
    let verb = if after.is_none() { "removes" } else { "overwrites" };
    let cure = match (site.scene.via, body) {
        (Via::ServerSide | Via::ClientSide, Some(_)) => {
            "leave the field to that writer, or give it the live value in the manifest"
        }
        (Via::ClientSide, None) => {
            "kubectl deletes all of whatever leaves the manifest, so take it out of the annotation \
             first (`kubectl apply edit-last-applied`), or use server-side apply"
        }
        (Via::ServerSide, None) => "keep the enclosing item in the manifest if it is still needed",
        (Via::Update, _) => "start from the live object, or send a patch of only your fields",
        (_, Some(Node::List(_))) if site.spot.is_atomic() => {
            "a patch replaces this list whole, so repeat the live items in it, or add and remove \
             single items with a JSON patch"
        }
        (_, Some(Node::Map(_))) if site.spot.is_atomic() => {
            "one writer owns all of this object, so leave it out of the patch"
        }
        (_, Some(_)) => "leave the field out of the patch, or give it the live value",
        (Via::Merge, None) if is_in_a_given_list(site) => {
            "a merge patch replaces a list whole, so repeat the live items in it, or add and \
             remove single items with a JSON patch"
        }
        _ => "name only your own fields and keys in the patch",
    };
    Some(format!("this {verb} what {writer} set; {cure}"))
}

fn is_in_a_given_list(site: &Site<'_, '_>) -> bool {
    site.spot.lineage().any(|spot| matches!(spot.values.body, Some(Node::List(_))))
}
