//! One state of one object.

use std::any::Any;
use std::sync::Arc;

use kubepatch::Release;
use kubepatch::internal::server::{Address, Cache, Decoded, Known, Propagation};
use kubepatch::internal::{Arena, Map, Node, json};

use crate::registry::{Served, Target};

/// Where an object is stored.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Id {
    pub(crate) collection: Arc<str>,
    /// `namespace/name`, which is the order of a list.
    pub(crate) key: String,
}

impl Id {
    pub(crate) fn new(collection: impl Into<Arc<str>>, namespace: &str, name: &str) -> Self {
        Self { collection: collection.into(), key: format!("{namespace}/{name}") }
    }

    pub(crate) fn of(target: Target<'_>) -> Self {
        Self::new(target.served.collection.clone(), target.namespace, target.name)
    }

    /// The object itself, at this version of its resource.
    pub(crate) fn target<'a>(&'a self, served: &'a Arc<Served>) -> Target<'a> {
        Target { served, namespace: self.namespace(), name: self.name(), subresource: "" }
    }

    pub(crate) fn namespace(&self) -> &str {
        self.key.split_once('/').unwrap_or_default().0
    }

    pub(crate) fn name(&self) -> &str {
        self.key.split_once('/').unwrap_or_default().1
    }
}

pub(crate) struct OwnerReference {
    pub(crate) api_version: String,
    pub(crate) kind: String,
    pub(crate) name: String,
    pub(crate) uid: String,
    pub(crate) is_controller: bool,
    pub(crate) blocks_owner_deletion: bool,
}

/// An object as JSON, and what the store and the controllers look up in it.
pub(crate) struct Stored {
    pub(crate) id: Id,
    pub(crate) text: String,
    /// Where the members after `kind` and `apiVersion` begin.
    untyped_start: usize,
    pub(crate) api_version: String,
    pub(crate) uid: String,
    pub(crate) is_deleting: bool,
    pub(crate) finalizers: Vec<String>,
    pub(crate) owners: Vec<OwnerReference>,
    pub(super) addresses: Vec<Address>,
    /// Nothing has been written to it since its creation.
    pub(crate) is_as_created: bool,
    /// A client or a seed has written its status, so the workloads' controllers leave that alone.
    pub(crate) has_clients_status: bool,
    /// What admission has compiled from this state.
    cache: Cache,
}

impl Stored {
    pub(crate) fn new<'a>(arena: &'a Arena, collection: Arc<str>, object: Map<'a>) -> Self {
        let metadata = object.part(&["metadata"]);
        let typed = arena.map(["kind", "apiVersion"].map(|key| (key, object.text(key))));
        let mut text = json::write(typed.into());
        text.pop();
        let untyped_start = text.len() + 1;
        json::write_into(&mut text, untyped(arena, object).into());
        text.replace_range(untyped_start - 1..untyped_start, ",");
        text.shrink_to_fit();
        let owner = |reference: Map<'_>| OwnerReference {
            api_version: reference.text("apiVersion").to_owned(),
            kind: reference.text("kind").to_owned(),
            name: reference.text("name").to_owned(),
            uid: reference.text("uid").to_owned(),
            is_controller: reference.get("controller") == Some(Node::Bool(true)),
            blocks_owner_deletion: reference.get("blockOwnerDeletion") == Some(Node::Bool(true)),
        };
        let finalizers = metadata.items("finalizers").iter().filter_map(|name| name.as_str());
        Self {
            text,
            untyped_start,
            is_as_created: false,
            has_clients_status: false,
            cache: Cache::default(),
            api_version: object.text("apiVersion").to_owned(),
            uid: metadata.text("uid").to_owned(),
            is_deleting: metadata.get("deletionTimestamp").is_some(),
            finalizers: finalizers.map(str::to_owned).collect(),
            owners: metadata.objects("ownerReferences").map(owner).collect(),
            addresses: if &*collection == "services" {
                Address::held_by(object)
            } else {
                Vec::new()
            },
            id: Id::new(collection, metadata.text("namespace"), metadata.text("name")),
        }
    }

    /// `object` with this `resourceVersion`.
    pub(crate) fn at<'a>(
        arena: &'a Arena,
        collection: Arc<str>,
        object: Map<'a>,
        revision: u64,
    ) -> Self {
        let version = arena.str(&revision.to_string());
        Self::new(
            arena,
            collection,
            object.with_at(arena, &["metadata", "resourceVersion"], version),
        )
    }

    /// The same state, as a later revision's event shows it.
    pub(crate) fn seen_at(&self, revision: u64) -> Self {
        let arena = &Arena::for_text(self.text.len());
        Self::at(arena, self.id.collection.clone(), self.object(arena), revision)
    }

    pub(crate) fn object<'a>(&'a self, arena: &'a Arena) -> Map<'a> {
        let object = json::parse(arena, &self.text).ok().and_then(Node::as_map);
        object.expect("only objects that can be read back are stored")
    }

    pub(crate) fn known(&self) -> Known<'_> {
        let Self { id, text, cache, .. } = self;
        Known { namespace: id.namespace(), name: id.name(), text, cache: Some(cache) }
    }

    /// What `derive` makes of this state. It is made once for each type.
    pub(crate) fn derived<T: Any + Send + Sync>(
        &self,
        derive: impl FnOnce(Map<'_>) -> T,
    ) -> Arc<T> {
        // The cache tells releases apart, and what is derived here is the same for all.
        let any_release = &Release::default();
        self.known()
            .prepared(any_release, || derive(self.object(&Arena::for_text(self.text.len()))))
    }

    /// The owner that manages it.
    pub(crate) fn controller(&self) -> Option<&OwnerReference> {
        self.owners.iter().find(|owner| owner.is_controller)
    }

    /// Appends the object as an item of a built-in list, which does not repeat its type.
    pub(crate) fn write_untyped(&self, out: &mut String) {
        out.extend(["{", &self.text[self.untyped_start..]]);
    }

    /// For a deletion that nobody asked for: the policy of its own finalizer, or else `Background`,
    /// whatever its kind's default is.
    pub(crate) fn implied_propagation(&self) -> Propagation {
        let own = self.finalizers.iter().find_map(|name| Propagation::of_finalizer(name));
        own.unwrap_or(Propagation::Background)
    }

    /// It has been deleted, and waits for this finalizer.
    pub(crate) fn waits_for(&self, finalizer: &str) -> bool {
        self.is_deleting && self.finalizers.iter().any(|name| name == finalizer)
    }
}

pub(crate) fn untyped<'a>(arena: &'a Arena, object: Map<'a>) -> Map<'a> {
    arena.map(object.into_iter().filter(|member| !matches!(member.key, "kind" | "apiVersion")))
}
