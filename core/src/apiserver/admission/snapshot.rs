//! The other objects of a cluster that is not at hand.

use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::ops::Range;
use std::sync::Arc;

use indexmap::set::Slice;
use indexmap::{Equivalent, IndexSet};

use super::kinds::{NAMESPACE, PRIORITY_CLASS, SERVICE_ACCOUNT};
use super::{Cache, GroupKind, Known, Lookup, Presence};
use crate::document::hash::{HashMap, Seeded};
use crate::document::{
    Arena, Decoded, Document, Form, Map, Node, compare_names, flatten, json, same_name,
};
use crate::error::{Error, ErrorKind, Result};
use crate::fieldmanager::MANAGED_FIELDS;
use crate::path::Printable;
use crate::schema::Schema;
use crate::sort::Sort;

/// A cluster's other objects, which admission reads: namespaces, service accounts, classes,
/// LimitRanges, quotas and policies.
///
/// Make it once and share it: it never changes, and cloning is cheap.
///
/// ```
/// use kubepatch::{Snapshot, Write};
/// use serde_json::json;
///
/// let shop = json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "shop"}});
/// let snapshot = Snapshot::new(&[shop])?.complete(true);
///
/// let typo = json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a", "namespace": "shpo"}});
/// let refused = Write::by("ci").snapshot(&snapshot).create(&typo).unwrap_err();
/// assert_eq!(refused.message(), r#"namespaces "shpo" not found"#);
/// # Ok::<(), kubepatch::Error>(())
/// ```
#[derive(Clone, Default)]
pub struct Snapshot {
    /// Sorted by key.
    entries: Arc<IndexSet<Arc<Entry>, Seeded>>,
    /// Where the entries are that have each name of a kind.
    kinds: Arc<HashMap<String, Range<usize>>>,
    cache: Arc<Cache>,
    unreadable: Arc<[String]>,
    is_complete: bool,
    has_default_accounts: bool,
}

struct Entry {
    group: String,
    kind: String,
    namespace: String,
    name: String,
    /// `None` for an object that is known to be gone.
    text: Option<String>,
    cache: Cache,
}

#[derive(Clone, Copy)]
struct Key<'a> {
    kind: GroupKind<'a>,
    namespace: &'a str,
    name: &'a str,
}

impl Key<'_> {
    fn compare(self, other: Self) -> Ordering {
        compare_names(self.kind.kind, other.kind.kind).then_with(|| self.compare_in_kind(other))
    }

    /// For keys whose kinds have one name.
    fn compare_in_kind(self, other: Self) -> Ordering {
        compare_names(self.kind.group, other.kind.group)
            .then_with(|| compare_names(self.namespace, other.namespace))
            .then_with(|| compare_names(self.name, other.name))
    }
}

impl Hash for Key<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.kind.group, self.kind.kind, self.namespace, self.name).hash(state);
    }
}

impl Equivalent<Arc<Entry>> for Key<'_> {
    fn equivalent(&self, entry: &Arc<Entry>) -> bool {
        self.compare(entry.key()).is_eq()
    }
}

impl Hash for Entry {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.key().hash(state);
    }
}

impl PartialEq for Entry {
    fn eq(&self, other: &Self) -> bool {
        self.key().compare(other.key()).is_eq()
    }
}

impl Eq for Entry {}

impl Entry {
    fn key(&self) -> Key<'_> {
        let kind = GroupKind { group: &self.group, kind: &self.kind };
        Key { kind, namespace: &self.namespace, name: &self.name }
    }

    fn known(&self) -> Option<Known<'_>> {
        let Self { namespace, name, text, cache, .. } = self;
        Some(Known { namespace, name, text: text.as_deref()?, cache: Some(cache) })
    }
}

impl Snapshot {
    /// `objects` is one object, a list of them, or a `List`, as `kubectl get -o json` prints. Of
    /// namesakes, the last counts. One with no `apiVersion`, `kind` or name is left out, and is
    /// listed in [`unreadable`](Self::unreadable).
    ///
    /// # Errors
    ///
    /// When the document cannot be parsed, or is neither an object nor a list.
    pub fn new<F: Form>(objects: &(impl Document<F> + ?Sized)) -> Result<Self> {
        Self::load(objects.read_into(&Arena::for_text(objects.text_bytes()))?)
    }

    /// Says that the cluster has no other objects, so a write that needs a missing one is refused.
    /// By default such an object is unknown, which refuses nothing.
    #[must_use]
    pub fn complete(self, complete: bool) -> Self {
        Self { is_complete: complete, ..self }
    }

    /// Whether the cluster has no other objects.
    pub fn is_complete(&self) -> bool {
        self.is_complete
    }

    /// Names each object that was left out, and says why. Previews repeat these as `unchecked`.
    pub fn unreadable(&self) -> &[String] {
        &self.unreadable
    }

    pub(crate) fn load(objects: Node<'_>) -> Result<Self> {
        if !objects.is_container() {
            let message = format!("a snapshot takes objects, not {}", objects.type_name());
            return Err(Error::new(ErrorKind::InvalidValue, message));
        }
        let mut builder = SnapshotBuilder::over(None);
        builder.add_all(objects);
        Ok(builder.build())
    }

    pub(crate) fn objects(&self) -> impl Iterator<Item = Known<'_>> {
        self.entries.iter().filter_map(|entry| entry.known())
    }

    /// The entries from `first` on, as far as their kinds have its name.
    fn starting_at(&self, first: Key<'_>) -> &Slice<Arc<Entry>> {
        let Some(range) = self.kinds.get(first.kind.kind) else { return Slice::new() };
        let entries = &self.entries[range.clone()];
        &entries[entries.partition_point(|entry| entry.key().compare_in_kind(first).is_lt())..]
    }

    fn find(&self, key: Key<'_>) -> Option<&Entry> {
        self.entries.get(&key).map(|entry| &**entry)
    }
}

/// Where kubectl puts an object that names no namespace.
pub(super) const DEFAULT_NAMESPACE: &str = "default";

const DEFAULT_ACCOUNT: &str =
    r#"{"apiVersion":"v1","kind":"ServiceAccount","metadata":{"name":"default"}}"#;

impl Lookup for Snapshot {
    fn get(&self, kind: GroupKind<'_>, namespace: &str, name: &str) -> Presence<Known<'_>> {
        let key = Key { kind, namespace, name };
        // The scope of a custom kind is not known when its objects are added.
        let unplaced = || self.find(Key { namespace: "", ..key });
        let entry =
            self.find(key).or_else(|| unplaced().filter(|_| namespace == DEFAULT_NAMESPACE));
        match entry.map(Entry::known) {
            Some(Some(known)) => Presence::Found(known),
            // A controller makes it again when it is removed.
            _ if self.has_default_accounts && kind == SERVICE_ACCOUNT && name == "default" => {
                let text = DEFAULT_ACCOUNT;
                Presence::Found(Known { namespace: "", name: "default", text, cache: None })
            }
            Some(None) => Presence::Absent,
            None if self.is_complete => made_by_every_server(kind, name),
            None => Presence::Unknown,
        }
    }

    fn list(&self, kind: GroupKind<'_>, namespace: &str) -> Vec<Known<'_>> {
        let within = |wanted| {
            let entries = self.starting_at(Key { kind, namespace: wanted, name: "" }).iter();
            entries.take_while(move |entry| {
                same_name(&entry.group, kind.group)
                    && (namespace.is_empty() || same_name(&entry.namespace, wanted))
            })
        };
        let unplaced = within("").take_while(|_| namespace == DEFAULT_NAMESPACE);
        unplaced.chain(within(namespace)).filter_map(|entry| entry.known()).collect()
    }

    fn may_have_any(&self, kind: GroupKind<'_>) -> bool {
        self.kinds.contains_key(kind.kind)
    }

    fn cache(&self) -> Option<&Cache> {
        Some(&self.cache)
    }

    fn unreadable(&self) -> &[String] {
        &self.unreadable
    }
}

/// What a cluster has even if a complete snapshot does not list it.
fn made_by_every_server(kind: GroupKind<'_>, name: &str) -> Presence<Known<'static>> {
    macro_rules! namespace {
        ($name:literal) => {
            (
                $name,
                concat!(
                    r#"{"apiVersion":"v1","kind":"Namespace","metadata":{"name":""#,
                    $name,
                    r#""}}"#
                ),
            )
        };
    }
    let (name, text) = match (kind, name) {
        (NAMESPACE, "default") => namespace!("default"),
        (NAMESPACE, "kube-system") => namespace!("kube-system"),
        (NAMESPACE, "kube-public") => namespace!("kube-public"),
        (NAMESPACE, "kube-node-lease") => namespace!("kube-node-lease"),
        (PRIORITY_CLASS, _) => {
            return system_priority_class(name).map_or(Presence::Absent, Presence::Found);
        }
        _ => return Presence::Absent,
    };
    Presence::Found(Known { namespace: "", name, text, cache: None })
}

/// Every server makes these two, and their values cannot change.
pub(super) fn system_priority_class(name: &str) -> Option<Known<'static>> {
    macro_rules! class {
        ($name:literal, $value:literal) => {
            ($name, concat!(
                r#"{"apiVersion":"scheduling.k8s.io/v1","kind":"PriorityClass","metadata":{"name":""#,
                $name, r#""},"value":"#, $value, "}",
            ))
        };
    }
    let classes = [
        class!("system-cluster-critical", "2000000000"),
        class!("system-node-critical", "2000001000"),
    ];
    let (name, text) = classes.into_iter().find(|(known, _)| *known == name)?;
    Some(Known { namespace: "", name, text, cache: None })
}

/// It shows no object, since one may be a Secret.
impl fmt::Debug for Snapshot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Snapshot")
            .field("objects", &self.entries.len())
            .field("complete", &self.is_complete)
            .finish_non_exhaustive()
    }
}

/// Lays objects over a snapshot. Those that stay keep their caches.
pub(crate) struct SnapshotBuilder {
    entries: Vec<Arc<Entry>>,
    unreadable: Vec<String>,
    is_complete: bool,
    has_default_accounts: bool,
    /// How many objects have been added, readable or not.
    count: usize,
}

impl SnapshotBuilder {
    pub(crate) fn over(below: Option<&Snapshot>) -> Self {
        let below = below.cloned().unwrap_or_default();
        Self {
            entries: below.entries.iter().cloned().collect(),
            unreadable: below.unreadable.to_vec(),
            is_complete: below.is_complete,
            has_default_accounts: below.has_default_accounts,
            count: 0,
        }
    }

    /// It hides an earlier namesake.
    pub(crate) fn add(&mut self, object: Map<'_>) {
        self.count += 1;
        let arena = &Arena::new();
        let text = json::write(object.without_at(arena, &MANAGED_FIELDS).into());
        match entry(object, Some(text)) {
            Ok(entry) => self.entries.push(entry.into()),
            Err(field) => self.leave_out(object.into(), &format!("it has no {field}")),
        }
    }

    /// Makes the object of this kind and name absent.
    pub(crate) fn remove(&mut self, object: Map<'_>) {
        self.entries.extend(entry(object, None).ok().map(Arc::new));
    }

    pub(crate) fn complete(&mut self) {
        self.is_complete = true;
    }

    /// Every namespace has a ServiceAccount `default`, as it does once the controllers have run.
    pub(crate) fn with_default_accounts(&mut self) {
        self.has_default_accounts = true;
    }

    pub(crate) fn build(self) -> Snapshot {
        let Self { mut entries, unreadable, is_complete, has_default_accounts, .. } = self;
        // The sort is stable, so the latest of namesakes comes first, and stays.
        entries.reverse();
        entries.order_by(|a, b| a.key().compare(b.key()));
        entries.dedup();
        let mut kinds = HashMap::default();
        let mut start = 0;
        for run in entries.chunk_by(|a, b| a.kind == b.kind) {
            kinds.insert(run[0].kind.clone(), start..start + run.len());
            start += run.len();
        }
        Snapshot {
            entries: IndexSet::from_iter(entries).into(),
            kinds: kinds.into(),
            cache: Arc::default(),
            unreadable: unreadable.into(),
            is_complete,
            has_default_accounts,
        }
    }

    fn add_all(&mut self, document: Node<'_>) {
        let arena = &Arena::new();
        match document {
            // An empty YAML document.
            Node::Null => {}
            Node::List(items) => items.into_iter().for_each(|item| self.add_all(item)),
            _ => {
                if let Err(error) = flatten(arena, document, &mut |object, _| self.add(object)) {
                    self.count += 1;
                    self.leave_out(document, &error.to_string());
                }
            }
        }
    }

    fn leave_out(&mut self, object: Node<'_>, why: &str) {
        let object = object.as_map().unwrap_or(Map::EMPTY);
        let names = [object.text("kind"), object.part(&["metadata"]).text("name")].join(" ");
        let names = match names.trim() {
            "" => String::new(),
            names => format!(" ({})", Printable(names)),
        };
        let number = self.count;
        self.unreadable.push(format!("object {number} of the snapshot{names} is left out: {why}"));
    }
}

/// The error is the field that the object lacks.
fn entry(object: Map<'_>, text: Option<String>) -> Result<Entry, &'static str> {
    let metadata = object.part(&["metadata"]);
    let required = |text, field| if str::is_empty(text) { Err(field) } else { Ok(text) };
    let api_version = required(object.text("apiVersion"), "apiVersion")?;
    let kind = required(object.text("kind"), "kind")?;
    let name = required(metadata.text("name"), "metadata.name")?;
    let is_namespaced =
        Schema::shared_builtin().find_kind(api_version, kind).map(|it| it.namespaced);
    let namespace = match (is_namespaced, metadata.text("namespace")) {
        (Some(false), _) => "",
        (Some(true), "") => DEFAULT_NAMESPACE,
        (_, given) => given,
    };
    Ok(Entry {
        group: GroupKind::of(api_version, kind).group.to_owned(),
        kind: kind.to_owned(),
        namespace: namespace.to_owned(),
        name: name.to_owned(),
        text,
        cache: Cache::default(),
    })
}
