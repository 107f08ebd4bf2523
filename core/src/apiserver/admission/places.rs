//! The paths at which plugins report.

use crate::document::{Decoded, Map};
use crate::path::{Path, Segment};

/// The lists of the containers that a Pod is created with.
pub(super) const CONTAINER_LISTS: [&str; 2] = ["containers", "initContainers"];

pub(super) fn in_spec(keys: &[&str]) -> Path {
    ["spec"].iter().chain(keys).copied().collect()
}

/// A place in an item of one of the spec's lists, such as a container.
pub(super) fn in_item(list: &str, item: Map<'_>, keys: &[&str]) -> Path {
    let name = Segment::Key(vec![("name".to_owned(), item.text("name").into())]);
    let start = ["spec".into(), list.into(), name];
    start.into_iter().chain(keys.iter().map(|&key| Segment::from(key))).collect()
}
