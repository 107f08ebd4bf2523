//! CustomResourceDefinitions: accepting their names, serving them, and deleting their objects.

use std::collections::HashSet;
use std::sync::Arc;

use kubepatch::internal::server::{CLEANUP_FINALIZER, Decoded};
use kubepatch::internal::{Arena, Map, Node};

use super::client::without_finalizer;
use super::conditions::{Condition, is_met, with_conditions};
use super::{Client, Controller, Program};
use crate::registry::DEFINITIONS;
use crate::status::Result;
use crate::store::{Change, Id, Store, Stored};

const ACCEPTED_NAMES: [&str; 2] = ["status", "acceptedNames"];
const NAMES_ACCEPTED: &str = "NamesAccepted";
const ESTABLISHED: &str = "Established";
const TERMINATING: &str = "Terminating";
const INSTALLED: &str = "the initial names have been accepted";

/// In a group, a resource's name may be that of a kind, but not that of another resource.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum NameOf {
    Resource,
    Kind,
}

/// A member of `names`.
struct NameField {
    key: &'static str,
    name_of: NameOf,
    /// The reason of the condition, when another definition has the name.
    conflict: &'static str,
}

const NAME_FIELDS: [NameField; 5] = [
    NameField { key: "plural", name_of: NameOf::Resource, conflict: "PluralConflict" },
    NameField { key: "singular", name_of: NameOf::Resource, conflict: "SingularConflict" },
    NameField { key: "shortNames", name_of: NameOf::Resource, conflict: "ShortNamesConflict" },
    NameField { key: "kind", name_of: NameOf::Kind, conflict: "KindConflict" },
    NameField { key: "listKind", name_of: NameOf::Kind, conflict: "ListKindConflict" },
];

pub(super) static CONTROLLER: Controller =
    Controller { program: Program::ApiServer, wake, reconcile };

fn wake(store: &Store, change: &Change) -> Vec<Id> {
    let id = &change.id;
    if &*id.collection == DEFINITIONS {
        let mut woken = vec![id.clone()];
        // A name that it gave up may be what another waits for.
        if may_free_a_name(change) {
            woken.extend(siblings(store, id).map(|sibling| sibling.id.clone()));
        }
        return woken;
    }
    if change.new.is_some() {
        return Vec::new();
    }
    let deleted = store.get(&Id::new(DEFINITIONS, "", &id.collection)).filter(|it| it.is_deleting);
    deleted.iter().map(|definition| definition.id.clone()).collect()
}

fn may_free_a_name(Change { old, new, .. }: &Change) -> bool {
    let Some(old) = old else { return false };
    let Some(new) = new else { return true };
    let arena = &Arena::for_text(old.text.len() + new.text.len());
    let before = old.object(arena).part(&ACCEPTED_NAMES);
    let has_names = NAME_FIELDS.iter().any(|field| spellings(before, field.key).next().is_some());
    has_names && before != new.object(arena).part(&ACCEPTED_NAMES)
}

pub(crate) fn reconcile(client: &mut Client<'_>, id: &Id) -> Result<()> {
    match client.store().get(id) {
        None => {
            // Objects are left only if somebody took the definition's finalizer off.
            for stored in client.instances(id.name()) {
                client.purge(&stored.id);
            }
            client.stop_serving(id.name());
            Ok(())
        }
        Some(definition) if definition.waits_for(CLEANUP_FINALIZER) => clean_up(client, id),
        Some(definition) if definition.is_deleting => Ok(()),
        Some(definition) => {
            accept_names(client, &definition)?;
            judge_approval(client, &definition)?;
            establish(client, id)
        }
    }
}

/// The other definitions of its group.
fn siblings<'a>(store: &'a Store, id: &'a Id) -> impl Iterator<Item = &'a Arc<Stored>> {
    let group = |id: &'a Id| id.name().split_once('.').map(|(_, group)| group);
    let all = store.list(DEFINITIONS, "");
    all.filter(move |other| other.id != *id && group(&other.id) == group(id))
}

fn accept_names(client: &mut Client<'_>, definition: &Stored) -> Result<()> {
    let arena = &Arena::for_text(definition.text.len());
    let object = definition.object(arena);
    if is_met(object, NAMES_ACCEPTED)
        && object.part(&["spec", "names"]) == object.part(&ACCEPTED_NAMES)
    {
        return Ok(());
    }
    let mut taken = HashSet::new();
    for sibling in siblings(client.store(), &definition.id) {
        let arena = &Arena::for_text(sibling.text.len());
        let names = sibling.object(arena).part(&ACCEPTED_NAMES);
        for field in &NAME_FIELDS {
            taken.extend(spellings(names, field.key).map(|name| (field.name_of, name.to_owned())));
        }
    }
    let now = client.now();
    client.edit(&definition.id, "status", |arena, object| {
        let asked = object.part(&["spec", "names"]);
        let mut accepted = object.part(&ACCEPTED_NAMES);
        let mut names_accepted =
            Condition::met(NAMES_ACCEPTED, "NoConflicts", "no conflicts found");
        let mut established = Condition::unmet(ESTABLISHED, "Installing", INSTALLED);
        for &NameField { key, name_of, conflict } in &NAME_FIELDS {
            let is_taken = |name: &&str| taken.contains(&(name_of, (*name).to_owned()));
            let Some(name) = spellings(asked, key).find(is_taken) else {
                accepted = accepted.set(arena, key, asked.get(key));
                continue;
            };
            let message = arena.str(&format!("{name:?} is already in use"));
            names_accepted = Condition::unmet(NAMES_ACCEPTED, conflict, message);
            established =
                Condition::unmet(ESTABLISHED, "NotAccepted", "not all names are accepted");
        }
        let accepted = accepted.set(arena, "categories", asked.get("categories"));
        let mut conditions = vec![names_accepted];
        // Once it is served, it stays so under the names that it has.
        if !is_met(object, ESTABLISHED) {
            conditions.push(established);
        }
        with_conditions(arena, object.with_at(arena, &ACCEPTED_NAMES, accepted), &conditions, &now)
    })
}

/// A definition in one of Kubernetes' own groups says whether the project approved it.
fn judge_approval(client: &mut Client<'_>, definition: &Stored) -> Result<()> {
    const CONFORMANT: &str = "KubernetesAPIApprovalPolicyConformant";
    if ![".k8s.io", ".kubernetes.io"].iter().any(|end| definition.id.name().ends_with(end)) {
        return Ok(());
    }
    let arena = &Arena::for_text(definition.text.len());
    let annotations = definition.object(arena).part(&["metadata", "annotations"]);
    let approval = annotations.text("api-approved.kubernetes.io");
    let condition = if approval.starts_with("unapproved") {
        let message = arena.str(&format!("not approved: {approval:?}"));
        Condition::unmet(CONFORMANT, "UnapprovedAnnotation", message)
    } else {
        Condition::met(CONFORMANT, "ApprovedAnnotation", arena.concat(&["approved in ", approval]))
    };
    client.set_conditions(&definition.id, &[condition])
}

fn establish(client: &mut Client<'_>, id: &Id) -> Result<()> {
    let Some(definition) = client.store().get(id) else { return Ok(()) };
    let arena = &Arena::for_text(definition.text.len());
    let object = definition.object(arena);
    if !is_met(object, NAMES_ACCEPTED) && !is_met(object, ESTABLISHED) {
        return Ok(());
    }
    let condition = match client.serve(object) {
        Ok(()) if is_met(object, ESTABLISHED) => return Ok(()),
        Ok(()) => Condition::met(ESTABLISHED, "InitialNamesAccepted", INSTALLED),
        Err(error) => {
            let message = arena.str(&format!("kubepatch cannot serve this definition: {error}"));
            Condition::unmet(ESTABLISHED, "NotSupported", message)
        }
    };
    client.set_conditions(id, &[condition])
}

fn clean_up(client: &mut Client<'_>, id: &Id) -> Result<()> {
    const IN_PROGRESS: Condition<'static> = Condition::met(
        TERMINATING,
        "InstanceDeletionInProgress",
        "CustomResource deletion is in progress",
    );
    const DONE: Condition<'static> =
        Condition::unmet(TERMINATING, "InstanceDeletionCompleted", "removed all instances");

    let before = client.store().revision();
    client.set_conditions(id, &[IN_PROGRESS])?;
    let is_first_pass = client.store().revision() > before;
    let objects = client.instances(id.name());
    for stored in objects.iter().filter(|stored| is_first_pass || !stored.is_deleting) {
        client.delete(stored, None)?;
    }
    // Each deletion wakes this again, after the garbage collector has followed it.
    if !objects.is_empty() {
        return Ok(());
    }
    let now = client.now();
    client.edit(id, "status", |arena, object| {
        let object = with_conditions(arena, object, &[DONE], &now);
        without_finalizer(arena, object, "metadata", CLEANUP_FINALIZER)
    })
}

/// The one or several names in a field of `names`.
fn spellings<'a>(names: Map<'a>, key: &str) -> impl Iterator<Item = &'a str> + use<'a> {
    let values = names.get(key).into_iter().chain(names.items(key).iter().copied());
    values.filter_map(Node::as_str).filter(|name| !name.is_empty())
}
