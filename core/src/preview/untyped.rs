//! The changes between two states of an object whose kind has no schema.

use super::cursor::{Cursor, Sides};
use super::{Change, PreviewOptions, changes, secret};
use crate::document::limits::ResultBudget;
use crate::document::{Arena, Identity, Map, Node};
use crate::error::Result;
use crate::schema::Schema;

impl<'a> PreviewOptions<'a> {
    pub(crate) fn untyped_changes(
        self,
        arena: &'a Arena,
        live: Option<Map<'a>>,
        stored: Map<'a>,
    ) -> Result<Vec<Change<Node<'a>>>> {
        let mut before = changes::without_bookkeeping(arena, live.unwrap_or(Map::EMPTY));
        let mut after = changes::without_bookkeeping(arena, stored);
        if !self.show_secrets && Identity::of(stored).is_secret() {
            (before, after) = secret::masked_pair(arena, before, after);
        }
        let sides =
            Sides { before: Some(before.into()), after: Some(after.into()), ..Sides::default() };
        let schema = self.schema.unwrap_or_else(|| Schema::shared_builtin());
        let mut changes = Vec::new();
        let root = Cursor::root(arena, schema, None, sides);
        changes::collect(&root, &ResultBudget::default(), &mut changes)?;
        Ok(changes)
    }
}
