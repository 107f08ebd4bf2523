//! The entries of `metadata.managedFields`.

use std::fmt;
use std::hash::{Hash, Hasher};

use super::{FieldSet, Operation, fields_v1};
use crate::document::hash::KeyIndex;
use crate::document::{Arena, ArenaVec, List, Map, Member, Node, json, same_name};
use crate::error::{Error, ErrorKind, Result};
use crate::path::Quoted;
use crate::sort::Sort;
use crate::time::Time;

pub(crate) const MANAGED_FIELDS: [&str; 2] = ["metadata", "managedFields"];

/// Past this many Update entries, the oldest are folded together.
const MAX_UPDATERS: usize = 10;
const FOLDED_MANAGER: &str = "ancient-changes";

#[derive(Clone, Copy, Debug)]
pub(crate) struct ManagedFieldsEntry<'a> {
    pub(crate) manager: &'a str,
    pub(crate) operation: Operation,
    pub(crate) api_version: &'a str,
    /// Empty for the object itself.
    pub(crate) subresource: &'a str,
    pub(crate) time: Option<Time>,
    pub(crate) fields: FieldSet<'a>,
}

/// What tells entries apart.
#[derive(Clone, Copy, Eq)]
pub(crate) struct EntryIdentity<'a> {
    manager: &'a str,
    operation: Operation,
    api_version: &'a str,
    subresource: &'a str,
}

impl<'a> EntryIdentity<'a> {
    pub(crate) fn of_applier(manager: &'a str, subresource: &'a str) -> Self {
        Self { manager, operation: Operation::Apply, api_version: "", subresource }
    }
}

/// Not derived, because `==` is slow for texts that are mostly empty.
impl PartialEq for EntryIdentity<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.operation == other.operation
            && same_name(self.manager, other.manager)
            && same_name(self.api_version, other.api_version)
            && same_name(self.subresource, other.subresource)
    }
}

impl Hash for EntryIdentity<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.manager, self.operation, self.api_version, self.subresource).hash(state);
    }
}

impl<'a> ManagedFieldsEntry<'a> {
    /// `BuildManagerIdentifier`. It leaves out an applier's apiVersion, so that an applier keeps
    /// one entry whichever version it writes.
    pub(crate) fn identity(&self) -> EntryIdentity<'a> {
        let Self { manager, operation, subresource, .. } = *self;
        let api_version = if operation == Operation::Apply { "" } else { self.api_version };
        EntryIdentity { manager, operation, api_version, subresource }
    }

    /// The identity as the server's JSON, less the opening brace. The server sorts conflicts and
    /// breaks ties by this text.
    pub(crate) fn identity_text(&self) -> String {
        let EntryIdentity { manager, operation, api_version, subresource } = self.identity();
        let names = ["manager", "operation", "apiVersion", "subresource"];
        let parts = names.into_iter().zip([manager, operation.as_str(), api_version, subresource]);
        let spell = |(name, text)| format!("\"{name}\":{}", json::write_like_go(Node::Str(text)));
        parts.filter(|part| !part.1.is_empty()).map(spell).collect::<Vec<_>>().join(",") + "}"
    }

    fn seconds(&self) -> i64 {
        self.time.map_or(0, |time| time.seconds)
    }

    fn decode(arena: &'a Arena, entry: Node<'a>) -> Result<Self> {
        let text = |name| entry.get(name).and_then(Node::as_str).unwrap_or_default();
        let operation = match text("operation") {
            "Apply" => Operation::Apply,
            "Update" => Operation::Update,
            _ => return Err(damaged("operation", "must be `Apply` or `Update`")),
        };
        if text("apiVersion").is_empty() {
            return Err(damaged("apiVersion", "must not be empty"));
        }
        if text("fieldsType") != "FieldsV1" {
            return Err(damaged("fieldsType", "must be `FieldsV1`"));
        }
        let fields = fields_v1::decode(arena, entry.get("fieldsV1").unwrap_or(Node::Null));
        Ok(Self {
            manager: text("manager"),
            operation,
            api_version: text("apiVersion"),
            subresource: text("subresource"),
            time: Time::parse(text("time")),
            fields: fields.map_err(|error| error.within("fieldsV1"))?,
        })
    }

    fn encode(&self, arena: &'a Arena) -> Map<'a> {
        let time = self.time.map_or("", |time| time.text(arena));
        let texts = [
            ("manager", self.manager),
            ("operation", self.operation.as_str()),
            ("apiVersion", self.api_version),
            ("time", time),
            ("fieldsType", "FieldsV1"),
        ];
        let set = |text: &(&str, &str)| !text.1.is_empty();
        let mut members = arena.vec(7);
        members.extend(texts.into_iter().filter(set).map(Member::from));
        members.push(("fieldsV1", fields_v1::encode(arena, self.fields)).into());
        members.extend(Some(("subresource", self.subresource)).filter(set).map(Member::from));
        arena.finish_map(members)
    }
}

/// The owner as the server's conflict messages name it.
impl fmt::Display for ManagedFieldsEntry<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Quoted(self.manager).fmt(f)?;
        if !self.subresource.is_empty() {
            write!(f, " with subresource {}", Quoted(self.subresource))?;
        }
        match self.operation {
            Operation::Apply => Ok(()),
            Operation::Update => write!(f, " using {}", crate::path::Printable(self.api_version)),
        }
    }
}

#[cold]
fn damaged(field: &str, message: &str) -> Error {
    Error::new(ErrorKind::InvalidValue, message).within(field)
}

/// The entries of one object; dereferences to a slice.
#[derive(Clone)]
pub(crate) struct ManagedFields<'a>(pub(crate) ArenaVec<'a, ManagedFieldsEntry<'a>>);

impl<'a> ManagedFields<'a> {
    pub(crate) fn none(arena: &'a Arena) -> Self {
        Self(arena.vec(1))
    }

    /// The entries of `object`. Of two with one identity the later counts, as on a server.
    pub(crate) fn of(arena: &'a Arena, object: Node<'a>) -> Result<Self> {
        let decode = |(index, entry)| {
            ManagedFieldsEntry::decode(arena, entry).map_err(|error| in_entry(error, index))
        };
        let entries =
            arena.try_collect(Self::listed(object)?.into_iter().enumerate().map(decode))?;
        Ok(Self::distinct(arena, &entries))
    }

    pub(crate) fn distinct(arena: &'a Arena, entries: &[ManagedFieldsEntry<'a>]) -> Self {
        let mut identities = KeyIndex::with_capacity(entries.len());
        let mut distinct = arena.vec(entries.len() + 1);
        for entry in entries {
            match distinct.get_mut(identities.insert(entry.identity())) {
                Some(earlier) => *earlier = *entry,
                None => distinct.push(*entry),
            }
        }
        Self(distinct)
    }

    /// The undecoded `managedFields` of `object`. Only the JSON types of its values are checked.
    pub(crate) fn listed(object: Node<'a>) -> Result<List<'a>> {
        let list = match object.as_map().and_then(|object| object.get_at(&MANAGED_FIELDS)) {
            None | Some(Node::Null) => List::EMPTY,
            Some(Node::List(list)) => list,
            Some(other) => {
                return Err(expected("a list", other).at(MANAGED_FIELDS.into_iter().collect()));
            }
        };
        for (index, entry) in list.into_iter().enumerate() {
            check_types(entry).map_err(|error| in_entry(error, index))?;
        }
        Ok(list)
    }

    pub(crate) fn find(
        &mut self,
        identity: EntryIdentity<'_>,
    ) -> Option<&mut ManagedFieldsEntry<'a>> {
        self.0.iter_mut().find(|entry| entry.identity() == identity)
    }

    /// Puts the entries in the order that a server stores (`sortEncodedManagedFields`).
    pub(crate) fn sort(&mut self) {
        self.0
            .order_by_key(|e| (e.operation, e.seconds(), e.manager, e.api_version, e.subresource));
    }

    pub(crate) fn equal_but_for_times(&self, other: &Self) -> bool {
        let timeless =
            |entry: &ManagedFieldsEntry<'a>| (entry.identity(), entry.api_version, entry.fields);
        self.iter().map(timeless).eq(other.iter().map(timeless))
    }

    pub(crate) fn encode(&self, arena: &'a Arena) -> List<'a> {
        arena.list(self.iter().map(|entry| entry.encode(arena)))
    }

    /// Folds the oldest Update entries into one `ancient-changes` entry for each apiVersion, until
    /// few enough are left (`capUpdateManagers`).
    pub(super) fn cap_update_managers(&mut self, arena: &'a Arena) {
        let is_updater = |entry: &ManagedFieldsEntry<'a>| entry.operation == Operation::Update;
        let mut excess =
            self.iter().filter(|entry| is_updater(entry)).count().saturating_sub(MAX_UPDATERS);
        if excess == 0 {
            return;
        }
        let entries = &mut self.0;
        entries.order_by_cached_key(|entry| {
            (!is_updater(entry), entry.seconds(), entry.identity_text())
        });
        let mut versions = KeyIndex::with_capacity(1);
        let mut folds: Vec<Fold<'a>> = Vec::new();
        for (index, entry) in entries.iter().enumerate().filter(|(_, entry)| is_updater(entry)) {
            let version = versions.insert(entry.api_version);
            if version == folds.len() {
                folds.push(Fold { oldest: index, into: None, sets: Vec::new() });
            }
            if (entry.manager, entry.subresource) == (FOLDED_MANAGER, "") {
                folds[version].into = Some(index);
            }
        }
        for index in 0..entries.len() {
            let entry = entries[index];
            if excess == 0 || !is_updater(&entry) {
                break;
            }
            let fold = &mut folds[versions.insert(entry.api_version)];
            if index == fold.oldest {
                continue;
            }
            let into = *fold.into.get_or_insert(fold.oldest);
            entries[into] = ManagedFieldsEntry {
                manager: FOLDED_MANAGER,
                subresource: "",
                time: entry.time,
                ..entries[into]
            };
            fold.sets.push(std::mem::take(&mut entries[index].fields));
            // When `ancient-changes` is not the oldest entry, `capUpdateManagers` comes to it in
            // turn, merges it into itself and then deletes it, with its fields.
            if into == index {
                fold.sets.clear();
                fold.into = None;
            }
            excess -= 1;
        }
        for Fold { into, sets, .. } in folds {
            if let Some(entry) = into.map(|index| &mut entries[index]) {
                entry.fields = entry.fields.union(arena, FieldSet::union_of(arena, &sets));
            }
        }
        entries.retain(|entry| !entry.fields.is_empty());
    }
}

/// The Update entries of one apiVersion that are being folded. The numbers are positions among all
/// entries.
struct Fold<'a> {
    oldest: usize,
    into: Option<usize>,
    sets: Vec<FieldSet<'a>>,
}

impl<'a> std::ops::Deref for ManagedFields<'a> {
    type Target = [ManagedFieldsEntry<'a>];

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

fn check_types(entry: Node<'_>) -> Result<()> {
    let members = match entry {
        Node::Null => Map::EMPTY,
        _ => entry.as_map().ok_or_else(|| expected("an object", entry))?,
    };
    members.into_iter().try_for_each(|Member { key, value }| match (key, value) {
        ("time", Node::Str(time)) if Time::parse(time).is_none() => {
            Err(damaged(key, "expected an RFC 3339 time"))
        }
        (_, Node::Null | Node::Str(_)) => Ok(()),
        ("manager" | "operation" | "apiVersion" | "time" | "fieldsType" | "subresource", _) => {
            Err(expected("a string", value).within(key))
        }
        _ => Ok(()),
    })
}

#[cold]
fn expected(what: &str, found: Node<'_>) -> Error {
    Error::new(ErrorKind::InvalidValue, format!("expected {what}, got {}", found.type_name()))
}

fn in_entry(error: Error, index: usize) -> Error {
    error.within(index).within(MANAGED_FIELDS[1]).within(MANAGED_FIELDS[0])
}
