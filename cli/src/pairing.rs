//! Which object of one file is which object of another.

use std::collections::HashMap;
use std::fmt;

use anyhow::{Result, bail};
use kubepatch::internal::{Arena, Map, Member, Node};

use crate::input::{Object, Objects, Origin};
use crate::output::{self, printable};

/// What an object says about who it is. A part that it leaves out is empty.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Identity<'a> {
    pub api_version: &'a str,
    pub kind: &'a str,
    pub namespace: &'a str,
    pub name: &'a str,
}

impl<'a> Identity<'a> {
    pub fn of(object: Map<'a>) -> Self {
        Self::from_parts(object, object.get_map("metadata").unwrap_or(Map::EMPTY))
    }

    /// The type from one map and the names from another.
    pub fn from_parts(typed: Map<'a>, named: Map<'a>) -> Self {
        let text = |map: Map<'a>, key| map.get_str(key).unwrap_or_default();
        Self {
            api_version: text(typed, "apiVersion"),
            kind: text(typed, "kind"),
            namespace: text(named, "namespace"),
            name: text(named, "name"),
        }
    }

    pub fn group(self) -> &'a str {
        self.api_version.rsplit_once('/').map_or("", |(group, _)| group)
    }

    /// A custom resource that is called `Secret` is as likely to hold one.
    pub fn is_secret(self) -> bool {
        self.kind == "Secret"
    }

    /// A map of this identity followed by `rest`: one entry of the output for several objects.
    pub fn entry(self, arena: &'a Arena, rest: impl IntoIterator<Item = Member<'a>>) -> Node<'a> {
        let Self { api_version, kind, namespace, name } = self;
        let parts =
            [("apiVersion", api_version), ("kind", kind), ("namespace", namespace), ("name", name)];
        let given = parts.into_iter().filter(|(_, text)| !text.is_empty()).map(Member::from);
        arena.map(given.chain(rest)).into()
    }

    /// All but the namespace and the version.
    pub fn key(self) -> [&'a str; 3] {
        [self.group(), self.kind, self.name]
    }
}

impl fmt::Display for Identity<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kind = if self.kind.is_empty() { "object" } else { self.kind };
        let slash = if self.namespace.is_empty() { "" } else { "/" };
        let text = format!("{kind} {}{slash}{}", self.namespace, self.name);
        f.write_str(&printable(text.trim_end()))
    }
}

/// Finds the objects of one file by group, kind, namespace and name.
pub struct Index<'a> {
    source: String,
    /// Positions by key, then by namespace.
    positions: HashMap<[&'a str; 3], HashMap<&'a str, usize>>,
}

impl<'a> Index<'a> {
    /// Of two objects with one identity the last counts, as it would after `kubectl apply`.
    pub fn of(objects: &Objects<'a>) -> Self {
        let mut positions: HashMap<_, HashMap<_, _>> = HashMap::new();
        let identities = objects.items.iter().map(|object| Identity::of(object.map));
        for (position, identity) in identities.enumerate().filter(|(_, id)| !id.name.is_empty()) {
            let namesakes = positions.entry(identity.key()).or_default();
            if namesakes.insert(identity.namespace, position).is_some() {
                output::note(format!(
                    "{} holds {identity} twice; the last one counts",
                    objects.source
                ));
            }
        }
        Self { source: objects.source.clone(), positions }
    }

    fn exactly(&self, identity: Identity<'a>) -> Option<usize> {
        self.positions.get(&identity.key())?.get(identity.namespace).copied()
    }

    /// A namespace that either side leaves out matches any, as long as there is only one choice.
    pub fn find(&self, identity: Identity<'a>, origin: Origin<'_>) -> Result<Option<usize>> {
        let Some(namesakes) = self.positions.get(&identity.key()) else { return Ok(None) };
        match namesakes.get(identity.namespace) {
            Some(&position) => Ok(Some(position)),
            None if !identity.namespace.is_empty() => Ok(namesakes.get("").copied()),
            None if namesakes.len() == 1 => Ok(namesakes.values().next().copied()),
            None => bail!(
                "{origin}: {identity} has no namespace, and {} holds it in {} namespaces; say which one is meant",
                self.source,
                namesakes.len(),
            ),
        }
    }
}

/// An object of the second file, after its partner in the first if it has one.
pub type Pair<'a> = (Option<Object<'a>>, Object<'a>);

/// Each object of `new` with its partner in `old`. A note names the objects of `old` that have none.
pub fn pairs<'a>(old: &Objects<'a>, new: &Objects<'a>) -> Result<Vec<Pair<'a>>> {
    let (in_old, in_new) = (Index::of(old), Index::of(new));
    let counts = |index: &Index<'a>, position, object: Object<'a>| {
        index.exactly(Identity::of(object.map)).is_none_or(|last| last == position)
    };
    let mut taken = vec![false; old.items.len()];
    let mut pairs = Vec::new();
    for (position, &object) in new.items.iter().enumerate() {
        if !counts(&in_new, position, object) {
            continue;
        }
        // An object whose very namespace is in `new` is nobody else's partner.
        let is_free = |&found: &usize| {
            let rightful = in_new.exactly(Identity::of(old.items[found].map));
            !taken[found] && rightful.is_none_or(|rightful| rightful == position)
        };
        let found = in_old.find(Identity::of(object.map), object.origin)?.filter(is_free);
        found.into_iter().for_each(|found| taken[found] = true);
        pairs.push((found.map(|found| old.items[found]), object));
    }
    for (position, &object) in old.items.iter().enumerate() {
        if !taken[position] && counts(&in_old, position, object) {
            note_unpaired(object, old);
        }
    }
    Ok(pairs)
}

pub fn note_unpaired(object: Object<'_>, file: &Objects<'_>) {
    let identity = Identity::of(object.map);
    output::note(format!("{identity} has no partner: it is only in {}", file.source));
}

/// The two objects, if each file holds just one.
pub fn sole_pair<'a>(old: &Objects<'a>, new: &Objects<'a>) -> Option<(Object<'a>, Object<'a>)> {
    match (&old.items[..], &new.items[..]) {
        (&[old], &[new]) => Some((old, new)),
        _ => None,
    }
}
