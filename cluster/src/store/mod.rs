//! The objects, under one counter of revisions as in etcd.

mod history;
mod stored;

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::ops::Bound;
use std::sync::Arc;

use kubepatch::internal::server::Address;
use kubepatch::internal::{Arena, Map};

pub(crate) use self::history::Change;
use self::history::History;
pub(crate) use self::stored::{Id, OwnerReference, Stored, untyped};

#[derive(Default)]
pub(crate) struct Store {
    collections: BTreeMap<Arc<str>, BTreeMap<String, Arc<Stored>>>,
    by_uid: HashMap<String, Id>,
    /// By the uid of an owner.
    dependents: HashMap<String, BTreeSet<Id>>,
    addresses: HashSet<Address>,
    revision: u64,
    /// Changes that can still be taken back. Nobody has been told of them.
    pending: Vec<Change>,
    pub(crate) history: History,
}

impl Store {
    pub(crate) fn revision(&self) -> u64 {
        self.revision
    }

    pub(crate) fn get(&self, id: &Id) -> Option<Arc<Stored>> {
        self.borrow(id).cloned()
    }

    pub(crate) fn borrow(&self, id: &Id) -> Option<&Arc<Stored>> {
        self.collections.get(&id.collection)?.get(&id.key)
    }

    pub(crate) fn with_uid(&self, uid: &str) -> Option<Arc<Stored>> {
        self.get(self.by_uid.get(uid)?)
    }

    pub(crate) fn dependents(&self, uid: &str) -> impl Iterator<Item = Arc<Stored>> {
        self.dependents.get(uid).into_iter().flatten().filter_map(|id| self.get(id))
    }

    pub(crate) fn is_taken(&self, address: Address) -> bool {
        self.addresses.contains(&address)
    }

    pub(crate) fn collections(&self) -> impl Iterator<Item = &Arc<str>> {
        self.collections.keys()
    }

    pub(crate) fn count(&self, collection: &str) -> usize {
        self.collections.get(collection).map_or(0, BTreeMap::len)
    }

    /// A collection's objects in one namespace, or with none in all.
    pub(crate) fn list<'a>(
        &'a self,
        collection: &str,
        namespace: &str,
    ) -> impl Iterator<Item = &'a Arc<Stored>> + use<'a> {
        // `0` follows `/`.
        let range = match namespace {
            "" => (Bound::Unbounded, Bound::Unbounded),
            _ => {
                (Bound::Included(format!("{namespace}/")), Bound::Excluded(format!("{namespace}0")))
            }
        };
        let objects = self.collections.get(collection).map(|objects| objects.range(range));
        objects.into_iter().flatten().map(|(_, stored)| stored)
    }

    /// [`Store::list`] as it was at `revision`, unless that is forgotten.
    pub(crate) fn list_at(
        &self,
        collection: &str,
        namespace: &str,
        revision: u64,
    ) -> Option<Vec<&Arc<Stored>>> {
        let later = self.history.since(collection, revision).ok()?;
        let later =
            later.filter(|change| namespace.is_empty() || change.id.namespace() == namespace);
        let mut undone = HashMap::new();
        // The earliest change of each object is inserted last.
        undone.extend(later.rev().map(|change| (&change.id.key, change.old.as_ref())));
        let unchanged =
            self.list(collection, namespace).filter(|it| !undone.contains_key(&it.id.key));
        let mut objects: Vec<_> = unchanged.chain(undone.values().copied().flatten()).collect();
        objects.sort_by_key(|stored| &stored.id.key);
        Some(objects)
    }

    /// `object` with the `resourceVersion` that it gets if it is the next to be [`put`](Store::put).
    pub(crate) fn next<'a>(
        &self,
        arena: &'a Arena,
        collection: &Arc<str>,
        object: Map<'a>,
    ) -> Arc<Stored> {
        let mut stored = Stored::at(arena, collection.clone(), object, self.revision + 1);
        let previous = self.borrow(&stored.id);
        stored.is_as_created = previous.is_none();
        stored.has_clients_status = previous.is_some_and(|it| it.has_clients_status);
        stored.into()
    }

    pub(crate) fn put(&mut self, stored: Arc<Stored>) {
        self.change(stored.id.clone(), Some(stored));
    }

    pub(crate) fn remove(&mut self, id: &Id) {
        self.change(id.clone(), None);
    }

    pub(crate) fn pending(&self) -> &[Change] {
        &self.pending
    }

    pub(crate) fn commit(&mut self) {
        std::mem::take(&mut self.pending).into_iter().for_each(|change| self.history.add(change));
    }

    pub(crate) fn roll_back(&mut self) {
        while let Some(change) = self.pending.pop() {
            self.set(&change.id, change.old);
            self.revision -= 1;
        }
    }

    fn change(&mut self, id: Id, new: Option<Arc<Stored>>) {
        let old = self.set(&id, new.clone());
        self.revision += 1;
        self.pending.push(Change { revision: self.revision, id, old, new });
    }

    fn set(&mut self, id: &Id, new: Option<Arc<Stored>>) -> Option<Arc<Stored>> {
        let objects = self.collections.entry(id.collection.clone()).or_default();
        let old = match &new {
            Some(new) => objects.insert(id.key.clone(), new.clone()),
            None => objects.remove(&id.key),
        };
        if objects.is_empty() {
            self.collections.remove(&id.collection);
        }
        if let Some(old) = &old {
            self.unindex(old);
        }
        if let Some(new) = &new {
            self.index(new);
        }
        old
    }

    fn index(&mut self, stored: &Stored) {
        self.by_uid.insert(stored.uid.clone(), stored.id.clone());
        self.addresses.extend(&stored.addresses);
        for owner in &stored.owners {
            self.dependents.entry(owner.uid.clone()).or_default().insert(stored.id.clone());
        }
    }

    fn unindex(&mut self, stored: &Stored) {
        self.by_uid.remove(&stored.uid);
        for address in &stored.addresses {
            self.addresses.remove(address);
        }
        for owner in &stored.owners {
            let Some(dependents) = self.dependents.get_mut(&owner.uid) else { continue };
            dependents.remove(&stored.id);
            if dependents.is_empty() {
                self.dependents.remove(&owner.uid);
            }
        }
    }
}
