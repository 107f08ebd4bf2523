//! Which object of one file is which object of another.

use anyhow::{Result, anyhow};
pub use kubepatch::internal::Identity;
use kubepatch::internal::check::Namesakes;

use crate::input::{Object, Objects, Origin};
use crate::output;

/// Finds the objects of one file by group, kind, namespace and name.
pub struct Index<'a> {
    source: String,
    namesakes: Namesakes<'a>,
}

impl<'a> Index<'a> {
    /// Of two objects with one identity the last counts, as it would after `kubectl apply`.
    pub fn of(objects: &Objects<'a>) -> Self {
        let identities = || objects.items.iter().map(|object| Identity::of(object.map));
        let index = Self { source: objects.source.clone(), namesakes: Namesakes::of(identities()) };
        for (position, identity) in identities().enumerate() {
            if !index.counts(position, identity) {
                output::note(format!(
                    "{} holds {identity} twice; the last one counts",
                    index.source
                ));
            }
        }
        index
    }

    fn counts(&self, position: usize, identity: Identity<'a>) -> bool {
        self.namesakes.exactly(identity).last().is_none_or(|&last| last == position)
    }

    /// The object that a patch is for.
    pub fn find(&self, identity: Identity<'a>, origin: Origin<'_>) -> Result<Option<usize>> {
        self.partner(identity, origin, &Namesakes::default())
    }

    fn partner(
        &self,
        identity: Identity<'a>,
        origin: Origin<'_>,
        manifests: &Namesakes<'a>,
    ) -> Result<Option<usize>> {
        let partners = self.namesakes.partners(identity, manifests).map_err(|ambiguous| {
            anyhow!(
                "{origin}: {identity} has no namespace, and {} holds it in {} namespaces; say which one is meant",
                self.source,
 ambiguous.namespaces,
            )
        })?;
        Ok(partners.last().copied())
    }
}

/// An object of the second file, after its partner in the first if it has one.
pub type Pair<'a> = (Option<Object<'a>>, Object<'a>);

/// Each object of `new` with its partner in `old`. A note names the objects of `old` that have none.
pub fn pairs<'a>(old: &Objects<'a>, new: &Objects<'a>) -> Result<Vec<Pair<'a>>> {
    let (in_old, in_new) = (Index::of(old), Index::of(new));
    let mut taken = vec![false; old.items.len()];
    let mut pairs = Vec::new();
    for (position, &object) in new.items.iter().enumerate() {
        let identity = Identity::of(object.map);
        if !in_new.counts(position, identity) {
            continue;
        }
        let found = in_old.partner(identity, object.origin, &in_new.namesakes)?;
        found.into_iter().for_each(|found| taken[found] = true);
        pairs.push((found.map(|found| old.items[found]), object));
    }
    for (position, &object) in old.items.iter().enumerate() {
        if !taken[position] && in_old.counts(position, Identity::of(object.map)) {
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
