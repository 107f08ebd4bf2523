//! Finding the places that paths name in an object, to print each field's owners beside it.

use std::collections::BTreeSet;

use super::spot::{Child, Spot, Step, Versions};
use crate::document::hash::HashMap;
use crate::document::{Arena, Map, Member, value};
use crate::path::{Path, Segment};
use crate::schema::Schema;

/// For each member and item of `object`, parents first, the positions of the `paths` that name it.
pub fn match_paths(
    arena: &Arena,
    schema: &Schema,
    object: Map<'_>,
    paths: &[&Path],
) -> Vec<Vec<usize>> {
    let mut tree = PathTree::default();
    for (position, path) in paths.iter().enumerate() {
        let segments = path.segments().iter();
        let end = segments.fold(&mut tree, |tree, segment| tree.below.entry(segment).or_default());
        end.ending_here.push(position);
    }
    let ty = schema.kind_of(object).ok().map(|kind| kind.ty);
    let versions = Versions { before: Some(object.into()), ..Versions::default() };
    let mut matches = Vec::new();
    tree.collect(&Spot::root(arena, schema, ty, versions), &mut matches);
    matches
}

#[derive(Default)]
struct PathTree<'p> {
    ending_here: Vec<usize>,
    below: HashMap<&'p Segment, PathTree<'p>>,
}

impl PathTree<'_> {
    fn collect(&self, spot: &Spot<'_, '_>, matches: &mut Vec<Vec<usize>>) {
        let (key_names, nothing) = (self.key_names(), Self::default());
        for child in spot.children().iter() {
            let by_schema = self.below.get(&child.step.segment());
            let tree = by_schema.or_else(|| self.by_own_keys(&child, &key_names));
            let tree = tree.unwrap_or(&nothing);
            matches.push(tree.ending_here.clone());
            tree.collect(&spot.enter(&child), matches);
        }
    }

    /// Without the CRD of a custom resource, only the paths tell what identifies an item.
    fn by_own_keys(&self, child: &Child<'_>, key_names: &BTreeSet<&str>) -> Option<&Self> {
        let (item, index) = child.values.before.zip(child.position_before)?;
        let identity = match item.as_map() {
            Some(fields) => {
                let is_key = |field: &Member<'_>| key_names.contains(field.key);
                let mut key: Vec<_> = fields.into_iter().filter(is_key).collect();
                key.sort_by_key(|field| field.key);
                value::key_segment(key)
            }
            None => Step::Value(item).segment(),
        };
        self.below.get(&identity).or_else(|| self.below.get(&Segment::Index(index)))
    }

    fn key_names(&self) -> BTreeSet<&str> {
        let fields = self.below.keys().flat_map(|segment| match segment {
            Segment::Key(fields) => &fields[..],
            _ => &[],
        });
        fields.map(|(name, _)| name.as_str()).collect()
    }
}
