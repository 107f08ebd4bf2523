//! The latest changes, for watches that resume and lists in pages.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;

use super::{Id, Stored};

const MAX_CHANGES: usize = 10_000;
/// Counts replaced states only: the store holds the current ones anyway.
const MAX_BYTES: usize = 8 << 20;

/// A creation has no `old`, and a deletion no `new`.
pub(crate) struct Change {
    pub(crate) revision: u64,
    pub(crate) id: Id,
    pub(crate) old: Option<Arc<Stored>>,
    pub(crate) new: Option<Arc<Stored>>,
}

impl Change {
    fn bytes(&self) -> usize {
        self.old.as_ref().map_or(0, |old| old.text.len())
    }
}

#[derive(Default)]
pub(crate) struct History {
    changes: VecDeque<Change>,
    bytes: usize,
    /// Each collection's latest forgotten change. A busy one does not end a quiet one's watches.
    forgotten: HashMap<Arc<str>, u64>,
}

impl History {
    pub(super) fn add(&mut self, change: Change) {
        self.bytes += change.bytes();
        self.changes.push_back(change);
        while (self.changes.len() > MAX_CHANGES || self.bytes > MAX_BYTES)
            && let Some(oldest) = self.changes.pop_front()
        {
            self.bytes -= oldest.bytes();
            self.forgotten.insert(oldest.id.collection, oldest.revision);
        }
    }

    /// A collection's changes after `revision`, or else the oldest revision for which they are known.
    pub(crate) fn since<'a>(
        &'a self,
        collection: &str,
        revision: u64,
    ) -> Result<impl DoubleEndedIterator<Item = &'a Change>, u64> {
        if let Some(&oldest) = self.forgotten.get(collection).filter(|&&oldest| oldest > revision) {
            return Err(oldest);
        }
        let start = self.changes.partition_point(|change| change.revision <= revision);
        Ok(self.changes.range(start..).filter(move |change| &*change.id.collection == collection))
    }
}
