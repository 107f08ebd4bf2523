//! Finding the places that paths name in an object, to print each field's owners beside it.

use super::cursor::{Child, Cursor, Sides, Step, canonical};
use crate::document::hash::{HashMap, HashSet};
use crate::document::{Arena, List, Map, Node};
use crate::schema::Schema;

/// For each member and item of `object`, parents first, the positions of the `paths` that name it.
/// A path is the list of its `segments`.
pub fn match_paths<'a>(
    arena: &'a Arena,
    schema: &'a Schema,
    object: Map<'a>,
    paths: &[List<'a>],
) -> Vec<Vec<usize>> {
    let mut tree = PathTree::default();
    for (position, path) in paths.iter().enumerate() {
        path.into_iter()
            .fold(&mut tree, |tree, segment| tree.grow(arena, segment))
            .ending_here
            .push(position);
    }
    let ty = schema.kind_of(object).ok().map(|kind| kind.ty);
    let versions = Sides { before: Some(object.into()), ..Sides::default() };
    let mut matches = Vec::new();
    tree.collect(&Cursor::root(arena, schema, ty, versions), &mut matches);
    matches
}

#[derive(Default)]
struct PathTree<'a> {
    ending_here: Vec<usize>,
    /// By the JSON text of a segment.
    below: HashMap<&'a str, PathTree<'a>>,
    /// The fields by which the paths name the items of this list.
    key_names: HashSet<&'a str>,
}

impl<'a> PathTree<'a> {
    fn grow(&mut self, arena: &'a Arena, segment: Node<'a>) -> &mut Self {
        self.key_names.extend(segment.as_map().into_iter().flatten().map(|field| field.key));
        self.below.entry(canonical(arena, segment)).or_default()
    }

    fn find(&self, arena: &'a Arena, step: Step<'a>) -> Option<&Self> {
        let segment = match step {
            Step::Member(name) => name.into(),
            Step::Key(fields) => fields.into(),
            Step::Value(member) => arena.map([("=", member)]).into(),
            Step::Index(index) => Node::Int(index as i64),
        };
        self.below.get(canonical(arena, segment))
    }

    fn collect(&self, cursor: &Cursor<'_, 'a>, matches: &mut Vec<Vec<usize>>) {
        let nothing = Self::default();
        for child in cursor.children().iter() {
            let tree =
                self.find(cursor.arena, child.step).or_else(|| self.guess(cursor.arena, &child));
            let tree = tree.unwrap_or(&nothing);
            matches.push(tree.ending_here.clone());
            tree.collect(&cursor.enter(&child), matches);
        }
    }

    /// Without the CRD of a custom resource, only the paths tell what identifies an item.
    fn guess(&self, arena: &'a Arena, child: &Child<'a>) -> Option<&Self> {
        let (item, index) = child.values.before.zip(child.position_before)?;
        let step = item.as_map().map_or(Step::Value(item), |fields| {
            Step::Key(
                arena.map(fields.into_iter().filter(|field| self.key_names.contains(field.key))),
            )
        });
        self.find(arena, step).or_else(|| self.find(arena, Step::Index(index)))
    }
}
