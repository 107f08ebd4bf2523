//! The CustomResourceDefinitions of a schema, in a tree that its copies share.
//!
//! Adding one copies only the path to it, so adding many one at a time is not quadratic.

use std::cmp::Ordering;
use std::hash::BuildHasher;
use std::sync::Arc;

use super::{Kind, TypeId};
use crate::document::hash::Seeded;

pub(super) struct Definition {
    /// At least one, sorted by `Kind::key`.
    pub(super) versions: Vec<Kind>,
    pub(super) types: Vec<TypeId>,
}

impl Definition {
    fn key(&self) -> (&str, &str) {
        (&self.versions[0].name, self.versions[0].group())
    }
}

/// A treap: ordered by kind and group, and kept shallow by a random priority for each.
#[derive(Clone, Default)]
pub(super) struct Definitions(Option<Arc<Branch>>);

#[derive(Clone)]
struct Branch {
    definition: Arc<Definition>,
    priority: u64,
    /// Those before it, and those after.
    sides: [Definitions; 2],
}

impl Definitions {
    pub(super) fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    pub(super) fn get(&self, kind: &str, group: &str) -> Option<&Definition> {
        let branch = self.0.as_ref()?;
        match (kind, group).cmp(&branch.definition.key()) {
            Ordering::Equal => Some(&branch.definition),
            order => branch.sides[usize::from(order.is_gt())].get(kind, group),
        }
    }

    pub(super) fn version_count(&self) -> usize {
        let count = |it: &Branch| {
            it.definition.versions.len() + it.sides.iter().map(Self::version_count).sum::<usize>()
        };
        self.0.as_deref().map_or(0, count)
    }

    /// Adds the versions of every definition whose kind has this name.
    pub(super) fn collect<'s>(&'s self, name: &str, kinds: &mut Vec<&'s Kind>) {
        let Some(branch) = &self.0 else { return };
        let order = name.cmp(branch.definition.key().0);
        if order.is_le() {
            branch.sides[0].collect(name, kinds);
        }
        if order.is_eq() {
            kinds.extend(&branch.definition.versions);
        }
        if order.is_ge() {
            branch.sides[1].collect(name, kinds);
        }
    }

    /// Adds the versions of every definition in this group.
    pub(super) fn collect_group<'s>(&'s self, group: &str, kinds: &mut Vec<&'s Kind>) {
        let Some(branch) = &self.0 else { return };
        if branch.definition.key().1 == group {
            kinds.extend(&branch.definition.versions);
        }
        branch.sides.iter().for_each(|side| side.collect_group(group, kinds));
    }

    /// Replaces any definition of the same kind and group.
    pub(super) fn insert(&mut self, definition: Definition) {
        let Some(root) = &mut self.0 else {
            let priority = Seeded::default().hash_one(definition.key());
            let branch =
                Branch { definition: definition.into(), priority, sides: Default::default() };
            self.0 = Some(branch.into());
            return;
        };
        let branch = Arc::make_mut(root);
        let side = match definition.key().cmp(&branch.definition.key()) {
            Ordering::Equal => return branch.definition = definition.into(),
            order => usize::from(order.is_gt()),
        };
        branch.sides[side].insert(definition);
        // A child with a higher priority takes its parent's place.
        if let Some(mut child) =
            branch.sides[side].0.take_if(|child| child.priority > branch.priority)
        {
            let raised = Arc::make_mut(&mut child);
            branch.sides[side] = std::mem::take(&mut raised.sides[1 - side]);
            raised.sides[1 - side] = std::mem::take(self);
            self.0 = Some(child);
        }
    }
}
