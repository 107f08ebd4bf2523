//! CustomResourceDefinitions: accepting their names, serving them, and deleting their objects.

use std::collections::HashSet;
use std::sync::Arc;

use kubepatch::internal::server::{CLEANUP_FINALIZER, Decoded, time_text};
use kubepatch::internal::{Arena, Map, Node};

use super::{API_SERVER, Task, Tasks, retain, with_conditions};
use crate::registry::DEFINITIONS;
use crate::state::State;
use crate::store::{Change, Id, Stored};

const ACCEPTED_NAMES: [&str; 2] = ["status", "acceptedNames"];
/// Each name's field, the reason for its conflict, and whether it names a kind rather than a resource.
const NAMES: [(&str, &str, bool); 5] = [
    ("plural", "PluralConflict", false),
    ("singular", "SingularConflict", false),
    ("shortNames", "ShortNamesConflict", false),
    ("kind", "KindConflict", true),
    ("listKind", "ListKindConflict", true),
];
const INSTALLED: &str = "the initial names have been accepted";

pub(super) fn wake(state: &State, Change { id, old, new, .. }: &Change, tasks: &mut Tasks) {
    if &*id.collection == DEFINITIONS {
        tasks.insert(Task::Definition(id.name().to_owned()));
        // A name that it gave up may be what another waits for.
        if old.is_some() {
            let waiting = state
                .siblings(id)
                .filter(|it| new.is_none() || !state.registry.is_custom(it.id.name()));
            tasks.extend(waiting.map(|it| Task::Definition(it.id.name().to_owned())));
        }
    } else if new.is_none()
        && state
            .store
            .get(&Id::new(DEFINITIONS, "", &id.collection))
            .is_some_and(|it| it.is_deleting)
    {
        tasks.insert(Task::Definition(id.collection.to_string()));
    }
}

impl State {
    pub(crate) fn reconcile_definition(&mut self, name: &str) {
        let id = &Id::new(DEFINITIONS, "", name);
        match self.store.get(id) {
            None => self.forget_definition(name),
            Some(definition) if definition.waits_for(CLEANUP_FINALIZER) => self.clean_up(id),
            Some(definition) if definition.is_deleting => {}
            Some(definition) => {
                self.accept_names(&definition);
                self.judge_approval(&definition);
                self.establish(id);
            }
        }
    }

    /// The other definitions of its group.
    fn siblings<'a>(&'a self, id: &'a Id) -> impl Iterator<Item = &'a Arc<Stored>> {
        let group = |id: &'a Id| id.name().split_once('.').map(|(_, group)| group);
        self.store
            .list(DEFINITIONS, "")
            .filter(move |other| other.id != *id && group(&other.id) == group(id))
    }

    fn accept_names(&mut self, definition: &Stored) {
        let arena = &Arena::for_text(definition.text.len());
        let object = definition.object(arena);
        if is_true(object, "NamesAccepted")
            && object.part(&["spec", "names"]) == object.part(&ACCEPTED_NAMES)
        {
            return;
        }
        let mut taken = HashSet::new();
        for sibling in self.siblings(&definition.id) {
            let arena = &Arena::for_text(sibling.text.len());
            let names = sibling.object(arena).part(&ACCEPTED_NAMES);
            for (key, _, is_kind) in NAMES {
                taken.extend(spellings(names, key).map(|name| (name.to_owned(), is_kind)));
            }
        }
        let now = time_text((self.clock)());
        self.edit(&definition.id, "status", API_SERVER, |arena, object| {
            let (asked, mut accepted) =
                (object.part(&["spec", "names"]), object.part(&ACCEPTED_NAMES));
            let mut conflict = None;
            for (key, reason, is_kind) in NAMES {
                match spellings(asked, key)
                    .find(|&name| taken.contains(&(name.to_owned(), is_kind)))
                {
                    Some(name) => conflict = Some((reason, format!("{name:?} is already in use"))),
                    None => accepted = accepted.set(arena, key, asked.get(key)),
                }
            }
            let accepted = accepted.set(arena, "categories", asked.get("categories"));
            let conditions = match &conflict {
                Some((reason, message)) => [
                    ("NamesAccepted", false, *reason, &**message),
                    ("Established", false, "NotAccepted", "not all names are accepted"),
                ],
                None => [
                    ("NamesAccepted", true, "NoConflicts", "no conflicts found"),
                    ("Established", false, "Installing", INSTALLED),
                ],
            };
            let conditions = &conditions[..if is_true(object, "Established") { 1 } else { 2 }];
            with_conditions(
                arena,
                object.with_at(arena, &ACCEPTED_NAMES, accepted),
                conditions,
                &now,
            )
        });
    }

    /// A definition in one of Kubernetes' own groups says whether the project approved it.
    fn judge_approval(&mut self, definition: &Stored) {
        const CONFORMANT: &str = "KubernetesAPIApprovalPolicyConformant";
        if ![".k8s.io", ".kubernetes.io"].iter().any(|end| definition.id.name().ends_with(end)) {
            return;
        }
        let arena = &Arena::for_text(definition.text.len());
        let annotations = definition.object(arena).part(&["metadata", "annotations"]);
        let (is_approved, reason, message) = match annotations.text("api-approved.kubernetes.io") {
            excuse if excuse.starts_with("unapproved") => {
                (false, "UnapprovedAnnotation", format!("not approved: {excuse:?}"))
            }
            url => (true, "ApprovedAnnotation", format!("approved in {url}")),
        };
        self.set_conditions(
            &definition.id,
            API_SERVER,
            &[(CONFORMANT, is_approved, reason, &message)],
        );
    }

    fn establish(&mut self, id: &Id) {
        let Some(definition) = self.store.get(id) else { return };
        let arena = &Arena::for_text(definition.text.len());
        let object = definition.object(arena);
        if !is_true(object, "NamesAccepted") && !is_true(object, "Established") {
            return;
        }
        match self.registry.define(object) {
            Ok(()) if is_true(object, "Established") => {}
            Ok(()) => self.set_conditions(
                id,
                API_SERVER,
                &[("Established", true, "InitialNamesAccepted", INSTALLED)],
            ),
            Err(error) => {
                let message = format!("kubepatch cannot serve this definition: {error}");
                self.set_conditions(
                    id,
                    API_SERVER,
                    &[("Established", false, "NotSupported", &message)],
                );
            }
        }
    }

    fn clean_up(&mut self, id: &Id) {
        let in_progress = (
            "Terminating",
            true,
            "InstanceDeletionInProgress",
            "CustomResource deletion is in progress",
        );
        let before = self.store.revision();
        self.set_conditions(id, API_SERVER, &[in_progress]);
        let is_first_pass = self.store.revision() > before;
        let objects = self.instances(id.name());
        for stored in objects.iter().filter(|stored| is_first_pass || !stored.is_deleting) {
            self.delete_with(stored, None);
        }
        // Each deletion wakes this again, after the garbage collector has followed it.
        if objects.is_empty() {
            let now = time_text((self.clock)());
            self.edit(id, "status", API_SERVER, |arena, object| {
                let done =
                    ("Terminating", false, "InstanceDeletionCompleted", "removed all instances");
                let object = with_conditions(arena, object, &[done], &now);
                retain(arena, object, ["metadata", "finalizers"], |name| {
                    name.as_str() != Some(CLEANUP_FINALIZER)
                })
            });
        }
    }

    /// Objects are left only if somebody took the definition's finalizer off.
    fn forget_definition(&mut self, name: &str) {
        for stored in self.instances(name) {
            self.store.remove(&stored.id);
        }
        self.registry.undefine(name);
    }

    fn instances(&self, name: &str) -> Vec<Arc<Stored>> {
        self.store.list(name, "").filter(|_| self.registry.is_custom(name)).cloned().collect()
    }
}

/// The one or several names in a field of `names`.
fn spellings<'a>(names: Map<'a>, key: &str) -> impl Iterator<Item = &'a str> + use<'a> {
    names.get(key).into_iter().chain(names.items(key).iter().copied()).filter_map(Node::as_str)
}

fn is_true(definition: Map<'_>, condition: &str) -> bool {
    let mut conditions = definition.part(&["status"]).objects("conditions");
    conditions.any(|it| it.text("type") == condition && it.text("status") == "True")
}
