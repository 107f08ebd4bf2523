//! An object's YAML, with the owners of the field on each line.

use super::cursor::{Child, Cursor, Sides, Step, canonical};
use super::json;
use super::secret::masked_secret;
use crate::document::hash::{HashMap, HashSet};
use crate::document::{Arena, Identity, List, Map, Node, yaml};
use crate::error::Result;
use crate::kubectl::{self, Owner};
use crate::schema::Schema;

/// One line of an object's YAML.
pub struct OwnedLine {
    /// Without its line break.
    pub text: String,
    /// Those of what starts on it. A list item shares its line with its first field.
    pub owners: Vec<Owner>,
}

/// `live` without its `managedFields`.
pub fn owned_lines<'a>(
    arena: &'a Arena,
    schema: &'a Schema,
    live: Map<'a>,
    show_secrets: bool,
) -> Result<Vec<OwnedLine>> {
    let owners = kubectl::owners(arena, live.into())?;
    let mut shown = live.without_at(arena, &["metadata", "managedFields"]);
    if Identity::of(live).is_secret() && !show_secrets {
        shown = masked_secret(arena, shown);
    }
    let paths = Vec::from_iter(owners.iter().map(|owner| json::segments(arena, &owner.path)));
    let (text, offsets) = yaml::write_with_offsets(shown.into());
    let mut places = offsets.into_iter().zip(match_paths(arena, schema, shown, &paths)).peekable();

    let mut lines = Vec::new();
    let mut line_end = 0;
    for text in text.lines() {
        line_end += text.len() + 1;
        let mut line = OwnedLine { text: text.to_owned(), owners: Vec::new() };
        while let Some((_, matches)) = places.next_if(|&(offset, _)| offset < line_end) {
            line.owners.extend(matches.into_iter().map(|position| owners[position].clone()));
        }
        lines.push(line);
    }
    Ok(lines)
}

/// For each member and item of `object`, parents first, the positions of the `paths` that name it.
/// A path is the list of its `segments`.
fn match_paths<'a>(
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
