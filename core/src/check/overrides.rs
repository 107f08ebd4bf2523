//! The parts of a manifest that its kustomization sets.

use crate::document::{Identity, Map};
use crate::path::{Path, Segment};

/// One field that a kustomization sets in the objects of a file.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Override {
    /// Empty for every kind.
    pub kind: String,
    /// Empty for every name.
    pub name: String,
    /// Where the field is.
    pub place: Place,
}

/// Lists do not count, so a place is that field of every item.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Place {
    /// The keys that lead to it.
    At(Vec<String>),
    /// Every field with this key, such as a label's.
    Each(String),
    /// The selector and the labels that it must match, where the object has no selector.
    MissingSelector,
}

impl Override {
    /// Whether it may mend an error at `path`: it sets that field, one above it or one below it.
    pub(super) fn covers(&self, object: Map<'_>, path: &Path) -> bool {
        let identity = Identity::of(object);
        let fits = |wanted: &str, found| wanted.is_empty() || wanted == found;
        let mut keys = path.segments().iter().filter_map(|segment| match segment {
            Segment::Field(key) => Some(key),
            _ => None,
        });
        let is_there = match &self.place {
            Place::At(place) => !path.is_empty() && keys.zip(place).all(|(a, b)| a == b),
            Place::Each(wanted) => keys.any(|key| key == wanted),
            Place::MissingSelector => {
                object.get_at(&["spec", "selector"]).is_none()
                    && keys.any(|key| key == "selector" || key == "labels")
            }
        };
        is_there && fits(&self.kind, identity.kind) && fits(&self.name, identity.name)
    }
}
