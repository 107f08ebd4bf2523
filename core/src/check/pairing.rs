//! Which object of one set is which object of another.

use crate::document::Identity;
use crate::document::hash::HashMap;

/// Where kubectl puts an object that names no namespace, unless it is told otherwise.
pub(super) const DEFAULT_NAMESPACE: &str = "default";

/// The positions of the named objects, by group, kind and name, and then by namespace.
#[derive(Default)]
pub struct Namesakes<'a>(HashMap<[&'a str; 3], HashMap<&'a str, Vec<usize>>>);

/// A manifest has no namespace, and its namesakes are in several.
pub struct Ambiguous {
    /// How many.
    pub namespaces: usize,
}

impl<'a> Namesakes<'a> {
    /// Positions count from zero, in the order of `identities`.
    pub fn of(identities: impl IntoIterator<Item = Identity<'a>>) -> Self {
        let mut all = Self::default();
        for (position, identity) in identities.into_iter().enumerate() {
            if !identity.name.is_empty() {
                let namesakes = all.0.entry(identity.key()).or_default();
                namesakes.entry(identity.namespace).or_default().push(position);
            }
        }
        all
    }

    /// Those with this very namespace, in order.
    pub fn exactly(&self, identity: Identity<'a>) -> &[usize] {
        let found = self.0.get(&identity.key()).and_then(|it| it.get(identity.namespace));
        found.map_or(&[], Vec::as_slice)
    }

    /// The objects that one of `manifests` stands for.
    ///
    /// A namespace that one side leaves out matches one that no other manifest names. Of several,
    /// kubectl's `default` is meant.
    pub fn partners(
        &self,
        identity: Identity<'a>,
        manifests: &Self,
    ) -> Result<&[usize], Ambiguous> {
        let within = |namespace| self.exactly(Identity { namespace, ..identity });
        let is_free = |namespace| manifests.exactly(Identity { namespace, ..identity }).is_empty();
        let Some(namesakes) = self.0.get(&identity.key()) else { return Ok(&[]) };
        if let Some(same) = namesakes.get(identity.namespace) {
            return Ok(same);
        }
        if !identity.namespace.is_empty() {
            let is_alone = manifests.0.get(&identity.key()).is_none_or(|it| it.len() == 1);
            let is_heir = is_alone || identity.namespace == DEFAULT_NAMESPACE && is_free("");
            return Ok(if is_heir { within("") } else { &[] });
        }
        let mut free = namesakes.keys().copied().filter(|&namespace| is_free(namespace));
        match (free.next(), free.next()) {
            (Some(only), None) => Ok(within(only)),
            (Some(_), Some(_)) if !namesakes.contains_key(DEFAULT_NAMESPACE) => {
                Err(Ambiguous { namespaces: namesakes.len() })
            }
            _ => Ok(within(DEFAULT_NAMESPACE)),
        }
    }
}

/// `identity` in the namespace where it ends up if nothing else names one.
pub(super) fn settled(identity: Identity<'_>) -> Identity<'_> {
    match identity.namespace {
        "" => Identity { namespace: DEFAULT_NAMESPACE, ..identity },
        _ => identity,
    }
}
