//! What the three-way diffs of strategic and merge patches have in common.

use crate::document::Map;
use crate::document::limits::ResultBudget;
use crate::error::{Conflict, Error, ErrorKind, Result};
use crate::path::Segment;

/// The documents of a three-way diff.
#[derive(Clone, Copy)]
pub(crate) struct Versions<'a> {
    /// What this writer last wrote.
    pub(crate) original: Map<'a>,
    /// What it wants now.
    pub(crate) modified: Map<'a>,
    /// What the server holds.
    pub(crate) current: Map<'a>,
}

/// The fields in which a patch would undo another writer's change. As with errors, their paths are
/// built on the way out of a walk, so a walk that finds none pays nothing for paths.
#[derive(Default)]
pub(super) struct Conflicts {
    found: Vec<Conflict>,
    budget: ResultBudget,
    /// Set once the paths have grown past the limit.
    excess: Option<Error>,
}

impl Conflicts {
    /// Records a conflict at the value that the walk is in.
    pub(super) fn add(&mut self) {
        self.found.push(Conflict::anonymous());
    }

    /// To be taken before entering a value, and given to [`within`](Self::within) on leaving it.
    pub(super) fn mark(&self) -> usize {
        self.found.len()
    }

    /// Puts a segment before the paths of the conflicts found since `mark`.
    #[inline]
    pub(super) fn within(&mut self, mark: usize, segment: impl Fn() -> Segment) {
        if mark == self.found.len() || self.excess.is_some() {
            return;
        }
        let (segment, found) = (segment(), &mut self.found[mark..]);
        match self.budget.charge(segment.to_string().len().saturating_mul(found.len())) {
            Ok(()) => found.iter_mut().for_each(|conflict| conflict.path.prepend(segment.clone())),
            Err(error) => self.excess = Some(error),
        }
    }

    /// An error that lists the conflicts, if there are any.
    pub(super) fn into_result(self) -> Result<()> {
        if self.found.is_empty() {
            Ok(())
        } else {
            Err(self.excess.unwrap_or_else(|| conflict_error(self.found)))
        }
    }
}

#[cold]
fn conflict_error(conflicts: Vec<Conflict>) -> Error {
    const SHOWN: usize = 10;
    let mut paths: Vec<_> =
        conflicts.iter().take(SHOWN).map(|conflict| conflict.path.to_string()).collect();
    if conflicts.len() > SHOWN {
        paths.push(format!("and {} more", conflicts.len() - SHOWN));
    }
    let message = format!(
        "another writer changed {}; read the object again, or set `overwrite` to replace that",
        paths.join(", ")
    );
    let first = conflicts.first().map(|conflict| conflict.path.clone()).unwrap_or_default();
    Error::new(ErrorKind::Conflict, message).at(first).with_conflicts(conflicts)
}
